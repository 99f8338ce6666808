"""Edited lines follow the project's formatter, where it has chosen one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, pairwise

from clinic import diff
from clinic.analyzers.external.formatters import Formatter, Texts, formatter_of
from clinic.errors import ClinicError
from clinic.fixers.protocol import Context
from clinic.languages import language_of
from clinic.records import Edit, Fix
from clinic.source import splice
from clinic.workspace.snapshot import Snapshot, differing

LAYOUT = re.compile(r"""[\s"'(),;\\]""")  # What a formatter adds and removes.


def formatting(context: Context, original: Snapshot) -> list[Fix]:
    """One fix for each file in which the lines that differ from `original` do not follow the formatter."""
    snapshot, fixes = context.snapshot, list[Fix]()
    edited = differing(original.files, snapshot.files) & original.files.keys() & snapshot.files.keys()
    by_formatter = defaultdict(list)
    for path in sorted(filter(language_of, edited)):
        with suppress(ClinicError):  # A formatter that fails, or whose settings are broken, costs only the layout.
            if formatter := formatter_of(context.workspace, snapshot, path):
                by_formatter[formatter].append(path)
    for formatter, paths in by_formatter.items():
        with suppress(ClinicError):
            fixes += _fixes(context, original, formatter, paths)
    return fixes


def _fixes(context: Context, original: Snapshot, formatter: Formatter, paths: list[str]) -> list[Fix]:
    def formatted(texts: Texts) -> Texts:
        return formatter.format(context.workspace, context.snapshot, texts) if texts else {}

    before, now = original.text, context.snapshot.text
    if not formatter.stated:
        paths = [
            path for path, text in formatted({path: before(path) for path in paths}).items() if text == before(path)
        ]
    wanted = formatted({path: now(path) for path in paths})
    edits = {path: tuple(_within(path, diff.hunks(before(path), now(path)), now(path), wanted[path])) for path in paths}
    results = {path: splice(now(path), own) for path, own in edits.items() if own}
    # Part of a reformatting, such as one line's indent, can change the meaning. Then it formats differently.
    results |= formatted({path: text for path, text in results.items() if text != wanted[path]})
    sound = (path for path, text in results.items() if text == wanted[path])
    return [Fix((), edits[path], "formatter", f"follows {formatter.name}", native=True) for path in sound]


def _within(path: str, changes: list[diff.Hunk], text: str, wanted: str) -> Iterator[Edit]:
    """The formatter's edits to changed lines, and to the blank lines that border a change."""
    old, new = diff.lines(text), diff.lines(wanted)
    touched = {line for change in changes for line in change.new}
    for change in changes:
        for side in (range(change.new.start - 1, -1, -1), range(change.new.stop, len(old))):
            for line in side:
                if old[line].strip():
                    break
                touched.add(line)
    borders = {edge for change in changes for edge in (change.new.start, change.new.stop)}
    starts = [0, *accumulate(map(len, old))]
    for was, now in (part for hunk in diff.hunks(text, wanted) for part in _parts(hunk, old, new)):
        lines = "".join(new[now.start : now.stop])
        inside = touched.issuperset(was) if was else was.start in borders or was.start in touched
        if inside and lines != text[starts[was.start] : starts[was.stop]]:
            yield Edit(path, starts[was.start], starts[was.stop], lines)


def _parts(hunk: diff.Hunk, old: list[str], new: list[str]) -> list[diff.Hunk]:
    """A hunk cut wherever a line starts at the same place in the code on both sides."""

    def starts(lines: list[str], span: range) -> dict[int, int]:
        sizes = [len(LAYOUT.sub("", lines[line])) for line in span]
        return {at: line for line, at, size in zip(span, accumulate(sizes, initial=0), sizes, strict=False) if size}

    left, right = starts(old, hunk.old), starts(new, hunk.new)
    cuts = [(line, right[at]) for at, line in left.items() if at in right]
    edges = [(hunk.old.start, hunk.new.start), *cuts, (hunk.old.stop, hunk.new.stop)]
    return [diff.Hunk(range(a, b), range(c, d)) for (a, c), (b, d) in pairwise(edges)]
