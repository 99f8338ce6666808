"""Give the same work to several models and efforts, and compare them. It spends money and changes no file.

The work is what the local lane leaves, one case a file, or else a task on the named files.

examples:
  clinic ab                                          every rung of your ladder
  clinic ab src --models claude-haiku-5-5 --efforts low,medium,high
  clinic ab --models claude-haiku-5-5@low,ollama:qwen3-coder
  clinic ab cart.py --task "Use dataclasses" --repeat 3
"""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from clinic.analyzers.checker import Checker
from clinic.commands.shared import choose_scope, dollars, scope_arguments
from clinic.errors import ClinicError
from clinic.fixers.lane import LocalLane
from clinic.ledger.entries import Run
from clinic.ledger.store import Ledger
from clinic.model.gateway import Gateway
from clinic.model.rungs import Rung, parse_rung
from clinic.model.trials import Case, finding_cases, run_trials, task_case
from clinic.report.ab import Comparison
from clinic.report.progress import progress
from clinic.session import open_session
from clinic.verify.repair import Repair
from clinic.workspace.project import open_project


def arguments(parser: argparse.ArgumentParser) -> None:
    scope_arguments(parser)
    add = parser.add_argument
    add("--task", metavar="TEXT", help="what to do to the named files, in place of their findings")
    add("--models", type=_names, action="extend", metavar="A,B", help="each [PROVIDER:]MODEL[@EFFORT]")
    add("--efforts", type=_names, action="extend", metavar="A,B", help="try each model at each of these")
    add("--limit", type=_count, default=20, metavar="N", help="the most files to take (default: 20)")
    add("--repeat", type=_count, default=1, metavar="N", help="ask each rung this many times")
    add("--budget", type=dollars, metavar="DOLLARS", help="the most to spend (default: your budget for a run)")
    add("--output", type=Path, metavar="FILE", help="where to save the Markdown report (default: beside the ledger)")
    add("--json", action="store_true", help="print JSON instead of the report")


def run(options: argparse.Namespace) -> int:
    if options.output and options.output.is_dir():
        raise ClinicError(f"{options.output} is a folder", "Give --output the name of a file.")
    project = open_project(options.paths)
    ledger = Ledger(project)
    gateway = Gateway(project, ledger, options.budget)
    rungs = _rungs(gateway, options.models, options.efforts)
    for rung in rungs if options.models else ():
        gateway.require_key([rung])
    gateway.require_key(rungs)
    with progress() as step, open_session(project) as checker:
        step("Finding the work")
        cases = _cases(checker, options) * options.repeat
        step(f"Asking {len(rungs)} rungs")
        trials = run_trials(gateway, checker, cases, [rung for rung in rungs if not rung.provider.lacks_key])
    if gateway.calls:
        ledger.add(Run(id=ledger.run, command="ab", prices=gateway.prices.source))
    comparison = Comparison(cases, trials, gateway.calls, gateway.notes, gateway.prices.source)
    sys.stdout.write(comparison.as_json() if options.json else comparison.as_markdown())
    output = options.output or project.state / "ab" / f"{ledger.run}.md"
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(comparison.as_markdown(), "utf-8", "replace")
    print(f"clinic: the report is in {output}", file=sys.stderr)
    return 0 if any(trial.replied for trial in trials) else 2


def _rungs(gateway: Gateway, models: Sequence[str] | None, efforts: Sequence[str] | None) -> list[Rung]:
    ladder = gateway.ladder.rungs("semantic")
    usual = {rung.model: rung.effort for rung in reversed(ladder)}
    names = models or [str(replace(rung, effort="") if efforts else rung) for rung in ladder]
    rungs = []
    for name in names:
        specs = [name] if "@" in name or not efforts else [f"{name}@{effort}" for effort in efforts]
        effort = usual.get(parse_rung(gateway.config, name, "").model, "medium" if models else "")
        rungs += [parse_rung(gateway.config, spec, effort) for spec in specs]
    # As the ladder's own rung, its reply is one that `clinic fix --model` need not buy again.
    own = {str(rung): rung for rung in reversed([*ladder, *gateway.ladder.rungs("mechanical")])}
    distinct = list({str(rung): own.get(str(rung), rung) for rung in rungs}.values())
    if len(distinct) < 2:
        raise ClinicError("a comparison needs two rungs or more", "Name them with --models or --efforts.")
    return distinct


def _cases(checker: Checker, options: argparse.Namespace) -> list[Case]:
    scope = choose_scope(checker.workspace, options)
    if options.task is not None:
        if not (scope.paths and options.task.strip()):
            raise ClinicError("a task needs some words and the files to work on", 'Run `clinic ab FILE --task "..."`.')
        return [task_case(options.task, scope.snapshot, scope.paths)]
    local = LocalLane(checker)
    repair = Repair(checker, scope, local.tidy)
    for fault in repair.survey.faults:
        raise ClinicError(fault.message, fault.cure)
    local.run(repair)
    if cases := finding_cases(repair, options.limit):
        return cases
    raise ClinicError(f"{scope.label} leaves nothing for a model to fix", "Name other paths, or give a --task.")


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _count(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) <= 1000:
        raise argparse.ArgumentTypeError("must be a whole number from 1 to 1000")
    return int(text)
