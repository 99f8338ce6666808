"""What a Python file's path says about its module."""

from clinic.languages import PYTHON
from clinic.workspace.snapshot import Snapshot


def is_package(path: str) -> bool:
    return path.rpartition("/")[2].startswith("__init__.")


def stem(path: str) -> str:
    """The path as a module sees it, without a suffix or `__init__`."""
    return path.rpartition("/" if is_package(path) else ".")[0]


def stems(snapshot: Snapshot) -> dict[str, str]:
    """Of every module, by its path."""
    return {path: stem(path) for path in snapshot.ending(PYTHON)}


def modules_named(snapshot: Snapshot, tail: str) -> list[str]:
    """Those whose stem ends in these folders and this name."""
    inner = f"/{tail}"
    return [path for path, own in snapshot.from_paths(stems).items() if own == tail or own.endswith(inner)]
