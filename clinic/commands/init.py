"""Set clinic up in this project. It shows a diff and asks; `clinic undo` restores every byte.

Without a PART it takes those that suit the project. Routing is only ever set up by name.

parts:
  hook             the commit hook: in .pre-commit-config.yaml or husky if they are in use, or else git's own
  pre-commit       the same, always in .pre-commit-config.yaml
  workflow         the GitHub Action
  plugin           the Claude Code plugin
  agents           a section in AGENTS.md, for other coding agents
  tokenclinic      the routing and the rules of a .tokenclinic/ folder
  model-routing    Claude Code subagents on three models
  effort-routing   an effort for each of Claude Code's turns

examples:
  clinic init                  see what suits this project, and agree to it
  clinic init hook --yes       only the commit hook, without the question
"""

import argparse
import difflib
import sys
from collections.abc import Iterator

from clinic.errors import ClinicError
from clinic.install import backups, parts
from clinic.install.plan import Plan
from clinic.report.terminal import Paint
from clinic.report.words import counted, printable
from clinic.settings import require_known
from clinic.source import Source
from clinic.workspace import writer
from clinic.workspace.files import locked
from clinic.workspace.project import open_project


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("parts", nargs="*", metavar="PART", help="set up only these parts")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("-y", "--yes", action="store_true", help="do not ask")
    mode("--dry-run", action="store_true", help="show the diff and write nothing")
    mode("--manual", action="store_true", help="print what to add to each file by hand, and write nothing")


def run(options: argparse.Namespace) -> int:
    require_known(options.parts, parts.PARTS, "`clinic init`", "part")
    plan = Plan(open_project())
    parts.fill(plan, options.parts)
    for line in _instructions(plan) if options.manual else _diff(plan, Paint()):
        print(line)
    for failure in plan.failures:
        print(f"clinic: {failure.message}", *failure.cure.splitlines(), sep="\n  ", file=sys.stderr)
    if not plan.changes:
        print("Nothing was changed." if plan.failures else "clinic is already set up here.")
    elif options.dry_run or options.manual:
        print("Nothing was written.")
    elif options.yes or _agreed(counted(len(plan.changes), "file")):
        with locked(plan.project.tree_state / "lock"):
            writer.recover(plan.project)
            backup = plan.name(backups.apply(plan))
        print(f"Wrote {counted(len(plan.changes), 'file')}. `clinic undo` takes this back, from {backup}.")
    else:
        print("Nothing was written.")
        return 1
    for note in plan.notes:
        print(printable(note))
    return 2 if plan.failures else 0


def _agreed(files: str) -> bool:
    try:
        return input(f"Write {files}? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        print()
        raise ClinicError("there was no answer, so nothing was written", "Run `clinic init --yes`.") from None


def _lines(path: str, change: writer.Change) -> list[list[str]]:
    return [list(map(printable, Source(path, data or b"").text.splitlines())) for data in change]


def _diff(plan: Plan, paint: Paint) -> Iterator[str]:
    for path, change in plan.changes.items():
        old, new = _lines(path, change)
        for line in difflib.unified_diff(old, new, "/dev/null" if change.old is None else path, path, lineterm=""):
            style = "bold" if line[:4] in ("--- ", "+++ ") else {"+": "green", "-": "red", "@": "cyan"}.get(line[0], "")
            yield paint(style, line)
        yield ""


def _instructions(plan: Plan) -> Iterator[str]:
    for path, change in plan.changes.items():
        old, new = _lines(path, change)
        for kind, start, end, first, last in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            if change.old is None:
                yield f"Create {path}{', and make it executable' * (path in plan.programs)}:"
            elif kind == "insert":
                yield f"In {path}, add {f'after line {first}' if first else 'at the top'}:"
            elif kind != "equal":
                yield f"In {path}, replace {counted(end - start, 'line')} from line {first + 1} with:"
            if kind != "equal":
                yield from ("", *new[first:last], "")
