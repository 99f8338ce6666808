"""What clinic reads from a project's settings and commands for its checkers. No tool runs here."""

import random

import pytest

from clinic.analyzers.external.eslint import ESLint
from clinic.analyzers.external.mypy import Mypy
from clinic.analyzers.external.oxlint import Oxlint
from clinic.analyzers.external.pyright import Pyright
from clinic.analyzers.external.ty import Ty
from clinic.errors import ClinicError
from clinic.records import Kind
from clinic.workspace.project import open_project
from clinic.workspace.workspace import Workspace

FILES = ["demo.py", "docs/conf.py", "src/shop/__init__.py", "tests/test_a.py", "tests/typing/api.py"]
DEMO, DOCS, SHOP, TEST, TYPING = FILES
MYPY, TY = {"mypy.ini": "[mypy]\n"}, {"ty.toml": ""}
CHOICES = [
    (Mypy, MYPY, [SHOP]),
    (Mypy, MYPY | {"tox.ini": "commands =\n  mypy {posargs:src tests/typing}\n  # mypy docs\n"}, [SHOP, TYPING]),
    (Mypy, MYPY | {"noxfile.py": 'session.run("mypy", "demo.py")\n'}, [DEMO, SHOP]),
    (Mypy, MYPY | {"Makefile": "a:\n\tpip install mypy -e .\n\tmypy --exclude tests .\n"}, [SHOP]),
    (Mypy, MYPY | {".github/workflows/ci.yml": "- run: uv run mypy .\r\n"}, FILES),
    (Ty, TY, [SHOP]),
    (Ty, TY | {"justfile": "lint:\n  ty check\n"}, FILES),
    (Pyright, {"pyrightconfig.json": '{"extends": "a/base.json"}', "a/base.json": '{"include": ["../src"]}'}, [SHOP]),
    (Pyright, {"pyrightconfig.json": '{"extends": "pyrightconfig.json", "ignore": ["tests", "d*"]}'}, [SHOP]),
]
PULLED_IN = [
    (ESLint, {"eslint.config.js": "import a from './lint/a.js'", "lint/a.ts": "require('./b')", "lint/b/index.js": ""}),
    (ESLint, {".eslintrc.yml": "extends:\n  - prettier\n  - ./shared.yml\n", "shared.yml": ""}),
    (Oxlint, {".oxlintrc.json": '{"extends": ["./base.json"], "jsPlugins": ["./p.js"]}', "base.json": "", "p.js": ""}),
    (Mypy, {"mypy.ini": "[mypy]\nplugins =\n  one.py,\n  own.two\n", "one.py": "", "src/own/two.py": ""}),
]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return Workspace(open_project([tmp_path_factory.mktemp("empty")]))


def holding(workspace, files):
    return workspace.worktree.with_files(
        {path: text.encode() for path, text in (dict.fromkeys(FILES, "") | files).items()}
    )


@pytest.mark.parametrize(("tool", "settings", "expected"), CHOICES)
def test_a_type_checker_gets_the_files_that_the_project_gives_it(workspace, tool, settings, expected):
    assert list(tool(workspace).chosen(holding(workspace, settings)).values()) == [expected]


def test_one_project_of_several_gets_what_the_roots_hook_names(workspace):
    files = {"a/ty.toml": "", "a/app/x.py": "", "a/tests/y.py": "", ".pre-commit-config.yaml": "entry: ty check a/app"}
    assert Ty(workspace).chosen(holding(workspace, files)) == {"a/ty.toml": ["a/app/x.py"]}


@pytest.mark.parametrize(("include", "config"), [(["tests"], ""), ([], "tests/"), (["src"], "tests/")])
def test_outer_settings_govern_the_files_that_they_name(workspace, include, config):
    files = {"pyproject.toml": f"[tool.pyright]\ninclude = {include}\n", "tests/pyproject.toml": "[tool.pyright]\n"}
    chosen = Pyright(workspace).chosen(holding(workspace, files))
    assert [one for one, paths in chosen.items() if TEST in paths] == [f"{config}pyproject.toml"]


@pytest.mark.parametrize(("tool", "files"), PULLED_IN)
def test_what_settings_pull_in_counts_as_settings(workspace, tool, files):
    assert tool(workspace).settings_files(holding(workspace, files)).keys() == files.keys()


@pytest.mark.parametrize(
    ("script", "strict"),
    [("eslint 'src/**' --max-warnings=0", True), (r"eslint \"a\" --max-warnings 0", True), ("eslint .", False)],
)
def test_a_strict_flag_is_seen_past_quotes_and_only_in_its_own_command(workspace, script, strict):
    package = f'{{"scripts": {{"lint": "{script}", "css": "stylelint --max-warnings 0"}}}}'
    assert ESLint(workspace).warnings_fail(holding(workspace, {"package.json": package}), ".eslintrc") is strict


def test_damaged_settings_raise_nothing_unexpected(workspace, rounds=600):
    dice = random.Random(0)
    toml = "[tool.mypy]\nfiles = ['src']\nexclude = ['a']\n[tool.pyright]\ninclude = ['src']\n"
    toml += "[tool.ty.src]\nexclude = ['!a']"
    samples = [case[:2] for case in (*CHOICES, *PULLED_IN)] + [
        (t, {"pyproject.toml": toml}) for t in (Mypy, Pyright, Ty)
    ]
    pieces = [*"[]{}\"'(\\*\n=,./\0é", "1", "true", "[1]", "{}", "..", ""]
    for _ in range(rounds):
        tool, files = dice.choice(samples)
        path, text = dice.choice(list(files.items()))
        for _ in range(dice.randrange(1, 4)):
            at = dice.randrange(len(text) + 1)
            text = text[:at] + dice.choice(pieces) + text[at + dice.randrange(8) :]
        checker, snapshot = tool(workspace), holding(workspace, files | {path: text})
        try:
            assert checker.settings_files(snapshot).keys() <= snapshot.files.keys()
            for config, paths in checker.chosen(snapshot).items():
                assert set(paths) <= snapshot.files.keys() and checker.warnings_fail(snapshot, config) in (True, False)
        except ClinicError as error:
            assert path in error.message


@pytest.mark.parametrize(
    ("types", "kind"), [('"int" and "CoroutineType[Any]"', Kind.AWAIT), ('"int" and "str"', Kind.TYPE)]
)
def test_a_coroutine_as_an_operand_is_a_missing_await(workspace, types, kind):
    assert Pyright(workspace).kind("reportOperatorIssue", f'Operator "+" not supported for types {types}') is kind
