"""Report findings, their lanes and an estimated receipt. Without --apply, nothing is written or sent.

examples:
  clinic scan                  the whole project
  clinic scan src/app.ts       one file
  clinic scan --staged --json  what the next commit would introduce, for a program to read
"""

import argparse

from clinic.commands.shared import gate, gate_arguments


def arguments(parser: argparse.ArgumentParser) -> None:
    gate_arguments(parser)
    parser.add_argument("--apply", action="store_true", help="the same as `clinic fix --model`")


def run(options: argparse.Namespace) -> int:
    return gate(options, write=options.apply, model=options.apply)
