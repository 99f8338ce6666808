"""What the model lane would do with the findings that are left, for reports and for agents."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from clinic.ledger.prices import Prices
from clinic.ledger.store import Ledger
from clinic.model.config import model_config
from clinic.model.groups import askable, groups, is_private
from clinic.model.ladder import Ladder, difficulty
from clinic.model.packet import Navigators, build_packet
from clinic.model.reply import INSTRUCTIONS
from clinic.outcome import Outcome
from clinic.records import Difficulty, Finding
from clinic.redaction import Found, find_secrets, redact

AROUND = 7  # Lines of a snippet on each side of the finding.
NAVIGATED = 50  # Later packets go without definitions from other files, each of which takes a query.
CHARACTERS = 1200  # That a typical finding adds to a packet.


@dataclass(frozen=True)
class Advice:
    difficulty: Difficulty
    model: str
    effort: str
    snippet: str  # Without secrets, as is the packet.
    start_line: int
    cost: float | None  # Its estimated share of the first request, or None where the model has no known price.
    packet: str  # The same for every finding of one request. Empty where `advise` had no navigator.
    request: int  # Findings that would travel together have the same number.


def advise(outcome: Outcome, navigator: Navigators | None) -> dict[str, Advice]:
    """By item id. Snippets and packets quote the files as the run leaves them on disk."""
    items = [item for item in outcome.items if item.left and item.lane == "model"]
    if not items:
        return {}
    snapshot = outcome.after if outcome.written else outcome.before
    placed = [item.left if outcome.written and item.left else item.finding for item in items]
    item_of = {id(finding): item for finding, item in zip(placed, items, strict=True)}
    ladder = Ladder(model_config(), Prices(), Ledger(outcome.project))

    @cache
    def secrets(path: str) -> Found:
        return find_secrets(snapshot.text(path))

    def snippet(finding: Finding) -> tuple[str, int]:
        if not askable(finding):
            return "" if is_private(finding.path) else redact(finding.code), finding.line
        file, first = snapshot.source(finding.path), max(finding.line - AROUND, 1)
        text = file.text[file.offset(first) : file.offset(finding.line + AROUND + 1)].removesuffix("\n")
        return (redact(text, secrets(finding.path)) if secrets(finding.path) else text)[:4000], first

    def packet(group: Sequence[Finding], number: int) -> str:
        if not (navigator and askable(group[0])):
            return ""
        built = build_packet(
            group, snapshot, navigator if number <= NAVIGATED else None, lambda f: item_of[id(f)].doubt
        )
        return redact(built.text, [value for path in built.shown for value in secrets(path)])

    advice = {}
    apart = [[finding] for finding in placed if not askable(finding)]
    for number, group in enumerate([*groups(filter(askable, placed)), *apart], 1):
        level = difficulty(group)
        rung = ladder.start(group, CHARACTERS, ladder.rungs(level))
        usage = rung.likely_usage(len(INSTRUCTIONS) + CHARACTERS * len(group), len(group))
        cost, text = rung.cost(usage, ladder.prices), packet(group, number)
        share = None if cost is None else cost / len(group)
        for finding in group:
            own = Advice(difficulty([finding]), rung.model, rung.effort, *snippet(finding), share, text, number)
            advice[item_of[id(finding)].id] = own
    return advice
