import json
import re

import pytest

from clinic.cli import main
from tests.model.lanes import run_lane
from tests.model_server import ModelServer, edits, failure

HAIKU, SONNET, OPUS = "claude-haiku-5-5", "claude-sonnet-5-6", "claude-opus-5-6"
BROKEN = "export const label = (count: number): string => count;\n"


@pytest.fixture
def ab(repo, monkeypatch, capsys):
    def run(answer, *arguments):
        monkeypatch.chdir(repo.root)
        with ModelServer(answer) as server:
            for name, value in server.env.items():
                monkeypatch.setenv(name, value)
            status = main(["ab", *arguments])
        return status, *capsys.readouterr(), server.requests

    return run


def haiku_cheats(seen):
    new = "=> count as any" if seen.model == HAIKU else "=> String(count)"
    return edits(*((path, "=> count", new) for path in seen.files))


def test_it_recommends_a_rung_touches_nothing_and_teaches_the_ladder(repo, ab):
    repo.typescript().commit({f"src/f{n}.ts": BROKEN for n in range(10)})
    status, out, _, requests = ab(haiku_cheats, "--json")
    report = json.loads(out)
    assert (status, len(requests), repo.git("status", "--porcelain")) == (0, 40, "")
    assert [(rung["rung"], rung["verified"]) for rung in report["rungs"]] == [
        (f"{HAIKU}@medium", 0),
        (f"{HAIKU}@high", 0),
        (f"{SONNET}@medium", 10),
        (f"{OPUS}@high", 10),
    ]
    assert report["recommended"] == f"{SONNET}@medium"
    lines = [json.loads(line) for line in (repo.root / ".git/clinic/ledger.ndjson").read_text().split("\n") if line]
    assert sum(line["cost"] for line in lines if line.get("purpose") == "ab") == pytest.approx(report["spend"])
    with ModelServer(haiku_cheats) as server:
        run_lane(repo.root, server.env)
    assert [seen.model for seen in server.requests] == [SONNET]


def test_a_small_sample_and_a_rung_that_is_down(repo, ab):
    repo.typescript().commit({"src/a.ts": BROKEN})

    def answer(seen):
        return failure(529) if seen.model == OPUS else haiku_cheats(seen)

    status, out, err, _ = ab(answer, "--models", f"{HAIKU}, {SONNET},{OPUS}", "--efforts", "Low")
    assert status == 0
    assert "too small" in out
    assert f"| `{SONNET}@low` | 1 of 1 (100%) |" in out
    assert f"`{HAIKU}@low`: rejected: `it adds a cast`" in out
    assert f"`{OPUS}@low`: no reply: `overloaded`" in out
    assert "+export const label = (count: number): string => String(count);" in out
    assert (repo.root / re.search("is in (.*)", err)[1]).read_text() == out


def test_the_report_is_the_only_file_that_it_adds(repo, ab):
    repo.typescript().commit({"src/a.ts": BROKEN})
    ab(haiku_cheats, "--models", f"{HAIKU},{SONNET}", "--output", "ab.md")
    assert repo.git("status", "--porcelain").split() == ["??", "ab.md"]


def test_a_task_may_delete_code_but_not_break_it(repo, ab):
    repo.typescript().commit({"src/a.ts": "export const a = 1;\nexport const b = a;\n"})

    def answer(seen):
        return edits(("src/a.ts", "export const a = 1;" if seen.effort == "low" else "export const b = a;", ""))

    task = "Drop one <b>```export</b>"
    _, out, _, requests = ab(answer, "src/a.ts", "--task", task, "--models", HAIKU, "--efforts", "low,high")
    assert task in requests[0].prompt
    assert f"`{HAIKU}@low`: rejected: `it causes TS2304" in out
    assert f"`{HAIKU}@high`: verified" in out
    assert f"## 1. ````{task}````" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--models", HAIKU], "two rungs"),
        (["--efforts", "low,hihg"], "Did you mean `high`"),
        (["--models", f"{HAIKU},openrouter:a/b"], "OPENROUTER_API_KEY"),
        (["--task", "Tidy up"], "the files to work on"),
        ([".env", "--task", "Tidy up"], ".env cannot be sent"),
        ([], "nothing for a model"),
    ],
)
def test_bad_usage_spends_nothing(repo, ab, arguments, message):
    repo.typescript().commit({"src/a.ts": "export {};\n", ".env": "A=1\n"})
    status, _, err, requests = ab(haiku_cheats, *arguments)
    assert (status, requests) == (2, [])
    assert message in err
