"""The command line. Each command is a module in `clinic.commands` with `arguments(parser)` and `run(options)`."""

import argparse
import errno
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from clinic import __version__
from clinic.errors import ClinicError

COMMANDS = {
    "scan": "report findings, their lanes and an estimated receipt; change nothing",
    "fix": "apply the fixes that can be verified",
    "learn": "turn repeated fixes into ast-grep rules",
    "rules": "list, test, promote and quarantine rules",
    "ci": "gate a pull request and post its receipt; what the GitHub Action runs",
    "audit": "show what past model spend could have been avoided",
    "report": "summarise clinic's own ledger",
    "ab": "compare models and efforts on the same work",
    "init": "set up the hook, the workflow or a coding agent",
    "undo": "take back the last fix or init",
    "doctor": "show the tools and settings in use, and the cure for each gap",
    "hook": "answer a Claude Code hook event from standard input",
    "cap": "run a command and shorten its output",
    "example": "run the gate on a small broken project in both languages",
    "completion": "print a completion script for a shell",
}
EPILOG = """\
examples:
  clinic scan                  what is wrong in this project
  clinic fix --staged          repair what the staged change introduced
  clinic fix --since main      the same for a branch

exit status: 0 nothing is left, 1 findings are left, 2 bad usage or something could not be checked"""


def build_parser(loaded: Sequence[str]) -> argparse.ArgumentParser:
    """Only the `loaded` commands are imported and get their arguments. A module's docstring is its help."""
    raw = argparse.RawDescriptionHelpFormatter
    description = "Find problems, fix what can be verified, and show what it cost."
    parser = argparse.ArgumentParser("clinic", description=description, epilog=EPILOG, formatter_class=raw)
    parser.add_argument("--version", action="version", version=f"clinic {__version__}")
    commands = parser.add_subparsers(dest="command_name", metavar="COMMAND", required=True)
    for name in loaded or COMMANDS:
        command = commands.add_parser(name, help=COMMANDS[name], formatter_class=raw)
        if loaded:
            module = import_module(f"clinic.commands.{name}")
            command.description = module.__doc__
            command.set_defaults(run=module.run)
            module.arguments(command)
    return parser


def main(argv: Sequence[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    options = build_parser([name for name in argv[:1] if name in COMMANDS]).parse_args(argv)
    try:
        status: int = options.run(options)
        sys.stdout.flush()
        return status
    except ClinicError as error:
        print(f"clinic: {error.message}", *filter(None, [error.cure]), sep="\n  ", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        cure = "\n  No work was lost. Free some space for .git and your cache folder, then run clinic again."
        print(f"clinic: {error}{cure if full else ''}", file=sys.stderr)
    except Exception:  # Python's own status for a crash is 1, which here would mean that the check ran.
        import traceback

        traceback.print_exc()
        print("clinic: this is a bug in clinic, and the check did not finish", file=sys.stderr)
    return 2
