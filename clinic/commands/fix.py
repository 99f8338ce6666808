"""Apply every fix that can be verified. `clinic undo` takes them back.

examples:
  clinic fix                   the whole project, for $0
  clinic fix --staged          only what the staged change introduced; the index is never written
  clinic fix --diff            print a patch and write nothing
  clinic fix --model           then send what is left to the cheapest model that works
"""

import argparse

from clinic.commands.shared import gate, gate_arguments
from clinic.model.config import enabled


def arguments(parser: argparse.ArgumentParser) -> None:
    gate_arguments(parser)
    parser.add_argument("--diff", action="store_true", help="print the fixes as a patch instead of writing them")
    help = "send what is left to models; without either flag, your own config decides"
    parser.add_argument("--model", action=argparse.BooleanOptionalAction, help=help)


def run(options: argparse.Namespace) -> int:
    model = enabled() if options.model is None else options.model
    return gate(options, write=not options.diff, model=model, diff=options.diff)
