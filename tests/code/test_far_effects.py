"""Edits to `lib` that break `use` by an indirect route, and edits that must stop at `lib`, against the real checkers.

`«old¦new»` marks the edit. Each case has a folder of its own in one project.
"""

import re
from contextlib import closing

import pytest

from clinic.analyzers.checker import Checker
from clinic.code.reach import affected
from clinic.workspace.project import open_project
from clinic.workspace.workspace import Workspace
from tests.repo import Repo


def ts(lib, use="const n: number = f();", **others):
    use = use if use.startswith("import") else f"import {{ f }} from './lib';\n{use}"
    # With few importers, the analyzer is never asked whether the types stayed the same.
    files = {"lib.ts": lib, "use.ts": use} | {f"star{n}.ts": "export * from './lib';" for n in range(3)}
    return files | {name.replace("_", "."): text for name, text in others.items()}


def py(lib, use="from .lib import items\nitems[0].real", **others):
    files = {"__init__.py": "", "lib.py": lib, "use.py": use} | {f"star{n}.py": "from .lib import *" for n in range(3)}
    return files | {f"{name}.py": text for name, text in others.items()}


CLOSURE = "let c: number | null = 1;\nexport const f = () => c;\n"
TYPED = "def f() -> «int¦str»: ..."
BREAKING = {
    "inferred": ts("export function f() { return «1¦''»; }"),
    "var": ts("export var f = function () { return «1¦''»; };"),
    "interface": ts(
        "interface O { a: number }\nexport function f() { const o«¦: O» = { a: 1 }; return o; }",
        "const r: Record<string, unknown> = f();",
    ),
    "interface_in_method": ts(
        "interface O { a: number }\nexport class f { m() { const o«¦: O» = { a: 1 }; return o; } }",
        "const r: Record<string, unknown> = new f().m();",
    ),
    "namespace": ts(
        "export namespace f { const p = () => «1¦''»; export type T = ReturnType<typeof p>; export const z = 1; }",
        "const n: f.T = 1;",
    ),
    "this": ts("export function f() { return function («¦this: Date») {}; }", "f()();"),
    "let_in_typed": ts(CLOSURE + "export function reset(): void { «¦c = null;» }"),
    "let_in_untyped": ts(CLOSURE + "export function reset() { «¦c = null;» }"),
    "let_in_new": ts(CLOSURE + "«¦export function reset(): void { [c] = [null]; }»"),
    "javascript_barrel": ts(
        "export const a = «1¦''»;",
        "import { all } from './barrel';\nconst n: Record<string, number> = all;",
        barrel_js="export * as all from './lib';",
    ),
    "declared_barrel": ts(
        "export default «1¦''»;",
        "import { one } from './barrel';\nconst n: number = one;",
        barrel_d_ts="export { default as one } from './lib';",
    ),
    "package": py(TYPED, "import src.package\nsrc.package.lib.f().real"),
    "relative_package": py(TYPED, "from .. import relative_package as p\np.lib.f().real"),
    "first_use": py("items = []\ndef f() -> None:\n    items.append(«1¦''»)"),
    "first_use_in_method": py("items = {}\nclass K:\n    def f(self):\n        items[0] = «1¦''»"),
    "first_use_elsewhere": py(
        TYPED,
        "from .middle import items\nitems[0].real",
        middle="from .lib import f\nitems = list()\ndef g() -> None:\n    items.append(f())",
    ),
    "keys": py("def f():\n    return {'«a¦b»': 1}\ndef g(a): ...", "from .lib import f, g\ng(**f())"),
    "made_class": py(
        "from collections import namedtuple\ndef f():\n    P = namedtuple('P', '«a¦b»')\n    return P(1)",
        "from .lib import f\nf().a",
    ),
}
HARMLESS = {
    "same_function": ts("export function f() { return «1¦2 + 1»; }"),
    "same_class": ts("export class f { m() { return «1¦2 + 1»; } }", ""),
    "same_object": ts("export const f = { m() { return { a: «1¦2» }; } };", ""),
    "same_let": ts("let c = 0;\nexport function f(): number { c++; return «1¦2»; }"),
    "same_items": py("items = []\ndef f():\n    items.append(«1¦2»)"),
}
CASES = BREAKING | HARMLESS


def side(number):
    files = {f"src/{name}/{path}": text for name, case in CASES.items() for path, text in case.items()}
    return {path: re.sub("«(.*?)¦(.*?)»", rf"\{number}", text) + "\n" for path, text in files.items()}


@pytest.fixture(scope="module")
def checker(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("far")).typescript(allowJs=True, noUnusedLocals=False)
    repo.commit(side(1) | {"pyrefly.toml": "", "src/__init__.py": ""}).write(side(2))
    with closing(Checker(Workspace(open_project([repo.root]), lasting=True))) as checker:
        yield checker


def reach(checker, name):
    """Of this case's edit alone."""
    workspace, python = checker.workspace, "lib.py" in CASES[name]
    lib = f"src/{name}/lib.{'py' if python else 'ts'}"
    analyzer = next(one for one in checker.known if one.name == ("pyrefly" if python else "tsc"))
    old = {**workspace.worktree.files, lib: workspace.head.files[lib]}
    found = affected(workspace, old, workspace.worktree, analyzer.follows, analyzer.keeps_types)
    return {path.split("/")[-1].partition(".")[0] for path in found}


def test_each_breaking_edit_does_break(checker):
    def broken(snapshot):
        with closing(Checker(checker.workspace)) as cold:
            results = cold.check(snapshot)
        assert not results.faults
        return {f.path.split("/")[1] for f in results.findings if "/use." in f.path and f.source != "ruff"}

    assert broken(checker.workspace.head) == set()
    assert broken(checker.workspace.worktree) == BREAKING.keys()


@pytest.mark.parametrize("name", BREAKING)
def test_a_breaking_edit_reaches_the_user(checker, name):
    assert "use" in reach(checker, name)


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_edit_stops(checker, name):
    assert reach(checker, name) == {"lib"}
