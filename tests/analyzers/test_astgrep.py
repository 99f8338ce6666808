from pathlib import Path

import pytest

from clinic.rulebook.starters import all_starter_rules, glance
from tests.repo import Repo

BARE = "function f() {\n  if (a) trace(1);\n  pay();\n  for (;;) stop(1);\n}\n"


def rule(id, language, pattern, fix=None, **metadata):
    document = {"id": id, "language": language, "message": f"no {id}", "rule": {"pattern": pattern}}
    return {f".clinic/rules/{id}.yml": document | {"metadata": metadata} | ({} if fix is None else {"fix": fix})}


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("rules"))
    repo.write(
        rule("none", "python", "$A == None", "$A is None", answers=["E711"])
        | rule("truth", "python", "$A == True", "$A is True")
        | rule("shout", "python", "shout($A)", "print($A)")
        | rule("double", "python", "double($A)", "$A * 2", autofix=True)
        | rule("old-call", "go", "old($A)", "fresh($A)", autofix="True")
        | rule("breaks", "rust", "old($A)", "fresh($A", autofix=True)
        | rule("log", "typescript", "log($A)", "debug($A)", autofix=True)
        | rule("now", "typescript", "Date.now()", "now()", autofix=True, imports=['import { now } from "./src/clock"'])
        | rule("cwd", "python", "here()", "os.getcwd()", autofix=True, imports=["import os"])
        | rule("pick", "python", "pick($A)", "(lambda row: row[$A])", autofix=True)
        | rule("twice", "python", "twice($$$A)", "$$$A * 2", autofix=True)
        | rule("trace", "typescript", "trace($A);", "", autofix=True)
        | rule("stop", "typescript", "stop($A);", "close($A); exit();", autofix=True)
        | rule("unbound", "python", "f($A)", "g($A, $B)", answers=["E999"])
        | {
            ".clinic/rules/garbled.yml": "id: [",
            "sgconfig.yml": "ruleDirs: [lint]\nutilDirs: [shared]\n",
            "shared/yes.yml": "id: yes-literal\nlanguage: python\nrule:\n  pattern: True\n",
            "lint/flag.yml": "id: flag\nlanguage: python\nfiles: [flags/**]\nrule:\n  matches: yes-literal\n",
            "ruff.toml": "lint.select = ['E711', 'E712']",
            "clinic.toml": "disable = ['pyrefly', 'tsc']",
            "answered.py": "a = 1\nb = a == None\nc = a == None  # noqa: E711\nd = a == True\n",
            "suggested.py": "shout(1)\nshout(2)  # ast-grep-ignore: shout\n",
            "grouped.py": "a = double(1)\nb = double(a + 1)\nc = 2 ** double(a)\nd = double(\n  a  # Why.\n)\n",
            "flags/on.py": "on = True\n",
            "saved.go": '\ufeffpackage a\r\n\r\nvar s = "😀é" + old(old(1))\r\n'.encode(),
            "src/clock.ts": "export const now = () => 1;\n",
            "src/deep/use.ts": "export const a = Date.now();\nexport const b = (now: 1) => Date.now();\n",
            "named.py": "a = here()\n\n\ndef f(os, row):\n    return here(), pick(0), pick(row)\n",
            "run.py": "a = twice(1)\nb = twice(a + 1)\n",
            "bare.ts": BARE + "if (a) { stop(2); }\n",
            "lib.rs": "fn a() { old(1); }\n",
            "view.tsx": "const a = <b>{log(1)}</b>;\n",
        }
    )
    report = repo.json("fix")
    return repo, report, [(f["file"], f["rule"], f["line"]) for f in report["findings"] if f["lane"] != "local"]


def test_a_rewrite_is_applied_only_where_it_resolves_a_finding(fixed):
    repo, _, left = fixed
    assert repo.read("answered.py") == "a = 1\nb = a is None\nc = a == None  # noqa: E711\nd = a is True\n"
    assert not [one for one in left if one[0] == "answered.py"]


def test_any_other_match_is_only_reported(fixed):
    repo, _, left = fixed
    assert repo.read("suggested.py").startswith("shout(1)")
    assert [one for one in left if one[0] == "suggested.py"] == [("suggested.py", "shout", 1)]


def test_autofix_spares_what_it_would_regroup_or_lose(fixed):
    expected = "a = 1 * 2\nb = double(a + 1)\nc = 2 ** double(a)\nd = double(\n  a  # Why.\n)\n"
    assert fixed[0].read("grouped.py") == expected


def test_autofix_keeps_a_run_whole(fixed):
    assert fixed[0].read("run.py") == "a = 1 * 2\nb = twice(a + 1)\n"


def test_autofix_moves_no_statement_into_or_out_of_a_body_without_braces(fixed):
    assert fixed[0].read("bare.ts") == BARE + "if (a) { close(2); exit(); }\n"


def test_a_file_that_ast_grep_skips_is_not_clean(repo):
    repo.write(
        rule("old", "rust", "old()") | {"a.rs": "", "big.rs": "fn a() { old(); }\n" + "// A line of text.\n" * 200_000}
    )
    done = repo.clinic("scan")
    assert (done.returncode, "big.rs has more than 200,000 lines" in done.stdout + done.stderr) == (2, True)


def test_other_languages_keep_their_bytes_and_must_still_parse(fixed):
    repo = fixed[0]
    assert repo.read("saved.go") == '\ufeffpackage a\r\n\r\nvar s = "😀é" + fresh(fresh(1))\r\n'
    assert repo.read("lib.rs") == "fn a() { old(1); }\n"
    assert repo.read("view.tsx") == "const a = <b>{debug(1)}</b>;\n"


def test_a_rewrite_brings_its_import_and_gives_no_name_another_meaning(fixed):
    script, python = fixed[0].read("src/deep/use.ts"), fixed[0].read("named.py")
    assert script.startswith('import { now } from "../clock";\n')
    assert script.endswith("export const a = now();\nexport const b = (now: 1) => Date.now();\n")
    assert python.startswith("import os\n\na = os.getcwd()\n")
    assert python.endswith("return here(), (lambda row: row[0]), pick(row)\n")


def test_the_projects_own_configuration_holds(fixed):
    assert [one for one in fixed[2] if one[1] == "flag"] == [("flags/on.py", "flag", 1)]


def test_invalid_rules_are_named_on_every_run(fixed):
    done = fixed[0].clinic("scan")
    said = " ".join((done.stdout + done.stderr).split())
    assert (fixed[1]["exit"], done.returncode) == (2, 2)
    assert "garbled.yml is not valid YAML" in said
    assert "the rule unbound in .clinic/rules/unbound.yml is invalid: Undefined meta var `B`" in said


def test_staged_rules_come_from_the_index(repo):
    repo.commit({"a.py": "a = 1\n"} | rule("shout", "python", "print($A)"))
    repo.write({"a.py": "print(1)\n"}).git("add", "a.py")
    (repo.root / ".clinic/rules/shout.yml").unlink()
    assert [finding["rule"] for finding in repo.json("scan", "--staged")["findings"]] == ["shout"]
    assert repo.json("scan")["exit"] == 0


def test_a_glance_at_a_starter_rule_gives_its_finding_message():
    for rule in all_starter_rules():
        assert glance(Path(rule.path).read_text("utf-8")) == rule.meta.finding_message, rule.id
