"""Which of a file's names an edit, or a change in what the file imports, gives a new meaning."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from clinic.code.statements import Statement
from clinic.code.surface import mentioned

MOST_NAMES = 60  # Past it, checking every importer costs less than following them.
# A checker looks these up in a module though no code mentions them.
IMPLICIT = re.compile(r"__\w+__|JSX|createElement|Fragment")
# A line that can name a module but not use it: a comment, or a plain import.
IDLE_LINE = re.compile(r"\s*(//|\* (?!.*[{(])|#\W|(import|from)\s(?!.*([=(]|;.|\w as )))")


@dataclass(frozen=True)
class Change:
    names: frozenset[str] = frozenset()
    # Names for a whole module that holds a changed name. `module.other` is as it was; any other use may not be.
    modules: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.names or self.modules)

    def __or__(self, other: Change) -> Change:
        return Change(self.names | other.names, self.modules | other.modules)

    def __sub__(self, other: Change) -> Change:
        return Change(self.names - other.names, self.modules - other.modules)

    def touches(self, code: str) -> bool:
        return any(name in code and _mention(name).search(code) for name in self.names) or any(
            not IDLE_LINE.match(code, code.rfind("\n", 0, use.start()) + 1)
            for module in self.modules
            for use in _whole_use(module).finditer(code)
        )


# In both patterns the name comes first, which makes the search fast. The import graph knows who imports a default.
@lru_cache(maxsize=4096)
def _mention(name: str) -> re.Pattern[str]:
    word = re.escape(name)
    return re.compile(r"\.\s*default\b" if name == "default" else rf"{word}(?<![\w$]{word})(?![\w$])")


@lru_cache(maxsize=4096)
def _whole_use(name: str) -> re.Pattern[str]:
    if name == "default":
        return _mention(name)
    word = re.escape(name)
    return re.compile(rf"{word}(?<![\w$/]{word})(?![\w$]|\s*\.\s*[\w$]|\s+from\b)")


def edited(old: Sequence[Statement], new: Sequence[Statement]) -> list[Statement] | None:
    """The statements that came or went, as other files see them. None where the others have changed places."""
    kept = {one.text for one in old} & {one.text for one in new}

    def keyed(side: Sequence[Statement]) -> list[tuple[object, Statement]]:
        return [((one.column, one.text if one.text in kept else one.shown), one) for one in side]

    before, after = keyed(old), keyed(new)
    common = {key for key, _ in before} & {key for key, _ in after}
    if [key for key, _ in before if key in common] != [key for key, _ in after if key in common]:
        return None
    return [one for key, one in (*before, *after) if key not in common]


def passed_on(file: Sequence[Statement], arriving: Change, edits: Collection[Statement] = ()) -> Change | None:
    """What changes for the file's importers. None where that cannot be told.

    A statement that is edited, or uses a changed name, changes its own names. That repeats until nothing is new.
    """
    change = news = arriving
    due, done = set(edits).intersection(file), set[Statement]()
    exported = frozenset(name for one in file if one.exported for name in one.names)
    while due or news:
        if len(change.names & exported) > MOST_NAMES:
            return None
        found = Change()
        for one in file:
            if one in due or (one not in done and _depends(one, news)):
                if one.role == "unknown":
                    return None
                if one.role == "alias" and one not in due and not Change(news.names).touches(one.uses):
                    found |= Change(modules=one.names)  # Another name for the same module.
                else:
                    found |= Change(_altered(file, one))
                    done.add(one)
        due, news = set(), found - change
        change |= found
    names = change.names & exported
    return None if any(map(IMPLICIT.fullmatch, names)) else Change(names, change.modules & exported)


def _depends(statement: Statement, change: Change) -> bool:
    """`__all__` lists names without depending on what they stand for."""
    listing = statement.names == {"__all__"} and not re.search(r"\w\(", statement.text)
    return not listing and change.touches(statement.text) and change.touches(statement.uses)


def _altered(file: Sequence[Statement], statement: Statement) -> frozenset[str]:
    """Its own names, and those whose types it may narrow or settle."""
    at, effect = file.index(statement), statement.role == "effect"
    code = statement.uses.partition(":\n")[0] if statement.text.startswith(("def ", "async def ")) else statement.uses
    earlier = {name for one in file[:at] if effect or one.unsettled for name in one.names}
    later = (name for one in file[at:] if effect for name in one.names)
    return statement.names.union(later, mentioned(earlier, code), mentioned(statement.loose, statement.uses))
