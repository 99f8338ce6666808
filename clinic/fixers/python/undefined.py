"""An undefined name: a missing import, a missing `self.` or module prefix, or a typo. Only one may be plausible."""

import builtins
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from ast_grep_py import SgNode

from clinic.analyzers.python.lookups import is_declared_global, makes_names
from clinic.code import syntax
from clinic.code.search import WORD
from clinic.fixers import spelling, tree
from clinic.fixers.memo import per_pass
from clinic.fixers.protocol import Context, Fixer
from clinic.fixers.python import scopes
from clinic.fixers.python.effects import is_script
from clinic.fixers.python.evidence import Candidate, Evidence, Place
from clinic.fixers.python.imports import import_edits, written
from clinic.fixers.python.library import is_standard
from clinic.fixers.python.modules import modules_for
from clinic.fixers.python.outline import Import
from clinic.fixers.python.placement import exclusive
from clinic.fixers.python.prefixes import Prefixes
from clinic.fixers.python.receiver import receiver_for
from clinic.fixers.python.sources import Search
from clinic.fixers.python.typos import is_coined, is_slip
from clinic.fixers.spelling import MOST_SHOWN, Gap
from clinic.records import Doubt, Edit, Finding, Fix, Kind

BUILTINS = frozenset(dir(builtins)) - {"exit", "quit", "help", "copyright", "credits", "license", "_"}
MOST_NAMES = 200  # In one file. Each is weighed against every other word there.
HIDDEN = frozenset({Kind.TYPE})


def fixer(name: str) -> Fixer:
    """Four fixers share one decision. Each passes on only its own kind of repair, so that `disable` can name it."""

    def answer(context: Context, finding: Finding) -> Fix | Doubt | None:
        if not _is_undefined(finding) or not _name(context, finding).isidentifier():
            return None
        if len(_undefined(context, finding.path)) > MOST_NAMES:
            return Doubt(f"The file has over {MOST_NAMES} undefined names, which likely share one cause.")
        found = _case(context, finding).answer
        return None if isinstance(found, Fix) and found.by != name else found

    return answer


def _is_undefined(finding: Finding) -> bool:
    return finding.kind is Kind.NAME or finding.rule == "F822"  # In `__all__`.


def _name(context: Context, finding: Finding) -> str:
    return context.snapshot.text(finding.path)[finding.start : finding.end].strip("\"'")


def _style(name: str) -> tuple[bool, bool]:
    """`Config`, `CONFIG` and `config` are different things."""
    return name.lstrip("_")[:1].isupper(), name.isupper()


@per_pass
def _undefined(context: Context, path: str) -> set[str]:
    return {_name(context, finding) for finding in context.findings[path] if _is_undefined(finding)}


@per_pass
def _excerpt(context: Context, path: str) -> SgNode:
    return scopes.excerpt(context.snapshot.source(path), _undefined(context, path))


@lru_cache(maxsize=8)
def _words(root: SgNode) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", " ".join(set(root.text().split()))))


def _case(context: Context, finding: Finding) -> Case:
    """Two analyzers may report the name. The first to be asked about speaks for both."""
    cases, key = _cases(context), (finding.path, _name(context, finding))
    if key not in cases:
        cases[key] = Case(context, finding, key[1])
    return cases[key]


@per_pass
def _cases(_: Context) -> dict[tuple[str, str], Case]:
    return {}


