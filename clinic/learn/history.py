"""Examples from git's log. A pass over the diffs finds what repeats, so that few files have to be parsed."""

import os
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from clinic.languages import TYPESCRIPT
from clinic.learn.examples import from_commit
from clinic.learn.store import ENOUGH, Example
from clinic.source import Source
from clinic.workspace.workspace import Workspace

SUFFIXES = (".py", *TYPESCRIPT)
MOST_LINES, LONGEST_LINE, MOST_TOKENS, LARGEST = 12, 300, 8, 200_000
SAMPLE, MOST_FILES = 8, 900  # Files parsed for one edit, and in all.
MOST_IN_A_FILE = 4
FILE = re.compile(rb"^(?:(\w{40,64})$|index (\w+)\.\.(\w+).*\n--- .*\n\+\+\+ b/([^\t\n]*)|diff --git )", re.MULTILINE)
HUNK = re.compile(r"^@@ -(\d+).*\n((?:-.*\n)+)((?:\+.*\n)+)", re.MULTILINE)
TOKEN = re.compile(r"""(?:\#|//).*|\w*(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|[\w$]+|[-=!<>&|?*+]+|\S""")
NO_CODE = re.compile(r"\s*(?:lazy )?(?:import |from \S+ import|export .*from |/?\*|$)")


@dataclass(frozen=True)
class Version:
    """One file, as one commit changed it."""

    commit: str
    path: str
    old: str  # Blob ids.
    new: str


def mine(workspace: Workspace, commits: int) -> tuple[list[Example], list[str]]:
    """The examples, newest first, and the commits that were read."""
    git, excludes = workspace.git, workspace.project.settings.excludes
    head = git.commit("HEAD")
    read = git.text("rev-list", "--no-merges", f"--max-count={commits}", head).split() if head else []
    options = ("--stdin", "-r", "-p", "-U0", "--full-index", "--no-renames", "--diff-filter=M", "--no-color")
    paths = (f"*{suffix}" for suffix in SUFFIXES)
    listed = "".join(f"{commit}\n" for commit in read).encode()
    command = ("-c", "core.quotePath=false", "diff-tree", *options, "--", *paths)
    diffs = git.run(*command, stdin=listed, env={"GIT_LITERAL_PATHSPECS": "0"})
    seen: dict[Hashable, list[tuple[Version, int]]] = defaultdict(list)
    for version, diff in _files(diffs):
        for line, sketch in _sketches(diff) if not excludes(version.path) else ():
            seen[sketch].append((version, line))
    lines: dict[Version, set[int]] = defaultdict(set)
    for places in sorted(seen.values(), key=lambda places: -len({version.commit for version, _ in places})):
        if len(places) >= ENOUGH and len({version for version, _ in places}) > 1:
            for version in _sample(places):
                if version in lines or len(lines) < MOST_FILES:
                    lines[version].update([line for at, line in places if at is version][:MOST_IN_A_FILE])
    order = {commit: n for n, commit in enumerate(read)}
    versions = sorted(lines, key=lambda version: order[version.commit])
    blobs = git.blobs([id for version in versions for id in (version.old, version.new)])
    found = []
    for version, old, new in zip(versions, blobs[::2], blobs[1::2], strict=True):
        if len(old) < LARGEST and len(new) < LARGEST:
            texts = Source(version.path, old).text, Source(version.path, new).text
            found += from_commit(version.path, *texts, version.commit, lines[version], workspace.worktree.files)
    return found, read


def _sample(places: list[tuple[Version, int]]) -> list[Version]:
    """From as many commits as there are."""
    versions = [version for version, _ in places]
    return list(dict.fromkeys([*{version.commit: version for version in versions}.values(), *versions]))[:SAMPLE]


def _files(diffs: bytes) -> Iterator[tuple[Version, str]]:
    commit, marks = "", list(FILE.finditer(diffs))
    for mark, following in zip(marks, [*marks[1:], None], strict=False):
        if mark[1]:
            commit = mark[1].decode()
        elif mark[2]:
            body = diffs[mark.end() : following.start() if following else None].decode(errors="replace")
            yield Version(commit, os.fsdecode(mark[4]), mark[2].decode(), mark[3].decode()), body


def _sketches(diff: str) -> Iterator[tuple[int, Hashable]]:
    """For each small edit, its first line from 0, and keys that the same edit elsewhere would share."""
    for hunk in HUNK.finditer(diff):
        old, new = ([line[1:] for line in side.split("\n")[:-1]] for side in (hunk[2], hunk[3]))
        if len(old) == len(new):
            pairs = list(zip(old, new, strict=True))
        else:
            pairs = [("\n".join(old), "\n".join(new))] if len(old) + len(new) <= MOST_LINES else []
        for n, (before, after) in enumerate(pairs):
            if len(before) < LONGEST_LINE > len(after) and not NO_CODE.match(before):
                yield from ((int(hunk[1]) - 1 + n, key) for key in _keys(_tokens(before), _tokens(after)))


def _tokens(code: str) -> list[str]:
    """Without comments, and without what a formatter may change."""
    return [token.replace("'", '"') for token in TOKEN.findall(code) if not token.startswith(("#", "//", ",", ";"))]


def _keys(old: list[str], new: list[str]) -> Iterator[Hashable]:
    removed, added = (
        frozenset(t for t in a if a.count(t) > b.count(t)) - {"(", ")"} for a, b in ((old, new), (new, old))
    )
    if old == new or len(removed) + len(added) > MOST_TOKENS:
        return
    words = [
        frozenset(token for token in side if token[-1] != '"' and not token[0].isdigit()) for side in (removed, added)
    ]
    if any(words):
        yield words[0], words[1]
    if not added:  # What is dropped may differ each time, as in `super(A, self)`.
        at = next((n for n, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), len(new))
        if 1 < at < len(old) and old[at - 1] == "(":
            yield old[at - 2]
