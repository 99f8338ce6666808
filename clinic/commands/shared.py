"""What `scan` and `fix` have in common."""

import argparse
import sys
from contextlib import ExitStack
from dataclasses import replace

from clinic import pipeline, scope
from clinic.ledger.receipt import record_run
from clinic.report.formats import FORMATS, render
from clinic.report.progress import progress
from clinic.report.report import make_report
from clinic.report.words import counted
from clinic.session import open_session, require_keys
from clinic.workspace.project import open_project
from clinic.workspace.workspace import Workspace


def dollars(text: str) -> float:
    if not 0 <= (amount := float(text.removeprefix("$"))) < float("inf"):
        raise ValueError(text)
    return amount


def shard(text: str) -> tuple[int, int]:
    index, count = map(int, text.split("/"))
    if not 1 <= index <= count <= 256:
        raise ValueError(text)
    return index, count


def scope_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="only the findings in these files and folders")
    change = parser.add_mutually_exclusive_group()
    change.add_argument("--staged", action="store_true", help="only what the staged change introduced")
    change.add_argument("--since", metavar="REF", help="only what was introduced since the merge base with REF")
    change.add_argument("--pre-commit", action="store_true", help="take the scope from pre-commit or prek")
    parser.add_argument("--shard", type=shard, metavar="I/N", help="only the Ith of N shares of a monorepo's projects")


def gate_arguments(parser: argparse.ArgumentParser) -> None:
    scope_arguments(parser)
    help = "the most that models may cost in this run; default: `budget` in your config, or 0.50"
    parser.add_argument("--budget", type=dollars, metavar="DOLLARS", help=help)
    help = "print what would be sent to a model; send and write nothing (`fix --diff` previews the fixes)"
    parser.add_argument("--dry-run", action="store_true", help=help)
    parser.add_argument("--format", choices=FORMATS, default="text", help="default: text")
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="short for --format json")


def choose_scope(workspace: Workspace, options: argparse.Namespace) -> scope.Scope:
    return replace(_whole_scope(workspace, options), shard=options.shard)


def _whole_scope(workspace: Workspace, options: argparse.Namespace) -> scope.Scope:
    if options.pre_commit:
        return scope.under_runner(workspace, [path.replace("\\", "/") for path in options.paths])
    paths = [workspace.listed(workspace.project.relative(path)) for path in options.paths]
    if options.staged:
        return scope.staged(workspace, paths)
    return scope.since(workspace, options.since, paths) if options.since else scope.whole(workspace, paths)


def gate(options: argparse.Namespace, *, write: bool, model: bool, diff: bool = False) -> int:
    project = open_project([] if options.pre_commit else options.paths)
    write, lane = write and not options.dry_run, None
    if model or options.dry_run:
        require_keys()
        from clinic.model.lane import ModelLane

        lane = ModelLane(project, budget=options.budget, dry_run=options.dry_run)
    with ExitStack() as stack:
        step = stack.enter_context(progress())
        checker = stack.enter_context(open_session(project, writing=write))
        outcome = pipeline.run(checker, choose_scope(checker.workspace, options), write=write, model=lane, step=step)
        advice = {}
        if any(item.left for item in outcome.items) and not diff:
            from clinic.model.advice import advise

            advice = advise(outcome, checker.navigator if options.format == "json" else None)
        report = make_report(outcome, lane.calls if lane else (), advice)
        record_run(outcome, report.receipt, command=options.command_name)
    if lane and lane.preview:
        print(lane.preview, file=sys.stdout if options.format == "text" and not diff else sys.stderr)
    if diff:
        from clinic.patch import patch

        sys.stdout.buffer.write(patch(outcome.before, outcome.after))
        if outcome.faults or report.receipt.calls:
            sys.stderr.write(render("text", report))
        elif left := sum(bool(item.left) for item in outcome.items):
            print(f"The patch leaves {counted(left, 'finding')}; `clinic scan` has the details.", file=sys.stderr)
    else:
        sys.stdout.write(render(options.format, report))
    return outcome.exit_code
