"""Show the tools, settings, rules and prices in use here, and the cure for each gap. It exits 2 if there is a gap.

Without a flag it sends nothing anywhere. A probe sends a made-up repair, never your code.

examples:
  clinic doctor
  clinic doctor --probe        does each model of your ladder answer, follow instructions, and how fast
  clinic doctor --free         which models really cost $0, best first
  clinic doctor --claude       does the installed Claude Code honour routing
"""

import argparse
import json
from collections.abc import Callable, Iterator, Sequence

from clinic import __version__
from clinic.doctor import checks, probes
from clinic.doctor.checks import Line
from clinic.errors import ClinicError
from clinic.report.progress import progress
from clinic.report.terminal import Paint, columns
from clinic.report.words import counted, printable
from clinic.workspace.project import Project, open_project

Check = Callable[[Project], Iterator[Line]]
STYLES = {"ok": "green", "off": "dim", "gap": "red"}


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="?", default=".", metavar="PATH", help="a folder of the project (default: the current one)"
    )
    parser.add_argument("--probe", action="store_true", help="send each configured model one small paid request")
    parser.add_argument("--free", action="store_true", help="list, try and rank the free models of your providers")
    parser.add_argument("--claude", action="store_true", help="run Claude Code against a scripted model on loopback")
    parser.add_argument("--json", action="store_true", help="print the checks as JSON")


def run(options: argparse.Namespace) -> int:
    project = open_project([options.path])
    asked: list[Check] = [checks.settings, checks.analyzers, checks.prices, checks.models, checks.hooks]
    asked += [probes.ladder] * options.probe + [probes.free] * options.free + [probes.routing] * options.claude
    lines: list[Line] = []
    with progress() as step:
        for check in asked:
            step(f"Checking {check.__name__}")
            try:
                lines.extend(check(project))
            except ClinicError as error:
                lines.append(Line("gap", check.__name__, error.message, error.cure))
    gaps = sum(line.status == "gap" for line in lines)
    if options.json:
        print(json.dumps({"version": __version__, "checks": [line._asdict() for line in lines]}, indent=2))
    else:
        print(f"clinic {__version__}", *_table(lines), f"\n{counted(gaps, 'gap') if gaps else 'No gaps'}.", sep="\n")
    return 2 if gaps else 0


def _table(lines: Sequence[Line]) -> Iterator[str]:
    paint = Paint()
    for line, (status, subject) in zip(lines, columns([line[:2] for line in lines], "<<"), strict=True):
        first, *rest = map(printable, line.detail.splitlines() or [""])
        yield f"  {paint(STYLES[line.status], status)}  {subject}  {first}"
        for more in (*rest, *(paint("cyan", printable(cure)) for cure in line.cure.splitlines())):
            yield " " * (len(status) + len(subject) + 6) + more
