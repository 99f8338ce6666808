"""Logs and ledgers as users hand them over: files, folders, gzip and standard input."""

import gzip
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path

from clinic.errors import ClinicError

STDIN = "-"
ENDINGS = (".jsonl", ".ndjson", ".jsonl.gz", ".ndjson.gz")
BUFFER = 1 << 18


def files_in(path: str | Path) -> list[str]:
    """A file stands for itself whatever its name, and a folder for the logs at any depth below it."""
    if not os.path.isdir(path):
        if path != STDIN and not os.path.exists(path):
            raise ClinicError(f"{path} does not exist", "Check the path.")
        return [str(path)]
    below = (os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names)
    return sorted(name for name in below if name.lower().endswith(ENDINGS) and os.path.isfile(name))


@contextmanager
def opened(name: str) -> Iterator[BufferedReader]:
    piped = name == STDIN
    with open(sys.stdin.fileno() if piped else name, "rb", BUFFER, closefd=not piped) as file:
        assert isinstance(file, BufferedReader)
        yield BufferedReader(gzip.GzipFile(fileobj=file), BUFFER) if file.peek(2)[:2] == b"\x1f\x8b" else file
