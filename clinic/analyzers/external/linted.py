"""The files that a project's own commands give to a linter. In doubt, that is all of them."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cache

from clinic.code.projects import node_packages
from clinic.code.tsconfig import join
from clinic.workspace.snapshot import Snapshot

OTHER_CALLERS = re.compile(r"lint-?staged|lefthook|\.pre-commit-config|\.husky/|\.github/workflows/|[Mm]akefile$")
SWITCH = re.compile(r"--(fix|cache|quiet|write|color|no-[\w-]+|report-unused-disable-directives|deny-warnings)|.*=.*")


def linted(snapshot: Snapshot, tool: str) -> Callable[[str], bool]:
    """A test of a path. It fails where the package's scripts all name other paths, and so do those of outer ones."""
    run, packages = re.compile(rf"(?<![\w@-]){tool}(?![\w/:@.-])([^&|;\n]*)"), snapshot.derived(node_packages)
    elsewhere = [data.decode(errors="replace") for data in snapshot.read_all(snapshot.from_paths(_callers)).values()]
    elsewhere += [json.dumps(package.get("lint-staged")) for package in packages.values()]
    if any(map(run.search, elsewhere)):
        return lambda _: True
    named = {folder: list(_named(snapshot, folder, run, own.get("scripts"))) for folder, own in packages.items()}
    prefixes = tuple(prefix for own in named.values() for prefix in own)

    @cache
    def is_limited(folder: str) -> bool:
        return bool(named[folder]) if folder in named else bool(folder) and is_limited(posixpath.dirname(folder))

    return lambda path: not is_limited(posixpath.dirname(path)) or f"{path}/".startswith(prefixes)


def _named(snapshot: Snapshot, folder: str, run: re.Pattern[str], scripts: object) -> Iterator[str]:
    """Each with a slash at its end. A glob stands for the folder that it starts in."""
    for script in map(str, scripts.values()) if isinstance(scripts, dict) else ():
        for arguments in run.findall(script):
            words, sure = re.sub(r"[\"']", "", arguments).split(), False
            for before, word in zip(["=", *words], words, strict=False):
                path = join(folder, re.sub(r"[^/]*[*?{(\[].*", "", word))
                if word[0] != "-" and (path in snapshot.files or path in snapshot.from_paths(_folders)):
                    sure = sure or before[0] != "-" or bool(SWITCH.fullmatch(before))  # Else it may be a flag's value.
                    yield posixpath.join(path, "")
            if not sure or re.search(r"[$`]|\b(cd|xargs) ", script):
                yield posixpath.join(folder, "")


def _callers(snapshot: Snapshot) -> list[str]:
    return list(filter(OTHER_CALLERS.search, snapshot.files))


def _folders(snapshot: Snapshot) -> set[str]:
    found = {""}
    for path in snapshot.files:
        while (path := path.rpartition("/")[0]) not in found:
            found.add(path)
    return found
