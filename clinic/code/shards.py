"""Splitting a monorepo's projects between machines."""

import posixpath
from collections import defaultdict

from clinic.languages import SOURCES
from clinic.workspace.snapshot import Snapshot

MARKS = ("tsconfig.json", "package.json", "pyproject.toml", "setup.py")


def shard_files(snapshot: Snapshot, index: int, count: int) -> frozenset[str]:
    """The files of one shard, from 1. Each project goes, largest first, to the shard with the least code so far."""
    by_project = defaultdict(list)
    for path in snapshot.files:
        by_project[posixpath.dirname(next(snapshot.above(path, *MARKS), ""))].append(path)
    sizes = {project: sum(path.endswith(SOURCES) for path in paths) for project, paths in by_project.items()}
    loads, own = [0] * count, list[str]()
    for project in sorted(sizes, key=lambda project: (-sizes[project], project)):
        lightest = loads.index(min(loads))
        loads[lightest] += sizes[project]
        own += by_project[project] if lightest == index - 1 else []
    return frozenset(own)
