"""The parts that `init` can set up, and which of them suit a project."""

from collections.abc import Callable, Sequence

from clinic.errors import ClinicError
from clinic.install import agents, githook, tokenclinic, workflow
from clinic.install.origin import origin
from clinic.install.plan import Plan

PARTS: dict[str, Callable[[Plan], None]] = {
    "hook": githook.commit_hook,
    "pre-commit": githook.runner_hook,
    "workflow": workflow.add,
    "plugin": agents.plugin,
    "agents": agents.agents_section,
    "tokenclinic": tokenclinic.convert,
    "model-routing": lambda plan: agents.routing(plan, "model"),
    "effort-routing": lambda plan: agents.routing(plan, "effort"),
}
SIGNS = {
    "workflow": (".github",),
    "plugin": (".claude", "CLAUDE.md", "CLAUDE.local.md"),
    "agents": ("AGENTS.md", ".codex", ".cursor", ".cursorrules", ".windsurf", "opencode.json"),
    "tokenclinic": (tokenclinic.FOLDER,),
}


def fill(plan: Plan, names: Sequence[str]) -> None:
    """One part that cannot be set up does not hold back the others."""
    for name in dict.fromkeys(names or _suitable(plan)):
        try:
            PARTS[name](plan)
        except ClinicError as error:
            plan.failures.append(error)


def _suitable(plan: Plan) -> list[str]:
    root = plan.project.root
    found = [name for name, signs in SIGNS.items() if any((root / sign).exists() for sign in signs)]
    if "workflow" in found and not origin().on_github:
        found.remove("workflow")
        if not workflow.existing(plan):
            plan.notes.append("No workflow: this clinic did not come from GitHub. `clinic init workflow` drafts one.")
    return ["hook", *found] if plan.project.git or not found else found
