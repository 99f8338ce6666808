import gzip
import json
from pathlib import Path

import pytest

from clinic.audit.buckets import guess
from clinic.audit.logs.diagnostics import diagnostics
from tests import tools
from tests.audit.transcripts import Transcript, bash, edit, read

SAMPLES = Path(__file__).parent / "samples"
# Calls, dollars worked out from the published rates, and calls by bucket.
EXPECTED = {
    "token_clinic.jsonl": (6, 0.084, [2, 2, 2]),
    "anthropic.jsonl": (3, 0.00334 + 0.003 + 0.003, [0, 0, 3]),
    "codex.jsonl": (2, 0.008 + 0.003, [1, 0, 1]),
    "tokenwise.ndjson": (3, 0.0015 * 2 + 0.015, [0, 2, 1]),
    "effort_router.jsonl": (2, 0.02, [0, 1, 1]),
}
UNDEFINED = "src/a.py:1:7: F821 Undefined name `os`\n"
MISMATCH = "src/b.ts(3,9): error TS2322: Type 'number' is not assignable to type 'string'.\n"


def figures(report):
    return report["calls"], pytest.approx(report["spend"]), [part["count"] for part in report["byBucket"].values()]


def log(folder, *records):
    (folder / "log.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return folder / "log.jsonl"


def call(tokens=1000, model="claude-opus-5-6", **more):
    return {"model": model, "inputTokens": tokens, "outputTokens": 0, **more}


@pytest.mark.parametrize("name", EXPECTED)
def test_each_format_however_it_was_saved(audit, tmp_path, name):
    data = (SAMPLES / name).read_bytes()
    forms = [data, b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n \r\n"), data.rstrip(), gzip.compress(data)]
    forms += [data.replace(b"00,", b"00.0,"), data.replace(b":100,", b':"100",'), data.replace("é".encode(), b"\xe9")]
    for form in forms:
        (tmp_path / "log").write_bytes(form)
        report = audit("log")
        assert (figures(report), report["unreadable"]) == (EXPECTED[name], 0)


def test_a_folder_and_a_mixed_pipe_give_the_sum(audit, repo, tmp_path):
    texts = [(SAMPLES / name).read_text("utf-8") for name in EXPECTED]
    texts.insert(2, Transcript().request().save(tmp_path / "t").read_text())
    piped = repo.json("audit", "-", stdin="".join(texts + texts[1:2] + texts[2:3]))
    whole = audit(SAMPLES, SAMPLES / "codex.jsonl", "t")
    assert whole["calls"] == 17
    assert whole["spend"] == pytest.approx(sum(spend for _, spend, _ in EXPECTED.values()) + 0.005)
    assert (piped["calls"], piped["spend"]) == (18, pytest.approx(whole["spend"] + 0.003))  # One line has no id.


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "it is empty"),
        (b'[\n{"model":"m","inputTokens":1,"outputTokens":1}\n]', "one JSON array"),
        (b'{\n "model": "m"\n}', "spread over several lines"),
        ('{"a":1}'.encode("utf-16"), "UTF-16"),
        (b'{"a":1}\r{"a":2}\r', "carriage return"),
        (b'{"a":1,}', "comma"),
        (b'{"model":"m","inputTokens":1}', "outputTokens"),
        (b'{"model":"m","inputTokens":-1,"outputTokens":1}', "inputTokens"),
        (b'{"model":"m","inputTokens":NaN,"outputTokens":1}', "inputTokens"),
        (b'{"model":"m","usage":{"prompt_tokens":5}}', "input_tokens"),
        (b'{"colour":"red"}', "colour"),
        (b'{"v":1,"type":"call","id":"a","at":"2027-01-02","usage":{}}', "clinic report"),
        (b'{"type":"user","sessionId":"s"}', "no request"),
        pytest.param(b'{"a":' * 100_000, "nested too deeply", id="deep"),
        (gzip.compress(b'{"a":1}', mtime=0)[:14], "damaged"),
    ],
)
def test_a_file_with_no_usable_line_says_why(clinic, tmp_path, data, cause):
    (tmp_path / "log").write_bytes(data)
    status, out, err = clinic("audit", "log", SAMPLES)
    assert (status, out) == (2, "")
    assert cause in err


