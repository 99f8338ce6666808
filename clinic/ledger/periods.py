"""Which of the ledger's records a report covers. Days are the user's own, not UTC's."""

import re
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from clinic.errors import ClinicError
from clinic.ledger.entries import Call, Entry, Run, stamp


class Period(NamedTuple):
    title: str
    entries: list[Entry]


def local_day(entry: Entry) -> date:
    return datetime.fromisoformat(entry.at).astimezone().date()


def last_run(entries: list[Entry]) -> Period:
    runs = [entry.run for entry in entries if isinstance(entry, Run | Call)] or [entry.run for entry in entries]
    return Period("the last run", [entry for entry in entries if entry.run == runs[-1]])


def session(entries: list[Entry], start: str) -> Period:
    """The session whose id starts so, or the latest."""
    names = list(dict.fromkeys(entry.session for entry in reversed(entries) if entry.session))
    matching = names[:1] if not start else [start] if start in names else [n for n in names if n.startswith(start)]
    if not matching and not start:
        return Period("the last session", [])
    if len(matching) != 1:
        fault = f"{len(matching)} sessions start" if matching else "no session starts"
        raise ClinicError(f"{fault} with `{start}`", "`clinic report --all` lists the sessions.")
    return Period(f"session {matching[0]}", [entry for entry in entries if entry.session == matching[0]])


def since(entries: list[Entry], when: str) -> Period:
    """`when` is an ISO date or time, or a count of days or weeks that ends with today."""
    try:
        if span := re.fullmatch(r"(\d+) ?(d|w|days?|weeks?)", when.strip().lower()):
            days = int(span[1]) * (7 if span[2].startswith("w") else 1)
            title, start = f"the last {days} days", datetime.combine(date.today() - timedelta(days - 1), time())
        else:
            title, start = f"the time since {when.strip()}", datetime.fromisoformat(when.strip())
        first = stamp(start)
    except ValueError, OverflowError:
        raise ClinicError(f"`{when}` is not a time", "Give a date such as 2027-01-31, or a span such as 30d.") from None
    return Period(title, [entry for entry in entries if entry.at >= first])
