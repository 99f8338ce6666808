"""Files that no analyzer is given, because they would stall or crash it."""

import re
from functools import lru_cache

from clinic.records import Fault
from clinic.source import UNDECODED
from clinic.workspace.contents import OVERSIZED, SIZE_LIMIT

NESTING_LIMIT = 500
CONFLICT = re.compile(rb"^<{7} .*\n(?:.*\n)*?={7}\r?$", re.MULTILINE)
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


@lru_cache(maxsize=8192)  # Each analyzer asks.
def _too_deep(data: bytes) -> bool:
    brackets = data.translate(BRACKETS, OTHER_BYTES)
    for _ in range(NESTING_LIMIT):
        if b"()" not in brackets:
            return False
        brackets = brackets.replace(b"()", b"")
    return b"()" in brackets
