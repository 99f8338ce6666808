"""The fixes as review suggestions, and whatever a suggestion cannot carry as a patch. Together they are every fix."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from clinic import diff
from clinic.github.result import FixedFile
from clinic.redaction import find_secrets
from clinic.report.digest import Digest
from clinic.report.markup import fenced, prose
from clinic.report.words import printable

MARKER = "<!-- clinic-suggestion:"
WITHDRAWN = "**clinic:** this suggestion was applied, or is no longer part of the verified fixes."
MOST = 30  # That stand at one time.
LONGEST = 4000
CONTEXT = 3  # Lines that the patch expects to find unchanged around each of its hunks.


@dataclass(frozen=True)
class Suggestion:
    path: str
    hunk: diff.Hunk
    lines: range  # That it replaces, from 0. An insertion borrows a neighbour.
    old: str
    new: str

    @property
    def marker(self) -> str:
        return f"{MARKER}{hashlib.sha256(ascii((self.path, self.old, self.new)).encode()).hexdigest()[:16]} -->"

    def as_comment(self, report: Digest, owner: str) -> dict[str, Any]:
        """`owner` is the marker of the receipt that it belongs to."""
        old, new = set(self.old.split("\n")), set(self.new.split("\n"))
        reasons = dict.fromkeys(
            fix.reason
            for fix in report.fixes
            for change in fix.changes
            if change.file == self.path and (old.intersection(change.removed) | new.intersection(change.added)) - {""}
        )
        why = "; ".join(map(prose, list(reasons)[:5])) or "part of a verified fix"
        body = f"{self.marker}\n{owner}\n**clinic:** {why}\n\n{fenced(self.new, 'suggestion')}"
        span = {"start_line": self.lines.start + 1, "start_side": "RIGHT"} if len(self.lines) > 1 else {}
        return {"path": self.path, "body": body, "line": self.lines.stop, "side": "RIGHT", **span}


@dataclass(frozen=True)
class Plan:
    new: list[Suggestion]
    standing: list[Suggestion]  # Posted by an earlier run, and still one click away.
    rest: list[FixedFile]


def plan(
    changes: Sequence[FixedFile], patches: Mapping[str, str], posted: Sequence[Mapping[str, Any]], most: int
) -> Plan:
    """`posted` are clinic's earlier review comments. One that no longer stands is not posted again."""
    places = defaultdict(list)
    for marker, line in map(_place, posted):
        places[marker].append(line)
    result = Plan([], [], [])
    for change in changes:
        before, after = (data.decode(errors="surrogateescape") for data in (change.before, change.after))
        chosen: dict[diff.Hunk, Suggestion] = {}
        fresh: set[diff.Hunk] = set()
        possible = list(_possible(change.path, before, after, patches.get(change.path, "")))
        for one in sorted(possible, key=lambda one: one.lines.stop not in places[one.marker]):
            if one.lines.stop in places[one.marker]:
                chosen[one.hunk] = one
                places[one.marker].remove(one.lines.stop)
            elif places[one.marker]:
                places[one.marker].pop()
            elif len(result.new) + len(fresh) < most:
                chosen[one.hunk] = one
                fresh.add(one.hunk)
        hunks = diff.hunks(before, after)
        patched = _with_neighbours(hunks, chosen)
        for hunk, one in chosen.items():
            if hunk not in patched:
                (result.new if hunk in fresh else result.standing).append(one)
        if patched:
            rest = _apply(before, after, [hunk for hunk in hunks if hunk in patched])
            result.rest.append(FixedFile(change.path, change.before, rest.encode(errors="surrogateescape")))
    return result


def withdrawals(posted: Sequence[Mapping[str, Any]], standing: Sequence[Suggestion]) -> Iterator[tuple[int, str]]:
    """The id and new body of each comment that can still be applied with a click, but is no verified fix."""
    wanted = {(one.marker, one.lines.stop) for one in standing}
    for comment in posted:
        if (place := _place(comment))[1] and place not in wanted:
            yield comment["id"], "\n".join([*comment["body"].splitlines()[:2], WITHDRAWN])


def _place(comment: Mapping[str, Any]) -> tuple[str, int | None]:
    """Its marker, and its last line in the head unless it is out of date or withdrawn."""
    lines = comment["body"].splitlines()
    return lines[0], None if lines[2:] == [WITHDRAWN] else comment.get("line")


def _possible(path: str, before: str, after: str, patch: str) -> Iterator[Suggestion]:
    """A suggestion must lie within one hunk of the pull request's diff, and survive as the text of a comment."""
    starts = re.findall(r"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", patch, re.MULTILINE)
    shown = [range(int(start) - 1, int(start) - 1 + int(size or 1)) for start, size in starts]
    if not shown or "\r" in before:
        return
    old_lines, new_lines, taken = diff.lines(before), diff.lines(after), 0
    secrets = {*find_secrets(before), *find_secrets(after)}
    for hunk in diff.hunks(before, after):
        start, stop = hunk.old.start, hunk.old.stop
        for lines in _spans(hunk, old_lines):
            if lines.start < taken or not any(lines.start in part and lines.stop - 1 in part for part in shown):
                continue
            old = "".join(old_lines[lines.start : lines.stop])
            middle = new_lines[hunk.new.start : hunk.new.stop]
            new = "".join([*old_lines[lines.start : start], *middle, *old_lines[stop : lines.stop]])
            whole = old.endswith("\n") and (not new or (new.endswith("\n") and not new.isspace()))
            if whole and len(new) <= LONGEST and is_plain(old + new) and not any(value in new for value in secrets):
                yield Suggestion(path, hunk, lines, old, new)
                taken = lines.stop
                break


def _spans(hunk: diff.Hunk, lines: Sequence[str]) -> list[range]:
    """An insertion replaces the line above or below it, by choice one that is not blank."""
    at = hunk.old.start
    around = [range(at - 1, at), range(at, at + 1)]
    return [hunk.old] if hunk.old else around if at and lines[at - 1].strip() else around[::-1]


def is_plain(text: str) -> bool:
    """Whether the text comes back from a comment with the same bytes, and hides nothing from its reader."""
    flat = text.replace("\n", "").replace("\t", "")
    return printable(flat) == flat and "\ufeff" not in flat


def _with_neighbours(hunks: Sequence[diff.Hunk], suggested: Collection[diff.Hunk]) -> set[diff.Hunk]:
    """The hunks for the patch. It takes in any that touch its context, so it applies before or after the others."""
    runs: list[list[diff.Hunk]] = []
    for hunk in hunks:
        if not runs or hunk.old.start - runs[-1][-1].old.stop >= CONTEXT + 1:
            runs.append([])
        runs[-1].append(hunk)
    return {hunk for run in runs if not all(one in suggested for one in run) for hunk in run}


def _apply(before: str, after: str, hunks: Sequence[diff.Hunk]) -> str:
    lines, new_lines = diff.lines(before), diff.lines(after)
    for old, new in reversed(hunks):
        lines[old.start : old.stop] = new_lines[new.start : new.stop]
    return "".join(lines)
