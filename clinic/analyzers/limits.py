"""Files that no analyzer is given, because they would stall or crash it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from clinic.analyzers.protocol import Analyzer, Checked
from clinic.records import Fault
from clinic.source import UNDECODED
from clinic.workspace.contents import OVERSIZED, SIZE_LIMIT
from clinic.workspace.snapshot import Snapshot

NESTING_LIMIT = 500
CONFLICT = re.compile(rb"^<{7} .*\n(?:.*\n)*?={7}\r?$", re.MULTILINE)
OVERFLOW = re.compile("overflowed its stack|stack overflow|Maximum call stack|RecursionError")
BRACKETS = bytes.maketrans(b"[{]}", b"(())")
OTHER_BYTES = bytes(set(range(256)) - set(b"()[]{}"))


def refusal(path: str, data: bytes, unmerged: bool) -> Fault | None:
    exclude = "Add it to `exclude` in clinic.toml."
    if data == OVERSIZED:
        return Fault("clinic", f"{path} is larger than {SIZE_LIMIT // 1_000_000} MB", exclude, (path,))
    if b"\0" in data[:8] or data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return Fault("clinic", f"{path} is binary, or saved as UTF-16", f"Save it as UTF-8. Or: {exclude}", (path,))
    if unmerged and CONFLICT.search(data):  # A model would mend the syntax by dropping one side.
        return Fault("clinic", f"{path} has a merge conflict", "Resolve it.", (path,))
    if UNDECODED.search(path):
        return Fault("clinic", f"the name of {path} is not UTF-8", f"Rename it. Or: {exclude}", (path,))
    if _too_deep(data):
        return Fault("clinic", f"{path} nests brackets more than {NESTING_LIMIT} deep", exclude, (path,))
    return None


def check_around_overflows(analyzer: Analyzer, snapshot: Snapshot, paths: Sequence[str]) -> Checked:
    """A chain of thousands of operators has no brackets, yet overflows a tool's stack. Halving finds its file."""
    checked = analyzer.check(snapshot, paths)
    if not any(OVERFLOW.search(fault.message) for fault in checked.faults):
        return checked
    if len(paths) == 1:
        message = f"{paths[0]}, or a file that it imports, nests too deeply for {analyzer.name}"
        return Checked(faults=[Fault(analyzer.name, message, "Add it to `exclude` in clinic.toml.", tuple(paths))])
    halves = paths[: len(paths) // 2], paths[len(paths) // 2 :]
    a, b = (check_around_overflows(analyzer, snapshot, half) for half in halves)
    return Checked(a.findings + b.findings, a.faults + b.faults, a.skipped | b.skipped, a.external | b.external)


@lru_cache(maxsize=8192)  # Each analyzer asks.
def _too_deep(data: bytes) -> bool:
    brackets = data.translate(BRACKETS, OTHER_BYTES)
    for _ in range(NESTING_LIMIT):
        if b"()" not in brackets:
            return False
        brackets = brackets.replace(b"()", b"")
    return b"()" in brackets
