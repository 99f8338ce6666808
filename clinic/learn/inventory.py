"""`clinic rules list`: each rule, and what it has done for the project by the ledger."""

import json
from dataclasses import dataclass

from clinic import __version__
from clinic.learn import shelf
from clinic.ledger.entries import Call, Credit, Rejection
from clinic.ledger.receipt import Spend, add_up
from clinic.ledger.store import Ledger, merge
from clinic.report.terminal import Paint, table
from clinic.report.words import counted, dollars, money, printable, shortened
from clinic.rulebook.book import project_book
from clinic.rulebook.rule import Rule
from clinic.rulebook.starters import all_starter_rules
from clinic.workspace.workspace import Workspace

FEWEST_REJECTIONS = 3
HEADINGS = ["Rule", "What it does", "Hits", "Rejected", "Saved (est.)", "Cost", "Payback"]


@dataclass(frozen=True)
class Standing:
    rule: Rule
    role: str
    hits: int
    rejections: int
    saved: float  # An estimate, as every baseline is.
    spend: Spend  # On the calls that wrote the rule.

    @property
    def payback(self) -> float:
        return self.saved - self.spend.cost

    @property
    def is_failing(self) -> bool:
        return self.rejections >= FEWEST_REJECTIONS and self.rejections > self.hits

    def as_data(self) -> dict[str, object]:
        return {
            "id": self.rule.id,
            "home": self.rule.home,
            "role": self.role,
            "hits": self.hits,
            "rejections": self.rejections,
            "saved": dollars(self.saved),
            "cost": dollars(self.spend.cost),
            "payback": dollars(self.payback),
            "unpriced": self.spend.unpriced,
            "proposedForQuarantine": self.is_failing,
        }

    def as_cells(self) -> list[str]:
        cells = [printable(self.rule.id), printable(self.role), str(self.hits), str(self.rejections), money(self.saved)]
        if self.spend.unpriced:
            return [*cells, "unpriced", "unknown"]
        return [*cells, money(self.spend.cost), money(self.payback, signed=True)]


@dataclass(frozen=True)
class Inventory:
    standings: list[Standing]
    unlisted: int  # Starter rules that have not been used.
    quarantined: dict[str, str]  # With the reason for each.
    problems: list[str]

    def as_json(self) -> str:
        report = {
            "version": __version__,
            "rules": [standing.as_data() for standing in self.standings],
            "quarantined": [{"id": id, "reason": reason} for id, reason in self.quarantined.items()],
            "problems": self.problems,
        }
        return json.dumps(report, indent=2)

    def as_text(self) -> str:
        cells = [standing.as_cells() for standing in self.standings]
        lines = table(Paint(), [HEADINGS, *cells], "<<>>>>>") if cells else ["No rules yet; `clinic learn` makes them."]
        remarks = []
        for rule in (one.rule for one in self.standings if one.is_failing and one.role != "off"):
            cure = f"run `clinic rules quarantine {rule.id}`" if rule.home == "clinic" else "add it to `disable`"
            remarks.append(f"The rewrites of {rule.id} keep being rejected; {cure}.")
        if self.unlisted:
            remarks.append(f"{counted(self.unlisted, 'starter rule')} not used so far: `clinic rules list --starter`.")
        if self.quarantined:
            remarks += ["", "In quarantine:"]
            remarks += [f"  {id}: {shortened(reason, 100)}" for id, reason in self.quarantined.items()]
        remarks += [f"Not loaded: {problem}" for problem in self.problems]
        return "\n".join([*lines, *map(printable, remarks)])


def take_inventory(workspace: Workspace, unused: bool) -> Inventory:
    """`unused` also lists the starter rules that have done nothing."""
    book, history = project_book(workspace, workspace.worktree), merge(Ledger(workspace.project).data().splitlines())
    credits = [credit for credit in history.of(Credit) if credit.lane in ("rule", "native")]
    rejected = [rejection.by for rejection in history.of(Rejection) if rejection.lane == "rule"]
    calls = [call for call in history.of(Call) if call.purpose == "learn"]

    def standing(rule: Rule) -> Standing:
        role = "off" if rule in book.off or rule.id in workspace.project.settings.disable else _role(rule)
        saved = [credit.baseline for credit in credits if credit.by == rule.id]
        spend = add_up([call for call in calls if call.summary == str(rule.origin.get("cluster"))])
        return Standing(rule, role, len(saved), rejected.count(rule.id), sum(saved), spend)

    every = list(map(standing, (*book.rules, *book.off, *all_starter_rules())))
    listed = [one for one in every if one.rule.home != "starter" or one.hits or one.rejections or unused]
    return Inventory(listed, len(every) - len(listed), shelf.quarantined(workspace.root), book.problems)


def _role(rule: Rule) -> str:
    if rule.meta.answers:
        return f"answers {shortened(', '.join(rule.meta.answers), 24)}"
    return "reports" if not rule.rewrites else "rewrites" if rule.meta.autofix else "suggests"
