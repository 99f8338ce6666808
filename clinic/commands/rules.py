"""Look after the project's ast-grep rules.

examples:
  clinic rules                      each rule with its hits, rejections and payback
  clinic rules test                 put every rule in .clinic/rules/ through the gate again
  clinic rules promote draft.yml    gate a rule of your own; its cases are in draft-test.yml
  clinic rules quarantine ID        stop running a rule, and keep it with the reason
"""

import argparse
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from clinic.analyzers.checker import Checker
from clinic.errors import ClinicError
from clinic.learn import shelf
from clinic.learn.gate import Candidate, Refusal, judge
from clinic.learn.inventory import take_inventory
from clinic.learn.lessons import refusal_lines
from clinic.learn.naming import safe_id
from clinic.learn.replay import Replay
from clinic.learn.store import read_examples
from clinic.report.terminal import Paint
from clinic.report.words import counted, printable
from clinic.rulebook.book import QUARANTINE, RULES, project_book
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
    inventory = take_inventory(checker.workspace, unused=options.starter)
    print(inventory.as_json() if options.json else inventory.as_text())
    return 2 if inventory.problems else 0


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
    if options.ids:
        candidates, problems = [one for one in candidates if one.rule.id in options.ids], []
    failed = total = len(problems)
    for problem in problems:
        print(f"{paint('red', 'failed')} {printable(problem)}")
    for candidate, refusal in _verdicts(checker, candidates):
        total, failed = total + 1, failed + bool(refusal)
        print(f"{paint('red', 'failed') if refusal else paint('green', 'passed')} {printable(candidate.rule.id)}")
        if refusal:
            print(*refusal_lines(refusal), sep="\n")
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
