"""One run of a project's tool, and reading what it printed."""

import json
import posixpath
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any

from clinic import process
from clinic.analyzers.protocol import Checked
from clinic.errors import ClinicError
from clinic.source import Source
from clinic.workspace.snapshot import Snapshot
from clinic.workspace.workspace import Workspace


@dataclass(frozen=True)
class Job:
    """The tool runs in the folder of its settings file, `config`."""

    workspace: Workspace
    snapshot: Snapshot
    config: str
    program: Path
    root: Path  # Where it reads the snapshot.
    paths: Sequence[str]
    checked: Checked  # The tool adds the paths that it turns out to ignore, and other files that it read.

    @property
    def cwd(self) -> Path:
        return self.root / posixpath.dirname(self.config)

    @property
    def timeout(self) -> float:
        return self.workspace.project.settings.timeout

    def run(self, *arguments: str | Path, env: Mapping[str, str] = {}) -> CompletedProcess[bytes]:
        return process.run([self.program, *arguments], self.cwd, timeout=self.timeout, env={"NO_COLOR": "1", **env})

    def argument(self, path: str) -> str:
        """It cannot pass for a flag."""
        return f"./{inside(self.config, path)}"

    def batches(self) -> Iterable[list[str]]:
        return process.batches([self.argument(path) for path in self.paths])

    def source(self, reported: str) -> Source | None:
        """The file that the tool means, if the snapshot has it."""
        path = self.workspace.relative(posixpath.normpath((self.cwd / reported).as_posix()), self.root)
        return self.snapshot.source(path) if path in self.snapshot.files else None

    def portable(self, message: str) -> str:
        """The same in the work tree and in a mirror."""
        for root in (self.root, self.workspace.root):
            message = message.replace(f"{root.as_posix()}/", "").replace(str(root), ".")
        return message.replace("\xa0", " ").strip()


def inside(config: str, path: str) -> str:
    """A path as seen from the folder of a settings file above it."""
    return path[config.rfind("/") + 1 :]


def decoded(name: str, done: CompletedProcess[bytes], opening: str) -> Any:
    """The report of a tool that exits 1 for findings, and higher when it fails."""
    with suppress(ValueError):
        if done.returncode in (0, 1):
            return first_json(done.stdout, opening)
    raise failure(name, done)


def first_json(output: bytes, opening: str) -> Any:
    """The JSON that a tool printed, after any lines that it or a plugin logged first. Raises ValueError."""
    text = "\n" + output.decode("utf-8-sig", "replace").lstrip()
    return json.JSONDecoder().raw_decode(text, text.index(f"\n{opening}") + 1)[0]


def failure(name: str, done: CompletedProcess[bytes]) -> ClinicError:
    """With the start of what it said, where the cause is; a stack trace follows."""
    return process.crashed(name, b" ".join((done.stderr + done.stdout).split())[:500])
