"""Finding a tool's settings files, and the others that they pull in."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from clinic.code.imports import SPECIFIER
from clinic.code.tsconfig import join
from clinic.languages import SCRIPTS
from clinic.workspace.snapshot import Snapshot

PULLS_IN = re.compile(r"""\b(?:extends?|(?:jsP|p)lugins)["']?\s*[:=]\s*(\[[^\]]*\]|.*(?:\n[ \t]+[\w., /-]+$)*)""", re.M)
ENDINGS = ("", ".json", *SCRIPTS, *(f"/index{ending}" for ending in SCRIPTS))


def beside(config: str, name: str) -> str:
    """The path that a name in a settings file stands for."""
    return join(posixpath.dirname(config), name)


def named(snapshot: Snapshot, name: str) -> list[str]:
    """The files of this name, in any folder."""
    return snapshot.from_paths(_by_name).get(name, [])


def with_pulled_in(snapshot: Snapshot, configs: Iterable[str]) -> set[str]:
    """Settings files with the project's own files that they extend, import or load as plugins, at any distance."""
    found, waiting = set[str](), set(configs)
    while waiting:
        found |= waiting
        waiting = {other for path in waiting for other in _mentioned(snapshot, path) if other in snapshot.files} - found
    return found


def _mentioned(snapshot: Snapshot, path: str) -> Iterator[str]:
    text = snapshot.text(path)
    if path.endswith(SCRIPTS):
        names = [name for name in SPECIFIER.findall(text) if name.startswith(".")]
        names += [name for value in PULLS_IN.findall(text) for name in re.findall(r"""["'](\.[^"']+)""", value)]
    else:
        names = [name for value in PULLS_IN.findall(text) for name in re.findall(r"[\w./-]+", value)]
    for name in names:
        yield from (beside(path, name + ending) for ending in ENDINGS)
        yield beside(path, re.sub(r"js$", "ts", name))
        yield from (beside(path, f"{root}{name.replace('.', '/')}.py") for root in ("", "src/"))


def _by_name(snapshot: Snapshot) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path in snapshot.files:
        found[path[path.rfind("/") + 1 :]].append(path)
    return found
