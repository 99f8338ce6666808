"""What every clinic process of this user has spent or set aside today, and what they know about the providers."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date

from clinic.errors import ClinicError
from clinic.ledger.store import Ledger
from clinic.workspace.project import user_cache

THRIFT = 0.8
TABLES = """
create table if not exists spend (day text, ledger text, run text, dollars real, settled integer);
create table if not exists marks (name text primary key, until real);
"""


@contextmanager
def _transaction() -> Iterator[sqlite3.Connection]:
    path = user_cache() / "account-1.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=30)) as database, database:
            database.executescript(f"pragma synchronous = off; {TABLES} begin immediate;")
            yield database
    except sqlite3.Error as error:
        raise ClinicError(f"the budget cannot be kept in {path}: {error}", "Delete that file.") from None


def mark(name: str, seconds: float) -> None:
    with _transaction() as database:
        database.execute("replace into marks values (?, ?)", (name, time.time() + seconds))


def marks() -> set[str]:
    with _transaction() as database:
        return {name for (name,) in database.execute("select name from marks where until > ?", (time.time(),))}


class Budget:
    """A request sets aside the most that it can cost before it leaves, so no number of them together can overspend."""

    def __init__(self, ledger: Ledger, per_run: float, per_day: float | None) -> None:
        self.per_run, self.per_day = per_run, per_day
        self._row = date.today().isoformat(), str(ledger.path), ledger.run
        self._elsewhere = 0.0  # Today's calls in a ledger that came from another machine, as in CI.
        with _transaction() as database:
            database.execute("delete from spend where day < date(?, '-1 day')", self._row[:1])
            if per_day is not None:
                (known,) = database.execute(
                    "select total(dollars) from spend where day = ? and ledger = ?", self._row[:2]
                ).fetchone()
                self._elsewhere = max(ledger.spent_today() - known, 0)

    def reserve(self, least: float, most: float) -> tuple[int, float] | None:
        """Set aside as much as is left, up to `most`. Returns a ticket and the amount."""
        with _transaction() as database:
            amount = min(most, *(limit - used for limit, used in self._limits(database, settled=False)))
            if amount < least:
                return None
            row = database.execute("insert into spend values (?, ?, ?, ?, 0)", (*self._row, amount))
            return row.lastrowid or 0, amount

    def settle(self, ticket: int, dollars: float) -> None:
        with _transaction() as database:
            database.execute("update spend set dollars = ?, settled = 1 where rowid = ?", (dollars, ticket))

    @property
    def nearly_spent(self) -> bool:
        with _transaction() as database:
            return any(used > THRIFT * limit for limit, used in self._limits(database, settled=True))

    def _limits(self, database: sqlite3.Connection, settled: bool) -> list[tuple[float, float]]:
        query = "select total(dollars * (run = ?)), total(dollars * (day = ?)) from spend where settled >= ?"
        run, day = database.execute(query, (self._row[2], self._row[0], settled)).fetchone()
        return [(self.per_run, run), *([] if self.per_day is None else [(self.per_day, day + self._elsewhere)])]

    def __str__(self) -> str:
        return f"${self.per_run:g} a run" + ("" if self.per_day is None else f" and ${self.per_day:g} a day")
