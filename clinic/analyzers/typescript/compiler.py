"""Finding the project's TypeScript, and what its two kinds of server have in common."""

import json
import os
import platform
import re
import shutil
import sys
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol

from clinic.analyzers.documents import Session
from clinic.code.projects import installed
from clinic.errors import ClinicError
from clinic.source import Source
from clinic.workspace.snapshot import Snapshot

INSTALL = "Install the project's dependencies (`npm install`), with `typescript` among them."
Point = tuple[int, int]  # Line and UTF-16 column, from 0.


@dataclass(frozen=True)
class Compiler:
    package: Path
    version: str

    @property
    def native(self) -> bool:
        return int(self.version.partition(".")[0]) >= 7

    @property
    def binary(self) -> Path:
        """TypeScript 7's own executable, which needs no Node."""
        machine = platform.machine().lower()
        arch = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}.get(machine, machine)
        name = f"@typescript/typescript-{sys.platform}-{arch}"
        if (package := installed(self.package, name)) and (found := shutil.which("tsc", path=package / "lib")):
            return Path(found)
        raise ClinicError(f"TypeScript {self.version} is installed without {name}", INSTALL)


def find_compiler(root: Path, folder: str) -> Compiler:
    package = installed(root / folder, "typescript")
    if not package and (launcher := shutil.which("tsc")):
        package = Path(os.path.realpath(launcher)).parent.parent
    if not package or not (package / "package.json").is_file():
        raise ClinicError(f"TypeScript is not in node_modules for {folder or 'this project'}", INSTALL)
    return Compiler(package, json.loads((package / "package.json").read_bytes())["version"])


class Diagnostic(NamedTuple):
    file: str  # Absolute, or empty.
    start: Point
    end: Point
    code: int
    message: str
    related: Sequence[Diagnostic] = ()
    syntactic: bool = False


class Program(NamedTuple):
    handle: str | int
    files: set[str]  # Absolute.
    errors: list[Diagnostic]  # In its settings.


class Backend(Session, Protocol):
    def sync(self, snapshot: Snapshot, also: Sequence[str] = ()) -> None: ...

    def program(self, snapshot: Snapshot, config: str, members: Sequence[str]) -> Program:
        """Load the project. `members` are some files that it includes."""

    def diagnostics(self, snapshot: Snapshot, program: Program, paths: Sequence[str]) -> list[Diagnostic]: ...


@lru_cache(maxsize=64)
def _line_starts(source: Source) -> list[int]:
    """TypeScript also breaks lines at U+2028 and U+2029."""
    return [0, *(match.end() for match in re.finditer("[\n\u2028\u2029]", source.text))]


def offset_of(source: Source, point: Point) -> int:
    starts = _line_starts(source)
    start = starts[min(point[0], len(starts) - 1)]
    return min(source.from_utf16(source.to_utf16(start) + point[1]), len(source.text))


def point_of(source: Source, offset: int) -> Point:
    line = bisect_right(_line_starts(source), offset) - 1
    return line, source.to_utf16(offset) - source.to_utf16(_line_starts(source)[line])
