"""Turn repeated fixes into ast-grep rules, for you to review and commit. Without --model it is free and needs no key.

examples:
  clinic learn                 from model fixes, and your own fixes to reported findings
  clinic learn --history       also from edits that repeat in git's log
  clinic learn --model         let a model write the rules that clinic cannot, where that is likely to pay
"""

import argparse
import sys

from clinic.commands.shared import dollars
from clinic.errors import ClinicError
from clinic.learn import lessons, shelf
from clinic.learn.learner import learn
from clinic.learn.store import mark_seen
from clinic.report.progress import progress
from clinic.report.words import printable
from clinic.session import open_session
from clinic.workspace.project import open_project


def count(text: str) -> int:
    if (number := int(text)) < 1:
        raise ValueError(text)
    return number


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", metavar="PATH", help="a folder of the project; the current one by default")
    parser.add_argument("--history", action="store_true", help="also learn from edits that repeat in git's log")
    parser.add_argument("--commits", type=count, default=5000, metavar="N", help="how far back --history reads (5000)")
    parser.add_argument("--model", action="store_true", help="send the clusters that are left to a model")
    parser.add_argument("--budget", type=dollars, metavar="DOLLARS", help="the most that models may cost in this run")
    parser.add_argument("--format", choices=lessons.FORMATS, default="text")
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="short for --format json")


def run(options: argparse.Namespace) -> int:
    project, gateway = open_project([options.path] if options.path else []), None
    if options.history and not project.git:
        raise ClinicError(f"{project.root} is not in a git repository", "Leave out --history.")
    shelf.require_visible(project)
    if options.model:
        from clinic.ledger.store import Ledger
        from clinic.model.gateway import Gateway

        gateway = Gateway(project, Ledger(project), options.budget)
        gateway.require_key()
    with progress() as step, open_session(project) as checker:
        learned = learn(checker, options.commits if options.history else 0, gateway, step)
        for lesson in learned.lessons:
            shelf.write(project.root, shelf.files_for(lesson.candidate, lesson.refusal))
        mark_seen(project, [] if learned.faults else learned.stored)
    print(lessons.FORMATS[options.format](learned))
    for fault in learned.faults:
        print(f"clinic: {printable(fault.message)}\n  {fault.cure}", file=sys.stderr)
    return 2 if learned.faults else 0
