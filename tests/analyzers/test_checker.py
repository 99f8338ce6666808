"""Whatever has happened to a project, warm servers and cached findings give a cold run's answer."""

import os
import random
import re
import sys

import pytest

from clinic import scope
from clinic.analyzers.checker import Checker
from clinic.session import Keeper
from clinic.verify.compare import compare, match
from clinic.workspace.project import open_project
from clinic.workspace.workspace import Workspace
from tests.repo import COMPILER_OPTIONS

NAMES = "abcde"
STEPS = int(os.environ.get("PROPERTY_STEPS", "16"))
SEEDS = range(int(os.environ.get("PROPERTY_SEEDS", "1")))
TYPESCRIPT = [
    "export function f(): number { return 1; }",
    "export function f(): number { return 'body'; }",
    "export function f(): string { return ''; }",
    "export function f() { return 1; }",
    "export function f() { return ''; }",
    "export * from './OTHER';",
    "export * from '@/OTHER';",
    "import { f } from './OTHER';\nexport const n: number = f();",
    "import { f as g } from './OTHER';\nexport function f() { return g(); }",
    "import * as m from './OTHER';\nexport const n: number = m.f() + m.extra;",
    "export function f(): number { return 1; }\nexport const extra = 1;",
    "export const n: number = SHARED;",
    "declare const SHARED: number;",
    "export {};\ndeclare global { const SHARED: string }",
    "import '../loose/globals';\nexport const loose = 1;",
    "export { f } from 'dependency';",
    "export { f } from './generated';",
    "export function f(x) { return x; }",
    "export const = ;",
    "const own = 1;\nexport function f() { return own; }",
    "const own = '';\nexport function f() { return own; }",
    "import * as m from './OTHER';\nexport const all: Record<string, () => unknown> = m;",
    "export * as f from './OTHER';",
    "import * as m from './OTHER';\nexport default m;",
    "import m from './OTHER';\nexport const all: Record<string, () => number> = m;",
    "import { f } from './OTHER';\nexport const all: Record<string, () => number> = f;",
    "export { f as default } from './OTHER';",
    "export { default as f } from './OTHER';",
    "export const n: Promise<number> = import('./OTHER').then((m) => m.f());",
]
PYTHON = [
    "def f() -> int:\n    return 1",
    "def f() -> int:\n    return nope",
    "def f() -> str:\n    return ''",
    "def f():\n    return 1",
    "def f():\n    return ''",
    "from .OTHER import *",
    "from pkg.OTHER import f as f",
    "from . import OTHER\n\nOTHER.f().upper()",
    "from .OTHER import f as g\n\ndef f():\n    return g()",
    "import pkg.OTHER\n\npkg.OTHER.f().upper()",
    "class f:\n    def set(self) -> None:\n        self.upper = str",
    "class f:\n    def set(self) -> None:\n        self.lower = str",
    "class f:\n    def set(self):\n        self.upper = 1",
    "class f:\n    def set(self):\n        self.upper = str",
    "from dependency import f as f",
    "from .generated import f as f",
    "from .OTHER import f as g\n\nf = []\nsize = f.append(g())",
    "from .OTHER import f as g\n\nif g():\n    f = g\nelse:\n    f = None",
    "from . import OTHER as f",
    "from .OTHER import f\n\nf.f().upper()",
    "import os, sys\n\ndef f(:",
]


class Project:
    def __init__(self, repo, version, seed):
        self.repo, self.dice = repo, random.Random(seed)
        self.folder, self.suffix, self.texts = ("src", ".ts", TYPESCRIPT) if version else ("pkg", ".py", PYTHON)
        if version:
            repo.typescript(version).write({"loose/globals.ts": "export {};\ndeclare global { var SHARED: number }\n"})
            self.dependency = "node_modules/dependency/index.ts"
        else:
            repo.run(sys.executable, "-m", "venv", "--without-pip", ".venv")
            self.dependency = next(repo.root.glob(".venv/lib/*/site-packages")) / "dependency.py"
        repo.write({".gitignore": "node_modules\n.venv\ngenerated.*\n", self.path("__init__"): self.texts[0]})
        self.change_settings()
        for name in NAMES:
            self.edit(name)
        repo.commit()

    def path(self, name=None):
        return f"{self.folder}/{name or self.dice.choice(NAMES)}{self.suffix}"

    def edit(self, name=None):
        self.repo.write(
            {self.path(name): self.dice.choice(self.texts).replace("OTHER", self.dice.choice(NAMES)) + "\n"}
        )

    def append(self):
        name = self.dice.choice(["extra", f"fresh{self.dice.randrange(999)}"])
        with (self.repo.root / self.path()).open("a") as file:
            file.write(
                f"{name} = 1\n" if self.suffix == ".py" else f"{self.dice.choice(['export ', ''])}const {name} = 1;\n"
            )

    def edit_body(self):
        file, value = self.repo.root / self.path(), self.dice.choice(["1", "''", "str"])
        if file.exists():
            file.write_text(re.sub(r"(return |upper = )(1|''|str)", rf"\g<1>{value}", file.read_text()))

    def change_settings(self):
        options = COMPILER_OPTIONS | {"strict": self.dice.random() < 0.5, "paths": {"@/*": ["./src/*"]}}
        if self.suffix == ".ts":
            self.repo.write({"tsconfig.json": {"compilerOptions": options, "include": ["src"]}})
        else:
            self.repo.write(
                {"pyproject.toml": self.dice.choice(["", "[tool.pyrefly]", "[tool.ruff]\nlint.select = ['E']"])}
            )

    def step(self):
        repo, dice = self.repo, self.dice
        steps = [
            *[self.edit] * 7,
            *[self.edit_body] * 3,
            lambda: (self.edit(), repo.git("add", "-A"), self.edit()),
            lambda: (self.edit(), repo.commit()),
            lambda: (repo.root / self.path()).unlink(missing_ok=True),
            lambda: repo.run("mv", self.path(), self.path()),
            lambda: repo.git("checkout", "-qf", dice.choice(repo.git("rev-list", "--reflog", "HEAD").split())),
            lambda: repo.write({dice.choice([self.dependency, self.path("generated")]): dice.choice(self.texts[:3])}),
            self.change_settings,
            self.append,
            self.append,
        ]
        dice.choice(steps)()


