"""ESLint, oxlint, Biome and SARIF tools, each the real tool, and a ruff that only a hook pins."""

import pytest

from tests import tools

ESLINT = "eslint@10.17.0"
RULES = {"prefer-const": "error", "no-undef": "error", "no-debugger": "warn"}
BIOME_RULES = {
    "recommended": False,
    "style": {"useConst": "error"},
    "correctness": {"noUndeclaredVariables": "error"},
    "suspicious": {"noDebugger": "warn"},
}
UNFORMATTED = {"formatter": {"enabled": False}}
LINTERS = {
    "eslint": (ESLINT, {"eslint.config.mjs": f"export default [{{ignores: ['made']}}, {{rules: {RULES}}}];"}),
    "oxlint": ("oxlint@1.101.0", {".oxlintrc.json": {"ignorePatterns": ["made"], "rules": RULES}}),
    "biome": (
        "@biomejs/biome@2.6.13",
        {"biome.json": {"files": {"includes": ["**", "!made"]}, "linter": {"rules": BIOME_RULES}, **UNFORMATTED}},
    ),
}
OLD = "\ufeffexport const s = '😀é'; let old = 1; String(old);\r\n"
NEW = "export const t = '😀'; let fresh = 2;\r\nString('😀', fresh, nowhere);\r\n"


def use(repo, *names):
    for name in names:
        package, settings = LINTERS[name]
        repo.write(settings).link_packages(tools.npm(package))
        bin = repo.root / "node_modules/.bin"
        if bin.is_symlink():
            bin.unlink()
            bin.mkdir()
        (bin / name).symlink_to((tools.npm(package) / ".bin" / name).resolve())
    return repo


def places(report):
    return [(f["file"], f["line"], f["col"], f["source"], f["lane"]) for f in report["findings"]]


@pytest.mark.parametrize("name", LINTERS)
def test_new_errors_are_reported_and_safe_fixes_applied(repo, name):
    use(repo, name).commit({"-a b.js": OLD.encode()})
    repo.write({"-a b.js": (OLD + NEW).encode(), "made/b.js": NEW, "warned.js": "debugger;\n"})
    report = repo.json("fix", "--since", "HEAD")
    keyword_or_name = 23 if name == "biome" else 27
    assert places(report) == [("-a b.js", 2, keyword_or_name, name, "local"), ("-a b.js", 3, 20, name, "model")]
    assert repo.read("-a b.js") == OLD + NEW.replace("let", "const")
    assert repo.git("status", "--short").split("\n") == ['M "-a b.js"', "?? made/", "?? warned.js"]


@pytest.mark.parametrize(
    ("name", "flag"), [("eslint", "--max-warnings 0"), ("oxlint", "--deny-warnings"), ("biome", "--error-on-warnings")]
)
def test_warnings_count_where_they_fail_the_projects_script_and_ignored_files_are_named(repo, name, flag):
    use(repo, name).write({"package.json": {"scripts": {"lint": f"{name} . {flag}"}}, "a.js": "debugger;\n"})
    done = repo.write({"made/b.js": NEW}).clinic("scan")
    assert done.returncode == 1 and "1:1  warning" in done.stdout
    assert "settings leaves them out: made/b.js" in done.stdout


@pytest.mark.parametrize("name", LINTERS)
def test_broken_settings_are_a_fault(repo, name):
    use(repo, name).write({**dict.fromkeys(LINTERS[name][1], "{ nonsense"), "a.js": "export const a = 1;\n"})
    done = repo.clinic("scan")
    assert done.returncode == 2 and f"Could not check ({name})" in done.stdout


def test_one_cause_is_one_finding(repo):
    use(repo, "eslint", "oxlint").typescript(checkJs=True).write({"src/a.js": "let a = nowhere;\nString(a);\n"})
    found = [(f["source"], f["rule"]) for f in repo.json("scan")["findings"]]
    assert sorted(found) == [("eslint", "prefer-const"), ("tsc", "TS2304")]


def test_linters_that_spell_a_rule_differently_give_one_finding(repo):
    use(repo, "oxlint", "biome").write({"package.json": {"scripts": {"lint": "oxlint --deny-warnings"}}})
    rules = {"recommended": False, "suspicious": {"noDebugger": "error"}}
    assert len(repo.write({"biome.json": {"linter": {"rules": rules}}, "a.js": "debugger;\n"}).found()) == 1


def test_a_linter_that_is_not_installed(repo):
    repo.commit({**LINTERS["eslint"][1], "package.json": {"devDependencies": {"eslint": "10"}}})
    done = repo.write({"a.js": NEW}).clinic("scan", "--since", "HEAD")
    assert done.returncode == 2 and "npm install" in done.stdout
    (repo.root / "node_modules").mkdir()  # An install from before the linter was added.
    assert repo.clinic("scan", "--since", "HEAD").returncode == 2
    done = repo.write({"package.json": {}}).clinic("scan", "--since", "HEAD")
    assert done.returncode == 0 and "eslint did not run" in done.stdout


def sarif(*command):
    return {"clinic.toml": f"[sarif.extra]\ncommand = {list(command)}\nfiles = ['*.py']\n"}