class Case:
    """Every place in one file where one name is undefined."""

    def __init__(self, context: Context, finding: Finding, name: str) -> None:
        self._context, self._path, self._name = context, finding.path, name
        self._text, self._modules = context.snapshot.text(finding.path), modules_for(context, finding.path)
        self._all = [f for f in context.findings[finding.path] if _is_undefined(f) and f.source == finding.source]
        self.findings = [f for f in self._all if _name(context, f) == name] or [finding]
        self._root = _excerpt(context, finding.path)
        self.uses = [syntax.node_at(self._root, f.start, f.end) for f in self.findings]
        self._bound = [one for one in scopes.mentions(name, self._root) if one.binder]
        self._search = Search(self._modules, finding.path, name, self.uses)
        self._prefixes = Prefixes(self._modules, finding.path, name, self.uses, self._search)

    @cached_property
    def answer(self) -> Fix | Doubt | None:
        if (choice := self._choice) is None or isinstance(choice, Doubt | Fix):
            return choice
        return self._import(choice)

    @cached_property
    def _choice(self) -> Candidate | Fix | Doubt | None:
        if doubt := next(self._obstacles(), None):
            return Doubt(doubt)
        name, search = self._name, self._search
        receiver, typo = receiver_for(self._context, self._path, name, self.uses), self._typo
        rivals = receiver is not None or typo is not None
        found = search.likely if rivals else search.candidates
        imports = [one for one in found if self._is_importable(one)]
        outside = bool(imports or (not rivals and self._prefixes.possible))
        if sum(map(bool, (outside, receiver, typo))) == 1:
            if typo:
                return self._replaced(typo[0], "name-spelling", typo[1])
            if receiver and receiver.sure:
                return self._qualified(receiver.owner, "receiver", receiver.reason)
            if outside and (chosen := self._prefixed() or self._unrivalled(imports)):
                return chosen
        shown = [str(self._written(one)[0]) for one in found]
        shown += [f"{owner}.{name}" for owner in (*([receiver.owner] if receiver else ()), *self._prefixes.possible)]
        shown += [near.name for near in self._nears]
        if not shown:
            return None
        note = "More than one repair is plausible." if len(shown) > 1 else "The evidence for this repair is too thin."
        return Doubt(note, tuple(shown[:MOST_SHOWN]))

    def _obstacles(self) -> Iterator[str]:
        """Why the name may be defined after all, or be meant not to be."""
        name, modules, path = self._name, self._modules, self._path
        if any(one.binder != "import" for use in self.uses for one in scopes.bindings(name, use)):
            yield f"`{name}` is bound in this scope, but has no value at this point."
        if any(finding.kind is Kind.SYNTAX for finding in self._context.findings[path]):
            yield "A syntax error in this file may be hiding its definition."
        lazy = self.findings[0].rule == "F822" and "\ndef __getattr__" in self._text
        if lazy or makes_names(self._text) or is_declared_global(self._text, name):
            yield f"This file defines names at run time, and `{name}` may be one."
        if name in BUILTINS:
            yield f"`{name}` is a builtin, but not of every Python that the project supports."
        stars = (one for one in modules.outline(path).imports if one.name == "*")
        if any(not modules.source(modules.resolve(path, one.module)) for one in stars):
            yield f"`{name}` may come from a star import that could not be read."
        tries = filter(None, (tree.above(use, "try_statement") for use in self.uses))
        if any(re.search(r"except\b[^:]*NameError", statement.text()) for statement in tries):
            yield f"The code expects that `{name}` may be undefined."

    def _unrivalled(self, imports: list[Candidate]) -> Candidate | Doubt | None:
        """A similar name that is at hand, and has no other use or is the function's own, may be the one meant."""
        winner = self._search.winner
        if not winner or winner not in imports:
            return None
        if winner.evidence < Evidence.OTHER_FILES:
            return winner
        for near in (near for near in self._nears if _style(near.name) == _style(self._name)):
            for bound in scopes.bindings(near.name, self.uses[0])[:1]:
                holder = tree.holds(bound.node.parent(), self.uses[0])
                local = bound.scope.kind() == "function_definition" and not holder
                idle = (local or bound.binder == "import") and not scopes.is_read(self._text, bound)
                if idle or (local and winner.evidence is Evidence.DEFINITION):
                    return None
        if winner.evidence >= Evidence.NEIGHBOUR and self._modules.lately_defined(self._path, self._name):
            note = f"This file had its own `{self._name}`, which may have been lost."
            return Doubt(note, (str(self._written(winner)[0]),))
        return winner

    def _is_importable(self, one: Candidate) -> bool:
        """A name that the project also gives to local variables may be one whose assignment is missing."""
        shape = one.target.shape
        if one.evidence is Evidence.LAST_COMMIT:
            return True
        if not self._name.islower() or (shape == "module" and self._modules.source(one.target.module)):
            return True
        if (shape != "variable" or one.votes) and all(map(scopes.is_called, self.uses)):
            return not any(bound.binder == "assignment" for bound in self._bound)
        if any(bound.binder not in ("import", "function_definition") for bound in self._bound):
            return False
        local = rf"^[ \t]+(for )?{WORD}( = | in )"
        return len(list(self._modules.search.matching(self._name, local))) <= one.votes

    def _written(self, one: Candidate) -> list[Import]:
        return written(self._modules, self._path, self._name, one, self.uses)

    def _import(self, one: Candidate) -> Fix | Doubt:
        """Names from one standard module go in together, so that they share a statement."""
        cases, wanted = [self], self._written(one)
        unproven = one.evidence is Evidence.DEFINITION and one.module in self._modules.files
        if unproven and is_script(self._modules, one.module):
            return Doubt(f"Importing it would run {one.module}, which looks like a script.", (str(wanted[0]),))
        if one.name and is_standard(one.module) and one.place is Place.TOP and one.module not in self._modules.files:
            named = (f for f in self._all if f in self._context.open and _name(self._context, f).isidentifier())
            for case in dict.fromkeys(_case(self._context, f) for f in named):
                other = case._choice
                if case is not self and isinstance(other, Candidate) and other.name and other.module == one.module:
                    cases.append(case)
                    wanted += case._written(other)
        uses = [use for case in cases for use in case.uses]
        edits = import_edits(self._context, self._path, wanted, uses, one.place)
        if not edits and one.place is Place.TYPE_CHECKING:
            return Doubt("It is known to exist for type checkers only.", (str(wanted[0]),))
        if not edits and one.target.module in self._modules.files and one.target.module != one.module:
            direct = Candidate(one.target.module, one.target.name, one.target, one.evidence)
            edits = import_edits(self._context, self._path, self._written(direct), uses, one.place)
        if not edits:
            return Doubt("Importing it here would make a cycle.", (str(wanted[0]),))
        hidden = HIDDEN if one.evidence <= Evidence.CONVENTION else frozenset()
        if one.votes and not self._modules.source(one.module):
            hidden |= {Kind.MODULE}  # Not installed here, but the project's other files rely on it.
        findings = tuple(f for case in cases for f in case.findings)
        return Fix(findings, exclusive(self._text, edits), "import", one.reason, uncovers=hidden)

    def _prefixed(self) -> Fix | None:
        if self._bound or any(f.kind is not Kind.NAME for f in self.findings) or not (found := self._prefixes.chosen()):
            return None
        return self._qualified(found[0], "module-prefix", found[1])

    @cached_property
    def _nears(self) -> list[spelling.Near]:
        undefined = {_name(self._context, finding) for finding in self._all}
        nears = spelling.ranked(self._name, (_words(self._root) - undefined) | BUILTINS)
        return [near for near in nears if near.name in BUILTINS or self._is_visible(near.name)]

    def _is_visible(self, name: str) -> bool:
        """Bound before each use, and not by the very statement that holds it."""
        for use, finding in zip(self.uses, self.findings, strict=True):
            scope, statement = next(scopes.scopes_of(use)), tree.above(use, "assignment")
            bound = scopes.bindings(name, use)
            earlier = (one for one in bound if one.start < finding.start and not tree.holds(statement, one.node))
            if not bound or (
                bound[0].scope == scope and scope.kind() not in scopes.COMPREHENSIONS and not any(earlier)
            ):
                return False
        return True

    @property
    def _typo(self) -> tuple[str, str] | None:
        """The name that was meant, and why."""
        meant = None if self._context.in_progress else spelling.sole(self._nears, Gap.LETTER)
        if not meant or self._bound or (self._nears[0].gap > Gap.SLIP and _style(meant) != _style(self._name)):
            return None
        if not is_slip(self._modules, self._name, self._nears[0]):
            return None
        bound = scopes.bindings(meant, self.uses[0])
        if bound and bound[0].binder != "function_definition" and not scopes.is_read(self._text, bound[0]):
            return meant, f"one slip from `{meant}`, which is otherwise unused"
        if len(self.uses) <= 2 and is_coined(self._modules, self._name):
            return meant, f"one slip from `{meant}`, and nothing in the project is called `{self._name}`"
        return None

    def _qualified(self, owner: str, by: str, reason: str) -> Fix:
        return self._replaced(f"{owner}.{self._name}", by, reason)

    def _replaced(self, text: str, by: str, reason: str) -> Fix:
        findings = tuple(f for f in self.findings if f in self._context.open) or tuple(self.findings)
        edits = (Edit(f.path, f.start, f.end, self._text[f.start : f.end].replace(self._name, text)) for f in findings)
        return Fix(findings, tuple(edits), by, reason)
