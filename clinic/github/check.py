"""Run the pipeline on a runner's checkout. This is where the pull request's own tools run, so it needs no token."""

import tempfile
import traceback
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from clinic import pipeline
from clinic.code.shards import shard_files
from clinic.errors import ClinicError
from clinic.github import carry
from clinic.github.base import find_span
from clinic.github.result import Result, in_memory
from clinic.github.runner import Runner
from clinic.ledger.entries import new_id
from clinic.ledger.receipt import record_run
from clinic.ledger.store import Ledger
from clinic.model.advice import advise
from clinic.model.lane import ModelLane
from clinic.outcome import Outcome
from clinic.records import Fault
from clinic.report.github import command
from clinic.report.json import as_data
from clinic.report.report import Report, make_report
from clinic.scope import Scope
from clinic.session import open_session
from clinic.settings import Settings, project_settings
from clinic.workspace import writer
from clinic.workspace.git import Git
from clinic.workspace.project import Project, open_project
from clinic.workspace.snapshot import Snapshot

SETTINGS_CHANGED = "This change edits clinic's own settings, and was checked under the new ones."


@dataclass(frozen=True)
class Job:
    folder: str
    shard: tuple[int, int] | None
    budget: float | None  # For all the shards together. None leaves models off.


def open_checkout(folder: str) -> tuple[Project, Git]:
    project = open_project([folder])
    if not project.git:
        raise ClinicError(f"{project.root} is not a git checkout", "Install git, and run actions/checkout first.")
    return project, project.git


class Check:
    def __init__(self, runner: Runner, job: Job) -> None:
        self.runner, self.job = runner, job
        self.lane: ModelLane | None = None
        self.notes: list[str] = []

    def run(self) -> Result:
        """A failure is a result too, or an earlier "clean" would stay on the pull request."""
        try:
            return self._check(open_checkout(self.job.folder)[0])
        except ClinicError as error:
            fault = Fault("clinic", error.message, error.cure)
        except Exception as error:
            print(command("error", "".join(traceback.format_exception(error, limit=-12)), title="clinic"))
            fault = Fault("clinic", f"the check stopped with {type(error).__name__}", "The job's log has the details.")
        project, nothing = Project(Path.cwd(), None, Settings()), in_memory({})
        outcome = Outcome(project, "this change", nothing, nothing, [], [], [], [fault], [], 0, 0, 0)
        return self._result(make_report(outcome, self.lane.calls if self.lane else ()), "", "")

    def _check(self, project: Project) -> Result:
        folder, shard = project.relative(self.job.folder), self.job.shard
        write = bool(project.settings.verify.command)  # It can judge only what is on disk.
        with open_session(project, writing=write) as checker:
            workspace = checker.workspace
            span = find_span(self.runner, workspace.git)
            tested, head = workspace.commit(span.tested), workspace.commit(span.head)
            bases = (workspace.commit(span.base),) if span.base else ()
            earlier = _settings_in(bases[0]) if bases else project.settings
            if earlier != project.settings:
                self.notes.append(SETTINGS_CHANGED)
            self._open_lane(project, earlier)
            label = f"{folder} in {span.label}" if folder else span.label
            scope = Scope(label, tested, bases, (folder,) if folder else (), shard=shard)
            own = shard and shard_files(tested, *shard)
            outcome = pipeline.run(
                checker, scope, write=write, model=self.lane, settle=lambda repair: carry.settle(repair, head, own)
            )
            if outcome.written and (last := writer.last_write(project)):
                writer.revert(project, last.changes)  # Later steps of the job must see the commit they checked out.
                workspace.refresh()
            outcome = replace(outcome, written=[], read_only=True, notes=self.notes + outcome.notes)
            report = make_report(outcome, self.lane.calls if self.lane else (), advise(outcome, None))
            record_run(outcome, report.receipt, command="ci")
            return self._result(
                report,
                span.tested,
                span.head,
                lines=carry.head_lines(outcome.items, tested, head),
                credits={credit.id: credit for credit in report.receipt.credits},
                changes=carry.head_changes(workspace.git, tested, outcome.after, head),
            )

    def _open_lane(self, project: Project, earlier: Settings) -> None:
        """The base's limits hold as well as the change's own, so a change can only lower the budget."""
        if self.job.budget is None:
            return
        if self.runner.from_fork:
            self.notes.append("Models are never called for a pull request from a fork.")
            return
        limits = [self.job.budget]
        for settings in (earlier.model, project.settings.model):
            if settings.budget is not None:
                limits.append(settings.budget)
            if settings.daily_budget is not None:
                limits.append(max(settings.daily_budget - Ledger(project).spent_today(), 0))
        try:
            self.lane = ModelLane(project, budget=min(limits) / (self.job.shard or (1, 1))[1])
        except ClinicError as error:  # Dependabot's runs have no secrets, and must still be gated.
            self.notes.append(f"Only the local lane ran: {error.message}.")

    def _result(self, report: Report, tested: str, head: str, **more: Any) -> Result:
        run = self.lane.gateway.ledger.run if self.lane else new_id()
        return Result(
            folder=self.job.folder,
            pull=self.runner.pull,
            shard=self.job.shard or (1, 1),
            tested=tested,
            head=head or self.runner.field("pull_request.head.sha") or "",
            report=as_data(report),
            spent={run: report.receipt.spent},
            **more,
        )


def _settings_in(snapshot: Snapshot) -> Settings:
    with tempfile.TemporaryDirectory() as folder:
        for name in snapshot.files.keys() & {"clinic.toml", "pyproject.toml"}:
            Path(folder, name).write_bytes(snapshot.read(name))
        try:
            return project_settings(Path(folder))
        except ClinicError:  # The change may be what mends them.
            return Settings()
