"""How the lines of two texts correspond."""

from bisect import bisect_right
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate
from os.path import commonprefix
from typing import NamedTuple

from clinic.records import Edit


class Hunk(NamedTuple):
    """Lines that differ, counted from 0."""

    old: range
    new: range


def lines(text: str) -> list[str]:
    """Split at LF alone, and keep it."""
    *whole, last = text.split("\n")
    return [line + "\n" for line in whole] + ([last] if last else [])


@lru_cache(maxsize=256)
def hunks(old: str, new: str) -> list[Hunk]:
    a, b = lines(old), lines(new)
    head = len(commonprefix([a, b]))
    tail = len(commonprefix([a[head:][::-1], b[head:][::-1]]))
    a, b = a[head : len(a) - tail], b[head : len(b) - tail]
    steps = SequenceMatcher(None, a, b, autojunk=len(b) > 2000).get_opcodes()
    return [Hunk(range(head + i, head + j), range(head + k, head + m)) for tag, i, j, k, m in steps if tag != "equal"]


def old_line(changes: list[Hunk], line: int) -> tuple[int, bool]:
    """Where a line of the new text, from 1, was in the old one, and whether it is intact. If not, its hunk's start."""
    at = bisect_right(changes, line - 1, key=lambda hunk: hunk.new.start)
    if not at:
        return line, True
    old, new = changes[at - 1]
    return (old.start + 1, False) if line - 1 in new else (line - new.stop + old.stop, True)


def line_edits(path: str, old: str, new: str) -> list[Edit]:
    """The whole-line edits that turn one text into the other."""
    starts, wanted = [0, *accumulate(map(len, lines(old)))], lines(new)
    return [Edit(path, starts[a.start], starts[a.stop], "".join(wanted[b.start : b.stop])) for a, b in hunks(old, new)]


def transplant(path: str, base: str, fixed: str, other: str) -> list[Edit] | None:
    """Edits that do to `other` what `fixed` did to `base`, or None where both changed the same lines differently."""
    theirs = line_edits(path, base, other)
    moved = []
    for edit in line_edits(path, base, fixed):
        if edit in theirs:
            continue
        if any(collide(edit, their) or edit.start == edit.end == their.start == their.end for their in theirs):
            return None
        shift = sum(len(their.text) - (their.end - their.start) for their in theirs if their.end <= edit.start)
        moved.append(Edit(path, edit.start + shift, edit.end + shift, edit.text))
    return moved


def collide(one: Edit, other: Edit) -> bool:
    return one.path == other.path and one.start < other.end and other.start < one.end
