"""Coding agents: plugins for Claude Code, and a section in AGENTS.md for the others."""

import json
import re

from clinic.agent import claude
from clinic.agent.probe import probe
from clinic.agent.routing import EFFORT_PLUGIN, MODEL_PLUGIN
from clinic.errors import ClinicError
from clinic.install.plan import Plan
from clinic.workspace.git import Git

MARK = "<!-- clinic -->"
SECTION = f"""\
{MARK}
## Checking your work

- When your edits are done, run `clinic fix --since HEAD --no-model`. It repairs imports, typos and lint that they
  introduced, and verifies each repair. Do not make those repairs yourself.
- Fix what it leaves, at the cause: add no `any`, `@ts-ignore` or `noqa`. With `--json` it gives the code around each.
- Exit status 0 is clean, 1 means findings are left, and 2 that something was not checked: pass on the cure it names.
- Run noisy commands as `clinic cap -- COMMAND`, which keeps the failures and the exit status.
"""


def agents_section(plan: Plan) -> None:
    if MARK not in plan.text("AGENTS.md"):
        plan.append("AGENTS.md", SECTION, gap="\n")


def plugin(plan: Plan, name: str = claude.GATE_PLUGIN) -> None:
    """It is this user's choice and names a folder of this machine, so it goes in the settings that are not shared."""
    root, path = plan.project.root, claude.OWN_SETTINGS
    known = claude.setting(root, "extraKnownMarketplaces").get(claude.MARKETPLACE)
    if claude.is_enabled(root, name) and not claude.has_moved(root):
        return
    text = plan.text(path)
    try:
        settings = json.loads(text.strip() or "{}")
        if not known or claude.has_moved(root):
            source = {"source": "directory", "path": str(claude.marketplace())}
            settings.setdefault("extraKnownMarketplaces", {})[claude.MARKETPLACE] = {"source": source}
        settings.setdefault("enabledPlugins", {})[f"{name}@{claude.MARKETPLACE}"] = True
        margin = re.search(r"^[ \t]+(?=\")", text, re.MULTILINE)
        written = json.dumps(settings, indent=margin[0] if margin else 2, ensure_ascii=False, allow_nan=False)
        written.encode()  # An escape such as \ud800 has no plain form.
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise ClinicError(f"{path} does not hold Claude Code's settings as JSON: {error}", "Correct it.") from None
    first = path not in plan.changes
    plan.edit(path, 0, len(text), f"{written}\n")
    if first:
        plan.notes.append("Claude Code loads the plugin at its next start here, once you have trusted this folder.")
        plan.needs_clinic_on_path("The plugin")
        if plan.project.git:
            _keep_uncommitted(plan, plan.project.git, path)


def _keep_uncommitted(plan: Plan, git: Git, path: str) -> None:
    if not git.ignores(path):
        plan.append(plan.name(git.common_dir / "info" / "exclude"), f"/{path}\n")


def routing(plan: Plan, policy: str) -> None:
    """The gate's plugin comes with it, since that is what logs the cost."""
    if not (found := probe(plan.project.root)[policy]).ok:
        raise ClinicError(f"Claude Code ignores {policy} routing here: {found.detail}", found.cure)
    plugin(plan)
    plugin(plan, MODEL_PLUGIN if policy == "model" else EFFORT_PLUGIN)
    advice = f"Routing can lose money. `clinic audit --shadow {claude.user_folder() / 'projects'}` shows your net."
    if claude.OWN_SETTINGS in plan.changes and advice not in plan.notes:
        plan.notes.append(advice)