def cold_answers(project):
    """From whole checks by new analyzers, with nothing carried from one snapshot to another."""

    def everything(pick):
        checker = Checker(Workspace(project))
        try:
            snapshot = pick(checker.workspace)
            return snapshot, checker.check(snapshot).findings
        finally:
            checker.close()

    head, old = everything(lambda workspace: workspace.commit(workspace.git.commit("HEAD")))
    index, new = everything(Workspace.index)
    kept = set(match(old, new, head, index).values())
    return summary(everything(lambda workspace: workspace.worktree)[1]), summary(f for f in new if f not in kept)


def summary(findings):
    return sorted(
        (finding.path, finding.line, finding.col, finding.source, finding.rule, finding.message) for finding in findings
    )


def answers(keeper, project):
    checker = keeper.take(project)
    staged = scope.staged(checker.workspace)
    new = compare(checker, staged.bases[0], staged.snapshot).new
    found = checker.check(checker.workspace.worktree).findings
    keeper.release()
    return summary(found), summary(new)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("version", [None, 7, 5], ids=["python", "typescript7", "typescript5"])
def test_warm_and_cached_results_equal_cold_ones(repo, version, seed):
    subject, warm, project = Project(repo, version, seed), Keeper(), open_project([repo.root])
    cache, aside = project.tree_state / "findings", project.tree_state / "aside"
    try:
        for step in range(STEPS // 5 if version == 5 else STEPS):
            subject.step()
            results = answers(warm, project), answers(Keeper(lasting=False), project)
            cache.rename(aside)
            expected = cold_answers(project)
            aside.rename(cache)
            assert results == (expected, expected), f"step {step}"
    finally:
        warm.drop()


BODIES = {
    "lib.py": "import a, b\ndef f(n):\n    return a.E()\nclass K:\n    def __init__(self):\n        self.x = [1]\n",
    "a.py": "class E:\n    own = 1\n",
    "b.py": "class E: ...\n",
    "src/lib.ts": """import * as a from './a'; import * as b from './b';
export default function f<T>(n: T) { return { n, e: new a.E() }; }
export const K = () => () => ({ x: [1] });
""",
    "src/a.ts": "export class E { own = 1 }\n",
    "src/b.ts": "export class E {}\n",
}
PYTHON_USER = "from lib import f, K\nf(1).own, K().x[0].real\n"
SCRIPT_USER = "import f, { K } from './lib';\nf(1).e.own, K()().x[0].toFixed();\n"


@pytest.mark.parametrize("version", [None, 7, 5], ids=["python", "typescript7", "typescript5"])
def test_a_body_edit_goes_no_further_while_the_inferred_types_stay(repo, version):
    library, user, text = (
        ("src/lib.ts", "src/use{}.ts", SCRIPT_USER) if version else ("lib.py", "use{}.py", PYTHON_USER)
    )
    files = {path: text for path, text in BODIES.items() if path.endswith(library[-3:])}
    (repo.typescript(version) if version else repo).commit(files | {user.format(n): text for n in range(3)})
    warm, project = Keeper(), open_project([repo.root])
    edits = {("return", "n; return"): False, ("[1]", "[2, 3]"): False, ("a.E", "b.E"): True, ("[1]", "['']"): True}
    try:
        for (old, new), reaches in edits.items():
            repo.write({library: BODIES[library].replace(old, new)})
            checker = warm.take(project)
            found = checker.check_change(checker.workspace.head, checker.workspace.worktree).by_path
            assert (user.format(0) in found, bool(found.get(user.format(0)))) == (reaches, reaches), new
    finally:
        warm.drop()
