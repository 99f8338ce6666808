"""Look after the project's ast-grep rules.

examples:
  clinic rules                      each rule with its hits, rejections and payback
  clinic rules test                 put every rule in .clinic/rules/ through the gate again
  clinic rules promote draft.yml    gate a rule of your own; its cases are in draft-test.yml
  clinic rules quarantine ID        stop running a rule, and keep it with the reason
"""

import argparse
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from clinic import __version__
from clinic.analyzers.checker import Checker
from clinic.errors import ClinicError
from clinic.learn import shelf
from clinic.learn.gate import Candidate, Refusal, judge
from clinic.learn.lessons import refusal_lines
from clinic.learn.naming import safe_id
from clinic.learn.replay import Replay
from clinic.learn.standing import Standings
from clinic.learn.store import read_examples
from clinic.ledger.store import Ledger
from clinic.report.terminal import Paint, table
from clinic.report.words import counted, dollars, money, printable, shortened
from clinic.rulebook.book import QUARANTINE, RULES, all_starter_rules, project_book
from clinic.rulebook.rule import Rule
from clinic.session import open_session
from clinic.settings import require_known
from clinic.workspace.project import open_project


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=list_rules, json=False, starter=False)
    actions = parser.add_subparsers(metavar="ACTION")
    listing = actions.add_parser("list", help="each rule with its hits, rejections and payback (the default)")
    listing.add_argument("--json", action="store_true")
    listing.add_argument("--starter", action="store_true", help="also the starter rules that have not been used")
    testing = actions.add_parser("test", help="put rules through the gate; exit 1 if one fails")
    testing.add_argument("ids", nargs="*", metavar="ID")
    testing.add_argument("--starter", action="store_true", help="the rules that ship with clinic")
    testing.set_defaults(action=test)
    promoting = actions.add_parser("promote", help="gate a rule, and put it in .clinic/rules/ or in quarantine")
    promoting.add_argument("rule", metavar="FILE|ID", help="a rule file, or the id of a quarantined rule")
    promoting.set_defaults(action=promote)
    removing = actions.add_parser("quarantine", help="move a rule to .clinic/quarantine/")
    removing.add_argument("id", metavar="ID")
    removing.add_argument("--reason", default="a person took it out of use")
    removing.set_defaults(action=quarantine)


def run(options: argparse.Namespace) -> int:
    with open_session(open_project()) as checker:
        status: int = options.action(checker, options)
        return status


def list_rules(checker: Checker, options: argparse.Namespace) -> int:
    workspace = checker.workspace
    book, standings = project_book(workspace, workspace.worktree), Standings(Ledger(workspace.project))
    every = {rule: standings.of(rule) for rule in (*book.rules, *book.off, *all_starter_rules())}
    rules = {r: s for r, s in every.items() if r.home != "starter" or s.hits or s.rejections or options.starter}
    roles = {
        rule: "off" if rule in book.off or rule.id in workspace.project.settings.disable else _role(rule)
        for rule in rules
    }
    held = shelf.quarantined(workspace.root)
    if options.json:
        rows = [
            {"id": rule.id, "home": rule.home, "role": roles[rule], "hits": s.hits, "rejections": s.rejections}
            | {
                "saved": dollars(s.saved),
                "cost": dollars(s.cost),
                "payback": dollars(s.payback),
                "unpriced": s.unpriced,
            }
            | {"proposedForQuarantine": s.is_failing}
            for rule, s in rules.items()
        ]
        refused = [{"id": id, "reason": reason} for id, reason in held.items()]
        print(
            json.dumps(
                {"version": __version__, "rules": rows, "quarantined": refused, "problems": book.problems}, indent=2
            )
        )
        return 2 if book.problems else 0
    cells = [
        [printable(rule.id), printable(roles[rule]), str(s.hits), str(s.rejections), money(s.saved)]
        + (["unpriced", "unknown"] if s.unpriced else [money(s.cost), money(s.payback, signed=True)])
        for rule, s in rules.items()
    ]
    heading = ["Rule", "What it does", "Hits", "Rejected", "Saved (est.)", "Cost", "Payback"]
    lines = table(Paint(), [heading, *cells], "<<>>>>>") if cells else ["No rules yet; `clinic learn` makes them."]
    for rule in (rule for rule, standing in rules.items() if standing.is_failing and roles[rule] != "off"):
        cure = f"run `clinic rules quarantine {rule.id}`" if rule.home == "clinic" else "add it to `disable`"
        lines.append(printable(f"The rewrites of {rule.id} keep being rejected; {cure}."))
    if len(every) > len(rules):
        lines.append(
            f"{counted(len(every) - len(rules), 'starter rule')} not used so far: `clinic rules list --starter`."
        )
    lines += ["", "In quarantine:"] if held else []
    lines += [printable(f"  {id}: {shortened(reason, 100)}") for id, reason in held.items()]
    print("\n".join([*lines, *(printable(f"Not loaded: {problem}") for problem in book.problems)]))
    return 2 if book.problems else 0


