"""A source for a missing import, and what speaks for it."""

from collections import Counter
from dataclasses import dataclass, field

from clinic.fixers.spelling import MOST_SHOWN
from clinic.fixers.typescript.modules import Export, Modules, closeness
from clinic.fixers.typescript.style import Style
from clinic.records import Doubt


@dataclass
class Candidate:
    """One definition, and the files that import it under the name, each with the module that it goes through."""

    origin: Export
    importers: dict[str, Export] = field(default_factory=dict)
    marked: int = 0  # How many of them say `type`.


@dataclass(frozen=True)
class Choice:
    candidate: Candidate
    reason: str
    certain: bool = False  # A type error that appears with the import was there all along.


def routes(path: str, candidate: Candidate) -> list[Export]:
    """The modules through which the definition can be had: those that the nearest files use, then its own."""
    votes = Counter[Export]()
    for importer, export in candidate.importers.items():
        votes[export] += 8 ** closeness(path, importer)
    return list(dict.fromkeys([*(export for export, _ in votes.most_common()), candidate.origin]))


def undecided(modules: Modules, path: str, note: str, origins: list[Export]) -> Doubt:
    style = Style(modules, path)
    return Doubt(note, tuple(f"import from {style.specifier(origin.module)}" for origin in origins[:MOST_SHOWN]))
