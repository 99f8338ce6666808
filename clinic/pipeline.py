"""Analyze, fix locally, ask models, write. The command line, the hooks and the Action are thin callers of `run`."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from clinic.analyzers.checker import Checker
from clinic.fixers.lane import LocalLane
from clinic.fixers.registry import fixers_for
from clinic.languages import PYTHON, SCRIPTS
from clinic.learn.record import record
from clinic.outcome import Outcome
from clinic.scope import Scope
from clinic.verify.repair import Repair
from clinic.workspace.snapshot import Snapshot

if TYPE_CHECKING:
    from clinic.model.lane import ModelLane

LONG_CHECK = 0.15  # Seconds.


def run(
    checker: Checker,
    scope: Scope,
    *,
    write: bool = False,
    model: "ModelLane | None" = None,
    in_progress: bool = False,
    settle: Callable[[Repair], None] = lambda _: None,
    step: Callable[[str], None] = lambda _: None,
) -> Outcome:
    """`settle` sees the verified fixes last, and may retract some."""
    started = time.perf_counter()
    local = LocalLane(checker, in_progress=in_progress)
    step(f"Checking {scope.label}")
    with _importing_meanwhile(scope.snapshot):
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


@contextmanager
def _importing_meanwhile(snapshot: Snapshot) -> Iterator[None]:
    """A long check only waits for its analyzers, which leaves time to import what its findings will need."""

    def load() -> None:
        fixers_for("python" if len(snapshot.ending(PYTHON)) > len(snapshot.ending(SCRIPTS)) else "typescript")
        for module in ("code.spread", "verify.delivery", "model.advice", "report.text"):
            import_module(f"clinic.{module}")

    timer = threading.Timer(LONG_CHECK, load)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _for_free(repair: Repair, local: LocalLane) -> None:
    """A paid fix can teach a rule, or uncover work for the local lane."""
    from clinic.learn.live import spread

    spread(repair)
    local.run(repair)
