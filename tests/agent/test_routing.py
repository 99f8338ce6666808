import json
import re

import pytest

from clinic import __version__
from clinic.agent import claude, routing
from clinic.agent.hooks import FRAME
from clinic.ledger.usage import estimate_tokens
from tests.agent.events import Agent, context

PLUGINS = claude.marketplace() / "plugin"


def hand_over(repo, tier, prompt="Rename it", **caller):
    given = {"subagent_type": tier if "-" in tier else f"clinic-model:{tier}", "prompt": prompt}
    answer = Agent(repo).send("PreToolUse", "model", tool_name="Agent", tool_input=given, **caller)
    own = answer.get("hookSpecificOutput", {})
    return own.get("permissionDecision") or own.get("updatedInput", {}).get("subagent_type", "").partition(":")[2]


def test_a_large_context_goes_up_one_tier(repo):
    repo.write({"src/big.py": "x = 1\n" * 21_000, "src/small.py": "x = 1\n"})
    assert hand_over(repo, "mechanical", "Rename x in src/small.py.") == "mechanical"
    assert hand_over(repo, "mechanical", "Rename x in `src/big.py`.") == "scoped"
    assert hand_over(repo, "scoped", "Read src/*.py") == "synthesis"
    assert hand_over(repo, "synthesis", "word " * 30_000) == "synthesis"


def test_depth_is_at_most_two(repo):
    caller = {"agent_id": "a", "agent_type": "clinic-model:synthesis"}
    assert hand_over(repo, "mechanical", **caller) == "mechanical"
    assert hand_over(repo, "scoped", **caller) == hand_over(repo, "general-purpose", **caller) == "deny"
    assert hand_over(repo, "general-purpose") == ""


@pytest.mark.parametrize(
    ("prompt", "at_max"),
    [("Add a cart", False), ("Credit the author", False), ("Fix the XSS hole", True), ("It still doesn’t work", True)],
)
def test_the_reminder_is_short_and_names_max_where_it_is_due(repo, prompt, at_max):
    reminder = context(Agent(repo).send("UserPromptSubmit", "effort", prompt=prompt))
    assert (":max" in reminder) == at_max and 10 < estimate_tokens(len(reminder) + FRAME) <= 25


def test_a_notification_is_no_new_turn(repo):
    assert Agent(repo).send("UserPromptSubmit", "effort", prompt="<task-notification>security") == {}


def test_the_plugins_agree_with_the_code():
    for tier, model in routing.TIERS.items():
        assert re.search(f"^model: {model}$", (PLUGINS / f"clinic-model/agents/{tier}.md").read_text(), re.MULTILINE)
    versions = [json.loads(path.read_text())["version"] for path in PLUGINS.glob("*/.claude-plugin/plugin.json")]
    assert versions == [__version__] * 3  # Claude Code keeps its copy until the version changes.
