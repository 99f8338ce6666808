"""Which formatter a project has chosen for a file, and running it on many texts at once."""

import posixpath
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from clinic import process
from clinic.analyzers.external import node
from clinic.analyzers.external.biome import Biome
from clinic.analyzers.external.configs import with_pulled_in
from clinic.analyzers.external.runners import has_hook, pinned_program
from clinic.analyzers.python.ruff_config import ruff_config
from clinic.analyzers.server import Refused
from clinic.code.projects import node_dependencies, node_packages, toml_table
from clinic.languages import PYTHON
from clinic.source import Source
from clinic.workspace.environment import project_program
from clinic.workspace.snapshot import Snapshot
from clinic.workspace.workspace import Workspace

SCRIPT_ENDINGS = (".js", ".cjs", ".mjs", ".ts", ".cts", ".mts")
PRETTIER_FILES = (
    *(f".prettierrc{ending}" for ending in ("", ".json", ".json5", ".yaml", ".yml", ".toml", *SCRIPT_ENDINGS)),
    *(f"prettier.config{ending}" for ending in SCRIPT_ENDINGS),
)
Texts = Mapping[str, str]  # By path.


@dataclass(frozen=True)
class Formatter:
    name: str
    program: Path
    config: str  # The settings file that it starts from, if any.
    stated: bool = True  # If not, only a file that already followed it shows that the project uses it.

    def format(self, workspace: Workspace, snapshot: Snapshot, texts: Texts) -> Texts:
        """A text that it ignores or cannot parse comes back as it was."""
        raise NotImplementedError


@dataclass(frozen=True)
class PythonFormatter(Formatter):
    arguments: tuple[str, ...] = ()

    def format(self, workspace: Workspace, snapshot: Snapshot, texts: Texts) -> Texts:
        """It rewrites copies, which lie beside copies of its settings."""
        settings = with_pulled_in(snapshot, {self.config, *snapshot.above(self.config, "pyproject.toml")} - {""})
        copies = snapshot.read_all(settings) | {path: text.encode() for path, text in texts.items()}
        with TemporaryDirectory(prefix="clinic-") as folder:
            root = Path(folder).resolve()
            for path, data in copies.items():
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                (root / path).write_bytes(data)
            for part in process.batches([f"./{path}" for path in texts]):
                process.run([self.program, *self.arguments, *part], root, timeout=workspace.project.settings.timeout)
            return {path: _text((root / path).read_bytes()) for path in texts}


class Prettier(Formatter):
    def format(self, workspace: Workspace, snapshot: Snapshot, texts: Texts) -> Texts:
        folder, formatted = workspace.root / posixpath.dirname(self.config), dict(texts)
        with closing(node.start("prettier", self.program, folder, workspace.project.settings.timeout)) as server:
            for path, text in texts.items():
                with suppress(Refused):
                    reply = server.ask("format", {"file": str(workspace.root / path), "text": text})
                    formatted[path] = _text(reply.encode())
        return formatted


class BiomeFormatter(Formatter):
    def format(self, workspace: Workspace, snapshot: Snapshot, texts: Texts) -> Texts:
        folder, formatted = workspace.root / posixpath.dirname(self.config), dict(texts)
        for path, text in texts.items():
            command: process.Command = [self.program, "format", f"--stdin-file-path={workspace.root / path}"]
            done = process.run(command, folder, stdin=text.encode(), timeout=workspace.project.settings.timeout)
            if done.stdout.strip() and not done.returncode:
                formatted[path] = _text(done.stdout)
        return formatted


def formatter_of(workspace: Workspace, snapshot: Snapshot, path: str) -> Formatter | None:
    return (_for_python if path.endswith(PYTHON) else _for_scripts)(workspace, snapshot, path)


def _for_python(workspace: Workspace, snapshot: Snapshot, path: str) -> Formatter | None:
    folder, config = posixpath.dirname(path), ruff_config(snapshot, path) or ""
    prefix = ("tool", "ruff") if config.endswith("pyproject.toml") else ()
    has_table = bool(config) and toml_table(snapshot, config, *prefix, "format") is not None
    stated = has_table or has_hook(snapshot, "ruff-format")
    tables = ((file, toml_table(snapshot, file, "tool", "black")) for file in snapshot.above(path, "pyproject.toml"))
    black_config, black = next(((file, table) for file, table in tables if table is not None), ("", {}))
    if not stated and (black_config or has_hook(snapshot, "black")):
        program = workspace.once(pinned_program, snapshot, "black", folder)
        arguments = ("--quiet", *_black_exclusions(black))
        return PythonFormatter("black", program, black_config, arguments=arguments) if program else None
    if not (config or stated):
        return None
    ruff = workspace.once(pinned_program, snapshot, "ruff", folder) or process.bundled("ruff")
    return PythonFormatter("ruff format", ruff, config, stated, ("format", "--no-cache", "--force-exclude"))


def _black_exclusions(settings: Mapping[str, object]) -> list[str]:
    """For a file that it is given by name, black heeds only `force-exclude`."""
    patterns = [str(settings.get(key, "")).strip() for key in ("exclude", "extend-exclude", "force-exclude")]
    either = "|".join(f"(?x:{pattern}\n)" for pattern in patterns if pattern)
    return [f"--force-exclude={either}"] if either else []


def _for_scripts(workspace: Workspace, snapshot: Snapshot, path: str) -> Formatter | None:
    packages, folder = snapshot.derived(node_packages), posixpath.dirname(path)
    keyed = (p for p in snapshot.above(path, "package.json") if "prettier" in packages.get(posixpath.dirname(p), {}))
    stated = any(snapshot.above(path, *PRETTIER_FILES)) or any(keyed)
    prettier = project_program(workspace.root, "prettier", folder)
    config = next(snapshot.above(path, *Biome.configs), None)
    if config and not (stated and prettier) and (biome := project_program(workspace.root, "biome", folder)):
        return BiomeFormatter("Biome", biome, config)
    if prettier and (stated or "prettier" in node_dependencies(snapshot, path)):
        return Prettier("Prettier", prettier, next(snapshot.above(path, ".prettierignore"), ""), stated)
    return None


def _text(output: bytes) -> str:
    return Source("", output).text
