"""The audit against the real Claude Code's own total. The model is scripted."""

import pytest

from tests import claude_code
from tests.claude_code import reply, tool

BOTH_CACHES = {
    "cache_creation_input_tokens": 9289,
    "cache_creation": {"ephemeral_5m_input_tokens": 300, "ephemeral_1h_input_tokens": 8989},
    "server_tool_use": {"web_search_requests": 2},
}


def test_the_total_is_claude_codes_own(repo, home, audit):
    path = str(repo.root / "cart.py")
    look = tool("Read", file_path=path)
    script = {
        "Add a cart": [
            reply("First the file.", tool("Write", file_path=path, content="print(os.sep)\n"), usage=BOTH_CACHES),
            reply(tool("Bash", command="ruff check --select F cart.py")),
            reply("An import.", tool("Edit", file_path=path, old_string="print(", new_string="import os\nprint(")),
            reply(look, look, look),
            reply(
                tool("Agent", description="Survey", prompt="Survey it", subagent_type="general-purpose", model="haiku")
            ),
        ],
        "Survey it": [reply("Looking.", look, usage={"cache_read_input_tokens": 120_000}), reply("One file.")],
    }
    first = claude_code.run(repo.root, home, "Add a cart", script)
    report = audit(first.transcript)
    assert report["spend"] == pytest.approx(first.result["total_cost_usd"], abs=1e-9) == report["claudeCodeTotal"]
    assert (report["calls"], report["unreadable"]) == (len(first.requests), 0)
    assert set(report["byModel"]) == set(first.result["modelUsage"]) == {"claude-opus-5-6", "claude-haiku-5-5"}
    assert [part["count"] for part in report["byBucket"].values()][:2] == [1, 1]
    assert [(row["file"], row["reads"]) for row in report["rereads"]] == [(path, 3)]

    # A compaction leaves no line of usage.
    resume = "--resume", first.result["session_id"]
    compacted = claude_code.run(repo.root, home, "/compact", {}, *resume)
    report = audit(first.transcript)
    assert report["spend"] == pytest.approx(compacted.result["total_cost_usd"], abs=1e-9)
    assert report["unlogged"] > 0

    # A fork copies lines, and its parent's count, into a second transcript.
    fork = claude_code.run(repo.root, home, "More", {}, *resume, "--fork-session")
    report = audit(home / ".claude")
    assert report["spend"] == pytest.approx(fork.result["total_cost_usd"], abs=1e-9)
    assert report["calls"] == len(first.requests) + len(fork.requests)
