"""What a module imports and defines. One pass of a pattern finds it, many times faster than a parser would."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal
from weakref import WeakKeyDictionary

from clinic.source import Source

Shape = Literal["module", "class", "function", "variable", "unknown"]
STRING = "|".join(
    rf"{q * 3}[^{q}\\]*(?:(?:\\.|{q}(?!{q * 2}))[^{q}\\]*)*{q * 3}|{q}[^{q}\\\n]*(?:\\.[^{q}\\\n]*)*{q}?" for q in "\"'"
)
GAP = r"(?:[ \t]|\\\n)"
TOKEN = re.compile(
    rf"""{STRING}|\#[^\n]*|\n(?P<indent>[ \t]*+)(?:
        (?P<statement>(?P<lazy>lazy{GAP}++)?(?:from{GAP}*+(?P<module>[\w.]+){GAP}*+)?import\b{GAP}*+
            (?P<names>\((?:\#[^\n]*|[^()\#])*+\)|(?:{GAP}*+[^\s;\#\\])+))
        |(?:async{GAP}++)?(?P<keyword>def|class){GAP}++(?P<defined>\w+)
        |(?P<block>if|elif|else|try|except|finally|with|for|while)\b
        |(?:type[ ])?(?P<assigned>\w+(?:,[ ]*\w+)*)(?:[ ]+=[^=]|:[ ]|(?<=\w)(?P<tight>=))
        |(?<=\n)[\w@])""",
    re.VERBOSE | re.DOTALL,
)
BODY = re.compile(rf"""(?:[^"'#\n]+|{STRING}|#[^\n]*|\n(?![\w@])|["'])*+""", re.DOTALL)
ALIAS = re.compile(rf"#[^\n]*|([\w.]+|\*)(?:{GAP}+as{GAP}+(\w+))?")
VERSION = re.compile(r"sys\.version_info >= \(3, (\d+)")
TYPE_CHECKING = re.compile(r"if [\w.]*TYPE_CHECKING\b")
LOCAL = re.compile(r"(?:def|async|class)\b|if __name__")
NEVER = 1000  # In place of a version, for a name that only type checkers see.
LISTED = re.compile(r"^[ \t]*__all__\b[^=(\n]*[=(]\s*[\[(]((?:#[^\n]*|[^\])#])*+)", re.MULTILINE)


@dataclass(frozen=True)
class Import:
    """One name of an import statement. `name` is None in the form `import module`."""

    module: str
    name: str | None = None
    alias: str | None = None
    span: tuple[int, int] = (0, 0)
    statement: tuple[int, int] = (0, 0)
    blocks: tuple[str, ...] = ()  # The first lines of the blocks around it, outermost first.
    lazy: bool = False

    @cached_property
    def bound(self) -> str:
        return self.alias or self.name or self.module.partition(".")[0]

    @property
    def item(self) -> str:
        return (self.name or self.module) + (f" as {self.alias}" if self.alias else "")

    def __str__(self) -> str:
        start = f"from {self.module} import" if self.name else "import"
        return f"{'lazy ' * self.lazy}{start} {self.item}"

    @property
    def is_local(self) -> bool:
        return _is_local(self.blocks)

    @property
    def is_typing_only(self) -> bool:
        return any(map(TYPE_CHECKING.match, self.blocks))

    @property
    def is_tried(self) -> bool:
        return any(re.match(r"try|except|with .*suppress", block) for block in self.blocks)


@dataclass(frozen=True)
class Definition:
    shape: Shape
    start: int


@dataclass
class Outline:
    imports: list[Import] = field(default_factory=list)
    definitions: dict[str, Definition] = field(default_factory=dict)  # Those that importing the module makes.
    bodies: list[tuple[int, int]] = field(default_factory=list)  # Of top-level functions and classes, from the name on.
    listed: frozenset[str] = frozenset()  # In `__all__`.
    since: dict[str, int] = field(default_factory=dict)  # The minor version of Python 3 that first has a name.


_outlines: WeakKeyDictionary[Source, Outline] = WeakKeyDictionary()


def outline(source: Source) -> Outline:
    if source not in _outlines:
        _outlines[source] = scan(source.text)
    return _outlines[source]


def scan(text: str) -> Outline:
    found, blocks = Outline(), list[tuple[int, str]]()
    for token in _tokens(text, found.bodies):
        indent, start = len(token["indent"]), token.end("indent") - 1
        while blocks and blocks[-1][0] >= indent:
            blocks.pop()
        around, names = tuple(line for _, line in blocks), []
        if token["statement"]:
            found.imports += (new := list(_imports(token, around)))
            names = [one.bound for one in new]
        elif not indent or (blocks and not token["tight"] and not _is_local(around)):
            shape: Shape = "class" if token["keyword"] == "class" else "function" if token["keyword"] else "variable"
            for name in (names := re.findall(r"\w+", token["defined"] or token["assigned"] or "")):
                found.definitions.setdefault(name, Definition(shape, start))
        version = _version(around) if names and around else 0
        for name in names:
            found.since[name] = min(version, found.since.get(name, version))
        if token["keyword"] or token["block"]:
            blocks.append((indent, text[start : start + 60].partition("\n")[0]))
    if "__all__" in found.definitions:
        found.listed = frozenset(re.findall(r"""["'](\w+)["']""", "".join(LISTED.findall(text))))
    return found


def _tokens(text: str, bodies: list[tuple[int, int]]) -> Iterator[re.Match[str]]:
    """The starts of lines that matter. Most of a file is the bodies of definitions, where only an import does."""
    at, text = 0, f"\n{text}"
    while token := TOKEN.search(text, at):
        at = token.end()
        if token["indent"] is not None:
            yield token
        if token["keyword"] and not token["indent"] and (body := BODY.match(text, at)):
            bodies.append((at - 1, body.end() - 1))
            at = at if text.find("import", at, body.end()) >= 0 else body.end()


def _version(blocks: tuple[str, ...]) -> int:
    if any(map(TYPE_CHECKING.match, blocks)):
        return NEVER
    return max(map(int, VERSION.findall(" ".join(blocks))), default=0)


def _imports(token: re.Match[str], blocks: tuple[str, ...]) -> Iterator[Import]:
    statement = token.start("statement") - 1, token.end("statement") - 1
    for item in ALIAS.finditer(token.string, *token.span("names")):
        if item[1]:
            module, name = (token["module"], item[1]) if token["module"] else (item[1], None)
            span = item.start() - 1, item.end() - 1
            yield Import(module, name, item[2], span, statement, blocks, bool(token["lazy"]))


def _is_local(blocks: tuple[str, ...]) -> bool:
    return any(map(LOCAL.match, blocks))
