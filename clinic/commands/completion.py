"""Print a script that completes clinic's commands and options.

examples:
  clinic completion bash > ~/.local/share/bash-completion/completions/clinic
  clinic completion zsh > ~/.zfunc/_clinic      with ~/.zfunc in your fpath
"""

import argparse

import shtab

from clinic.cli import COMMANDS, build_parser


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS)


def run(options: argparse.Namespace) -> int:
    parser = build_parser(list(COMMANDS))
    _mark_paths(parser)
    print(shtab.complete(parser, options.shell))
    return 0


def _mark_paths(parser: argparse.ArgumentParser) -> None:
    """shtab offers file names only for the arguments that ask for them."""
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                _mark_paths(command)
        elif action.metavar in ("PATH", "FILE", "LOG", "FOLDER"):
            vars(action)["complete"] = shtab.DIRECTORY if action.metavar == "FOLDER" else shtab.FILE
