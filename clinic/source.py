"""A file's bytes as text that is the same on every platform, and the way back."""

import codecs
import io
import re
import tokenize
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from os.path import commonprefix

from clinic.languages import PYTHON
from clinic.records import Edit

UNDECODED = re.compile("[\udc80-\udcff]")
GENERATED = re.compile(
    r"^(#|//|/?\*| \*).*(@generated|DO NOT EDIT|(?i:this file .{0,20}generated (by|from)\b))", re.MULTILINE
)


class Source:
    """`text` has no BOM, breaks lines with LF, and shows each undecodable byte as U+FFFD."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data
        self._bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
        self._encoding = _declared_encoding(data) if path.endswith(PYTHON) and not self._bom else "utf-8"
        self._raw = data[len(self._bom) :].decode(self._encoding, "surrogateescape")
        text = self._raw.replace("\r\n", "\n").replace("\r", "\n") if "\r" in self._raw else self._raw
        self.text, self._undecoded = (text, 0) if data.isascii() else UNDECODED.subn("\ufffd", text)

    @property
    def is_utf8(self) -> bool:
        """Whether a tool that reads the file as UTF-8 sees `text`."""
        return not self._undecoded and (self._encoding == "utf-8" or self.data.isascii())

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n")[:-1])]

    @cached_property
    def is_generated(self) -> bool:
        """Whether a comment near the top says that a program writes it."""
        return bool(GENERATED.search(self.text, 0, 10_000))

    def line(self, number: int) -> str:
        """The text of a line, counted from 1, without its break."""
        start = self.offset(number)
        end = self.text.find("\n", start)
        return self.text[start : end if end >= 0 else None]

    def offset(self, line: int, col: int = 1) -> int:
        """The offset of a line and column, both counted from 1, the column in code points."""
        if line > len(self._starts):
            return len(self.text)
        return min(self._starts[max(line, 1) - 1] + col - 1, len(self.text))

    def position(self, offset: int) -> tuple[int, int]:
        """The inverse of `offset`."""
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    @cached_property
    def _astral(self) -> list[int]:
        return (
            []
            if self.text.isascii()
            else [match.start() for match in re.finditer("[\U00010000-\U0010ffff]", self.text)]
        )

    def to_utf16(self, offset: int) -> int:
        return offset + bisect_left(self._astral, offset)

    def from_utf16(self, units: int) -> int:
        return units - bisect_left(range(len(self._astral)), units, key=lambda n: self._astral[n] + n)

    def edited(self, edits: Iterable[Edit]) -> bytes:
        """The file's bytes after edits that do not overlap. Raises ValueError where its encoding cannot hold them."""
        raw = self._raw
        if self._bom + raw.encode(self._encoding, "surrogateescape") != self.data:
            raise ValueError(f"{self.path} does not survive being saved again as {self._encoding}")
        pairs = [match.start() - n for n, match in enumerate(re.finditer("\r\n", raw))]
        newline = max(("\n", "\r\n", "\r"), key=lambda mark: raw.count(mark) - (len(mark) == 1) * len(pairs))
        pieces, done = [], 0
        for edit in sorted((trimmed(self.text, edit) for edit in edits), key=_span):
            if self._undecoded and "\ufffd" in edit.text:
                raise ValueError(f"the edit would rewrite bytes of {self.path} that are not {self._encoding}")
            pieces += [raw[done : edit.start + bisect_left(pairs, edit.start)], edit.text.replace("\n", newline)]
            done = edit.end + bisect_left(pairs, edit.end)
        return self._bom + "".join([*pieces, raw[done:]]).encode(self._encoding, "surrogateescape")


def _declared_encoding(data: bytes) -> str:
    try:
        return tokenize.detect_encoding(io.BytesIO(data).readline)[0]
    except SyntaxError:
        return "utf-8"


def _span(edit: Edit) -> tuple[int, int]:
    return edit.start, edit.end


def trimmed(text: str, edit: Edit) -> Edit:
    """The edit without the ends that it leaves as they are."""
    old, new = text[edit.start : edit.end], edit.text
    head = len(commonprefix([old, new]))
    tail = len(commonprefix([old[head:][::-1], new[head:][::-1]]))
    return Edit(edit.path, edit.start + head, edit.end - tail, new[head : len(new) - tail])


def splice(text: str, edits: Iterable[Edit]) -> str:
    """The text after edits that do not overlap. Insertions at one place keep their order."""
    pieces, done = [], 0
    for edit in sorted(edits, key=_span):
        pieces += [text[done : edit.start], edit.text]
        done = edit.end
    return "".join([*pieces, text[done:]])
