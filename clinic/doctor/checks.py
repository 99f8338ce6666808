"""What clinic would use in a project, and what is missing. Nothing here leaves the machine."""

import shutil
from collections.abc import Iterator
from typing import Literal, NamedTuple

from clinic import scope
from clinic.agent import claude
from clinic.agent.routing import EFFORT_PLUGIN, MODEL_PLUGIN
from clinic.analyzers.protocol import Analyzer
from clinic.errors import ClinicError
from clinic.install import githook
from clinic.languages import PYTHON
from clinic.learn.shelf import quarantined
from clinic.ledger.prices import Prices
from clinic.ledger.store import Ledger
from clinic.model.gateway import Gateway
from clinic.report.words import counted
from clinic.rulebook.book import project_book
from clinic.rulebook.starters import all_starter_rules
from clinic.session import open_session
from clinic.settings import Settings, user_config_path
from clinic.verify.survey import survey
from clinic.workspace.environment import interpreter, virtual_environment
from clinic.workspace.project import Project
from clinic.workspace.workspace import Workspace


class Line(NamedTuple):
    status: Literal["ok", "off", "gap"]  # What is off is a choice; a gap keeps clinic from doing what it was set to.
    subject: str
    detail: str
    cure: str = ""


def settings(project: Project) -> Iterator[Line]:
    if project.git:
        yield Line("ok", "project", f"{project.root}, with clinic's own files in {project.state}")
    else:
        yield Line("off", "project", f"{project.root}, outside git", "Run `git init` for hooks, --staged and --since.")
    file = "clinic.toml" if (project.root / "clinic.toml").is_file() else "pyproject.toml"
    defaults = vars(Settings())
    own = [_shown(name, value) for name, value in vars(project.settings).items() if value != defaults[name]]
    yield Line("ok", "settings", "\n".join([file, *own]) if own else "the defaults")
    config = user_config_path()
    yield Line("ok", "your config", str(config)) if config.is_file() else Line("off", "your config", f"no {config}")


def _shown(name: str, value: object) -> str:
    if hasattr(value, "__dict__"):
        value = [f"{key.replace('_', '-')} {own}" for key, own in vars(value).items() if own is not None]
    return f"{name}: {', '.join(value) if isinstance(value, tuple | list | dict) else value}"


def analyzers(project: Project) -> Iterator[Line]:
    """Some gaps show only in a real check, so it makes one."""
    with open_session(project) as checker:
        workspace = checker.workspace
        found = survey(checker, scope.whole(workspace))
        gaps = [Line("gap", fault.source, fault.message, fault.cure) for fault in found.faults]
        for analyzer in checker.known:
            try:
                yield from _described(workspace, analyzer, analyzer.name not in project.settings.disable)
            except ClinicError as error:
                gaps.append(Line("gap", analyzer.name, error.message, error.cure))
        yield from dict.fromkeys(gaps)
        yield from (Line("off", "files", note) for note in found.notes)
        yield from _python(workspace)
        book = project_book(workspace, workspace.worktree)
        own = ", ".join(rule.id for rule in book.rules) or "none"
        off = f"\nswitched off: {', '.join(rule.id for rule in book.off)}" if book.off else ""
        yield Line(
            "ok", "rules", f"{counted(len(all_starter_rules()), 'starter rule')}; this project's own: {own}{off}"
        )
        for id, reason in quarantined(workspace.root).items():
            yield Line("off", "rules", f"{id} is in quarantine: {reason}")


def _described(workspace: Workspace, analyzer: Analyzer, enabled: bool) -> Iterator[Line]:
    if not enabled:
        yield Line("off", analyzer.name, "switched off by `disable` in the settings")
        return
    used = not all(map(workspace.project.settings.excludes, analyzer.select(workspace.worktree)))
    if used and (described := analyzer.describe(workspace.worktree)):
        yield Line("ok", analyzer.name, described)


def _python(workspace: Workspace) -> Iterator[Line]:
    if any(path.endswith(PYTHON) for path in workspace.worktree.files):
        python = interpreter(workspace.root)
        detail = f"Python {'.'.join(map(str, python.version))} at {python.program}"
        if virtual_environment(workspace.root):
            yield Line("ok", "interpreter", detail)
        else:
            cure = "If the project has dependencies, install them in .venv, or activate the environment that has them."
            yield Line("off", "interpreter", f"{detail}, with no virtual environment", cure)


def models(project: Project) -> Iterator[Line]:
    gateway = Gateway(project, Ledger(project))
    rungs = gateway.ladder.models()
    when = "on for every `clinic fix`" if gateway.config.enabled else "used only with --model"
    yield Line("ok", "models", f"{' → '.join(map(str, rungs))}\n{when}, within {gateway.budget}")
    for name in dict.fromkeys(rung.provider.key_env for rung in rungs if rung.provider.lacks_key):
        cure = "Set it to use the model lane. Local fixes need no key."
        yield Line("gap" if gateway.config.enabled else "off", "key", f"{name} is not set", cure)
    for rung in rungs:
        if rung.cost(rung.likely_usage(1, 1), gateway.prices) is None:
            cure = f"Give its price under [prices.models] in {user_config_path()}."
            yield Line("off", "prices", f"{rung.model} has no known price", cure)


def prices(_: Project) -> Iterator[Line]:
    yield Line("ok", "prices", Prices().source)


def hooks(project: Project) -> Iterator[Line]:
    if project.git:
        where, advice = githook.installed(project)
        if where:
            yield Line("gap" if advice else "ok", "commit hook", where, advice)
        else:
            yield Line("off", "commit hook", "none", "Run `clinic init hook`.")
    enabled = [
        name for name in (claude.GATE_PLUGIN, MODEL_PLUGIN, EFFORT_PLUGIN) if claude.is_enabled(project.root, name)
    ]
    if not enabled:
        if shutil.which("claude"):
            yield Line("off", "Claude Code", "the plugin is not enabled here", "Run `clinic init plugin`.")
    elif claude.has_moved(project.root):
        yield Line("gap", "Claude Code", "the plugin's folder is gone", "Run `clinic init plugin`.")
    elif not shutil.which("clinic"):
        yield Line("gap", "Claude Code", "the plugin finds no `clinic` on PATH", "Install it with `uv tool` or `pipx`.")
    else:
        yield Line("ok", "Claude Code", f"enabled: {', '.join(enabled)}")
