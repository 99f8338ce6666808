from dataclasses import replace
from itertools import cycle, islice

from clinic.ledger.entries import Call, Credit
from clinic.ledger.store import Ledger, encode, merge
from clinic.settings import Settings
from clinic.workspace.project import Project
from tests.ledger.lines import damaged, strict_json
from tests.ledger.year import year


def test_a_damaged_line_costs_no_other_record(clinic, tmp_path):
    entries = list(islice(year(), 300))
    intact, others = entries[:100], [entry for entry in entries[100:] if entry.run != entries[99].run]
    others += [replace(others[0], at=at) for at in ("0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59Z")]
    broken = [*damaged(list(map(encode, others)), 1000), *map(encode, others[-2:])]
    lines = [line for pair in zip(broken, cycle(map(encode, intact))) for line in pair]
    ledger = Ledger(Project(tmp_path, None, Settings()))
    ledger.path.parent.mkdir(parents=True)
    ledger.path.write_bytes("\n".join(lines).encode())
    assert set(merge(ledger.data().splitlines()).entries) >= set(intact)
    assert set(ledger.read(Call)) >= {entry for entry in intact if isinstance(entry, Call)}
    assert ledger.credited() >= {entry.id for entry in intact if isinstance(entry, Credit)}
    for format in ("text", "csv", "html", "json"):
        status, out, err = clinic("report", "--all", "--format", format, ledger.path)
        assert status == 0, err
        assert "\x1b" not in out
    assert strict_json(out)["unreadable"] > 0
