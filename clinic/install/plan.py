"""What `init` means to change. Steps fill it in, and nothing is written until the user agrees."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

from clinic.errors import ClinicError
from clinic.records import Edit
from clinic.source import Source
from clinic.workspace.project import Project
from clinic.workspace.writer import Change, content, leaves_project


@dataclass
class Plan:
    """Paths are relative to the project's root, or absolute where they lie outside it."""

    project: Project
    changes: dict[str, Change] = field(default_factory=dict)
    programs: list[str] = field(default_factory=list)  # New files that must be executable.
    notes: list[str] = field(default_factory=list)
    failures: list[ClinicError] = field(default_factory=list)  # What could not be set up.

    def name(self, path: Path) -> str:
        return (path.relative_to(self.project.root) if path.is_relative_to(self.project.root) else path).as_posix()

    def text(self, path: str) -> str:
        """As the plan leaves it so far, with LF breaks. A missing file is empty."""
        return self._source(path).text

    def edit(self, path: str, start: int, end: int, text: str) -> None:
        """Every other byte stays, and new lines end as the file's own do."""
        try:
            self.put(path, self._source(path).edited([Edit(path, start, end, text)]))
        except ValueError:
            raise _not_text(path) from None

    def append(self, path: str, text: str, gap: str = "") -> None:
        old = self.text(path)
        self.edit(path, len(old), len(old), ("\n" * (not old.endswith("\n")) + gap if old else "") + text)

    def put(self, path: str, data: bytes) -> None:
        if data != (old := self._stored(path)):
            self.changes[path] = Change(old, data)

    def needs_clinic_on_path(self, what: str) -> None:
        if not shutil.which("clinic"):
            self.notes.append(f"{what} runs `clinic`, which is not on PATH. Install it with `uv tool` or `pipx`.")

    def _stored(self, path: str) -> bytes | None:
        if leaves_project(self.project, path):
            raise ClinicError(f"{path} leads out of the project through a link", "Change that file yourself.")
        return content(self.project.root / path)

    def _source(self, path: str) -> Source:
        data = (self.changes[path].new if path in self.changes else self._stored(path)) or b""
        if b"\0" in data:
            raise _not_text(path)
        return Source(path, data)


def _not_text(path: str) -> ClinicError:
    return ClinicError(f"{path} is not UTF-8 text", "Save it as UTF-8.")
