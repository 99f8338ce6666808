"""Which import an undefined name asks for: the candidates, and whether one clearly wins."""

import os
import re
import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from ast_grep_py import SgNode

from clinic.analyzers.python.imports import DISTRIBUTIONS
from clinic.code.projects import python_requirements
from clinic.code.search import WORD, matches
from clinic.fixers.python import scopes
from clinic.fixers.python.conventions import ALIASES, HOMES, NEW_MODULES, PLATFORM_MODULES, TYPING_MODULES
from clinic.fixers.python.evidence import Candidate, Evidence, Place
from clinic.fixers.python.library import is_standard
from clinic.fixers.python.modules import Modules, Target
from clinic.fixers.python.outline import NEVER, Import, outline, scan
from clinic.fixers.python.paths import is_package, modules_named, stem
from clinic.fixers.spelling import words
from clinic.source import Source

MOST_VOTERS = 60
DEFINES = rf"^\s*(async def |def |class |type )?{WORD}\b"
IMPORTS = rf"(import|as|[,(]|^)\s*{WORD}[\w.]*\s*([,)#;\\]|$)"
Way = tuple[str, str | None, Target]  # The module and name that an import spells, and what it binds.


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
        for one in sorted(map(self._placed, filter(self._fits, found)), key=lambda one: one.rank):
            meanings.setdefault(_meaning(one), one)
        return list(meanings.values())

    @cached_property
    def winner(self) -> Candidate | None:
        if not self.candidates:
            return None
        best, *others = self.candidates
        if best.place is Place.GUARD or (best.evidence is Evidence.LIBRARY and not self._distinct):
            return None
        return best if all(map(best.beats, others)) else None

    def _placed(self, one: Candidate) -> Candidate:
        place = max(one.place, Place.GUARD if one.module in PLATFORM_MODULES and not one.votes else Place.TOP)
        if self._since(one) == NEVER:
            place = max(place, Place.TYPE_CHECKING)
        return replace(one, place=place, near=one.name is not None and one.module in self._drawn_on)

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
            known = all(modules.member(target.module, name) for name in self._attributes if name[0] != "_")
            return known and not self._called and bool(self._attributes)
        if target.shape == "function" and not (one.votes and target.module in modules.files):
            return not self._attributes and (self._called or self._distinct or one.votes > 0)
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
        return one.module == "builtins" or self._since(one) > self._modules.oldest

    def _since(self, one: Candidate) -> int:
        ends = (one.module, one.name), (one.target.module, one.target.name)
        since = (self._modules.outline(key).since.get(name, 0) for key, name in ends if name)
        return max([NEW_MODULES.get(one.module, 0), *since])

    def _voters(self) -> list[Source]:
        """The nearest files that may import the name. In the order of their paths, they lie around this one."""
        sources = self._modules.search.holding(self._name)
        at = bisect_left(sources, self._path, key=lambda source: source.path)
        around = sources[max(at - MOST_VOTERS, 0) : at + MOST_VOTERS]
        importing = {source for source in around if matches(source.text, self._name, IMPORTS)}  # Spares a scan.
        if importing:
            around.sort(key=lambda source: -len(os.path.commonprefix([source.path, self._path])))
        return [source for source in around[:MOST_VOTERS] if source in importing]

    def _imported(self) -> Iterator[Candidate]:
        voters: dict[Way, dict[str, Import]] = defaultdict(dict)
        for source in self._voters():
            for way, one in self._ways(source):
                voters[way].setdefault(source.path, one)
        for way, own in voters.items():
            place = min(self._place_of(one, way[0]) for one in own.values())
            alone = len(own) == 1 and self._path not in own and (way[0] in self._modules.files or is_standard(way[0]))
            evidence = Evidence.THIS_FILE if self._path in own else Evidence.OTHER_FILES
            yield Candidate(*way, evidence, len(own), Place.TOP if alone and place is Place.FUNCTION else place)
        earlier = self._modules.committed(self._path)
        if earlier and self._name in earlier.text and all(one.bound != self._name for one in self._imports):
            for way, one in self._ways(earlier):
                yield Candidate(*way, Evidence.LAST_COMMIT, 1, self._place_of(one, way[0]))

    def _ways(self, source: Source) -> Iterator[tuple[Way, Import]]:
        """The imports of the name in one file, but for those that lead nowhere."""
        modules = self._modules
        for one in (one for one in outline(source).imports if one.bound == self._name):
            key, target = modules.resolve(source.path, one.module), modules.target(source.path, one)
            if target and (modules.source(target.module) or not modules.is_own(source.path, one.module)):
                whole = not one.name or target.module == modules.submodule(source.path, one)
                if is_package(source.path) and not (one.blocks or one.alias or self._is_within(source.path)):
                    key = source.path if key.startswith(f"{stem(source.path)}/") else key  # Its public name.
                yield ((target.module, None, target) if whole else (key, one.name, target)), one

    def _is_within(self, package: str) -> bool:
        return self._path.startswith(package.rpartition("/")[0])

    def _place_of(self, one: Import, key: str) -> Place:
        own, standard = key in self._modules.files, is_standard(key)
        if one.is_typing_only:
            return Place.TOP if own or standard else Place.TYPE_CHECKING
        conditional = any(re.match(r"(el)?if (?!__name__)|else", block) for block in one.blocks)
        if one.is_tried or (conditional and (not one.is_local or key in PLATFORM_MODULES)):
            return Place.GUARD
        return Place.FUNCTION if one.is_local else Place.TOP

    def _defined(self) -> Iterator[Candidate]:
        for source in self._modules.search.matching(self._name, DEFINES):
            own = outline(source)  # Beside an import of the name, a definition is only its stand-in.
            definition = all(one.bound != self._name for one in own.imports) and own.definitions.get(self._name)
            if definition and not source.path.rpartition("/")[2].startswith("test_"):
                line = source.line(source.position(definition.start)[0])
                # A logger, a type variable or a script's own state belongs to its file.
                if not re.search(r"__name__|__file__|TypeVar\(|ParamSpec\(|get_?[lL]ogger", line):
                    target = Target(source.path, self._name, definition.shape)
                    yield Candidate(source.path, self._name, target, Evidence.DEFINITION)
        for path in modules_named(self._modules.snapshot, self._name) if self._attributes else ():
            yield Candidate(path, None, Target(path, None, "module"), Evidence.DEFINITION)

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
            target = self._modules.target(self._path, one) if available else None
            if target and target.module not in self._modules.files:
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
            if not target or target.shape == "unknown":
                continue
            if own.listed and name not in own.listed and target.module != key:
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
            for name in self._modules.library.installed
            if name in imported
            or any(form.format(DISTRIBUTIONS.get(name.lower(), name.lower())) in declared for form in spellings)
        }


def _meaning(one: Candidate) -> object:
    return ("typing", one.name) if one.module in TYPING_MODULES else (one.target.module, one.target.name)
