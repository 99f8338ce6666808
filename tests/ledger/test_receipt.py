import csv
import json
import re
from dataclasses import replace

import pytest

from clinic.ledger.entries import Call, Credit, Run
from clinic.ledger.receipt import record_run
from clinic.ledger.store import Ledger
from clinic.records import Edit
from clinic.report.formats import FORMATS, render
from clinic.report.report import make_report
from tests.model.lanes import configure
from tests.model_server import ModelServer, Reply, edits
from tests.report.outcomes import Scene

TEXT = "one, two\n" + "#" * 39_991  # 10,000 tokens, which is $0.04 of Opus.


def receipt_of(outcome):
    return make_report(outcome).receipt


def scene_with(tmp_path, *names, **fix):
    scene = Scene(tmp_path, {"a.py": TEXT})
    for name in names:
        scene.fixed([scene.finding("a.py", name)], Edit("a.py", 0, 0, f"import {name}\n"), **fix)
    return scene


def test_the_baseline_is_one_call_for_each_file(tmp_path):
    one, two = (receipt_of(scene_with(tmp_path, *names).outcome()) for names in (["one"], ["one", "two"]))
    assert 0.04 < one.baseline < two.baseline < 0.042
    assert (two.baseline_files, two.baseline_model, two.net) == (1, "claude-opus-5-6", two.baseline)


def test_the_baseline_follows_the_users_top_rung(tmp_path):
    configure('[model]\ntop = "claude-sonnet-5-6@high"\n')
    assert receipt_of(scene_with(tmp_path, "one").outcome()).baseline == pytest.approx(0.0205, abs=0.0003)


@pytest.mark.parametrize("fix", [{"native": True}, {"follow_up": True}])
def test_native_fixes_and_follow_ups_earn_nothing(tmp_path, fix):
    receipt = receipt_of(scene_with(tmp_path, "one", **fix).outcome())
    assert (receipt.local, receipt.baseline, receipt.baseline_files) == (1, 0, 0)


@pytest.mark.parametrize("own_fix", [{"safe": True}, {"source": "ast-grep", "rule": "imports"}])
def test_a_finding_with_a_fix_of_its_own_earns_nothing_whoever_fixes_it(tmp_path, own_fix):
    scene, edit = Scene(tmp_path, {"a.py": TEXT}), Edit("a.py", 0, 5, "")
    scene.fixed([replace(scene.finding("a.py", "one"), suggestion=(edit,), **own_fix)], edit)
    receipt = receipt_of(scene.outcome())
    assert (receipt.local, receipt.native, receipt.baseline) == (1, 1, 0)


def test_a_fix_earns_once_and_only_when_written(tmp_path):
    scene = scene_with(tmp_path, "one")
    ledger, offered, written = Ledger(scene.project), scene.outcome(write=False), scene.outcome()
    record_run(offered, receipt_of(offered))
    assert not ledger.path.exists()
    first, racing = receipt_of(written), receipt_of(written)
    record_run(written, first)
    record_run(written, racing)
    again = receipt_of(written)
    assert (again.baseline, again.repeated, again.local) == (0, 1, 1)
    assert [credit.baseline for credit in ledger.read(Credit)] == [first.baseline]
    assert len(ledger.read(Run)) == 2
    assert b"one" not in ledger.data()


def test_an_unpriced_model_is_never_free(tmp_path):
    report = make_report(scene_with(tmp_path, "one").outcome(), [Call(purpose="fix", model="mystery")])
    assert re.search(r"Spent +unpriced.*\n +mystery +unpriced.*\n +Net .*at most", render("text", report))
    eob = json.loads(render("json", report))["eob"]
    assert (eob["unpriced"], eob["byModel"]["mystery"]["cost"]) == (["mystery"], None)


@pytest.mark.parametrize("format", FORMATS)
def test_a_wasteful_run_is_negative_in_every_format(tmp_path, format):
    calls = [Call(purpose="fix", model="claude-opus-5-6", cost=0.25, verified=False)]
    shown = render(format, make_report(scene_with(tmp_path, "one", native=True).outcome(), calls))
    assert re.search(r"[-−]\$?0\.25", shown)


def test_money_really_wasted_is_negative_in_every_report(repo):
    repo.commit({"a.py": "print(undefined_in_this_source)\n"})
    cheat = edits(("a.py", "source)", "source)  # noqa"))
    with ModelServer(lambda seen: Reply(cheat, usage={"input_tokens": 1000, "output_tokens": 100})) as server:
        eob = repo.json("fix", "--model", env=server.env)["eob"]
    rates = {"claude-haiku-5-5": 0.00015, "claude-sonnet-5-6": 0.003, "claude-opus-5-6": 0.006}
    billed = sum(rates[seen.model] for seen in server.requests)
    assert billed > 0
    assert eob["saved"] == pytest.approx(-billed) == repo.json("report")["net"]
    assert re.search(r"Net +-\$0\.00", repo.clinic("report").stdout)
    assert '<b class="loss">-$0.00' in repo.clinic("report", "--html").stdout
    *rows, last = csv.DictReader(repo.clinic("report", "--csv").stdout.splitlines())
    assert float(last["net"]) == pytest.approx(-billed) == sum(float(row["net"] or 0) for row in rows)
    assert "print(" not in repo.read(".git/clinic/ledger.ndjson")


def test_an_edit_that_cures_other_files_earns_only_for_its_own(tmp_path):
    scene = Scene(tmp_path, {"lib.py": "x = 1\n", "a.py": TEXT, "b.py": TEXT})
    scene.fixed([scene.finding(path, "one") for path in ("a.py", "b.py")], scene.edit("lib.py", "x", "one"))
    receipt = receipt_of(scene.outcome())
    assert (receipt.local, receipt.baseline_files) == (2, 1) and 0 < receipt.baseline < 0.002


def test_a_fix_that_the_user_made_or_took_back_earns_nothing(repo):
    repo.commit({"a.py": "x = 1\n"}).write({"a.py": "print(os.sep)\n", "b.py": "print(sys.argv)\n"})
    repo.git("add", ".")
    repo.write({"b.py": "import sys\n\nprint(sys.argv)\n"})
    earned = repo.json("fix", "--staged")["eob"]["saved"]
    assert repo.json("report", "--all")["fixes"] == 1
    assert repo.clinic("undo").returncode == 0
    assert [repo.json("report", "--all")[key] for key in ("fixes", "net")] == [0, 0]
    assert repo.json("fix", "--staged")["eob"]["saved"] == earned == repo.json("report", "--all")["net"] > 0
