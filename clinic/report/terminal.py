"""Colour and columns for the terminal."""

import os
import sys
from collections.abc import Sequence
from typing import TextIO

CODES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36"}


def is_terminal(stream: TextIO) -> bool:
    """Whether it obeys escapes. On Windows the old console does not, and every newer one announces itself."""
    plain = sys.platform == "win32" and not any(map(os.environ.get, ("WT_SESSION", "TERM_PROGRAM", "TERM")))
    return stream.isatty() and os.environ.get("TERM") != "dumb" and not plain


class Paint:
    """Colours text if standard output is a terminal that wants it."""

    def __init__(self) -> None:
        self.enabled = is_terminal(sys.stdout) and not os.environ.get("NO_COLOR")

    def __call__(self, style: str, text: str) -> str:
        return f"\x1b[{CODES[style]}m{text}\x1b[0m" if self.enabled and style and text else text


def columns(rows: Sequence[Sequence[str]], align: str) -> list[list[str]]:
    """The cells, padded. `align` has `<` or `>` for each column; cells beyond it are left as they are."""
    widths = [max((len(row[n]) for row in rows), default=0) for n in range(len(align))]
    return [
        [*(f"{cell:{side}{width}}" for cell, side, width in zip(row, align, widths, strict=False)), *row[len(align) :]]
        for row in rows
    ]


def table(paint: Paint, rows: Sequence[Sequence[str]], align: str) -> list[str]:
    """The first row is the heading."""
    heading, *body = ("  " + "  ".join(row).rstrip() for row in columns(rows, align))
    return [paint("dim", heading), *body]
