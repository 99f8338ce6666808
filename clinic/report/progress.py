"""A line on standard error that says what a long run is doing."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import cycle

from clinic.report.terminal import is_terminal
from clinic.report.words import printable, shortened

ERASE = "\r\x1b[K"


@contextmanager
def progress(delay: float = 1.0) -> Iterator[Callable[[str], None]]:
    """Yields a function that names the current step. Nothing shows off a terminal, or for the first `delay` seconds."""
    stream, started, done, step = sys.stderr, time.monotonic(), threading.Event(), "Working"

    def announce(text: str) -> None:
        nonlocal step
        step = text

    def draw() -> None:
        if done.wait(delay):
            return
        with suppress(OSError):
            for frame in cycle("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"):
                width = os.get_terminal_size(stream.fileno()).columns or 80
                line = f"{frame} {printable(step)} ({time.monotonic() - started:.0f} s)"
                print(ERASE + shortened(line, width - 1), end="", file=stream, flush=True)
                if done.wait(0.1):
                    break
            print(ERASE, end="", file=stream, flush=True)

    if not is_terminal(stream):
        yield announce
        return
    thread = threading.Thread(target=draw, daemon=True)
    thread.start()
    try:
        yield announce
    finally:
        done.set()
        thread.join()
