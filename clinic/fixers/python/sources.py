"""Which import an undefined name asks for: the candidates, the evidence for each, and whether one clearly wins."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from ast_grep_py import SgNode

from clinic.analyzers.python.imports import DISTRIBUTIONS
from clinic.code.projects import python_requirements
from clinic.fixers.python import scopes
from clinic.fixers.python.conventions import ALIASES, HOMES, NEW_MODULES, TYPING_MODULES
from clinic.fixers.python.library import is_standard
from clinic.fixers.python.modules import Modules, Target, stem
from clinic.fixers.python.outline import Import, outline, scan
from clinic.fixers.spelling import words
from clinic.source import Source

MOST_VOTERS = 60
CLEAR_MAJORITY = 4


class Evidence(IntEnum):
    """From the strongest to the weakest."""

    THIS_FILE = 0  # Another function of the file imports it.
    OTHER_FILES = 1
    DEFINITION = 2
    CONVENTION = 3
    NEIGHBOUR = 4  # A library module that the file already takes names from has it.
    LIBRARY = 5


@dataclass(frozen=True)
class Candidate:
    module: str  # A key. Without a `name`, the module itself is what gets imported.
    name: str | None
    target: Target
    evidence: Evidence
    votes: int = 0
    lazy: bool = False  # Everyone imports it inside a function.


class Search:
    """For one name in one file. `uses` are the places that need it."""

    def __init__(self, modules: Modules, path: str, name: str, uses: Sequence[SgNode]) -> None:
        self._modules, self._path, self._name, self._uses = modules, path, name, uses
        self._imports = modules.outline(path).imports
        self._attributes = {names[0] for use in uses if (names := scopes.attribute_path(use, name))}
        self._called = any(map(scopes.is_called, uses))
        self._distinct = len(words(name)) > 1 or not name.islower()

    @cached_property
    def likely(self) -> list[Candidate]:
        """One for each different thing that the project or custom could mean by the name, best first."""
        return self._distinguished((*self._imported(), *self._defined(), *self._usual(), *self._neighbours()))

    @cached_property
    def candidates(self) -> list[Candidate]:
        """Failing those, whatever a library has."""
        return self.likely or self._distinguished(self._anywhere() if self._distinct or self._called else ())

    def is_export(self, key: str) -> bool:
        """Whether the module offers the name, in a shape that fits."""
        return any(map(self._fits, self._exported([key], Evidence.NEIGHBOUR)))

    def _distinguished(self, found: Iterable[Candidate]) -> list[Candidate]:
        meanings: dict[object, Candidate] = {}
        for one in sorted(filter(self._fits, found), key=self._rank):
            meanings.setdefault(_meaning(one), one)
        return list(meanings.values())

    @cached_property
    def winner(self) -> Candidate | None:
        if not self.candidates:
            return None
        best, *others = self.candidates
        if best.evidence is Evidence.LIBRARY and not self._distinct:
            return None
        return best if all(self._beats(best, other) for other in others) else None

    def reason(self, one: Candidate) -> str:
        module = self._modules.dotted(self._path, one.module)
        return [
            "this file imports it so elsewhere",
            "another file imports it so" if one.votes == 1 else f"{one.votes} other files import it so",
            f"the project's only definition of it is {one.target.module}",
            f"the usual meaning of `{self._name}`, and it fits the use",
            f"{module} has it, and the file already imports from there",
            f"only {module} has it, among the standard library and the dependencies",
        ][one.evidence]

    def _rank(self, one: Candidate) -> tuple[object, ...]:
        near = self._is_near(one)
        return min(one.evidence, Evidence.DEFINITION), -one.votes, one.evidence, not near, one.module.count(".")

    def _beats(self, best: Candidate, other: Candidate) -> bool:
        if best.evidence is Evidence.THIS_FILE:
            return other.evidence is not Evidence.THIS_FILE
        if best.target.shape == "module" and self._attributes and other.target.shape != "module":
            return best.votes >= other.votes  # The module is known to have every attribute that is used.
        if self._is_near(other):
            return other.evidence is Evidence.NEIGHBOUR and (best.votes > 1 or self._is_near(best))
        if not best.votes:
            return self._is_near(best) and best.evidence is Evidence.DEFINITION
        if other.evidence is Evidence.CONVENTION:
            return best.votes > 1 or self._is_near(best)
        return best.votes >= CLEAR_MAJORITY * max(other.votes, 0.5) or (self._is_near(best) and not other.votes)

    def _is_near(self, one: Candidate) -> bool:
        """Whether the file already takes names from that module."""
        return one.name is not None and one.module in self._drawn_on

    @cached_property
    def _drawn_on(self) -> set[str]:
        return {self._modules.resolve(self._path, one.module) for one in self._imports if one.name}

    def _fits(self, one: Candidate) -> bool:
        modules, target = self._modules, one.target
        if self._path in (one.module, target.module) or not modules.may_import(self._path, one.module):
            return False
        if self._is_too_new(one):
            return False
        if target.shape == "module":
            known = all(modules.member(target.module, name) for name in self._attributes if name[:2] != "__")
            return known and not self._called and bool(self._attributes)
        if target.shape == "function" and not one.votes:
            return not self._attributes and (self._called or self._distinct)
        if target.shape == "class" and (source := modules.source(target.module)):
            # `datetime.date` is the module's, though the class has a `date` too.
            namesake = target.module == self._name and any(modules.member(target.module, a) for a in self._attributes)
            return not namesake and (
                one.votes > 0 or all(name in source.text or name[:2] == "__" for name in self._attributes)
            )
        own = self._distinct and one.module in modules.files
        return one.votes > 0 or not self._name.islower() or own or (self._called and one.module not in modules.files)

    def _is_too_new(self, one: Candidate) -> bool:
        """For the oldest Python that the project supports. Builtins are never imported."""
        if one.module in self._modules.files or not is_standard(one.module):
            return False
        homes = (self._modules.outline(key) for key in (one.module, one.target.module))
        since = [NEW_MODULES.get(one.module, 0), *(home.since.get(one.name or "", 0) for home in homes)]
        return one.module == "builtins" or max(since) > self._modules.oldest

    def _nearest(self) -> list[Source]:
        sources = self._modules.holding(self._name)
        return sorted(sources, key=lambda source: -len(os.path.commonprefix([source.path, self._path])))

    def _imported(self) -> Iterator[Candidate]:
        modules = self._modules
        voters: dict[tuple[str, str | None, Target], dict[str, Import]] = defaultdict(dict)
        for source in self._nearest()[:MOST_VOTERS]:
            for one in (one for one in outline(source).imports if one.bound == self._name):
                key, target = modules.resolve(source.path, one.module), modules.target(source.path, one)
                optional = one.is_tried and key not in modules.files
                if (
                    not target
                    or optional
                    or (
                        target.shape == "unknown"
                        and key not in modules.files
                        and modules.is_own(source.path, one.module)
                    )
                ):
                    continue
                whole = not one.name or target.module == modules.submodule(source.path, one)
                way = (target.module, None, target) if whole else (key, one.name, target)
                voters[way][source.path] = one
        for (key, name, target), own in voters.items():
            evidence = Evidence.THIS_FILE if self._path in own else Evidence.OTHER_FILES
            lazy = all(one.is_local for one in own.values()) and (len(own) > 1 or self._path in own)
            yield Candidate(key, name, target, evidence, len(own), lazy)

    def _defined(self) -> Iterator[Candidate]:
        defining = re.compile(rf"^[ \t]*(?:async def |def |class |type )?{self._name}\b", re.MULTILINE)
        for source in (source for source in self._nearest() if defining.search(source.text)):
            definition = outline(source).definitions.get(self._name)
            if definition and not source.path.rpartition("/")[2].startswith("test_"):
                line = source.line(source.position(definition.start)[0])
                # A logger, a type variable or a script's own state belongs to its file.
                if not re.search(r"__name__|__file__|TypeVar\(|ParamSpec\(|get_?[lL]ogger", line):
                    target = Target(source.path, self._name, definition.shape)
                    yield Candidate(source.path, self._name, target, Evidence.DEFINITION)
        ending = f"/{self._name}"
        for source in self._modules.sources if self._attributes else ():
            if f"/{stem(source.path)}".endswith(ending):
                yield Candidate(source.path, None, Target(source.path, None, "module"), Evidence.DEFINITION)

    def _usual(self) -> Iterator[Candidate]:
        name, library = self._name, self._modules.library
        usual = scan(ALIASES.get(name, "")).imports
        if name in HOMES:
            home = HOMES[name]
            old_style = home == "collections.abc" and "typing" in self._drawn_on and home not in self._drawn_on
            usual.append(Import("typing" if old_style else home, name))
        if self._attributes:
            usual.append(Import(name))
        for one in usual:
            top = one.module.partition(".")[0]
            available = is_standard(top) or (top in self._dependencies and library.source(one.module))
            if (
                available
                and (target := self._modules.target(self._path, one))
                and target.module not in self._modules.files
            ):
                yield Candidate(one.module, one.name, target, Evidence.CONVENTION)

    def _neighbours(self) -> Iterator[Candidate]:
        outside = sorted(self._drawn_on - self._modules.files.keys())
        return self._exported(outside, Evidence.NEIGHBOUR)

    def _anywhere(self) -> Iterator[Candidate]:
        packages = sorted(name for name in (*sys.stdlib_module_names, *self._dependencies) if name[0] != "_")
        public = [module for package in packages for module in self._modules.library.public(package)]
        return self._exported(public, Evidence.LIBRARY)

    def _exported(self, keys: list[str], evidence: Evidence) -> Iterator[Candidate]:
        modules, name = self._modules, self._name
        for key in keys if name[0] != "_" else ():
            source = modules.source(key)
            if not source or not (name in source.text or "import *" in source.text):
                continue
            own, target = outline(source), modules.member(key, name)
            if (
                not target
                or target.shape == "unknown"
                or (own.listed and name not in own.listed and target.module != key)
            ):
                continue
            inner = target.module.lstrip("_").startswith(key) or target.module.rpartition(".")[2][0] == "_"
            if inner or name in own.listed:
                yield Candidate(key, name, target, evidence)

    @cached_property
    def _dependencies(self) -> set[str]:
        """The installed packages that the project declares or this file imports. Others are there by chance."""
        declared = self._modules.snapshot.derived(python_requirements)
        spellings = ("{}", "py{}", "python_{}")
        imported = {one.module.partition(".")[0] for one in self._imports}
        return {
            name
            for name in self._modules.library.installed()
            if name in imported
            or any(form.format(DISTRIBUTIONS.get(name.lower(), name.lower())) in declared for form in spellings)
        }


def _meaning(one: Candidate) -> object:
    return ("typing", one.name) if one.module in TYPING_MODULES else (one.target.module, one.target.name)