def test_a_sarif_tool_gates_only_new_findings(repo):
    ruff = str(tools.BIN / "ruff")
    repo.commit(sarif(ruff, "check", "--no-cache", "--select=T201", "--output-format=sarif") | {"é a.py": "print(1)\n"})
    repo.write({"é a.py": "print(1)\nx = 'é'; print(x)\n"}).git("add", "-A")
    [finding] = repo.write({"é a.py": ""}).json("scan", "--staged")["findings"]
    assert (finding["rule"], finding["file"], finding["line"], finding["col"]) == ("extra/T201", "é a.py", 2, 10)


@pytest.mark.parametrize(
    ("command", "said"), [(["absent-tool"], "is not installed"), (["git", "hash-object"], "no SARIF came")]
)
def test_a_sarif_tool_that_does_not_work_is_a_fault(repo, command, said):
    done = repo.write(sarif(*command) | {"a.py": "x = 1\n"}).clinic("scan")
    assert done.returncode == 2 and said in done.stdout


@pytest.mark.parametrize("cached", [".cache/pre-commit/repo1/py_env-python3", ".cache/prek/hooks/python-1"])
def test_a_pinned_ruff_is_used_once_a_runner_has_it(repo, home, cached):
    """UP038 is in the pinned version, and has been removed since. PLC0415 came after it."""
    hooks = """
    repos:
      - repo: https://github.com/astral-sh/ruff-pre-commit
        rev: 0123456789abcdef0123456789abcdef01234567  # frozen: v0.11.0
        hooks: [{id: ruff}]
    """
    settings = "target-version = 'py311'\nlint.select = ['UP', 'PLC']\n"
    code = "def f():\n    import os\n    isinstance(os, (int, str))\n"
    repo.write({".pre-commit-config.yaml": hooks, "ruff.toml": settings, "a.py": code})
    done = repo.clinic("scan")
    assert done.returncode == 0 and "pins ruff 0.11.0, but ruff 0.1" in done.stdout
    (home / cached).parent.mkdir(parents=True)
    (home / cached).symlink_to(tools.pypi("ruff==0.11.0"))
    done = repo.clinic("scan")
    assert "UP038" in done.stdout and "pins ruff" not in done.stdout


def test_mending_a_finding_that_eslint_suppresses_is_no_fault(repo):
    use(repo, "eslint").write({"eslint-suppressions.json": {"a.js": {"no-undef": {"count": 2}}}, "a.js": "nowhere;\n"})
    assert repo.clinic("scan").returncode == 0


def test_eslint_8_with_the_older_settings(repo):
    repo.link_packages(tools.npm("eslint@8.57.1"))
    settings = {"root": True, "env": {"es6": True}, "ignorePatterns": ["made"], "rules": RULES}
    repo.write(
        {".eslintrc.json": settings, "a.js": "let a = 1; String(a);\n", "made/b.js": NEW, "c.mjs": "export {};\n"}
    )
    done = repo.clinic("fix")
    assert done.returncode == 0 and "leaves them out: c.mjs, made/b.js" in done.stdout
    assert repo.read("a.js") == "const a = 1; String(a);\n"


def test_a_parser_that_fails_does_not_pass_for_an_ignored_file(repo):
    settings = "export default [{languageOptions: {parser: {parse() { throw new Error('no tsconfig') }}}}];"
    done = use(repo, "eslint").write({"eslint.config.mjs": settings}).clinic("scan")
    assert done.returncode == 2 and "no tsconfig" in done.stdout


def test_a_plugin_that_reads_files_in_another_process_sees_the_staged_ones(repo):
    settings = """
    import { execFile } from 'child_process';
    import { promisify } from 'util';
    const { stdout } = await promisify(execFile)('git', ['hash-object', 'a.js']);
    export default [{rules: {'no-restricted-globals': ['error', {name: 'open', message: stdout}]}}];
    """
    use(repo, "eslint").commit({"eslint.config.mjs": settings, "a.js": "\n"}).write({"a.js": "open();\n"}).git(
        "add", "-A"
    )
    [finding] = repo.write({"a.js": "\n\n"}).json("scan", "--staged")["findings"]
    assert repo.git("rev-parse", ":a.js") in finding["message"]


@pytest.mark.parametrize(
    ("script", "more", "expected"),
    [
        ("eslint --max-warnings 0 --ext .ts src/", {}, ["src/a.js"]),
        ("tsc && eslint --fix 'src/**/*.{js,ts}' bin.js", {}, ["bin.js", "src/a.js"]),
        ("eslint -c eslint.config.mjs", {}, ["bin.js", "src/a.js"]),
        ("eslint 'src/*.@(js|ts)' bin.js", {}, ["bin.js", "src/a.js"]),
        ("next lint && eslint src", {}, ["bin.js", "src/a.js"]),
        ("eslint src", {"ci/lint.sh": "node node_modules/eslint/bin/eslint.js .\n"}, ["bin.js", "src/a.js"]),
        ("eslint src $MORE", {}, ["bin.js", "src/a.js"]),
        ("eslint src", {".husky/pre-commit": "npx eslint .\n"}, ["bin.js", "src/a.js"]),
    ],
)
def test_a_linter_keeps_to_the_paths_that_the_projects_scripts_give_it(repo, script, more, expected):
    use(repo, "eslint").write({"package.json": {"scripts": {"lint": script}}, "app/package.json": {}, **more})
    repo.write(dict.fromkeys(("bin.js", "src/a.js", "app/b.js"), "nowhere();\n"))
    assert [finding["file"] for finding in repo.json("scan")["findings"]] == ["app/b.js", *expected]
