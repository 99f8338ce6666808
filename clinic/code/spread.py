"""Follows changed names from file to file, so that an edit reaches only the importers that use what it changed."""

from collections import defaultdict
from collections.abc import Mapping

from clinic.code.change import MOST_NAMES, Change, edited, passed_on
from clinic.code.graph import Graph, PythonGraph
from clinic.code.imports import Hold
from clinic.code.statements import statements
from clinic.source import Source


def change_in(old: Source, new: Source) -> Change | None:
    """What an edit changes for the file's importers. None where that cannot be told."""
    before, after = statements(old.path, old.text), statements(new.path, new.text)
    edits = edited(before, after)
    if not edits:
        return None if edits is None else Change()
    lost, gained = (passed_on(side, Change(), edits) for side in (before, after))
    return None if lost is None or gained is None else lost | gained


def only_adds(old: Source, change: Change | None) -> bool:
    return change is not None and not any(one.names & change.names for one in statements(old.path, old.text))


class Spread:
    """Once `budget` files have been parsed, every importer counts as reached."""

    def __init__(self, graph: Graph, budget: int, *, wholes: bool) -> None:
        self._graph, self._budget = graph, budget
        self._wholes = wholes  # Whether the change can matter to code that uses a module as one value.
        self.reached: set[str] = set()
        self._settled: set[str] = set()  # Reached, and so are all their importers.
        self._arrived: dict[str, Change] = defaultdict(Change)  # All that each file has received,
        self._sent: dict[str, Change] = {}  # all that it has passed on,
        self._due: dict[str, Change] = {}  # and the part of that which is yet to be delivered.
        self._names: set[str] = set()
        self._parsed: set[str] = set()
        self._reexports: dict[str, set[str]] = defaultdict(set)  # Names for a changed module or its default.

    def send(self, path: str, change: Change | None) -> None:
        """None stands for a change that cannot be put in names."""
        self._names |= change.names if change else set()
        if change is None or len(self._names) > MOST_NAMES:
            self._settled |= self._graph.importers([path])
            self.reached |= self._settled
        elif path not in self._sent or change - self._sent[path]:
            self._due[path] = self._due.get(path, Change()) | change - self._sent.get(path, Change())
            self._sent[path] = self._sent.get(path, Change()) | change

    def follow(self) -> None:
        while self._due:
            changes, self._due = self._due, {}
            arriving, holds = self._deliver({p: change for p, change in changes.items() if p not in self._settled})
            touched = [path for path in sorted(arriving) if self._receive(path, arriving[path], holds[path])]
            self.reached.update(touched)
            touched = [path for path in touched if self._graph.direct_importers(path)]
            self._parsed.update(touched)
            for path in touched:
                if path not in self._settled and (change := self._passed_on(path)) != Change():
                    self.send(path, change)

    def _receive(self, path: str, change: Change, holds: list[Hold]) -> bool:
        """Whether the file's own statements may depend on the change."""
        if path in self._settled:
            return False
        news, kinds = change - self._arrived[path], {hold.kind for hold in holds}
        self._arrived[path] |= news
        if kinds & {"star", "unknown"}:  # With a star it declares nothing new, yet is no longer the same module.
            self.reached.add(path)
            self.send(path, None if "unknown" in kinds else Change())
        self._reexports[path] |= (reexports := {hold.name for hold in holds if hold.passes_on})
        return bool(reexports) or news.touches(self._graph.source(path).text)

    def _deliver(self, changes: Mapping[str, Change]) -> tuple[dict[str, Change], dict[str, list[Hold]]]:
        """A name may be met at any distance, through re-exports. Only a direct importer can hold the module."""
        everything = Change()
        for change in changes.values():
            everything |= change
        arriving = dict.fromkeys(self._graph.importers(changes), everything)
        holds = defaultdict(list)
        for path, change in changes.items():
            for importer, hold in self._graph.holders(path):
                if (meaning := self._through(hold, change)) is not None:
                    arriving[importer] |= meaning
                    holds[importer].append(hold)
        return arriving, holds

    def _through(self, hold: Hold, change: Change) -> Change | None:
        """The change in the importer's own name for what it holds. None where that is as it was."""
        own, nothing = frozenset({hold.name}), frozenset[str]()
        if hold.kind == "module":
            return Change(modules=own) if self._wholes else None
        if hold.kind == "default":
            return Change(*(own if "default" in part else nothing for part in (change.names, change.modules))) or None
        return Change()

    def _passed_on(self, path: str) -> Change | None:
        if len(self._parsed) > self._budget or len(self._names) > MOST_NAMES:
            return None
        file, arrived = statements(path, self._graph.source(path).text), self._arrived[path]
        if self._reexports[path].difference(*(one.names for one in file)):  # As in JavaScript, which is not parsed.
            return None
        if not isinstance(self._graph, PythonGraph):
            return passed_on(file, arrived)
        # Modules have everyday names here, so only those that the file itself imports are followed.
        own = frozenset(name for one in file if one.role == "alias" for name in one.names)
        change = passed_on(file, Change(arrived.names, arrived.modules & own))
        return change and Change(change.names)
