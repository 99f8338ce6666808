"""Writes an import the way that the file and its neighbours write theirs."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.code.graph import EXTENSION
from clinic.fixers import tree
from clinic.fixers.lines import line_start
from clinic.fixers.typescript.modules import Export, Modules, closeness, wildcard
from clinic.fixers.typescript.outline import DEFAULT, EVERYTHING, Statement
from clinic.languages import JAVASCRIPT
from clinic.records import Edit

NEIGHBOURS = 12
BUILTINS = re.findall(
    r"\w+",
    """assert async_hooks buffer child_process cluster crypto dgram dns events fs http http2 https module net os path
    perf_hooks process querystring readline stream string_decoder timers tls tty url util v8 vm worker_threads zlib""",
)
COMPILED = {".mts": ".mjs", ".cts": ".cjs", ".mjs": ".mjs", ".cjs": ".cjs"}
FILE_COMMENT = re.compile(
    r"(?i)^///|@(ts-(no)?check|jsx|flow|license|file|module|\w+-environment)|copyright|spdx|-disable(?!-)"
)


class Style:
    def __init__(self, modules: Modules, path: str) -> None:
        self._modules, self._path = modules, path
        self._code = modules.snapshot.text(path)
        self._own = modules.outline(path).imports

    @cached_property
    def _samples(self) -> list[tuple[str, Statement]]:
        modules, path = self._modules, self._path
        others = sorted(modules.scripts, key=lambda other: (-closeness(path, other), other.count("/")))
        near = islice((one for one in others if one != path and "import " in modules.snapshot.text(one)), NEIGHBOURS)
        return [(file, statement) for file in (path, *near) for statement in modules.outline(file).imports]

    def _usual(self, votes: Iterable[tuple[str, bool]], default: bool) -> bool:
        """The file's own habit, or else that of its neighbours."""
        votes = list(votes)
        chosen = [vote for file, vote in votes if file == self._path] or [vote for _, vote in votes]
        return sum(chosen) * 2 > len(chosen) if chosen else default

    @cached_property
    def _internal(self) -> list[tuple[str, Statement, str]]:
        resolved = ((file, one, self._modules.resolve(file, one.specifier)) for file, one in self._samples)
        return [(file, one, target) for file, one, target in resolved if target and self._modules.holds(target)]

    def specifier(self, module: str) -> str:
        """For a file of the project, or a package."""
        modules, path = self._modules, self._path
        if module not in modules.snapshot.files:
            return module
        if known := next((one for one in self._own if modules.resolve(path, one.specifier) == module), None):
            return known.specifier
        alike = [row for row in self._internal if _climbs(row[0], row[2]) == _climbs(path, module)] or self._internal
        aliased = self._usual(((file, not one.specifier.startswith(".")) for file, one, _ in alike), False)
        return (aliased and self.alias(module)) or self.relative(module)

    def relative(self, module: str) -> str:
        written, here = f"/{self._as_written(module)}", f"/{posixpath.dirname(self._path)}"
        name = posixpath.relpath(written, here)
        if not name.strip("./") and written != f"/{posixpath.dirname(module)}":  # `utils.ts`, seen from `utils/`.
            name = f"{posixpath.relpath(posixpath.dirname(written), here)}/{posixpath.basename(written)}"
        name = name if re.match(r"\.\.?(/|$)", name) else f"./{name}"
        return name if self._modules.resolve(self._path, name) == module else f"{name}/index"

    def alias(self, module: str) -> str | None:
        names = [
            pattern.replace("*", middle)
            for pattern, targets in self._modules.config(self._path).aliases.items()
            for target in targets
            for written in (self._as_written(module), module)
            if (middle := wildcard(target, written)) is not None
        ]
        heads = {one.specifier.partition("/")[0] for _, one, _ in self._internal}
        working = (name for name in names if self._modules.resolve(self._path, name) == module)
        return min(working, key=lambda name: (name.partition("/")[0] not in heads, len(name)), default=None)

    def _as_written(self, module: str) -> str:
        if not self._modules.holds(module):
            return module
        stem, suffix = EXTENSION.sub("", module), posixpath.splitext(module)[1]
        option = self._modules.option
        strict = str(option(self._path, "moduleResolution") or option(self._path, "module")).lower()
        written = [(file, one.specifier) for file, one, _ in self._internal]
        if self._usual(((file, name.endswith((".ts", ".tsx", ".mts", ".jsx"))) for file, name in written), False):
            return module
        needed = bool(re.fullmatch(r"node(1[68]|2\d|next)", strict))
        if suffix in COMPILED or self._usual(((file, name.endswith(JAVASCRIPT)) for file, name in written), needed):
            return stem + COMPILED.get(suffix, ".js")
        indexes = ((f, one.specifier.endswith("/index")) for f, one, target in self._internal if "/index." in target)
        return stem if self._usual(indexes, False) else stem.removesuffix("/index")

    @cached_property
    def marks_types(self) -> bool:
        """Whether an import that only types use says `type`."""
        if self._path.endswith(JAVASCRIPT):
            return False
        marked = any(binding.type_only for _, statement in self._samples for binding in statement.bindings)
        return marked or self._modules.keeps_imports(self._path)

    @cached_property
    def prefixes_builtins(self) -> bool:
        named = ((file, one.specifier) for file, one in self._samples if one.specifier.split(":")[-1] in BUILTINS)
        return self._usual(((file, name.startswith("node:")) for file, name in named), True)

    def add(self, module: str, names: Sequence[tuple[str, Export]], *, type_only: bool) -> list[Edit]:
        """Import names from one module, each under its local name."""
        listed = sorted(
            (
                local if export.name == local else f"{export.name} as {local}"
                for local, export in names
                if _is_named(export)
            ),
            key=str.lower,
        )
        clauses = [f"* as {local}" if e.name == EVERYTHING else local for local, e in names if not _is_named(e)]
        edits = self._merge(module, listed, type_only) if listed else []
        if listed and not edits:
            tight = self._usual(
                ((f, one.braces.text()[1] not in " \n") for f, one in self._samples if one.braces), False
            )
            clauses.append(f"{{{', '.join(listed)}}}" if tight else f"{{ {', '.join(listed)} }}")
        if clauses:
            edits.append(self._statements(["type " * type_only + one for one in clauses], self.specifier(module)))
        return edits

    def _merge(self, module: str, items: list[str], type_only: bool) -> list[Edit]:
        own = [one for one in self._own if self._modules.target(self._path, one.specifier) == module]
        for statement in own:
            if statement.type_only == type_only and statement.braces and syntax.parts(statement.braces):
                return [self._listed(statement.braces, item) for item in items]
        inline = any(binding.type_only and not one.type_only for _, one in self._samples for binding in one.bindings)
        for statement in (one for one in own if not one.type_only and (inline or not type_only)):
            marked = [f"type {item}" if type_only else item for item in items]
            if statement.braces and syntax.parts(statement.braces):
                return [self._listed(statement.braces, item) for item in marked]
            if [binding.imported for binding in statement.bindings] == [DEFAULT] and not statement.braces:
                return [tree.insert(self._path, tree.end(statement.bindings[0].node), f", {{ {', '.join(marked)} }}")]
        return []

    def _listed(self, braces: SgNode, item: str) -> Edit:
        items = syntax.parts(braces)
        names, name = [tree.text(one, "name") for one in items], item.removeprefix("type ")
        lead = self._code[line_start(self._code, tree.start(items[-1])) : tree.start(items[-1])]
        gap = " " if lead.strip() else f"\n{lead}"
        order = next((key for key in (str.lower, str) if names == sorted(names, key=key)), None)
        later = next((one for one, own in zip(items, names, strict=True) if order and order(own) > order(name)), None)
        comma = items[-1].next()
        if later:
            return tree.insert(self._path, tree.start(later), f"{item},{gap}")
        line_end = self._code.find("\n", tree.end(items[-1]), tree.end(braces))
        if comma and comma.kind() == "," and gap != " " and line_end > 0:
            return tree.insert(self._path, line_end, f"{gap}{item},")
        return tree.insert(self._path, tree.end(items[-1]), f",{gap}{item}")

    def _statements(self, clauses: list[str], specifier: str) -> Edit:
        code = self._code
        single = self._usual(
            ((f, one.source.text()[0] == "'") for f, one in self._samples), code.count("'") > code.count('"')
        )
        closed = self._usual(((f, one.node.text().endswith(";")) for f, one in self._samples), ";" in code)
        quote = "'" if single else '"'
        line = "\n".join(f"import {clause} from {quote}{specifier}{quote}{';' * closed}" for clause in clauses)
        if not self._own:
            # By covering the next character, it makes other first imports wait until they can line up with this one.
            at = self._top()
            following = code[at : at + 1]
            return Edit(self._path, at, at + len(following), f"{line}\n\n" + following.strip("\n"))
        # After the others of its group, so that it loads no earlier than anything that the file counts on.
        leading = [one for one in self._own if tree.start(one.node) <= self._imports_end()]
        group = self._group(specifier)
        earlier = [one for one in leading if self._group(one.specifier) <= group or not one.bindings]
        first = leading[0].node
        if not earlier and not ((before := first.prev()) and before.kind() == "comment"):
            return tree.insert(self._path, tree.start(first), f"{line}\n")
        last = earlier[-1].node if earlier else first
        comment = re.compile(r"[ \t]*//.*").match(code, tree.end(last))
        return tree.insert(self._path, comment.end() if comment else tree.end(last), f"\n{line}")

    def _group(self, specifier: str) -> int:
        if specifier.startswith("."):
            return 3
        return 2 if self._modules.resolve(self._path, specifier) else int(not is_builtin(specifier))

    def _imports_end(self) -> int:
        after = (node for node in self._own[0].node.next_all() if node.kind() not in ("import_statement", "comment"))
        return next(map(tree.start, after), len(self._code))

    def _top(self) -> int:
        """Below the shebang, directives such as "use client" and the file's comments; above those of a statement."""
        code, top = self._code, 0
        for node in syntax.parse(self._path, code).children():
            directive = node.kind() == "expression_statement" and syntax.parts(node)[0].kind() == "string"
            if node.kind() not in ("comment", "hash_bang_line") and not directive:
                break
            rest = re.compile(r"[ \t]*(//.*)?(\n(\s*\n)?)?").match(code, tree.end(node))
            if rest and (node.kind() != "comment" or rest[3] or FILE_COMMENT.search(node.text())):
                top = rest.end()
        return top


def is_builtin(specifier: str) -> bool:
    return specifier.startswith("node:") or specifier.partition("/")[0] in BUILTINS


def _is_named(export: Export) -> bool:
    return export.name not in (DEFAULT, EVERYTHING)


def _climbs(path: str, target: str) -> bool:
    return closeness(path, target) < path.count("/")
