"""The baseline: one top-tier call for each file with a verified fix, carrying that whole file and its findings."""

from collections import defaultdict
from pathlib import Path

from clinic.ledger.entries import Credit, Lane, Withdrawal
from clinic.ledger.prices import Prices
from clinic.ledger.store import Ledger
from clinic.ledger.usage import Usage, estimate_tokens
from clinic.outcome import Item, Outcome
from clinic.records import Applied
from clinic.workspace.files import replace
from clinic.workspace.project import Project

INSTRUCTIONS = 150  # Tokens.
EDIT_FRAME = 40  # Characters of JSON around one edit in a reply.
CONTEXT_WINDOW = 1_000_000  # No call could have carried more.


def earned(outcome: Outcome, prices: Prices, model: str) -> tuple[list[Credit], int]:
    """The credits that the run's fixes earn, and the number of findings that an earlier run was credited for."""
    fixed = [(item, item.applied) for item in outcome.items if item.applied and not item.applied.follow_up]
    known = Ledger(outcome.project).credited() if fixed else set()
    fresh = [(item, applied) for item, applied in fixed if item.id not in known]
    repeated = len(fixed) - len(fresh)
    if not outcome.read_only:  # Under `--staged`, the user may have made the same fix in the work tree.
        written = set(outcome.written)
        fresh = [(item, applied) for item, applied in fresh if not written.isdisjoint(applied.before)]
    by_file = defaultdict(list)
    for item, applied in fresh:
        if lane_of(item, applied) != "native":
            by_file[_edited(item, applied)].append((item, applied))
    shares: dict[str, float] = {}
    for path, own in by_file.items():
        baseline = prices.cost(_baseline_usage(outcome, path, own), model) or 0
        shares |= {item.id: baseline / len(own) for item, _ in own}
    credits = [
        Credit(
            id=item.id,
            lane=lane_of(item, applied),
            by=applied.fix.by,
            rule=item.finding.rule,
            path=_edited(item, applied),
            baseline=shares.get(item.id, 0),
        )
        for item, applied in fresh
    ]
    return credits, repeated


def lane_of(item: Item, applied: Applied) -> Lane:
    """A finding that the analyzer's own `--fix` would have cured is `native`, whichever fixer came first."""
    fix, finding = applied.fix, item.finding
    own_match = finding.source == "ast-grep" and finding.rule == fix.by  # `ast-grep scan --update-all` rewrites it.
    has_own_fix = own_match or (finding.safe and finding.suggestion)
    return "native" if fix.native or (has_own_fix and fix.lane != "model") else fix.lane


def _edited(item: Item, applied: Applied) -> str:
    """One edit can cure findings in many other files, and no call would have carried those."""
    return item.finding.path if item.finding.path in applied.before else min(applied.before)


def _baseline_usage(outcome: Outcome, path: str, fixed: list[tuple[Item, Applied]]) -> Usage:
    """The reply is the edits alone, with no thinking, so the estimate errs low."""
    text = outcome.before.text(path) if path in outcome.before.files else ""
    asked = len(text) + sum(len(item.finding.rule) + len(item.finding.message) for item, _ in fixed)
    edits = {edit for _, applied in fixed for edit in applied.fix.edits if edit.path == path}
    answered = sum(EDIT_FRAME + edit.end - edit.start + len(edit.text) for edit in edits)
    return Usage(min(INSTRUCTIONS + estimate_tokens(asked), CONTEXT_WINDOW), estimate_tokens(answered))


def note_written(outcome: Outcome) -> None:
    """Keep the ids of the run's fixes, for as long as `clinic undo` can take it back."""
    replace(_last_written(outcome.project), " ".join(item.id for item in outcome.items if not item.left).encode())


def withdraw_last(project: Project) -> None:
    if (file := _last_written(project)).exists():
        Ledger(project).add_all(Withdrawal(id=id) for id in file.read_text("ascii").split())
        file.unlink()


def _last_written(project: Project) -> Path:
    return project.tree_state / "last-credits-1"
