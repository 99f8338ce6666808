"""Whether the installed Claude Code honours routing: it runs both plugins against a scripted model on loopback."""

import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from clinic import process
from clinic.agent import claude
from clinic.agent.loopback import Json, ScriptedModel, opening, reply, tool
from clinic.agent.routing import EFFORT_PLUGIN, EFFORTS, MODEL_PLUGIN, TIERS
from clinic.errors import ClinicError

PROMPT = "clinic-probe-main"
# The user's own choices, which can overrule a plugin's. All else that points Claude Code anywhere is cleared.
OVERRIDES = re.compile(r"CLAUDE_CODE_(SUBAGENT_MODEL\w*|EFFORT_LEVEL)|ANTHROPIC_(DEFAULT_[A-Z]+_)?MODEL")
CLEARED = re.compile(r"CLAUDE.*|OTEL_.*|.*_proxy", re.IGNORECASE)


class Honoured(NamedTuple):
    ok: bool
    detail: str  # What the requests carried.
    cure: str


def probe(root: Path) -> dict[str, Honoured]:
    """By policy. It uses no key and none of the user's sessions."""
    if not (program := shutil.which("claude")):
        raise ClinicError("Claude Code is not on PATH, so routing cannot be probed", "Install it, then try again.")
    given = {**os.environ, **claude.setting(root, "env")}
    overrides = {name: str(value) for name, value in given.items() if value and OVERRIDES.fullmatch(name)}
    requests = _session(program, overrides)
    own = [request for request in requests if PROMPT in opening(request)]
    efforts = [request.get("output_config", {}).get("effort", "none") for request in own[2:]][: len(EFFORTS)]
    models = {tier: next((r["model"] for r in requests if _brief(tier) in opening(r)), "nothing") for tier in TIERS}
    pinned = (overrides.get(f"ANTHROPIC_DEFAULT_{alias.upper()}_MODEL", alias) for alias in TIERS.values())
    cure = f"Unset {', '.join(overrides)}, or update Claude Code." if overrides else "Update Claude Code."
    return {
        "model": Honoured(
            all(name.partition("[")[0] in model for name, model in zip(pinned, models.values(), strict=True)),
            ", ".join(f"{tier} ran on {model}" for tier, model in models.items()),
            cure,
        ),
        "effort": Honoured(efforts == list(EFFORTS), f"{', '.join(EFFORTS)} went out as {', '.join(efforts)}", cure),
    }


def _brief(tier: str) -> str:
    return f"clinic-probe-{tier}"


def _session(program: str, overrides: dict[str, str]) -> list[Json]:
    agents = (
        tool("Agent", subagent_type=f"{MODEL_PLUGIN}:{t}", description=t, prompt=_brief(t), run_in_background=False)
        for t in TIERS
    )
    script = [reply(*agents), *(reply(tool("Skill", skill=f"{EFFORT_PLUGIN}:{effort}")) for effort in EFFORTS)]
    command = [program, "-p", PROMPT, "--allowedTools", "Agent,Skill"]
    for plugin in (MODEL_PLUGIN, EFFORT_PLUGIN):
        command += ["--plugin-dir", str(claude.marketplace() / "plugin" / plugin)]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, ScriptedModel({PROMPT: script}) as model:
        env = {name: "" for name in os.environ if CLEARED.fullmatch(name)} | overrides | model.environment
        env |= {"CLAUDE_CONFIG_DIR": folder, "XDG_CACHE_HOME": folder, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        done = process.run(command, Path(folder), timeout=120, env=env)
    if done.returncode:
        raise process.crashed("claude", done.stderr + done.stdout)
    return model.requests
