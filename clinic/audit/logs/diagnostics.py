"""Analyzers' findings in the text that a command printed."""

import re
from functools import lru_cache

from msgspec import Struct

# Kinds that the local lane repairs, as ruff, tsc, pyrefly, mypy and Pyright name them. ruff marks its own with [*].
LOCAL = frozenset(
    {"F401", "F821", "F841", "unknown-name", "name-defined", "unused-import", "unused-coroutine"}
    | {"reportUndefinedVariable", "reportUnusedImport", "reportUnusedVariable", "reportUnusedCoroutine"}
    | {f"TS{code}" for code in (1205, 1361, 1484, 1485, 2304, 2551, 2552, 2588, 2662, 2663, 2724, 2834, 2835, 4114)}
    | {"TS6133", "TS6192"}
)
PATH = r"(?P<path>(?:[A-Za-z]:)?[^:(\n]{1,400}\.(?:pyi?|[cm]?[jt]sx?))"
PLACE = re.compile(r"\.(?:pyi?|[cm]?[jt]sx?)(?:\x1b\[[\d;]*m)*[:(]")
COLOUR = re.compile(r"\x1b\[[\d;]*m")
ARROW = re.compile(rf" *--> {PATH}:\d")
ONE_LINE = re.compile(rf" *(?P<level>ERROR )?{PATH}(?:\(\d+,\d+\):|:\d+(?::[\d:-]*\d)?(?::| -)) (?P<said>.+)")
# A rule's code at the start of what was said, or its name at the end.
RULE = re.compile(r"^(?:error (TS\d+):|([A-Z]+\d+) |(invalid-syntax):)|^(?:error|ERROR)\b.*[\[(]([\w-]+)[\])]$")
QUOTED = re.compile(r"([`'\"])(.+?)\1")
WORD = re.compile(r"\w+")


class Diagnostic(Struct, gc=False):
    path: str
    rule: str
    local: bool
    said: str

    def concerns(self, lines: str) -> bool:
        """Whether changed lines hold a name that the finding quotes. One that quotes none may concern any."""
        names = {word for _, quoted in QUOTED.findall(self.said) for word in WORD.findall(quoted)}
        if "coroutine" in self.rule.lower():
            names = {"await"}
        return not names or not names.isdisjoint(WORD.findall(lines))


@lru_cache(4096)
def rooted(path: str) -> str:
    """In a form in which a relative path is the end of its absolute one."""
    return "/" + path.strip().replace("\\", "/").removeprefix("./").lstrip("/")


def diagnostics(output: str) -> list[Diagnostic]:
    if not PLACE.search(output):
        return []
    found, previous = [], ""
    for line in (COLOUR.sub("", output) if "\x1b" in output else output).splitlines():
        said = ""
        if place := "-->" in line and ARROW.match(line):
            said = previous
        elif place := PLACE.search(line) and ONE_LINE.match(line):
            said = (place["level"] or "") + place["said"]
        if place and ((named := RULE.search(said.strip())) or said.startswith("error")):
            rule = named[named.lastindex or 0] if named else "error"
            local = rule in LOCAL or said.startswith(f"{rule} [*]")
            found.append(Diagnostic(rooted(place["path"]), rule, local, said))
        previous = line
    return found