def test_what_is_left_out_is_counted_and_named(audit, clinic, tmp_path):
    path = log(tmp_path, call(task="half an emoji \ud83d"), call(model="mystery\x1b[2J"), {"inputTokens": "many"})
    report = audit(path)
    assert (report["calls"], report["spend"], report["unpriced"], report["unreadable"]) == (2, 0.004, 1, 1)
    text = clinic("audit", path)[1]
    assert r"no known price: mystery\x1b[2J" in text
    assert "log.jsonl:3: " in text


def test_a_request_counts_once_with_its_final_usage(audit, tmp_path):
    def row(output):
        usage = {"input_tokens": 0, "output_tokens": output}
        return {"type": "assistant", "message": {"id": "msg_1", "model": "claude-opus-5-6", "usage": usage}}

    (tmp_path / "resumed").write_text(json.dumps(row(9)))
    whole = log(tmp_path, row(9), row(9), row(159))
    for paths in [whole], [whole, "resumed"], ["resumed", whole]:
        report = audit(*paths)
        assert (report["calls"], report["tokens"]["output"], report["spend"]) == (1, 159, 0.00318)


def test_effort_routers_log_yields_to_the_transcript(audit, tmp_path):
    Transcript(session="routed").request().save(tmp_path / "t")
    assert audit(SAMPLES / "effort_router.jsonl", "t")["spend"] == audit("t")["spend"]


def test_a_call_is_priced_on_its_day_and_by_its_own_size(audit, tmp_path):
    dated = [call(300_000, "claude-opus-4-6", timestamp=at) for at in ("2026-03-01T00:00:00Z", 1_780_000_000_000)]
    sized = [call(tokens, "claude-haiku-5-5") for tokens in (100_000, 100_000, 200_000)]
    models = audit(log(tmp_path, *dated, *sized))["byModel"]
    assert (models["claude-opus-4-6"]["spend"], models["claude-haiku-5-5"]["spend"]) == (3 + 1.5, 0.12)


@pytest.mark.parametrize(
    ("share", "verdict"),
    [(14, "not worth installing"), (15, "worth trying"), (40, "worth trying"), (41, "clearly large")],
)
def test_the_verdict_and_the_projection(audit, tmp_path, share, verdict):
    parts = {" Imports ": share, "docs": 50, "design": 50 - share}
    report = audit(log(tmp_path, *(call(size * 1000, category=name) for name, size in parts.items())))
    assert (report["verdict"], report["estimated"]) == (verdict, False)
    assert report["projectedSpend"] == pytest.approx(0.005 + (50 - share) * 0.004)


def test_a_guess_errs_towards_essential():
    guesses = {
        "eliminable": ["add missing import for useState", "Fix the eslint warnings", "remove unused\u00a0variables"],
        "routable": ["write docstrings for utils", "rename foo to bar", "fix type error in cart"],
        "essential": [
            *("Design the import pipeline", "add a CSV import", "fix the import of orders", "format dates by locale"),
            *("fix lint and add retries", "why is this import unused", "add eslint plugin support", "type a letter"),
        ],
    }
    assert {
        bucket: [task for task in tasks if guess(task).bucket == bucket] for bucket, tasks in guesses.items()
    } == guesses


@pytest.mark.parametrize(
    ("output", "calls", "bucket"),
    [
        (UNDEFINED, [edit("src/a.py")], "eliminable"),
        (UNDEFINED, [edit("src/a.py"), bash("All checks passed!", "ruff check .")], "eliminable"),
        (UNDEFINED, [bash("Fixed 1 error.", "uv run ruff check --fix")], "eliminable"),
        (UNDEFINED + MISMATCH, [edit("src/a.py")], "eliminable"),
        (UNDEFINED + MISMATCH, [edit("src/a.py"), edit("src/b.ts")], "routable"),
        (UNDEFINED, [edit("src/a.py", new="def os(): ...\na = 1")], "routable"),
        (UNDEFINED, [edit("src/a.py", new="import os\n" + "feature()\n" * 30)], "essential"),
        (UNDEFINED, [edit("src/a.py"), edit("src/data.py")], "essential"),
        (UNDEFINED, [edit("src/a.py"), bash("", "ruff check && git push")], "essential"),
        (UNDEFINED, [edit("src/a.py", new="a = 2")], "essential"),
        (UNDEFINED, [], "essential"),
        ("src/a.py:1: import os\n", [edit("src/a.py")], "essential"),
    ],
)
def test_a_transcript_is_judged_on_evidence(audit, tmp_path, output, calls, bucket):
    talk = Transcript().prompt("Fix the missing import").request(bash(output)).request(*calls)
    rows = audit(talk.request(edit("src/a.py")).save(tmp_path / "t"), "--explain")["explain"]
    assert [row["bucket"] for row in rows[:2]] == ["essential", bucket]
    assert rows[2]["bucket"] == "essential" or not calls or calls[0][0] == "Bash"
    assert not any(row["estimated"] for row in rows)


