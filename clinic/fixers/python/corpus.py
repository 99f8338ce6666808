"""The project's Python files as plain text: where a word occurs, and what the last commit had."""

import re
from collections.abc import Iterator
from functools import cached_property

from clinic.fixers.memo import per_pass
from clinic.fixers.protocol import Context
from clinic.languages import PYTHON
from clinic.source import Source
from clinic.workspace.snapshot import Snapshot
from clinic.workspace.workspace import Workspace


def is_package(path: str) -> bool:
    return path.rpartition("/")[2].startswith("__init__.")


def stem(path: str) -> str:
    """The path as a module sees it, without a suffix or `__init__`."""
    return path.rpartition("/" if is_package(path) else ".")[0]


@per_pass
def corpus_of(context: Context) -> "Corpus":
    return Corpus(context)


class Corpus:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._holding: dict[str, list[Source]] = {}
        self._matching: dict[tuple[str, str], list[Source]] = {}

    @property
    def sources(self) -> list[Source]:
        """In the order of their paths."""
        return self._context.snapshot.derived(_sources)

    def holding(self, word: str) -> list[Source]:
        if word not in self._holding:
            whole = re.compile(rf"{re.escape(word)}(?<!\w{re.escape(word)})\b")  # A leading `\b` is far slower.
            self._holding[word] = [one for one in self.sources if word in one.text and whole.search(one.text)]
        return self._holding[word]

    def matching(self, word: str, pattern: str) -> list[Source]:
        """The files in which a line holds the word and matches the pattern."""
        if (word, pattern) not in self._matching:
            found = (one for one in self.holding(word) if any(re.search(pattern, line) for line in _lines(one, word)))
            self._matching[word, pattern] = list(found)
        return self._matching[word, pattern]

    @cached_property
    def stems(self) -> dict[str, str]:
        """Of every module, by its path."""
        return {path: stem(path) for path in sorted(self._context.snapshot.files) if path.endswith(PYTHON)}

    def ending(self, tail: str) -> list[str]:
        """The modules whose stem ends in these folders and this name."""
        return [path for path, own in self.stems.items() if own == tail or own.endswith(f"/{tail}")]

    def committed(self, path: str) -> Source | None:
        """The file as the last commit has it."""
        return self._head.source(path) if path in self._head.files else None

    @cached_property
    def _head(self) -> Snapshot:
        head = self._context.workspace.once(_last_commit)
        head.load(path for path in self._context.findings if path in head.files)  # With one call to git.
        return head


def _lines(source: Source, word: str) -> Iterator[str]:
    text, end = source.text, 0
    while (at := text.find(word, end)) >= 0:
        end = text.find("\n", at) + 1 or len(text)
        yield text[text.rfind("\n", 0, at) + 1 : end]


def _last_commit(workspace: Workspace) -> Snapshot:
    return workspace.commit(workspace.git.commit("HEAD") if workspace.project.git else None)


def _sources(snapshot: Snapshot) -> list[Source]:
    paths = sorted(path for path in snapshot.files if path.endswith(PYTHON))
    snapshot.load(paths)
    return [snapshot.source(path) for path in paths]
