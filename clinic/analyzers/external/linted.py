"""The files that a project's own scripts give to ESLint. In doubt, that is all of them."""

import json
import posixpath
import re
import shlex
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise

from clinic.code.projects import node_packages
from clinic.code.tsconfig import join
from clinic.workspace.snapshot import Snapshot

RUN = re.compile(r"""(?<![\w@-])eslint(?:\.js|:lint)?(?![\w/:@.-])((?:"[^"]*"|'[^']*'|[^&|;>\n])*)""")
OTHER_CALLERS = re.compile(r"lint-?staged|\.husky/|((?<!-lock)\.ya?ml|\.sh|project\.json|(?i:make|just|jenkins)file)$")
SWITCH = re.compile(r"--(fix|cache|quiet|color|no-[\w-]+|report-unused-disable-directives)|.*=.*")
# A step of a lint script that cannot run ESLint on anything more.
PLAIN_STEP = re.compile(r"(npx )?(eslint|prettier|tsc|stylelint)\b.*|(npm run|pnpm( run)?|yarn) [\w:-]+( --| --fix)*")


def linted(snapshot: Snapshot) -> Callable[[str], bool]:
    """A test of a path. It fails where the package's scripts all name other paths, and so do those of outer ones."""
    packages = snapshot.derived(node_packages)
    elsewhere = [data.decode(errors="replace") for data in snapshot.read_all(snapshot.from_paths(_callers)).values()]
    elsewhere += [json.dumps(package.get("lint-staged")) for package in packages.values()]
    if any("eslint" in text and RUN.search(text) for text in elsewhere):
        return lambda _: True
    named = {folder: list(_named(snapshot, folder, own.get("scripts"))) for folder, own in packages.items()}
    prefixes = tuple(posixpath.join(path, "") for own in named.values() for path in own)

    @cache
    def is_limited(folder: str) -> bool:
        return bool(named[folder]) if folder in named else bool(folder) and is_limited(posixpath.dirname(folder))

    return lambda path: not is_limited(posixpath.dirname(path)) or f"{path}/".startswith(prefixes)


def _named(snapshot: Snapshot, folder: str, scripts: object) -> Iterator[str]:
    """A script that cannot be followed names the package's whole folder."""
    for name, script in scripts.items() if isinstance(scripts, dict) else ():
        runs, steps = RUN.findall(script := str(script)), script.split("&&")
        is_wrapped = "lint" in name and not all(PLAIN_STEP.fullmatch(step.strip()) for step in steps)
        if is_wrapped or (runs and re.search(r"[$`]|\b(cd|xargs) ", script)):
            yield folder
        for arguments in runs:
            yield from _paths(snapshot, folder, arguments) or [folder]


def _paths(snapshot: Snapshot, folder: str, arguments: str) -> list[str]:
    """None, unless one is sure not to be a flag's value. A glob stands for the folder that it starts in."""
    try:
        words = shlex.split(arguments)
    except ValueError:
        return []
    paths, sure = [], False
    for before, word in pairwise(["=", *words]):
        path = join(folder, re.sub(r"[^/]*[*?{(\[].*", "", word))
        if not word.startswith("-") and (path in snapshot.files or path in snapshot.from_paths(_folders)):
            sure = sure or not before.startswith("-") or bool(SWITCH.fullmatch(before))
            paths.append(path)
    return paths if sure else []


def _callers(snapshot: Snapshot) -> list[str]:
    return list(filter(OTHER_CALLERS.search, snapshot.files))


def _folders(snapshot: Snapshot) -> set[str]:
    found = {""}
    for path in snapshot.files:
        while (path := path.rpartition("/")[0]) not in found:
            found.add(path)
    return found