def _role(rule: Rule) -> str:
    if rule.meta.answers:
        return f"answers {shortened(', '.join(rule.meta.answers), 24)}"
    return "reports" if not rule.rewrites else "rewrites" if rule.meta.autofix else "suggests"


def _verdicts(checker: Checker, candidates: Iterable[Candidate]) -> Iterator[tuple[Candidate, Refusal | None]]:
    workspace, replay = checker.workspace, Replay(checker)
    book, known = project_book(workspace, workspace.worktree), read_examples(workspace.project)
    for candidate in (replace(candidate, book=book) for candidate in candidates):
        own = candidate.rule.home != "starter"
        yield candidate, judge(candidate, known if own else ()) or replay.judge(candidate.rule)


def test(checker: Checker, options: argparse.Namespace) -> int:
    root, paint = checker.workspace.root, Paint()
    candidates, problems = shelf.starters() if options.starter else shelf.in_use(root)
    _require_known(options.ids, candidates)
    failed = total = len(problems := [] if options.ids else problems)
    for problem in problems:
        print(f"{paint('red', 'failed')} {printable(problem)}")
    for candidate, refusal in _verdicts(
        checker, (one for one in candidates if one.rule.id in (options.ids or [one.rule.id]))
    ):
        total, failed = total + 1, failed + bool(refusal)
        print(f"{paint('red', 'failed') if refusal else paint('green', 'passed')} {printable(candidate.rule.id)}")
        print(*(f"{line}\n" for line in (refusal_lines(refusal) if refusal else ())), sep="", end="")
    print(f"{total - failed} of {counted(total, 'rule')} passed the gate.")
    return int(bool(failed))


def _require_known(ids: list[str], candidates: list[Candidate]) -> None:
    if ids and not candidates:
        raise ClinicError(f"{RULES} holds no rule", "`clinic rules` lists those in use.")
    require_known(ids, (candidate.rule.id for candidate in candidates), "the command", "rule")


def promote(checker: Checker, options: argparse.Namespace) -> int:
    root, paint = checker.workspace.root, Paint()
    shelf.require_visible(checker.workspace.project)
    held = root / QUARANTINE / f"{safe_id(options.rule)}.yml"
    file = next((path.resolve() for path in (Path(options.rule), held) if path.is_file()), None)
    if not file:
        raise ClinicError(f"{options.rule} is no file and no quarantined rule", "`clinic rules` lists those.")
    candidates = shelf.read_candidates(file, [file.parent, root / shelf.TESTS])
    if len(candidates) != 1:
        raise ClinicError(f"{file.name} must hold one rule", "Give each rule a file of its own.")
    if not (candidates[0].valid and candidates[0].invalid):
        cure = f"Write {file.stem}-test.yml beside it, with lists of code under `valid` and `invalid`."
        raise ClinicError(f"{file.name} needs a valid and an invalid case", cure)
    if not re.fullmatch(r"\w[\w.-]*", (rule := candidates[0].rule).id):
        id = safe_id(rule.id)
        candidates[0].rule = replace(rule, id=id, document=rule.document | {"id": id}, tsx=None)
    [(candidate, refusal)] = _verdicts(checker, candidates)
    place = root / RULES / f"{shelf.stem(candidate.rule)}.yml"
    if place.exists() and place != file:
        cure = "Edit that file and run `clinic rules test`, or give this rule another id."
        raise ClinicError(f"{RULES}{place.name} exists", cure)
    shelf.move(root, file, candidate, refusal)
    print(f"{paint('yellow', 'quarantined') if refusal else paint('green', 'promoted')} {printable(candidate.rule.id)}")
    print(*(refusal_lines(refusal) if refusal else ["Review .clinic/ and commit it."]), sep="\n")
    return int(bool(refusal))


def quarantine(checker: Checker, options: argparse.Namespace) -> int:
    root = checker.workspace.root
    candidates, _ = shelf.in_use(root)
    _require_known([options.id], candidates)
    candidate = next(one for one in candidates if one.rule.id == options.id)
    if sum(one.rule.path == candidate.rule.path for one in candidates) > 1:
        raise ClinicError(f"{candidate.rule.path} holds other rules too", "Give the rule a file of its own.")
    shelf.move(root, Path(candidate.rule.path), candidate, Refusal("person", options.reason))
    print(printable(f"{options.id} no longer runs. `clinic rules promote {options.id}` brings it back."))
    return 0
