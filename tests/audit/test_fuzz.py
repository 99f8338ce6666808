import json
from itertools import cycle
from pathlib import Path

from tests.audit.transcripts import Transcript, bash, edit, read
from tests.ledger.lines import damaged, strict_json

FINDINGS = "src/a.py:1:7: F821 Undefined name `os`\nsrc/b.ts(3,9): error TS2322: Type 'a' is not 'b'.\n --> a.py:1:2\n"
COUNTED = {"inputTokens": 9, "outputTokens": 900, "cacheReadInputTokens": 99_000}
OWN_COUNT = {"type": "cost-state", "sessionId": "talk", "totalCostUSD": 1, "modelUsage": {"claude-opus-5-6": COUNTED}}


def real_logs():
    talk = Transcript().prompt("fix the lint").request(bash(FINDINGS))
    talk.request(read("src/a.py"), read("src/a.py"), read("src/a.py", offset=3)).request(edit("src/a.py")).request()
    yield [json.dumps(line) for line in (*talk.lines, OWN_COUNT)]
    for file in sorted(Path(__file__).with_name("samples").iterdir()):
        yield [line for line in file.read_text("utf-8").splitlines() if line.startswith("{")]


def test_damaged_logs_are_read_as_far_as_they_can_be(clinic, tmp_path):
    for number, lines in enumerate(real_logs()):
        mixed = [line for pair in zip(cycle(lines), damaged(lines, 200)) for line in pair]
        (tmp_path / f"{number}.jsonl").write_bytes("\n".join(mixed).encode())
    status, out, err = clinic("audit", tmp_path, "--shadow", "--explain", "--json")
    assert status == 0, err
    report = strict_json(out)
    assert report["unreadable"] > 0
    assert report["calls"] == len(report["explain"]) == sum(part["count"] for part in report["byBucket"].values())
    assert 0 <= report["projectedSpend"] <= report["spend"]
    status, out, err = clinic("audit", tmp_path, "--shadow", "--explain")
    assert status == 0, err
    assert "\x1b" not in out
