"""Routing by model and by effort: what the agent is told, and the limits that do not depend on its obeying."""

import os
import re
from pathlib import Path

from clinic.agent.edits import named_files
from clinic.agent.event import Event, Reply
from clinic.ledger.usage import estimate_tokens

MODEL_PLUGIN, EFFORT_PLUGIN = "clinic-model", "clinic-effort"
TIERS = {"mechanical": "haiku", "scoped": "sonnet", "synthesis": "opus"}
EFFORTS = ("low", "medium", "high", "xhigh", "max")
LARGE = 30_000  # Tokens of context.
LISTED = {"model": 470, "effort": 330}  # Characters in which Claude Code lists each plugin's parts.

STANDING = {
    "model": f"Model routing: hand self-contained work to the cheapest {MODEL_PLUGIN} subagent that can do it, with a"
    " brief that names its files. Do it yourself if it takes under three tool calls or needs this conversation."
    f" Over {LARGE:,} tokens to read goes up a tier. On ESCALATE, go up one tier, once.",
    "effort": f"Effort routing: in each turn that needs tools, call one {EFFORT_PLUGIN} skill in the same message as"
    " your first tool calls. Choose the lowest that is enough. Use max for security work and to retry after a failure.",
}
REMINDER = f"Call one {EFFORT_PLUGIN} skill with your first tools."
AT_MAX = {
    "security work": r"secur(e|ity)|vulnerab\w+|exploit\w*|cve-\d+|xss|csrf|ssrf|(sql|command|prompt) injection"
    r"|auth[nz]?|authenticat\w+|authori[sz]ation|oauth\d?|(en|de)crypt\w*|cryptograph\w+|passwords?|credentials?",
    "a retry": r"still (fail\w*|broken|wrong|crash\w*|not|(does|is)n.?t)|(did|does) ?n.?t (work|fix|help)|try again"
    r"|same (error|failure|problem)|fail(s|ed|ing)? again",
}


def answer(policy: str, event: Event) -> Reply:
    if event.hook_event_name == "SessionStart":
        return Reply(STANDING[policy], overhead=LISTED[policy])
    if event.hook_event_name == "UserPromptSubmit" and policy == "effort":
        return _remind(event.prompt)
    if event.hook_event_name == "PreToolUse" and policy == "model":
        return _hand_over(event)
    return Reply()


def tier_of(name: str) -> str:
    """The tier of one of clinic's own subagents or effort skills, and nothing for any other."""
    plugin, _, tier = name.partition(":")
    return tier if plugin in (MODEL_PLUGIN, EFFORT_PLUGIN) else ""


def _remind(prompt: str) -> Reply:
    if prompt.lstrip().startswith(("<task-notification", "/clinic")):
        return Reply()
    for why, words in AT_MAX.items():
        if re.search(rf"\b({words})\b", prompt, re.IGNORECASE):
            return Reply(f"If this is {why}, call {EFFORT_PLUGIN}:max first.")
    return Reply(REMINDER)


def _hand_over(event: Event) -> Reply:
    """A subagent may start only the cheapest tier, which can start none, so the depth is two at most."""
    tiers = list(TIERS)
    if (tier := tier_of(event.argument("subagent_type"))) not in tiers:
        return _refuse() if tier_of(event.agent_type) else Reply()
    brief = event.argument("prompt")
    size = len(brief) + sum(path.stat().st_size for path in named_files(brief, Path(event.cwd)) if os.path.isfile(path))
    if estimate_tokens(size) > LARGE:
        tier = tiers[min(tiers.index(tier) + 1, len(tiers) - 1)]
    if event.agent_id and tier != tiers[0]:
        return _refuse()
    # In the background, a hand-over would cost the caller one more request.
    updated = {"run_in_background": False} | event.tool_input | {"subagent_type": f"{MODEL_PLUGIN}:{tier}"}
    return Reply(decision={"updatedInput": updated})


def _refuse() -> Reply:
    reason = f"A subagent may hand over only small work, to {MODEL_PLUGIN}:mechanical. Do this yourself."
    return Reply(decision={"permissionDecision": "deny", "permissionDecisionReason": reason}, overhead=len(reason))
