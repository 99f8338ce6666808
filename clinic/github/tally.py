"""A pull request's running total. It lives in the comment itself, so it outlasts any cache."""

import base64
import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache

import msgspec

from clinic.github.result import Result
from clinic.report.digest import Digest
from clinic.report.markdown import Total

REMEMBERED = 300  # Ids of runs, and of fixes.
WATCHED_BYTES = 8000  # Of offers. Any beyond it are not followed, and so earn nothing.
WATCHED_FILES = 40


class Offer(msgspec.Struct, array_like=True):
    """A fix that may yet be applied, with the lines by which that will show."""

    id: str
    path: str
    baseline: float
    adds: bool  # Those lines, or else it only removes them.
    counts: dict[str, int]  # How often each was in the file when the fix was offered.


class Tally(msgspec.Struct):
    version: int = 1
    runs: int = 0
    applied: int = 0
    baseline: float = 0.0
    spent: float = 0.0
    unpriced: bool = False
    counted: list[str] = []
    credited: list[str] = []
    offers: list[Offer] = []

    @classmethod
    def of(cls, comment: str) -> Tally:
        found = re.match(r".*\n<!-- clinic-total:([\w+/=]+) -->", comment)
        try:
            return msgspec.json.decode(base64.b64decode(found[1]), type=cls) if found else cls()
        except ValueError, msgspec.MsgspecError:  # Someone edited the comment.
            return cls()

    @property
    def line(self) -> str:
        return f"<!-- clinic-total:{base64.b64encode(msgspec.json.encode(self)).decode()} -->"

    @property
    def total(self) -> Total:
        return Total(self.runs, self.applied, self.baseline, self.spent, self.unpriced)

    def add_spend(self, result: Result, report: Digest) -> None:
        """Once, however often the same result is posted."""
        new = {run: amount for run, amount in result.spent.items() if run not in self.counted}
        self.runs += bool(new)
        self.spent += sum(new.values())
        self.unpriced |= bool(report.eob.unpriced)
        self.counted = [*self.counted, *new][-REMEMBERED:]

    def add_fixes(self, result: Result, report: Digest, read: Callable[[str], bytes | None]) -> None:
        """Credit the fixes that are now in the branch, and watch those on offer. `read` gives a file of the head."""
        present, earlier = {found.id for found in report.findings}, {offer.id: offer.baseline for offer in self.offers}

        def share(id: str) -> float:
            """A file's baseline is split among its fixes, and taking some must not raise what the others earn."""
            now = round(result.credits[id].baseline, 9) if id in result.credits else 0.0
            return min(now, earlier.get(id, now))

        gone = [offer for offer in self.offers if offer.id not in present]
        files = {path: read(path) for path in list(dict.fromkeys(offer.path for offer in gone))[:WATCHED_FILES]}
        counts = {path: _counts(data) for path, data in files.items() if data is not None}
        waiting = []
        for offer in gone:
            if offer.path in counts and _taken(offer, counts[offer.path]):
                self._credit(offer.id, offer.baseline)
            elif report.faults:  # Its finding may only have gone unchecked.
                waiting.append(offer)
        for found in report.findings:
            if found.status == "fixed":
                self._credit(found.id, share(found.id))
        waiting += _offers(result, report, share)
        self.offers, size = [], 0
        for offer in sorted(waiting, key=lambda offer: -offer.baseline):
            if (size := size + len(msgspec.json.encode(offer))) > WATCHED_BYTES:
                break
            self.offers.append(offer)

    def _credit(self, id: str, baseline: float) -> None:
        if id not in self.credited:
            self.applied += 1
            self.baseline += baseline
            self.credited = [*self.credited, id][-REMEMBERED:]


def _offers(result: Result, report: Digest, share: Callable[[str], float]) -> Iterator[Offer]:
    changes = {change.path: change for change in result.changes if change.path.isprintable()}
    counts = cache(lambda path: (_counts(changes[path].before), _counts(changes[path].after)))
    for found in report.findings:
        fix = report.fix_of(found)
        if found.status == "offered" and fix and fix.changes and (path := fix.changes[0].file) in changes:
            own = [change for change in fix.changes if change.file == path]
            added = [line for change in own for line in change.added if line.strip()]
            lines = added or [line for change in own for line in change.removed if line.strip()]
            before, after = counts(path)
            marks = (_mark(line.encode(errors="replace")) for line in lines)
            if telling := {mark: before[mark] for mark in marks if _moved(before[mark], after[mark], bool(added))}:
                yield Offer(found.id, path, share(found.id), bool(added), telling)


def _taken(offer: Offer, now: Counter[str]) -> bool:
    return all(_moved(count, now[mark], offer.adds) for mark, count in offer.counts.items())


def _moved(before: int, after: int, adds: bool) -> bool:
    return after > before if adds else after < before


def _counts(data: bytes) -> Counter[str]:
    return Counter(map(_mark, data.splitlines()))


def _mark(line: bytes) -> str:
    return hashlib.sha256(line.strip()).hexdigest()[:8]