def test_the_real_analyzers_output_is_understood(repo):
    repo.typescript().write({"a.py": "print(os)\nn: int = ''\n", "src/a.ts": "nope;\nexport const s: string = 1;\n"})
    repo.write({"pyrefly.toml": ""})
    pyright = tools.npm("pyright@1.1.414") / "pyright/index.js"
    ruff, pyrefly, tsc = [tools.BIN / "ruff", "check", "--select=F"], [tools.BIN / "pyrefly", "check"], "node_modules"
    commands = [
        ([*ruff], [True]),
        ([*ruff, "--output-format=concise"], [True]),
        ([*pyrefly], [True, False]),
        ([*pyrefly, "--output-format=min-text"], [True, False]),
        ([tools.BIN / "mypy", "a.py"], [True, False]),
        ([tools.BIN / "mypy", "a.py", "--show-column-numbers", "--show-error-end"], [True, False]),
        (["node", pyright, "a.py"], [True, False]),
        (["node", f"{tsc}/typescript/bin/tsc"], [True, False]),
        (["node", f"{tsc}/typescript/bin/tsc", "--pretty"], [True, False]),
    ]
    for command, local in commands:
        output = repo.run(*command).stdout
        assert [found.local for found in diagnostics(output)] == local, output


def test_rereads_cost_their_entry_and_every_later_request(audit, tmp_path):
    talk = Transcript()
    for n in range(3):
        talk.request(read("a.py", "x" * 4000), read("paged.py", "x" * 4000, offset=n + 1), *[read("b.py")] * (n > 0))
    repeated, paged = audit(talk.request().request().save(tmp_path / "t"))["rereads"]
    assert (repeated["file"], repeated["reads"], repeated["repeatedTokens"]) == ("/shop/a.py", 3, 2000)
    assert repeated["cost"] == pytest.approx(1000 * (5 + 5 + 0.2 * 3) / 1e6)
    assert (paged["file"], paged["cost"]) == ("/shop/paged.py", 0)


def lookups(talk, count, **request):
    talk.prompt("Where is the tax worked out?")
    for n in range(count):
        talk.request(read(f"{n}.py"), **request)
    return talk


def test_routing_pays_early_and_loses_deep_in_a_conversation(audit, clinic, tmp_path):
    early = audit(lookups(Transcript(10_000), 8).save(tmp_path / "early"), "--shadow")["shadow"]["model"]
    late = audit(lookups(Transcript(400_000), 8).save(tmp_path / "late"), "--shadow")["shadow"]["model"]
    assert early["net"] > 0 > late["net"]
    assert late["saved"] > early["saved"]
    assert (late["lostCache"], late["extraRequests"]) == (pytest.approx(0.4 * (2.5 - 0.1)), 2)
    assert "loses money" in clinic("audit", "late", "--policy", "model")[1]


def test_the_gate_effort_and_capping_are_charged_their_costs(audit, tmp_path):
    talk = Transcript().prompt("Add a cart").request(bash(UNDEFINED + MISMATCH + "a line of chatter\n" * 1500))
    talk.request(edit("src/a.py")).request()
    shadow = audit(lookups(talk, 2, output=5000, thinking=4000).save(tmp_path / "t"), "--shadow")["shadow"]
    gate, effort, cap = shadow["gate"], shadow["effort"], shadow["cap"]
    assert (gate["saved"], gate["lostCache"], gate["extraRequests"]) == (0.005, 0.001, 1)
    assert (effort["saved"], effort["requests"]) == (0.04, 1)
    assert effort["injected"] > 0
    assert cap["net"] > 0 < cap["extraRequestCost"]
    for row in shadow.values():
        costs = row["extraRequestCost"] + row["lostCache"] + row["injected"]
        assert row["net"] == pytest.approx(row["saved"] - costs)


def test_unpriced_calls_are_not_projected_as_free(repo):
    shown = repo.clinic("audit", log(repo.root, call(1000, category="lint"), call(9000, "mystery", category="design")))
    assert ["essential", "1", "unpriced", "unpriced", "unchanged"] in map(str.split, shown.stdout.splitlines())
    assert "going by the 1 of 2 calls with a price" in shown.stdout
