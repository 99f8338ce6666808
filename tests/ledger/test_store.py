import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from clinic.ledger.entries import Call, Credit, Turn, stamp
from clinic.ledger.store import Ledger, encode, merge
from clinic.ledger.usage import Usage
from clinic.settings import Settings
from clinic.workspace.project import Project

WRITER = """
import sys
from pathlib import Path
from clinic.ledger.entries import Call
from clinic.ledger.store import Ledger
from clinic.settings import Settings
from clinic.workspace.project import Project

ledger = Ledger(Project(Path(sys.argv[1]), None, Settings()), run=sys.argv[2])
sys.stdin.read()
for _ in range(10):
    ledger.add_all(Call(purpose="fix", model="m" * 300) for _ in range(int(sys.argv[3])))
"""
# As release 0.1 wrote it. Every later release must read it.
FIRST_FORMAT = b"""\
{"v":1,"type":"call","id":"a","at":"2027-01-02T10:00:00.000Z","run":"r","purpose":"fix","model":"m","usage":{"input":5},"cost":0.5}
{"v":1,"type":"verdict","id":"a","at":"2027-01-02T10:00:01.000Z","run":"r","verified":false,"reason":"no"}
"""


@pytest.fixture
def ledger(tmp_path):
    return Ledger(Project(tmp_path, None, Settings()), session="talk")


def test_twenty_writers_lose_nothing(ledger, tmp_path):
    sizes = [1, 40] * 10  # The larger batch is past the size that a pipe or a buffer keeps whole.
    commands = [[sys.executable, "-c", WRITER, tmp_path, str(n), str(size)] for n, size in enumerate(sizes)]
    writers = [subprocess.Popen(command, stdin=subprocess.PIPE) for command in commands]
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait(120) for writer in writers] == [0] * 20
    history = merge(ledger.data().splitlines())
    assert (len(history.entries), history.unreadable) == (10 * sum(sizes), 0)


def test_a_line_torn_at_any_byte_takes_no_other_with_it(ledger):
    kept = [ledger.add(Call(purpose="fix", model="m"))]
    line = encode(Call(purpose="fix", model="m", usage=Usage(1))).encode()
    for length in range(1, len(line)):
        with ledger.path.open("ab") as file:
            file.write(line[:length])
        kept.append(ledger.add(Call(purpose="fix", model="m")))
    assert ledger.read(Call) == kept
    assert merge(ledger.data().splitlines()).unreadable == len(line) - 1


def test_a_verdict_joins_its_call_and_since_leaves_out_the_old(ledger):
    ledger.add(Call(purpose="fix", model="m", cost=5, at=stamp(datetime.now(UTC) - timedelta(2))))
    ledger.add(Call(purpose="agent", model="m", cost=7))
    judged = ledger.judge(ledger.add(Call(purpose="fix", model="m", cost=0.25)), False, "it adds a cast")
    assert ledger.read(Call, datetime.now(UTC) - timedelta(1))[1:] == [judged]
    assert (judged.verified, judged.session, judged.run, ledger.spent_today()) == (False, "talk", ledger.run, 0.25)


def test_a_summary_is_short_and_holds_no_secret(ledger):
    stored = ledger.add(Turn(summary='use password = "tr0ub4dor-3"\n' + "and so on " * 50))
    assert len(stored.summary) == 80
    assert b"tr0ub4dor" not in ledger.data()


def test_old_lines_open_and_strange_ones_spoil_only_themselves():
    credit = encode(Credit(lane="local", by="x", rule="r", path="p", baseline=1.5))
    later = [credit.replace('"v":1', '"v":2'), credit.replace('"credit"', '"novel"')]
    damaged = [credit.replace("1.5", value) for value in ('"1.5"', "NaN", "-1", "null")] + ["[]", "[" * 100_000]
    extended = credit.replace("{", '{"added":[1],')
    history = merge([*FIRST_FORMAT.splitlines(), *(line.encode() for line in (*later, *damaged, extended))])
    [call] = history.of(Call)
    assert (call.usage, call.cost, call.verified, call.reason) == (Usage(5), 0.5, False, "no")
    assert (len(history.of(Credit)), history.newer, history.unreadable) == (1, 2, 6)


def test_an_old_copy_of_a_ledger_does_not_make_a_turn_cheaper():
    grown = Turn(usage=Usage(200), cost=2)
    lines = [encode(turn).encode() for turn in (grown, replace(grown, usage=Usage(100), cost=1))]
    assert merge(lines).entries == merge(lines[::-1]).entries == [grown]
