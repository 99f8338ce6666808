"""Whatever has happened to a project, ESLint and pyright kept warm give the answer of their own commands."""

import json
import os
import random
from pathlib import Path

import pytest

from clinic.session import Keeper
from clinic.workspace.project import open_project
from tests import tools
from tests.analyzers.test_checker import PYTHON, SEEDS

NAMES = "abcde"
ROUNDS = int(os.environ.get("PROPERTY_ROUNDS", "2"))
SCRIPTS = [
    "export function f(): number { return 1; }",
    "export async function f() { return 1; }",
    "export default 1;\nexport const f = () => Promise.resolve();",
    "export * from './OTHER';",
    "import { f } from './OTHER';\nf();",
    "import { f as g } from './OTHER';\nexport function f() { return g(); }",
    "import d, * as m from './OTHER';\nm.f(d);\nexport const n = m.extra;",
    "import { f } from './ignored';\nf();\nexport { f };",
    "import './look.css';\nshared();",
    "declare function shared(): Promise<void>;",
    "let plain = 1;\nString(plain);",
    "export const = ;",
]
RULES = ["@typescript-eslint/no-floating-promises", "import/no-cycle", "import/no-unresolved", "import/default"]
RULES += ["import/namespace", "prefer-const", "own/echo"]
ESLINT = """
import imports from 'eslint-plugin-import';
import ts from 'typescript-eslint';
import own from './tools/own.mjs';

export default [{ignores: ['src/ignored.ts', 'tools']}, {
  files: ['**/*.ts'],
  languageOptions: {parser: ts.parser, parserOptions: PROGRAM},
  plugins: {'@typescript-eslint': ts.plugin, import: imports, own},
  settings: {'import/extensions': ['.ts'], 'import/resolver': {node: {extensions: ['.ts']}}},
  rules: RULES,
}];
"""
# A plugin that clinic cannot know, and that remembers a file for good.
OWN = """
import { readFileSync } from 'fs';
let said;
const Program = (context) => (node) => context.report({node, message: 'WORD' + (said ??= readFileSync('word.txt'))});
export default {rules: {echo: {create: (context) => ({Program: Program(context)})}}};
"""


class Linted:
    name, texts, path = "eslint", SCRIPTS, "src/{}.ts"

    def __init__(self, repo, dice, _):
        self.repo, self.dice = repo, dice
        packages = "eslint@9.39.4", "typescript-eslint@8.80.0", "eslint-plugin-import@2.32.0", tools.TYPESCRIPT[5]
        options = {"strict": True, "lib": ["es5", "es2015.promise"], "types": []}
        repo.link_packages(tools.npm(*packages))
        repo.write({"tsconfig.json": {"compilerOptions": options, "include": ["src"]}})

    def side_files(self):
        pick = self.dice.choice
        settings = ESLINT.replace("PROGRAM", pick(["{project: true}", "{projectService: true}"]))
        return {
            "eslint.config.mjs": settings.replace("RULES", str(dict.fromkeys(self.dice.sample(RULES, 6), 2))),
            "tools/own.mjs": OWN.replace("WORD", pick(NAMES)),
            "word.txt": pick(["one", "three"]),
            "src/ignored.ts": pick(SCRIPTS[:2]),
            "src/look.css": "",
        }

    def command(self):
        for result in json.loads(self.repo.run("node_modules/.bin/eslint", "--format=json", "src").stdout):
            yield from ((result["filePath"], row["line"], row["message"]) for row in result["messages"])


class Typed:
    name, texts, path = "pyright", PYTHON, "pkg/{}.py"

    def __init__(self, repo, dice, checker):
        self.repo, self.dice, self.based = repo, dice, checker == "basedpyright"
        if self.based:
            (repo.root / ".venv").symlink_to(tools.pypi("basedpyright==1.40.3"))
        else:
            repo.link_packages(tools.npm(os.environ.get("PROPERTY_PYRIGHT", "pyright@1.1.414")))
        repo.write({"pkg/__init__.py": "", "pyrightconfig.json": {"extends": "base.json", "include": ["pkg"]}})

    def side_files(self):
        pick = self.dice.choice
        modes = ["standard", "strict", *["recommended"] * self.based]
        return {
            "base.json": {"typeCheckingMode": pick(modes)},
            "pkg/generated.py": pick(PYTHON[:3]),
            "dependency.py": pick(PYTHON[:3]),
        }

    def command(self):
        done = self.repo.run(".venv/bin/basedpyright" if self.based else "node_modules/.bin/pyright", "--outputjson")
        levels = ("error", "warning") if "recommended" in self.repo.read("base.json") else ("error",)
        for row in json.loads(done.stdout)["generalDiagnostics"]:
            if row["severity"] in levels:
                yield row["file"], row.get("range", {"start": {"line": 0}})["start"]["line"] + 1, row["message"]


def plain(root, rows):
    def message(text):
        return text.replace(f"{root}/", "").replace("\xa0", " ").strip()

    return sorted({(Path(root, path).relative_to(root).as_posix(), line, message(text)) for path, line, text in rows})


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("tool", os.environ.get("PROPERTY_TOOLS", "eslint,pyright").split(","))
def test_warm_results_equal_the_commands(repo, tool, seed):
    dice, keeper = random.Random(seed), Keeper()
    subject = (Linted if tool == "eslint" else Typed)(repo, dice, tool)

    def edit(name=None):
        text = dice.choice(subject.texts).replace("OTHER", dice.choice(NAMES))
        return {subject.path.format(name or dice.choice(NAMES)): f"{text}\n".encode()}

    def warm(unsaved=None):
        checker = keeper.take(project)
        results = checker.check(checker.workspace.worktree.with_files(unsaved or {}))
        keeper.release()
        assert not results.faults
        return plain(repo.root, ((finding.path, finding.line, finding.message) for finding in results.findings))

    def upheaval():
        path, content = dice.choice(list(subject.side_files().items()))
        if dice.random() < 0.6:
            repo.write({path: content})
        else:
            (repo.root / dice.choice([*edit(), *edit(), "src/look.css"])).unlink(missing_ok=True)

    others = [name for name in ("ruff", "pyrefly", "pyright", "tsc", "eslint") if name != subject.name]
    repo.write({"clinic.toml": f"disable = {others}\n", **subject.side_files()})
    for name in NAMES:
        repo.write(edit(name))
    project = open_project([repo.commit().root])
    try:
        for round in range(ROUNDS):
            if round % 2:
                upheaval()
            for _ in range(dice.randrange(1, 5)):
                warm(edit())  # A fix that is tried and dropped.
                repo.write(edit())
            unsaved = edit() | edit()
            tried = warm(unsaved)
            repo.write(unsaved)
            assert tried == warm() == plain(repo.root, subject.command()), f"round {round}"
    finally:
        keeper.drop()
