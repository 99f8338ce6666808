"""The files that take a name from a module which itself only imports it."""

import re
from collections.abc import Iterator

from clinic.fixers.python.modules import Modules
from clinic.fixers.python.outline import outline
from clinic.fixers.python.paths import is_package, stem
from clinic.languages import NOTEBOOK
from clinic.source import Source
from clinic.workspace.snapshot import Snapshot

CONFIGS = (".toml", ".cfg", ".ini", ".yml", ".yaml", ".sh", ".conf", ".service", "Procfile", "Dockerfile", "Makefile")


def dependants(modules: Modules, path: str, name: str, via: tuple[str, ...] = ()) -> Iterator[str]:
    """The files that import the name from this module, reach it as an attribute, or spell it in a string."""
    last = stem(path).rpartition("/")[2]
    for source in modules.search.holding(name):
        inside = is_package(path) and source.path.startswith(f"{stem(path)}/")
        if source.path not in (path, *via) and (last in source.text or inside) and _relies(modules, source, path, name):
            yield source.path
    spelt = re.compile(rf"\b{re.escape(last)}([.:]| import (.*\b)?){name}\b|\b{re.escape(last)} import \*")
    yield from (one.path for one in modules.snapshot.derived(_configs) if name in one.text and spelt.search(one.text))
    # A star import hands the name on to files that never mention this module.
    for source in (one for one in modules.search.sources if "import *" in one.text and one.path not in (path, *via)):
        stars = (one for one in outline(source).imports if one.name == "*")
        if any(modules.resolve(source.path, one.module) == path for one in stars):
            yield from dependants(modules, source.path, name, (*via, path))


def _relies(modules: Modules, source: Source, path: str, name: str) -> bool:
    owners, imports = {stem(path).rpartition("/")[2]}, outline(source).imports
    for one in imports:
        if path in (modules.resolve(source.path, one.module), modules.submodule(source.path, one)):
            if one.name == name or (one.name == "*" and all(other.bound != name for other in imports)):
                return True
            owners.add(one.bound)
    owner = "|".join(map(re.escape, owners))
    return bool(re.search(rf"""\b(?:{owner})(?:[.:]|["']?,\s*["']|\s+import\b[^\n]*\b){name}\b""", source.text))


def _configs(snapshot: Snapshot) -> list[Source]:
    paths = snapshot.ending(CONFIGS + NOTEBOOK)
    snapshot.load(paths)
    return [snapshot.source(path) for path in paths]
