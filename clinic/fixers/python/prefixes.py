"""A bare name that a module which the file imports whole has, as `rmtree` beside `import shutil`."""

import re
from collections.abc import Sequence
from functools import cached_property

from ast_grep_py import SgNode

from clinic.fixers.python import scopes
from clinic.fixers.python.modules import Modules
from clinic.fixers.python.outline import Import
from clinic.fixers.python.sources import Search

# Modules have these, but they are as likely to be functions that are still to be written.
EVERYDAY = re.compile(r"remove|rename|replace|move|kill|link|read|write|close|run|call|log|wait|send|get|put|delete")


class Prefixes:
    def __init__(self, modules: Modules, path: str, name: str, uses: Sequence[SgNode], search: Search) -> None:
        self._modules, self._path, self._name, self._uses, self._search = modules, path, name, uses, search

    @cached_property
    def possible(self) -> dict[str, Import]:
        """Each as the file spells it, with its import."""
        imports = self._modules.outline(self._path).imports
        whole = (one for one in imports if not one.blocks and (one.name is None or one.name.islower()))
        having = (one for one in whole if (key := self._key(one)) and self._search.is_export(key))
        return {one.bound if one.name or one.alias else one.module: one for one in having}

    def _key(self, one: Import) -> str | None:
        modules, path = self._modules, self._path
        return modules.submodule(path, one) if one.name else modules.resolve(path, one.module)

    def chosen(self) -> tuple[str, str] | None:
        """The prefix that was meant, and why. Only the file's own habit outweighs a likely import."""
        name, search, text = self._name, self._search, self._modules.snapshot.text(self._path)
        if (search.likely and f".{name}" not in text) or len(self.possible) != 1:
            return None
        [(prefix, one)] = self.possible.items()
        if any(other.target != self._modules.member(self._key(one) or "", name) for other in search.likely):
            return None
        if any(bound.binder != "import" for use in self._uses for bound in scopes.bindings(one.bound, use)):
            return None
        habit = len(re.findall(rf"(?<![\w.]){re.escape(prefix)}\.{name}\b", text))
        if habit > len(self._uses):
            return prefix, f"the file writes `{prefix}.{name}` elsewhere"
        if search.likely or not all(map(scopes.is_called, self._uses)) or (search.winner and not search.winner.name):
            return None
        return (prefix, f"{prefix} is imported here and has it") if habit or not EVERYDAY.fullmatch(name) else None
