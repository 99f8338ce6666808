"""The difference between two snapshots, as a patch that `git apply` takes."""

import difflib
import os
import re

from clinic.workspace.snapshot import Snapshot, differing


def patch(before: Snapshot, after: Snapshot) -> bytes:
    """It works on bytes, so line endings and encodings survive. Both snapshots have the same paths."""
    pieces = []
    for path in sorted(differing(before.files, after.files)):
        old, new = (re.findall(rb"[^\n]*\n|[^\n]+", snapshot.read(path)) for snapshot in (before, after))
        for line in difflib.diff_bytes(difflib.unified_diff, old, new, _name(f"a/{path}"), _name(f"b/{path}")):
            pieces.append(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n")
    return b"".join(pieces)


def _name(path: str) -> bytes:
    raw = os.fsencode(path)
    quoted = re.sub(rb'[\x00-\x1f"\\]', lambda match: b"\\%03o" % match[0][0], raw)
    return raw + b"\t" * (b" " in raw) if quoted == raw else b'"%b"' % quoted
