"""Apply every fix that can be verified. `clinic undo` takes them back.

examples:
  clinic fix                   the whole project, for $0
  clinic fix --staged          only what the staged change introduced; the index is never written
  clinic fix --diff            print a patch and write nothing
  clinic fix --model           then send what is left to the cheapest model that works
"""

import argparse

from clinic.commands.shared import gate, gate_arguments


def arguments(parser: argparse.ArgumentParser) -> None:
    gate_arguments(parser)
    parser.add_argument("--diff", action="store_true", help="print the fixes as a patch instead of writing them")


def run(options: argparse.Namespace) -> int:
    return gate(options, write=not options.diff, diff=options.diff)
