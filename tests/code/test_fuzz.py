"""The readers of source and settings, on damaged input: against a reference where there is one, and never a crash."""

import ast
import json
import warnings
from contextlib import suppress

from clinic.code import syntax
from clinic.code.imports import Hold, imported, script_holds
from clinic.code.inferred import inferred_places
from clinic.code.spread import change_in
from clinic.code.tsconfig import TsProjects
from clinic.errors import ClinicError
from clinic.settings import Settings, build, matches
from clinic.source import Source
from clinic.workspace.project import open_project
from clinic.workspace.workspace import Workspace
from tests import mutants
from tests.code.test_reach import FILES

PYTHON = """import a.b as c, d  # (one
from e.f import (g,  # two)
    h as i)
from j \\
    import k; import l
if m: from n import *
text = '''import (
'''
import é
"""
SCRIPT = """import a, { b as c, /* } */ default as d } from "./one";
import type E from './two'
import * as f from "./three"; export * from "./four";
export * as g from "./five";
export { default, // "
  h } from "./six";
import from from "./seven";
const i = await import(/* lazy */ "./eight");
"""
PIECES = ["\n", "\r\n", " ", "\t", "\\\n", "#", "//", "/* */", ";", "(", ")", "{", "}", "'", '"', "`", "type ", "é"]


def test_fuzz_python_imports_against_pythons_parser():
    valid = 0
    for text in mutants.texts([PYTHON], PIECES, 1500):
        source = Source("m.py", text.encode())
        found = imported(source)
        with suppress(SyntaxError), warnings.catch_warnings(action="ignore"):
            for node in ast.walk(ast.parse(source.text)):
                if isinstance(node, ast.Import):
                    assert {alias.name for alias in node.names} <= found, text
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    assert {f"{node.module}.{alias.name}".removesuffix(".*") for alias in node.names} <= found, text
            valid += 1
    assert valid > 100


def test_fuzz_script_imports_against_tree_sitter():
    valid = 0
    for text in mutants.texts([SCRIPT], PIECES, 1000):
        source = Source("m.ts", text.encode())
        holds, root = script_holds(source), syntax.parse("m.ts", source.text)
        if root.kind() == "ERROR" or root.find(kind="ERROR"):
            continue
        valid += 1
        for node in root.children():
            specifier = origin.text()[1:-1] if (origin := node.field("source")) else ""
            if not specifier.replace("./", "").isalpha() or origin.text()[-1] not in "'\"":
                continue
            assert specifier in imported(source), text
            names = {hold.name for own, hold in holds if own == specifier}
            wanted = node.find_all(
                kind="identifier", inside={"any": [{"kind": "namespace_import"}, {"kind": "import_clause"}]}
            )
            assert {name.text() for name in wanted} <= names or (specifier, Hold("unknown")) in holds, text
    assert valid > 100


def test_fuzz_edits_to_a_module():
    for path in ("lib.py", "lib.ts"):
        old = Source(path, FILES[path].encode())
        for text in mutants.texts([FILES[path], PYTHON, SCRIPT], PIECES, 60):
            new = Source(path, text.encode())
            assert change_in(new, new) is not None
            assert (change_in(old, new) is None) == (change_in(new, old) is None), text
            if places := inferred_places(old, new) if path.endswith(".py") else None:
                assert len(places[0]) == len(places[1])


def test_fuzz_tsconfig(repo):
    options = {"baseUrl": ".", "paths": {"@/*": ["src/*"]}, "outDir": "out", "allowJs": True}
    config = {"extends": ["./base"], "compilerOptions": options, "references": [{"path": "."}]}
    config |= {"include": ["src/**/*"], "exclude": ["*.js"], "files": ["a.ts"]}
    start = Workspace(open_project([repo.write({"base.json": {"extends": "./tsconfig"}}).root])).worktree
    for table in mutants.documents([config], 300):
        projects = TsProjects(start.with_files({"tsconfig.json": json.dumps(table).encode()}), repo.root)
        assert isinstance(projects.nearest("src/a.ts").aliases, dict)


def test_fuzz_settings():
    table = {"exclude": ["a/*"], "ignore": ["F401:b"], "timeout": 1, "verify": {"command": "x"}, "model": {"budget": 1}}
    table |= {"sarif": {"tool": {"command": ["x"], "files": ["*.c"]}}}
    for damaged in mutants.documents([table], 300):
        with suppress(ClinicError):
            assert build(Settings, damaged, "clinic.toml").excludes("a/b") in (True, False)


def test_fuzz_patterns_against_git(repo):
    paths = ["a.py", "b/a.py", "b/c/a.py", "b/c/d.ts", "c/b/ab.py", "ab/c.py"]
    repo.write(dict.fromkeys(paths, ""))
    for pattern in set(mutants.texts(["b/c", "*.py", "/a.py", "b/**/a.py", "a?"], ["*", "?", "a", "b", "c/"], 60)):
        if pattern.strip("/") and "//" not in pattern:
            ignored = repo.git("ls-files", "--others", "--ignored", f"--exclude={pattern}").split()
            assert {path for path in paths if matches(path, (pattern,))} == set(ignored) - {".gitignore"}, pattern
