"""Run a command and shorten its output, for a reader who pays by the token.

Short output passes through unchanged. Long output is cut to its head, every failure line and its tail, and the whole
is saved to a file that the last line names. Standard error joins standard output, and the exit status is the command's.

examples:
  clinic cap -- pytest -v
  clinic cap -- sh -c 'npm ci && npm test'
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from clinic.capping import cap_file
from clinic.errors import ClinicError
from clinic.workspace.project import user_cache

KEPT = 7 * 86400  # Seconds.


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [-h] -- COMMAND [ARGUMENT ...]"
    parser.add_argument("command", nargs=argparse.REMAINDER, metavar="COMMAND", help="a program and its arguments")


def run(options: argparse.Namespace) -> int:
    command = options.command[options.command[:1] == ["--"] :]
    if not command:
        raise ClinicError("there is no command to run", "For example: clinic cap -- pytest")
    descriptor, name = _new_log()
    log = Path(name)
    with open(descriptor, "wb") as stream:
        status = _wait(command, stream)
    output = cap_file(log)
    sys.stdout.buffer.write(output)
    if len(output) < log.stat().st_size:
        sys.stdout.buffer.write(os.fsencode(f"[clinic cap: the whole output is in {log}]\n"))
    else:
        log.unlink()
    return status


def _new_log() -> tuple[int, str]:
    """Only its owner can read it. An agent's sandbox may allow no writing but to the temporary folder."""
    folder = user_cache() / "output"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        for old in folder.glob("*.log"):
            if old.stat().st_mtime < time.time() - KEPT:
                old.unlink()
        return tempfile.mkstemp(".log", "", folder)
    return tempfile.mkstemp(".log", "clinic-")


def _wait(command: list[str], log: BinaryIO) -> int:
    """The command is the user's own and keeps their whole environment. A status is as a shell would give it."""
    try:
        child = subprocess.Popen([shutil.which(command[0]) or command[0], *command[1:]], stdout=log, stderr=log)
    except OSError as error:
        print(f"clinic: {command[0]}: {error.strerror}", file=sys.stderr)
        return 127 if isinstance(error, FileNotFoundError) else 126

    def pass_on(number: int, _: object) -> None:
        if sys.platform != "win32":  # There the console tells the command itself, and no signal can be sent.
            child.send_signal(number)

    with ExitStack() as handlers:  # A command that is stopped still has its output shown.
        for number in (signal.SIGINT, signal.SIGTERM):
            handlers.callback(signal.signal, number, signal.signal(number, pass_on))
        status = child.wait()
    return status if status >= 0 else 128 - status
