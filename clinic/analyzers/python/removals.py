"""Whether a change itself took away what a quiet finding misses, which settles any doubt about it."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from clinic.analyzers.python.attributes import MESSAGE, VAGUE
from clinic.analyzers.python.imports import is_tried, top_names
from clinic.languages import PYTHON
from clinic.records import Finding, Kind
from clinic.workspace.snapshot import Snapshot

MEMBER = r"def (\w+)\(|(?:self\.|\n    )(\w+) *[:=]"
TOP_LEVEL = r"(?m)^(?:(?:async )?def |class )(\w+)|^(\w+) *[:=]"


class Removals:
    def __init__(self, before: Snapshot, after: Snapshot, changed: Iterable[str]) -> None:
        self._before, self._after = before, after
        self._paths = [path for path in changed if path.endswith(PYTHON)]

    def cause(self, finding: Finding) -> bool:
        if finding.kind is Kind.MODULE and (top := re.search(r"`(\w+)", finding.message)):
            return top[1] in self._modules and not is_tried(self._after, finding)
        if imported := re.match(r"Could not import `(\w+)`", finding.message):
            return imported[1] in self._top_level
        said = MESSAGE.match(finding.message)
        return bool(said and not VAGUE.fullmatch(said["owner"] or "module") and said["name"] in self._members)

    @cached_property
    def _modules(self) -> set[str]:
        return self._before.from_paths(top_names) - self._after.from_paths(top_names)

    @cached_property
    def _members(self) -> Counter[str]:
        return self._defined(self._before, MEMBER) - self._defined(self._after, MEMBER)

    @cached_property
    def _top_level(self) -> Counter[str]:
        return self._defined(self._before, TOP_LEVEL) - self._defined(self._after, TOP_LEVEL)

    def _defined(self, snapshot: Snapshot, pattern: str) -> Counter[str]:
        texts = (snapshot.text(path) for path in self._paths if path in snapshot.files)
        return Counter("".join(names) for text in texts for names in re.findall(pattern, text))
