"""Analyze, fix locally, ask models, write. The command line, the hooks and the Action are thin callers of `run`."""

import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from clinic.analyzers.checker import Checker
from clinic.fixers.lane import LocalLane
from clinic.fixers.registry import fixers_for
from clinic.languages import language_of
from clinic.learn.record import record
from clinic.outcome import Outcome
from clinic.records import Finding
from clinic.scope import Scope
from clinic.verify.repair import Repair

if TYPE_CHECKING:
    from clinic.model.lane import ModelLane


def run(
    checker: Checker,
    scope: Scope,
    *,
    write: bool = False,
    model: ModelLane | None = None,
    in_progress: bool = False,
    settle: Callable[[Repair], None] = lambda _: None,
    step: Callable[[str], None] = lambda _: None,
) -> Outcome:
    """`settle` sees the verified fixes last, and may retract some."""
    started = time.perf_counter()
    local = LocalLane(checker, in_progress=in_progress)
    step(f"Checking {scope.label}")
    checker.meanwhile = None if scope.bases else _prepare_for
    repair = Repair(checker, scope, local.tidy)
    if repair.open:
        step("Fixing and verifying")
        local.run(repair)
    if model and repair.open:
        step("Asking models")
        model.run(repair, partial(_for_free, repair, local))
    local.format(repair)
    settle(repair)
    survey = repair.survey
    notes, written, unstaged = survey.notes + (model.notes if model else []), list[str](), False
    if write and repair.applied:
        from clinic.verify.delivery import deliver

        step("Writing")
        delivery = deliver(repair)
        notes, written, unstaged = notes + delivery.notes, delivery.written, delivery.unstaged
    outcome = Outcome(
        project=checker.workspace.project,
        scope=scope.label,
        before=scope.snapshot,
        after=repair.snapshot,
        items=repair.items,
        applied=repair.applied,
        rejected=repair.rejected,
        faults=survey.faults,
        notes=notes,
        checked=survey.checked,
        rounds=repair.rounds,
        seconds=time.perf_counter() - started,
        written=written,
        unstaged=unstaged,
        read_only=not write,
    )
    notes += record(checker, outcome)
    return outcome


def _prepare_for(finding: Finding) -> None:
    """Import what findings will need, while the slower analyzers are still at work."""
    fixers_for(language_of(finding.path))
    for module in ("code.revision", "verify.delivery", "model.advice", "report.text"):
        import_module(f"clinic.{module}")


def _for_free(repair: Repair, local: LocalLane) -> None:
    """A paid fix can teach a rule, or uncover work for the local lane."""
    from clinic.learn.live import spread

    spread(repair)
    local.run(repair)
