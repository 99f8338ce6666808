"""The scanner against Python's own parser, on the standard library and on damaged pieces of it."""

import ast
import os
import random
import sysconfig
import warnings
from pathlib import Path

from clinic.code import syntax
from clinic.fixers.python import scopes
from clinic.fixers.python.outline import scan
from clinic.source import Source

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "25"))
FILES = sorted(file for file in Path(sysconfig.get_path("stdlib")).glob("*.py") if file.stat().st_size < 20_000)
PIECES = [
    '"',
    "'''",
    '"""',
    "\\\n",
    "#",
    "(",
    ")",
    "\n",
    "\t",
    "é",
    "\nimport a.b as c\n",
    "\n    from . import (d,\n e)\n",
]


def samples(seed):
    chance = random.Random(seed)
    for _ in range(ROUNDS):
        text = chance.choice(FILES).read_text("utf-8")
        yield text
        for _ in range(3):
            at = chance.randrange(len(text))
            at = chance.choice([at, text.rfind("\n", 0, at) + 1])
            yield text[:at] + chance.choice(PIECES) + text[at + chance.choice([0, 0, 1, 40]) :]


def parsed(text):
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text)
        except SyntaxError:
            return None


def imports_of(module, text):
    """Those that start a line. The scanner leaves out the others, and so no fixer touches them."""
    lines = text.split("\n")
    for node in ast.walk(module):
        if isinstance(node, ast.Import | ast.ImportFrom) and not lines[node.lineno - 1][: node.col_offset].strip():
            origin = "." * node.level + (node.module or "") if isinstance(node, ast.ImportFrom) else None
            yield from ((origin or one.name, origin and one.name, one.asname) for one in node.names)


def test_it_finds_the_imports_and_definitions_that_python_does():
    for text in samples(1):
        found = scan(text)
        if module := parsed(text):
            imports = [(one.module, one.name, one.alias) for one in found.imports]
            assert sorted(imports, key=str) == sorted(imports_of(module, text), key=str), text
            defined = {node.name for node in module.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
            assert defined <= found.definitions.keys(), text


def test_an_excerpt_keeps_every_mention_of_a_name_and_what_each_can_see():
    def seen(root, name, others):
        uses = scopes.mentions(name, root)
        bound = [[one.start for one in scopes.bindings(other, use.node)] for use in uses[:3] for other in others]
        return [(use.start, use.binder) for use in uses], bound

    chance = random.Random(2)
    for text in samples(2):
        module = parsed(text)
        if names := sorted({node.id for node in ast.walk(module) if isinstance(node, ast.Name)} if module else ()):
            name, *others = chance.choices(names, k=4)
            excerpt = scopes.excerpt(Source("a.py", text.encode()), [name])
            assert seen(excerpt, name, others) == seen(syntax.parse("a.py", text), name, others), (name, text)


def test_a_tab_may_follow_a_keyword():
    found = scan("class\tA:\n\timport os\n")
    assert "A" in found.definitions
    assert found.imports[0].is_local


def test_text_that_never_closes_is_scanned_in_one_pass():
    """Each of these once took minutes."""
    for text in ("from a import (\n" * 20_000, "import " + "\\\n" * 100_000, '"\\' * 100_000):
        assert not scan(text).definitions
