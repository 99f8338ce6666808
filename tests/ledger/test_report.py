import csv
import gzip
import json
from datetime import UTC, datetime, timedelta
from html.parser import HTMLParser

import pytest

from clinic.ledger.entries import Call, Credit, Injection, Rejection, Run, Turn, stamp
from clinic.ledger.store import Ledger, encode
from clinic.ledger.usage import Usage
from clinic.workspace.project import open_project
from tests.ledger.year import year

HOSTILE = ('<script>alert(1)</script>"><img src=x onerror=alert(1)>', '=HYPERLINK("x","y")', " @SUM(1)\r\n-2+3")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def report(clinic):
    def run(*arguments):
        status, out, err = clinic("report", "--json", *arguments)
        assert status == 0, err
        return json.loads(out)

    return run


def record(*entries):
    Ledger(open_project()).add_all(entries)


def paid(model="claude-haiku-5-5", **more):
    return Call(**{"purpose": "fix", "model": model, "usage": Usage(1000, 100), "cost": 0.01, "rule": "TS2322"} | more)


def credit(**more):
    return Credit(**{"lane": "local", "by": "imports", "rule": "F821", "path": "a.py", "baseline": 1.0} | more)


def test_periods(report, clinic):
    for age, session in (40, "old"), (10, "one"), (3, "one"), (0, ""):
        common = {"at": stamp(datetime.now(UTC) - timedelta(age)), "run": f"r{age}", "session": session}
        record(credit(baseline=age + 1, **common), Run(id=f"r{age}", command="fix", **common))
    fortnight = str(datetime.now().date() - timedelta(14))
    asked = ["", "--week", "--session", "--session ol", "--since 2w", f"--since {fortnight}", "--all"]
    assert [report(*words.split())["net"] for words in asked] == [1, 5, 15, 41, 16, 16, 57]
    for wrong in "--since 01/02/2027", "--session o", "--session none", "--html ledger.ndjson", "missing":
        assert clinic("report", *wrong.split())[0] == 2


def test_ledgers_merge_without_double_counting(report, clinic, tmp_path):
    shared, fix = paid(), credit()
    record(shared, fix)
    (tmp_path / "clinic.toml").touch()
    (tmp_path / "ci").mkdir()
    elsewhere = [shared, paid(), credit(id=fix.id, run="other", baseline=7)]
    text = "".join(encode(entry) + "\r\n" for entry in elsewhere).encode()
    (tmp_path / "ci/a.ndjson").write_bytes(b"\xef\xbb\xbf" + text)
    (tmp_path / "ci/b.ndjson.gz").write_bytes(gzip.compress(text + b'{"v":1,"ty'))
    merged = report("--all", ".", "ci", "ci/a.ndjson")
    assert (merged["calls"], merged["fixes"], merged["net"], merged["unreadable"]) == (2, 1, 0.98, 1)
    assert "clinic audit" in clinic("report", "clinic.toml")[2]


def test_escalations_rejections_and_misroutes(report):
    for run in "abc":
        record(paid(run=run, effort="low", verified=False, reason="it adds a cast"))
        record(paid("claude-sonnet-5-6", run=run, attempt=2, escalated=True, verified=True, difficulty="mechanical"))
        record(paid(run=run, rule="TS2345", status="overloaded", usage=Usage(), cost=0))
    record(paid("claude-opus-5-6", rule="F821", verified=True, difficulty="mechanical"))
    record(Rejection(lane="rule", by="old-api", rule="F821"), Rejection(lane="model", by="counted already", rule="x"))
    data = report("--all")
    [climb] = data["escalations"]
    assert (climb["from"], climb["to"], climb["verified"]) == ("claude-haiku-5-5@low", "claude-sonnet-5-6", 3)
    assert [(row["by"], row["count"]) for row in data["rejections"]] == [("claude-haiku-5-5", 3), ("old-api", 1)]
    assert data["failures"] == [{"model": "claude-haiku-5-5", "status": "overloaded", "count": 3}]
    assert [(row["kind"], row["rung"], row["cost"]) for row in data["misroutes"]] == [
        ("too cheap", "claude-haiku-5-5@low", 0.03),
        ("too dear", "claude-opus-5-6", pytest.approx(0.01 - 0.00015)),
    ]


def test_an_agents_own_spend_earns_nothing_and_clinics_overhead_counts(report):
    turn = {"model": "claude-haiku-5-5", "usage": Usage(1_000_000), "cost": 0.1}
    record(Turn(tier="low", **turn), Turn(**turn), Injection(event="Stop", tokens=50, cost=0.002))
    record(paid(purpose="agent"))
    data = report("--all")
    agent = data["agent"]
    assert (agent["cost"], agent["baseline"], agent["unroutedShare"], agent["overhead"]) == (0.2, 8, 0.5, 0.012)
    assert data["net"] == -0.012


def test_a_year_adds_up_every_way_and_draws(report, clinic, tmp_path):
    record(*year(1))
    data = report("--all")
    for rows in (*(data[f"by{name}"] for name in ("Lane", "Rule", "Day", "Session")), data["trend"]["points"]):
        assert sum(row["net"] for row in rows) == pytest.approx(data["net"])
    assert "free fixes went from" in clinic("report", "--all")[1]
    assert clinic("report", "--all", "--html", "year.html")[0] == 0
    page = Page((tmp_path / "year.html").read_text("utf-8"))
    assert page.tags.count("svg") == 3
    assert not page.attributes & {"src", "href"}


def test_an_empty_ledger_in_every_format(clinic, report):
    assert "has nothing" in clinic("report")[1]
    assert "Nothing is recorded" in clinic("report", "--html")[1]
    assert [row["type"] for row in csv.DictReader(clinic("report", "--csv")[1].splitlines())] == ["total"]
    assert (report("--week")["net"], report("--session")["runs"]) == (0, 0)


def test_hostile_text_stays_text(clinic):
    for text in (*HOSTILE, "\x1b[2J"):
        record(paid(text, **dict.fromkeys(("summary", "rule", "session", "effort", "reason"), text), verified=False))
        record(Turn(summary=text, tier=text), Run(command=text, prices=text, baseline_model=text))
    page = Page(clinic("report", "--html", "--session", "<script>")[1])
    assert HOSTILE[0] in page.text
    assert not {"script", "img"} & {*page.tags, *Page(clinic("report", "--all", "--html")[1]).tags}
    rows = list(csv.DictReader(clinic("report", "--all", "--csv")[1].splitlines()))
    assert len(rows) == 13
    assert not [
        cell for row in rows for name, cell in row.items() if name != "net" and cell.strip()[:1] in tuple("=+-@")
    ]
    assert "\x1b" not in clinic("report", "--all")[1]
