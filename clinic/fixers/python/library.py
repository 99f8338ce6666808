"""The standard library and the installed packages, read as text. Nothing is ever imported to find out."""

import os
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from clinic.analyzers.python.roots import Roots
from clinic.fixers.protocol import Context
from clinic.records import Edit
from clinic.source import Source

MOST_FILES = 600  # Of one package; the shallow ones hold its public names.
UNSEARCHED = ("tests", "test", "testing", "vendor", "vendored", "conftest", "idlelib", "lib2to3", "distutils")


def is_standard(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names


class Library:
    def __init__(self, context: Context, path: str, roots: Roots) -> None:
        self._context, self._path, self._sites = context, path, roots.outside
        self._sources: dict[str, Source | None] = {}
        self._public: dict[str, list[str]] = {}

    @cached_property
    def _stubs(self) -> tuple[Path, ...]:
        """The type checker's copy of typeshed, which also covers the modules that are written in C."""
        context, path = self._context, self._path
        end = len(context.snapshot.text(path))
        probe = context.snapshot.apply([Edit(path, end, end, "\nimport builtins\n")])
        navigator = context.navigator(path)
        found = navigator.definitions(probe, path, end + len("\nimport b")) if navigator else []
        return tuple(Path(one.path).parent for one in found if os.path.isabs(one.path))

    def _folders(self, module: str) -> tuple[Path, ...]:
        return self._stubs if is_standard(module) else self._sites

    def source(self, module: str) -> Source | None:
        if module not in self._sources:
            stems = [os.path.join(folder, *module.split(".")) for folder in self._folders(module)]
            files = (stem + ending for stem in stems for ending in ("/__init__.pyi", "/__init__.py", ".pyi", ".py"))
            file = next(filter(os.path.isfile, files), None)
            self._sources[module] = Source(file, Path(file).read_bytes()) if file else None
        return self._sources[module]

    def installed(self) -> set[str]:
        """The names of the top-level packages and modules."""
        names = (name.partition(".")[0] for site in self._sites for name in os.listdir(site))
        return set(filter(str.isidentifier, names))

    def public(self, package: str) -> list[str]:
        """A package and those of its modules that are meant to be imported, shallowest first."""
        if package not in self._public:
            found = [package]
            for module in found:
                if len(found) < MOST_FILES:
                    found += (f"{module}.{name}" for name in sorted(set(self.children(module))))
            self._public[package] = found[:MOST_FILES]
        return self._public[package]

    def children(self, module: str) -> Iterator[str]:
        for folder in (os.path.join(above, *module.split(".")) for above in self._folders(module)):
            for entry in os.listdir(folder) if os.path.isdir(folder) else ():
                name, _, suffix = entry.partition(".")
                if suffix in ("", "py", "pyi") and name.isidentifier() and name[0] != "_" and name not in UNSEARCHED:
                    yield name
