"""The local lane, run on what an agent's edits introduced: after each batch of them, and at the end of the turn."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from clinic import pipeline
from clinic.agent import edits, message
from clinic.agent.event import Event, Reply
from clinic.agent.memory import Memory, Originals
from clinic.ledger.receipt import record_run
from clinic.outcome import Item
from clinic.records import Kind
from clinic.report.report import Report, make_report
from clinic.scope import Scope
from clinic.session import open_session
from clinic.settings import user_section
from clinic.verify.delivery import fixed_together
from clinic.verify.repair import Repair
from clinic.workspace.project import Project, open_project
from clinic.workspace.workspace import Workspace

UNFINISHED = (Kind.UNUSED, Kind.UNUSED_IMPORT)  # The next edit is likely to use it.
REPAIRS = 2  # Of one finding in a turn. Writing a file whole can drop a fix once by accident.


@dataclass(frozen=True)
class AgentSettings:
    block: bool = True  # Whether findings that are left at the end of a turn cost one more request.


def after_edits(event: Event, memory: Memory, changed: Originals) -> Reply:
    reports = list(_check(event, memory, changed, in_progress=True))
    left = [(report, item) for report in reports for item in report.items if _is_new(event, memory, item)]
    left = [(report, item) for report, item in left if item.finding.kind not in UNFINISHED]
    memory.told += [_key(event, item) for _, item in left]
    faults = _faults(reports, memory)
    said = message.compose([*message.fixed(reports), *faults], "clinic: your edit left these:", left, left)
    return Reply(said, "\n".join(faults), overhead=sum(map(message.change_notice, reports)))


def end_of_turn(event: Event, memory: Memory) -> Reply:
    if event.prompt_id != memory.prompt and not memory.waiting:
        return Reply()  # The edits are those of a turn that the user cut short.
    if event.has_busy_subagent:
        memory.waiting = True
        return Reply()
    may_block = not (event.stop_hook_active or memory.blocked) and user_section("agent", AgentSettings).block
    memory.blocked = True
    reports = list(_check(event, memory, memory.turn, in_progress=False))
    left = [(report, item) for report in reports for item in report.items if item.left]
    notices = [*message.fixed(reports), *_faults(reports, memory)]
    overhead = sum(map(message.change_notice, reports))
    due = [(report, item) for report, item in left if item.lane == "model" and item.finding.severity != "info"]
    if due and may_block:
        heading = "clinic: this turn introduced these. Fix them, or say why they should stay:"
        reason = message.compose([], heading, due, [pair for pair in due if _is_new(event, memory, pair[1])])
        memory.told += [_key(event, item) for _, item in due]
        # Claude Code shows the model a reason twice.
        return Reply(reason, "\n".join(notices), block=True, overhead=overhead + len(reason) + message.BLOCK_FRAME)
    memory.end_turn()
    return Reply(notice=message.compose(notices, "clinic: this turn left these:", left, []), overhead=overhead)


def _key(event: Event, item: Item) -> str:
    return f"{event.agent_id} {item.id}"


def _is_new(event: Event, memory: Memory, item: Item) -> bool:
    return bool(item.left) and _key(event, item) not in memory.told


def _faults(reports: list[Report], memory: Memory) -> list[str]:
    faults = (fault for report in reports for fault in report.outcome.faults)
    lines = (f"clinic could not check everything: {fault.message}. {fault.cure}" for fault in faults)
    return [line for line in map(message.line, lines) if memory.is_news(line)]


def _check(event: Event, memory: Memory, originals: Originals, *, in_progress: bool) -> Iterator[Report]:
    for project, own in _by_project(originals):
        # The project's own tests say nothing about half-finished work, so fixes that need them wait for the end.
        write = not (in_progress and project.settings.verify.command)
        with open_session(project, writing=True) as checker:
            if not (scope := _scope(checker.workspace, own, in_progress)):
                continue
            outcome = pipeline.run(
                checker, scope, write=write, in_progress=in_progress, settle=partial(_give_way, memory)
            )
            memory.repaired += [item.id for item in outcome.items if item.applied and outcome.written]
            advice = {}
            if any(_is_new(event, memory, item) and message.needs_packet(item) for item in outcome.items):
                from clinic.model.advice import advise

                advice = advise(outcome, checker.navigator)
            report = make_report(outcome, (), advice)
            record_run(outcome, report.receipt, command="hook", session=event.session_id)
        edits.note_seen(memory, [str(project.root / path) for path in (*own, *outcome.written)])
        yield report


def _give_way(memory: Memory, repair: Repair) -> None:
    """An agent that keeps taking a fix out means to, and putting it back would have the two go round in circles."""
    for item in repair.items:
        if item.applied and memory.repaired.count(item.id) >= REPAIRS:
            paths = fixed_together(repair, min(item.applied.before))
            repair.retract(paths, "clinic's fix was taken out twice, so it is not made again.")


def _by_project(originals: Originals) -> Iterator[tuple[Project, dict[str, bytes | None]]]:
    """An agent may work in several repositories or work trees. A loose file in the home folder is in none."""
    opened = cache(lambda folder: open_project([folder]))
    projects, files = {}, defaultdict[Path, dict[str, bytes | None]](dict)
    for path, before in originals.items():
        if (folder := Path(path).parent).is_dir():
            project = projects[opened(folder).root] = opened(folder)
            files[project.root][project.relative(path)] = None if before is None else before.encode("latin-1")
    for root, project in projects.items():
        if project.git or not Path.home().resolve().is_relative_to(root):
            yield project, files[root]


def _scope(workspace: Workspace, originals: dict[str, bytes | None], in_progress: bool) -> Scope | None:
    """Files that git ignores are left out, and so are those that stand as committed: restored, or already gated."""
    now, git = workspace.worktree.files, workspace.project.git
    head = workspace.head.files
    originals = {workspace.listed(path): before for path, before in originals.items()}
    deleted = {path for path in originals if not (workspace.root / path).exists()}
    own = {
        path: before
        for path, before in originals.items()
        if (path in now or path in deleted) and not (git and now.get(path) == head.get(path))
    }
    if in_progress and not deleted:  # With the same paths on both sides, one warm analyzer serves both.
        own = {path: before or b"" for path, before in own.items()}
    return Scope("the agent's edits", workspace.worktree, (workspace.worktree.with_files(own),)) if own else None
