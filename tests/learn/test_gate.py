"""The starter rules pass the gate, and the rules in `quarantine/` still fail it, each in its own way."""

import shutil

import pytest

from clinic.learn import shelf
from clinic.learn.gate import Candidate, Refusal, judge
from clinic.rulebook.rule import rules_in
from tests.repo import Repo
from tests.tools import CHECKOUT

HELD = {file.stem: shelf.documents_in(file)[0] for file in (CHECKOUT / "quarantine").glob("*.yml")}
BY_CHECK = {document["metadata"]["quarantine"]["check"]: id for id, document in HELD.items()}
NEED_A_PROJECT = {"reproduces", "left-alone", "replay"}


def test_every_starter_rule_passes():
    candidates, problems = shelf.starters()
    assert candidates
    assert all(one.rule.meta.answers and one.snapshot for one in candidates)
    assert (problems, {one.rule.id: refusal for one in candidates if (refusal := judge(one))}) == ([], {})


def test_the_quarantine_has_a_reject_for_each_documented_check():
    rows = (CHECKOUT / "docs/learning.md").read_text().partition("| Check |")[2].partition("\n\n")[0]
    assert {row.split("`")[1] for row in rows.splitlines()[2:]} == BY_CHECK.keys()


@pytest.mark.parametrize("check", sorted(BY_CHECK.keys() - NEED_A_PROJECT))
def test_a_reject_stays_rejected(check, tmp_path):
    text = (CHECKOUT / "quarantine" / f"{BY_CHECK[check]}.yml").read_text()
    (file := tmp_path / "rule.yml").write_text(text.replace("[redacted]", "made-up-4-this"))
    [candidate] = shelf.read_candidates(file, [])
    assert judge(candidate).check == check


EITHER = {"any": [{"pattern": "f($A)"}, {"pattern": "h($A, $B)"}]}
HARMFUL = [
    ("effects", {"rule": {"pattern": "f($_, $A)"}, "fix": "g($A)"}, ["f(a, b)"]),
    ("effects", {"rule": {"pattern": "f($A, $$$)"}, "fix": "g($A)"}, ["f(a, b)"]),
    ("effects", {"rule": {"pattern": "f($$$A)"}, "fix": "g()"}, ["f()"]),
    ("effects", {"rule": EITHER, "fix": "g($A)"}, ["f(a)", "f(b)", "f(c)", "h(a, b)"]),
    ("precedence", {"rule": {"pattern": "f($$$A)"}, "fix": "g($$$A * 2)"}, ["f(a)"]),
    ("narrow", {"rule": {"kind": "identifier"}, "files": ["src/**"]}, ["a"]),
    ("narrow", {"rule": {"pattern": "$F($A)"}, "fix": "$F?.($A)", "metadata": {"answers": ["TS2345"]}}, ["f(a)"]),
]


@pytest.mark.parametrize(("check", "document", "invalid"), HARMFUL)
def test_harm_that_the_first_cases_do_not_show(check, document, invalid):
    [rule] = rules_in([document | {"id": "a", "language": "typescript"}], "a.yml", "clinic")
    assert judge(Candidate(rule, ["1"], invalid)).check == check


def test_a_refusal_quotes_no_secret():
    assert Refusal("replay", "", "f('AKIA" + "J7Q2M4X9B3T5K8W6')").counter_example == "f('[redacted]')"


def refusal_in(repo, check):
    shutil.copytree(CHECKOUT / "quarantine", repo.root / ".clinic/quarantine")
    done = repo.clinic("rules", "promote", BY_CHECK[check])
    assert (done.returncode, (repo.root / ".clinic/rules").exists()) == (1, False)
    return done.stdout


def test_a_rule_that_adds_a_finding_stays_rejected(repo):
    repo.write({"clinic.toml": "disable = ['pyrefly']", "a.py": "import time\n\nstarted = time.clock()\n"})
    assert "replayed over the repository, it causes" in refusal_in(repo, "replay")


def test_a_rule_that_differs_from_a_real_fix_stays_rejected(repo):
    repo.write({"ruff.toml": "lint.select = ['S307']", "clinic.toml": "disable = ['pyrefly']"})
    repo.write({"a.py": "port = eval(input())\n"}).clinic("scan")
    repo.write({"a.py": "port = int(input())\n"}).clinic("scan")
    assert "a real fix in a.py differs" in refusal_in(repo, "reproduces")


@pytest.fixture(scope="module")
def drafted(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("drafted"))
    rule = "# Ours is quieter.\nid: ../../No Print\nlanguage: python\nrule:\n  pattern: print($A)\nfix: repr($A)\n"
    cases = {"valid": ["repr(a)"], "invalid": ["print(a)"]}
    repo.write(
        {"draft.yml": rule, "draft-test.yml": cases, "a.py": "print(1)\n", "clinic.toml": "disable = ['pyrefly']"}
    )
    return repo, repo.clinic("rules", "promote", "draft.yml")


def test_a_rule_goes_into_use_into_quarantine_and_back_with_its_comments(drafted):
    repo, done = drafted
    assert (done.returncode, repo.json("scan")["exit"]) == (0, 1)
    assert repo.clinic("rules", "quarantine", "no-print", "--reason", "Too loud").returncode == 0
    assert (repo.json("scan")["exit"], list((repo.root / ".clinic/rules").iterdir())) == (0, [])
    assert "no-print: Too loud" in repo.clinic("rules").stdout
    assert repo.clinic("rules", "promote", "no-print").returncode == 0
    assert repo.read(".clinic/rules/no-print.yml").startswith("# Ours is quieter.\nid: no-print\n")
    assert "quarantine" not in repo.read(".clinic/rules/no-print.yml")


def test_no_rule_is_promoted_where_git_would_hide_it(repo):
    rule, cases = {"language": "go", "rule": {"kind": "go_statement"}}, {"valid": ["a"], "invalid": ["go a()"]}
    done = repo.write({".gitignore": ".clinic\n", "a.yml": rule, "a-test.yml": cases}).clinic(
        "rules", "promote", "a.yml"
    )
    assert (done.returncode, "git ignores .clinic/rules/" in done.stderr) == (2, True)


def test_a_rewrite_that_leaves_its_snapshot_fails(drafted):
    repo, path = drafted[0], ".clinic/rules/no-print.yml"
    rule = repo.read(path)
    assert repo.clinic("rules", "test").returncode == 0
    assert repo.write({path: rule.replace("repr", "ascii")}).clinic("rules", "test").returncode == 1
    repo.write({path: rule})


def test_a_rule_whose_rewrites_keep_being_rejected_is_proposed_for_quarantine(repo):
    rule = {
        "language": "python",
        "rule": {"pattern": "eval($A)"},
        "fix": "parse($A)",
        "metadata": {"answers": ["S307"]},
    }
    repo.write({".clinic/rules/parse.yml": rule, "ruff.toml": "lint.select = ['F', 'S307']", "b.py": "import json\n"})
    repo.write({"clinic.toml": "disable = ['pyrefly']", **{f"a{n}.py": "a = eval(input())\n" for n in range(3)}})
    repo.clinic("fix")
    assert "run `clinic rules quarantine parse`" in repo.clinic("rules").stdout
