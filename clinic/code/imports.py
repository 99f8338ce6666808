"""What a file imports, read from its text. A parser would be many times slower, and finding too much does no harm."""

import posixpath
import re
from collections import Counter
from collections.abc import Container, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from clinic.code.tsconfig import join
from clinic.languages import PYTHON
from clinic.source import Source

PYTHON_ORIGIN = re.compile(r"\s*(?:lazy\s+)?(?:from\b([\w.\s]+))?")
PYTHON_NAMES = re.compile(r"(?:[ \t]|\\\n)*+(?:\((?:#.*+|[^)#])*+|(?:\\\n|[^\n;#])*+)")
LONGEST_ORIGIN = 300

COMMENT = r"//.*+|/\*(?s:.{0,2000}?)\*/"
SPECIFIER = re.compile(rf"""(?:from|import|require|module|path\s*=)(?:\s|\(|{COMMENT})*+["'`]([^"'`\n]+)["'`]""")
CLAUSE = re.compile(
    r"(import|export)\b\s*+(?:type\s++(?!from\s*[\"']))?"
    r"(?:(?!from\s*[\"'])([\w$]++)\s*+,?\s*+)?"  # The default export,
    rf"(\*\s*+(?:as\s++[\w$]++)?|\{{(?:[\s\w$,]|{COMMENT})*+}})?"  # then the whole module or a list.
    r"""\s*+from\s*+["']([^"'\n]+)["']"""
)


class Hold(NamedTuple):
    """A way of importing that does not spell out the names which it depends on."""

    kind: Literal["module", "default", "star", "unknown"]
    name: str = ""  # What the importer calls the module, or its default export.
    passes_on: bool = False  # It is exported again.


def imported(source: Source) -> set[str]:
    if source.path.endswith(PYTHON):
        return {module for module, _ in python_imports(source)}
    return set(SPECIFIER.findall(source.text))


@lru_cache(maxsize=4096)
def python_imports(source: Source) -> list[tuple[str, Hold | None]]:
    """All that may be a module: a dotted name, or for a relative import a path. Importing `a.b` also binds `a`."""
    found: list[tuple[str, Hold | None]] = []
    for origin, names in _python_statements(source.text):
        module = origin.lstrip(".")
        level = len(origin) - len(module)
        base = "/" + join(source.path, "/".join([".."] * level + module.split("."))) if level else origin
        found += [(base, Hold("star") if "*" in names else None)] if origin else []
        for name, alias in re.findall(r"([\w.]+)(?:\s+as\s+(\w+))?", names):
            if origin:
                found.append((posixpath.join(base, name) if level else f"{base}.{name}", Hold("module", alias or name)))
            else:
                parts = name.split(".")
                found += [(".".join(parts[: n + 1]), Hold("module", part)) for n, part in enumerate(parts)]
                found += [(name, Hold("module", alias))] if alias else []
    return found


def submodules_used(source: Source, packages: Container[str]) -> Iterator[str]:
    """After `import a`, checkers follow `a.b` into a submodule that the file never imports."""
    for module, hold in set(python_imports(source)):
        mark = "/" if module.startswith("/") else "."
        if hold and hold.kind == "module" and module.rpartition(mark)[2] in packages:
            for dotted in set(re.findall(rf"{re.escape(hold.name)}\.([\w.]+)", source.text)):
                parts = dotted.split(".")
                yield from (mark.join([module, *parts[: n + 1]]) for n in range(len(parts)))


def _python_statements(text: str) -> Iterator[tuple[str, str]]:
    """The origin and the names of all that looks like an import."""
    for keyword in re.finditer(r"import\b", text):
        lead = text[max(keyword.start() - LONGEST_ORIGIN, 0) : keyword.start()].replace("\\\n", " ")
        origin = PYTHON_ORIGIN.fullmatch(re.split(r"[\n;:]", lead)[-1])
        if origin and (names := PYTHON_NAMES.match(text, keyword.end())):
            listed = ".".join(map(str.strip, re.sub(r"#.*|\\", "", names[0]).split(".")))
            yield "".join((origin[1] or "").split()), listed


@lru_cache(maxsize=4096)
def script_holds(source: Source) -> list[tuple[str, Hold]]:
    """By specifier. One that is not in a plain `import … from` or `export … from` is held in an unknown way."""
    clauses = CLAUSE.findall(source.text)
    others = Counter(SPECIFIER.findall(source.text)) - Counter(specifier for *_, specifier in clauses)
    found = [(specifier, Hold("unknown")) for specifier in others]
    for keyword, default, rest, specifier in clauses:
        names, passes_on = re.sub(COMMENT, " ", rest), keyword == "export"
        defaults = [default] if default else []
        defaults += [
            name or "default" for name in re.findall(r"[{,]\s*(?:type\s+)?default\b(?:\s+as\s+([\w$]+))?", names)
        ]
        found += [(specifier, Hold("default", name, passes_on)) for name in defaults]
        if whole := re.match(r"\*\s*(?:as\s+([\w$]+))?", names):
            found.append((specifier, Hold("module", whole[1], passes_on) if whole[1] else Hold("star")))
    return found
