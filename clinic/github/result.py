"""What a check hands to the step or job that posts it. Whoever reads one treats it as a stranger's data."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from clinic.errors import ClinicError
from clinic.languages import SOURCES
from clinic.ledger.entries import Credit
from clinic.patch import patch
from clinic.report.digest import Dollars, read
from clinic.workspace.contents import Contents
from clinic.workspace.snapshot import Snapshot, blob_id

NAME = "result.json"
LARGEST = 200_000_000

Commit = Annotated[str, msgspec.Meta(pattern=r"\A(?:[0-9a-f]{40,64})?\Z")]  # Empty where none was found.
RunId = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{16}\Z")]
Count = Annotated[int, msgspec.Meta(ge=1, le=256)]


class FixedFile(msgspec.Struct, frozen=True):
    """A file of the pull request's head, and the same with every fix."""

    path: str
    before: bytes
    after: bytes

    def __post_init__(self) -> None:
        parts = set(self.path.lower().replace("\\", "/").split("/"))
        if parts & {"", ".", "..", ".git"} or "\0" in self.path or not self.path.endswith(SOURCES):
            raise ValueError("a fix is not to a source file of the repository")


class Result(msgspec.Struct, frozen=True, kw_only=True):
    version: Literal[1] = 1
    folder: str  # The action's working directory. Each has its own comment.
    pull: Annotated[int, msgspec.Meta(ge=1)] | None
    shard: tuple[Count, Count]
    tested: Commit
    head: Commit
    report: dict[str, Any]  # The JSON report, whose lines are those of `tested`.
    spent: dict[RunId, Dollars]
    lines: dict[str, int | None] = {}  # By finding: its line in `head` where that differs, or None if it has none.
    credits: dict[str, Credit] = {}  # By finding: what its fix earns once it is applied.
    changes: list[FixedFile] = []

    def __post_init__(self) -> None:
        if not all(0 <= credit.baseline < 1e6 for credit in self.credits.values()):
            raise ValueError("a baseline is out of range")


def save(result: Result, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / NAME).write_text(json.dumps(msgspec.to_builtins(result)))


def load(file: Path) -> Result:
    try:
        if file.is_symlink() or file.stat().st_size > LARGEST:
            raise ValueError(f"it is a link, or larger than {LARGEST // 10**6} MB")
        data = json.loads(file.read_bytes())
        json.dumps(data, ensure_ascii=False).encode(errors="surrogateescape")  # No file's name gives other surrogates.
        result = msgspec.convert(data, Result)
        read(result.report)
    except (ValueError, msgspec.MsgspecError, RecursionError) as error:
        cure = "Use the same release of the action in every job."
        raise ClinicError(f"{file} is not a result that clinic can read: {error}", cure) from None
    return result


def in_memory(files: Mapping[str, bytes]) -> Snapshot:
    return Snapshot({path: blob_id(data) for path, data in files.items()}, Contents(Path(), None), files)


def as_patch(changes: Sequence[FixedFile]) -> bytes:
    return patch(in_memory({c.path: c.before for c in changes}), in_memory({c.path: c.after for c in changes}))


def folder_key(folder: str) -> str:
    """Tells apart the comments, artifacts and caches of a workflow that checks several folders."""
    return "root" if folder == "." else blob_id(os.fsencode(folder))[:12]
