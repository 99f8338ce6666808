"""The ledger: one JSON record a line, only ever appended to."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from functools import cache
from typing import Any

from clinic.ledger.entries import (
    Call,
    Credit,
    Entry,
    Injection,
    Rejection,
    Run,
    Turn,
    Verdict,
    Withdrawal,
    new_id,
    stamp,
)
from clinic.ledger.usage import Usage
from clinic.workspace.files import locked
from clinic.workspace.project import Project

VERSION = 1
SUMMARY = 80
YEARS = range(2000, 2200)  # Any other is damage, and some systems cannot give its local day.
TYPES: dict[str, type[Entry]] = {
    kind.__name__.lower(): kind for kind in (Call, Verdict, Run, Credit, Withdrawal, Rejection, Turn, Injection)
}
READ_WITH: dict[type[Entry], str] = {Call: "call|verdict", Credit: "credit|withdrawal"}


class Ledger:
    """One for each run: what is added through it carries its `run` and `session`."""

    def __init__(self, project: Project, session: str = "", run: str = "") -> None:
        self.path = project.state / "ledger.ndjson"
        self.run = run or new_id()
        self.session = session or os.environ.get("CLINIC_SESSION") or os.environ.get("CLAUDE_CODE_SESSION_ID", "")

    def add[E: Entry](self, entry: E) -> E:
        """Returns the record as it was stored."""
        return self.add_all([entry])[0]

    def add_all[E: Entry](self, entries: Iterable[E]) -> list[E]:
        stored = [self._prepared(entry) for entry in entries]
        if stored:
            lines = "".join(encode(entry) + "\n" for entry in stored).encode()
            with locked(self.path.with_suffix(".lock")), open(self.path, "a+b") as file:
                file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
                torn = file.read(1) not in (b"", b"\n")  # By a kill. What follows must start a line of its own.
                file.write(b"\n" * torn + lines)
        return stored

    def judge(self, call: Call, verified: bool, reason: str = "") -> Call:
        """Record whether a call's fix stood. Returns the call as it will now be read."""
        verdict = self.add(Verdict(id=call.id, run=call.run, verified=verified, reason=reason))
        return replace(call, verified=verified, reason=verdict.reason)

    def read[E: Entry](self, kind: type[E], since: datetime | None = None) -> list[E]:
        """The records of one type, oldest first. Only their lines are parsed, so `since` keeps a long ledger quick."""
        first = stamp(since).encode() if since else b""
        return merge(found[0] for found in self._lines(kind) if found["at"] >= first).of(kind)

    def credited(self) -> set[str]:
        """The ids of the credits that stand, many times faster than `read`."""
        last = {found["id"]: found["type"] for found in sorted(self._lines(Credit), key=lambda found: found["at"])}
        return {id.decode(errors="replace") for id, kind in last.items() if kind == b"credit"}

    def spent_today(self) -> float:
        """Dollars since local midnight. Unpriced calls add nothing, nor do those on an agent's own key."""
        midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0)
        return sum(call.cost or 0 for call in self.read(Call, midnight) if call.purpose != "agent")

    def data(self) -> bytes:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return b""

    def _lines(self, kind: type[Entry]) -> Iterator[re.Match[bytes]]:
        """This leans on the order of keys that `encode` gives."""
        names = READ_WITH.get(kind, kind.__name__.lower())
        pattern = rf'{{"v":\d+,"type":"(?P<type>{names})","id":"(?P<id>.*?)","at":"(?P<at>[^"\n]*)".*}}'
        return re.finditer(pattern.encode(), self.data())

    def _prepared[E: Entry](self, entry: E) -> E:
        texts: dict[str, Any] = {n: summarise(text) for n in ("summary", "reason") if (text := getattr(entry, n, ""))}
        return replace(entry, run=entry.run or self.run, session=entry.session or self.session, **texts)


def summarise(text: str) -> str:
    from clinic.redaction import redact

    line = " ".join(redact(text).split())
    return line if len(line) <= SUMMARY else line[: SUMMARY - 1] + "…"


def encode(entry: Entry) -> str:
    record: dict[str, Any] = {"v": VERSION, "type": type(entry).__name__.lower()} | vars(entry)
    if "usage" in record:
        record["usage"] = {name: count for name, count in record["usage"]._asdict().items() if count}
    return json.dumps({name: value for name, value in record.items() if value != ""}, separators=(",", ":"))


@dataclass
class History:
    entries: list[Entry] = field(default_factory=list)
    unreadable: int = 0  # Lines torn by a kill, or damaged since.
    newer: int = 0  # Lines that only a later release understands.

    def of[E: Entry](self, kind: type[E]) -> list[E]:
        return [entry for entry in self.entries if isinstance(entry, kind)]


def merge(lines: Iterable[bytes]) -> History:
    """The records in the lines of any number of ledgers, each once, oldest first, with calls joined to verdicts."""
    history = History()
    unique: dict[tuple[type[Entry], str], Entry] = {}
    for entry in sorted(_decoded(lines, history), key=lambda entry: entry.at):
        key = type(entry), entry.id
        if isinstance(entry, Withdrawal):
            unique.pop((Credit, entry.id), None)
        elif key not in unique or _replaces(entry, unique[key]):
            unique[key] = entry
    for entry in unique.values():
        if isinstance(entry, Call) and isinstance(verdict := unique.get((Verdict, entry.id)), Verdict):
            entry = replace(entry, verified=verdict.verified, reason=verdict.reason)
        if not isinstance(entry, Verdict):
            history.entries.append(entry)
    return history


def _replaces(entry: Entry, earlier: Entry) -> bool:
    """The first credit stands. Usage only grows, so an old copy of a ledger cannot make a turn cheaper."""
    if isinstance(entry, Call | Turn) and isinstance(earlier, Call | Turn):
        return entry.usage.tokens >= earlier.usage.tokens
    return not isinstance(entry, Credit)


def _decoded(lines: Iterable[bytes], history: History) -> Iterator[Entry]:
    for line in filter(bytes.strip, lines):
        try:
            record = json.loads(line)
            if record["v"] > VERSION or record["type"] not in TYPES:
                history.newer += 1
            else:
                yield _entry(TYPES[record["type"]], record)
        except ValueError, LookupError, TypeError, AttributeError, RecursionError:
            history.unreadable += 1


def _entry(kind: type[Entry], record: dict[str, Any]) -> Entry:
    """Ledgers arrive from other machines, so a value of the wrong type spoils its line and nothing else."""
    allowed = _allowed(record["type"])
    values = {name: value for name, value in record.items() if name in allowed}
    counts = []
    if "usage" in values:
        counts = [values["usage"].get(name, 0) for name in Usage._fields]
        values["usage"] = Usage(*counts)
    numbers = [*counts, *(value for value in values.values() if type(value) in (int, float))]
    typed = all(type(value) in allowed[name] for name, value in values.items())
    at = datetime.fromisoformat(record["at"])
    if not (typed and record["id"] and at.year in YEARS and all(0 <= number < 1e15 for number in numbers)):
        raise ValueError
    return kind(**values | {"at": stamp(at)})


@cache
def _allowed(name: str) -> dict[str, tuple[type, ...]]:
    none = type(None)
    shapes: dict[object, tuple[type, ...]] = {
        int: (int,),
        bool: (bool,),
        Usage: (Usage,),
        float: (int, float),
        float | None: (int, float, none),
        bool | None: (bool, none),
    }
    return {spec.name: shapes.get(spec.type, (str,)) for spec in fields(TYPES[name])}
