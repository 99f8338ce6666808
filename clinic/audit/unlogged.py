"""Tokens that Claude Code counted but wrote no line for, such as those of a compaction."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from clinic.audit.logs.protocol import OwnCount
from clinic.ledger.usage import Usage, total_usage

ByModel = dict[str, Usage]


class Sessions:
    """What the lines of each session add up to, beside the session's own count."""

    def __init__(self) -> None:
        self.own: dict[str, OwnCount] = {}
        self.logged: dict[str, ByModel] = defaultdict(dict)
        self._copied: dict[str, ByModel] = defaultdict(dict)  # Already counted from another line.

    def add(self, session: str, model: str, usage: Usage, copy: bool = False) -> None:
        models = (self._copied if copy else self.logged)[session]
        models[model] = total_usage([models.get(model, Usage()), usage])

    def own_total(self) -> float | None:
        """In dollars, if every session has one and none is another's fork."""
        whole = self.own and self.logged.keys() <= self.own.keys() and len(self._families()) == len(self.own)
        return sum(count.cost for count in self.own.values()) if whole else None

    def unlogged(self) -> Iterator[tuple[str, Usage]]:
        """By model. It errs low: a fork's count includes its parent's, so only a family's largest is used."""
        for family in self._families():
            largest = max((self.own[session] for session in family), key=lambda count: count.cost)
            own = _merged([largest.models])
            copies = [self._copied[family[0]]] if len(family) == 1 else []  # From a parent with no count of its own.
            logged = _merged([*(self.logged.get(session, {}) for session in family), *copies])
            if logged.keys() <= own.keys():  # Otherwise the two name their models differently.
                for model, usage in own.items():
                    if any(rest := _less(usage, logged.get(model, Usage()))):
                        yield model, rest

    def _families(self) -> list[list[str]]:
        families = defaultdict(list)
        for session, count in self.own.items():
            families[count.started].append(session)
        return list(families.values())


def _merged(counts: Iterable[ByModel]) -> ByModel:
    usages = defaultdict(list)
    for models in counts:
        for model, usage in models.items():
            usages[re.sub(r"\[\w+\]$", "", model)].append(usage)
    return {model: total_usage(own) for model, own in usages.items()}


def _less(own: Usage, logged: Usage) -> Usage:
    """A count that does not split its cache writes has them all under five minutes."""
    rest = Usage(*(max(a - b, 0) for a, b in zip(own, logged, strict=True)))
    written = own.cache_write + own.cache_write_1h - logged.cache_write - logged.cache_write_1h
    return rest._replace(cache_write=max(written - rest.cache_write_1h, 0))
