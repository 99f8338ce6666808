"""Where a word occurs in a project's Python files. Ask for it as `snapshot.derived(PythonText)`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import count

from clinic.languages import PYTHON
from clinic.source import Source
from clinic.workspace.snapshot import Snapshot

WORD = "WORD_"  # Stands for the word in a pattern, so that each pattern is compiled only once.
SCANS_PER_INDEX = 25  # Listing every file's words costs about as much as this many searches.
SEPARATORS = bytes(byte if chr(byte).isalnum() or byte == ord("_") or byte > 127 else ord(" ") for byte in range(256))


class PythonText:
    _searches = count()  # In this process, since the words of a file that stays the same are listed only once.

    def __init__(self, snapshot: Snapshot) -> None:
        snapshot.load(snapshot.ending(PYTHON))
        self.sources = [snapshot.source(path) for path in snapshot.ending(PYTHON)]
        self._holding: dict[str, list[Source]] = {}
        self._has: dict[tuple[str, str], bool] = {}
        self._index: list[frozenset[bytes]] = []

    def holding(self, word: str) -> list[Source]:
        """In the order of their paths."""
        if word not in self._holding:
            if next(self._searches) >= SCANS_PER_INDEX and word.isascii() and word.isidentifier():
                self._index, key = self._index or list(map(_words, self.sources)), word.encode()
                found = [one for one, words in zip(self.sources, self._index, strict=True) if key in words]
            else:
                found = [one for one in self.sources if word in one.text and any(_lines(one.text, word))]
            self._holding[word] = found
        return self._holding[word]

    def matching(self, word: str, pattern: str) -> Iterator[Source]:
        """The files in which a line holds the word and matches the pattern."""
        return (one for one in self.holding(word) if matches(one.text, word, pattern))

    def has(self, word: str, pattern: str) -> bool:
        if (word, pattern) not in self._has:
            self._has[word, pattern] = any(self.matching(word, pattern))
        return self._has[word, pattern]


@lru_cache(maxsize=8192)
def matches(text: str, word: str, pattern: str) -> bool:
    """Whether a line holds the word and matches the pattern, which may name it as `WORD`."""
    wanted, generic = re.compile(pattern), WORD in pattern
    return any(wanted.search(_masked(line, word) if generic else line) for line in _lines(text, word))


def _masked(line: str, word: str) -> str:
    """Only the whole word: `port` is no part of `import`."""
    return "".join(WORD if part == word else part for part in re.split(r"(\w+)", line))


def _lines(text: str, word: str) -> Iterator[str]:
    """Those that hold it as a whole word."""
    end = 0
    while (at := text.find(word, end)) >= 0:
        end = at + len(word)
        if not any(beside.isalnum() or beside == "_" for beside in text[at - 1 : at] + text[end : end + 1]):
            end = text.find("\n", at) + 1 or len(text)
            yield text[text.rfind("\n", 0, at) + 1 : end]


@lru_cache(maxsize=32768)
def _words(source: Source) -> frozenset[bytes]:
    return frozenset(source.text.encode().translate(SEPARATORS).split())
