"""Replacing, locking and stamping files."""

import os
import shutil
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from clinic.errors import ClinicError

LOCK_WAIT = 600


def draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name[-100:]}.clinic-draft")


def replace(path: Path, data: bytes, *, durable: bool = False) -> None:
    """Leave the file wholly old or wholly new, with its mode and owner. Callers hold a lock on it."""
    draft = draft_of(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        draft.unlink(missing_ok=True)
        with draft.open("xb") as stream:
            with suppress(FileNotFoundError):
                old = path.stat()
                if sys.platform != "win32":
                    with suppress(PermissionError):
                        os.chown(draft, old.st_uid, old.st_gid)
                draft.chmod(stat.S_IMODE(old.st_mode))
            stream.write(data)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        _rename(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _rename(draft: Path, path: Path) -> None:
    """Windows refuses while an editor, an analyzer or a virus scanner is reading either file."""
    for _ in range(40 if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            return os.replace(draft, path)
        time.sleep(0.05)
    return os.replace(draft, path)


def link(path: Path, target: Path, *, folder: bool) -> None:
    """Windows allows a symbolic link only in Developer Mode, and a junction or a copy always."""
    try:
        path.symlink_to(target, folder)
    except OSError:
        if sys.platform != "win32" or os.path.lexists(path):
            raise
        if target.is_dir():
            import _winapi

            _winapi.CreateJunction(str(target), str(path))
        elif target.is_file():
            shutil.copyfile(target, path)


def is_link(path: Path) -> bool:
    """Or a junction, which npm and pnpm make on Windows."""
    return path.is_symlink() or path.is_junction()


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a lock that the system releases if the process dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    deadline = time.monotonic() + LOCK_WAIT
    with path.open("ab") as stream:
        while not _take(stream.fileno()):
            if time.monotonic() > deadline:
                raise ClinicError("another clinic run is still working here", "Wait for it to end, or stop it.")
            time.sleep(0.01)
        yield


def _take(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError, PermissionError:
        return False
    return True


def stamp(path: str | Path) -> tuple[int, int, int] | None:
    """A value that changes whenever the file, or the folder's list of entries, does."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    # Not the ctime: uv and pnpm change that whenever they link the same file into another project.
    return status.st_mtime_ns, status.st_size, status.st_ino


def installation() -> object:
    """A value that changes with any change to clinic's own code."""
    package = os.path.dirname(os.path.dirname(__file__))
    return sorted(stamp(path) or () for path in _own_files(package))


@cache
def _own_files(package: str) -> list[str]:
    return [
        f"{folder}/{name}" for folder, _, names in os.walk(package) for name in names if name.endswith((".py", ".cjs"))
    ]
