"""A fix as the lines that it removes and adds."""

import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import replace
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from clinic.records import Applied, Edit
from clinic.source import splice


class Change(NamedTuple):
    path: str
    line: int  # Of the first removed line, or of the line before which the added ones go.
    removed: list[str]
    added: list[str]


def changes(applied: Applied) -> list[Change]:
    """Not redacted. Line numbers are those of the files as they stood when the fix was proposed."""
    runs: dict[tuple[str, int], list[Edit]] = defaultdict(list)
    ends: dict[tuple[str, int], int] = {}
    key = "", 0
    for edit in sorted(applied.fix.edits, key=lambda edit: (edit.path, edit.start, edit.end)):
        text = applied.before[edit.path]
        if edit.path != key[0] or edit.start >= ends[key]:
            key = edit.path, text.rfind("\n", 0, edit.start) + 1
        runs[key].append(edit)
        ends[key] = text.find("\n", edit.end) + 1 or len(text) + 1
    found = []
    for (path, start), edits in runs.items():
        text = applied.before[path]
        old = text[start : ends[path, start]]
        new = splice(old, [replace(edit, start=edit.start - start, end=edit.end - start) for edit in edits])
        first, removed, added = bisect_left(_breaks(text), start) + 1, _lines(old), _lines(new)
        if len(removed) == len(added) == 1 and removed != added:  # The usual case, ten times faster.
            found.append(Change(path, first, removed, added))
            continue
        for tag, a, b, c, d in SequenceMatcher(None, removed, added).get_opcodes():
            if tag != "equal":
                found.append(Change(path, first + a, removed[a:b], added[c:d]))
    return found


@lru_cache(4)
def _breaks(text: str) -> list[int]:
    return [match.start() for match in re.finditer("\n", text)]


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []
