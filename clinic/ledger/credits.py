"""The baseline: one top-tier call for each file with a verified fix, carrying that whole file and its findings."""

from collections import defaultdict

from clinic.ledger.entries import Credit
from clinic.ledger.prices import Prices
from clinic.ledger.store import Ledger
from clinic.ledger.usage import Usage, estimate_tokens
from clinic.outcome import Item, Outcome
from clinic.records import Applied

INSTRUCTIONS = 150  # Tokens.
EDIT_FRAME = 40  # Characters of JSON around one edit in a reply.
CONTEXT_WINDOW = 1_000_000  # No call could have carried more.


def earned(outcome: Outcome, prices: Prices, model: str) -> tuple[list[Credit], int]:
    """The credits that the run's fixes earn, and the number of findings that an earlier run was credited for."""
    fixed = [
        (item, item.applied) for item in outcome.items if item.applied and not item.left and not item.applied.follow_up
    ]
    known = Ledger(outcome.project).ids(Credit) if fixed else set()
    fresh = [(item, applied) for item, applied in fixed if item.id not in known]
    by_file = defaultdict(list)
    for item, applied in fresh:
        if not applied.fix.native:
            by_file[item.finding.path].append((item, applied))
    share = {
        path: (prices.cost(baseline_usage(outcome, path, own), model) or 0) / len(own) for path, own in by_file.items()
    }
    credits = [
        Credit(
            id=item.id,
            lane="native" if applied.fix.native else applied.fix.lane,
            by=applied.fix.by,
            rule=item.finding.rule,
            path=item.finding.path,
            baseline=0 if applied.fix.native else share[item.finding.path],
        )
        for item, applied in fresh
    ]
    return credits, len(fixed) - len(fresh)


def baseline_usage(outcome: Outcome, path: str, fixed: list[tuple[Item, Applied]]) -> Usage:
    """The reply is the edits alone, with no thinking, so the estimate errs low."""
    text = outcome.before.text(path) if path in outcome.before.files else ""
    asked = len(text) + sum(len(item.finding.rule) + len(item.finding.message) for item, _ in fixed)
    edits = {edit for _, applied in fixed for edit in applied.fix.edits if edit.path == path}
    answered = sum(EDIT_FRAME + edit.end - edit.start + len(edit.text) for edit in edits)
    return Usage(min(INSTRUCTIONS + estimate_tokens(asked), CONTEXT_WINDOW), estimate_tokens(answered))
