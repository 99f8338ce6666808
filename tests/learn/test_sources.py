"""Examples from people, from history and, as a last resort, a rule from a model."""

import json

import pytest

from clinic.learn.store import read_examples
from clinic.workspace.project import open_project
from tests.model_server import ModelServer, Reply, rewriting
from tests.repo import Repo
from tests.tools import CHECKOUT

QUICK = {"clinic.toml": "disable = ['pyrefly']"}


def stored(repo):
    return [(example.by, example.before, example.after) for example in read_examples(open_project([repo.root]))]


def test_only_a_real_fix_to_a_reported_finding_is_an_example(repo):
    before = "import ast\r\n\r\nname = 'é😀'\r\nvalue = eval(name)\r\nprint(ast, value)\r\n"
    edits = {
        "fixed.py": ("eval(name)", "ast.literal_eval(name)"),
        "silenced.py": ("eval(name)", "eval(name)  # noqa: S307"),
        "traded.py": ("eval(name)", "parse(name)"),
        "deleted.py": ("value = eval(name)\r\nprint(ast, value)", "print(ast)"),
    }
    repo.write(QUICK | {"ruff.toml": "lint.select = ['F', 'S307']"} | dict.fromkeys(edits, before.encode()))
    repo.commit().clinic("scan")
    repo.write({path: before.replace(*edit).encode() for path, edit in edits.items()}).clinic("scan")
    repo.clinic("scan")
    assert stored(repo) == [("person", "value = eval(name)", "value = ast.literal_eval(name)")]
    with (repo.root / ".git/clinic/examples.ndjson").open("a") as store:
        store.write('{"v": 1, "id": "torn\n{"v": 99, "id": "later"}\n[]\n')
    assert len(stored(repo)) == 1


def test_a_clean_run_stores_nothing(repo):
    repo.write(QUICK | {"a.py": "a = 1\n"}).clinic("scan")
    assert not [path for path in (repo.root / ".git/clinic").iterdir() if path.name.startswith(("report", "example"))]


@pytest.fixture(scope="module")
def mined(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("history"))
    source = """import logging
import os


class Job{n}:
    def run(self, path{n}):
        logging.{warn}("job {n}", path{n})
        os.{remove}(path{n})
        self.{label} = path{n}.{text}
        os.remove(self.lock)
        print({typed})
        print({wider})
        {weaker}
"""
    old = {"warn": "warn", "remove": "remove", "label": "name", "text": "text"}
    new = {"warn": "warning", "remove": "unlink", "label": "name", "text": "body"}
    old |= {"typed": "os.path.exists(self)", "wider": "os.PathLike", "weaker": "self.assertEqual(self, [])"}
    new |= {"typed": "self.exists()", "wider": "os.PathLike[str]", "weaker": "assert not self"}
    repo.commit(QUICK | {f"jöb{n}.py": source.format(n=n, **old) for n in range(3)})
    for n in range(3):
        repo.commit({f"jöb{n}.py": source.format(n=n, **new)})
    repo.commit({"late.py": "import logging\n\nlogging.warn('late')\n"})
    return repo, repo.json("learn", "--history")


def test_a_habit_in_history_becomes_a_rule_that_only_suggests(mined):
    repo, report = mined
    [rule] = report["promoted"]
    assert "fix: logging.warning\n" in repo.read(rule["path"])
    assert [(f["file"], f["rule"]) for f in repo.json("fix")["findings"]] == [("late.py", rule["id"])]
    assert "logging.warn(" in repo.read("late.py")


def test_what_the_same_commits_left_alone_is_quarantined_and_edits_that_depend_on_types_are_no_candidates(mined):
    [refused] = mined[1]["quarantined"]
    assert (refused["check"], refused["counterExample"].partition(": ")[2]) == ("left-alone", "os.remove(self.lock)")
    assert (CHECKOUT / "quarantine" / f"{refused['id']}.yml").exists()


# The quotes come off an operand that goes inside others, which anti-unification cannot express.
FORMATTED = {
    f"m{n}.py": (
        f"def show({name}):\n    return '{text}: %r' % ({name},)\n",
        f"def show({name}):\n    return f'{text}: {{{name}!r}}'\n",
    )
    for n, (name, text) in enumerate([("a", "one"), ("b", "two"), ("c", "three")])
}
RULE = """rule:
  pattern: $S % ($A,)
constraints:
  S: {regex: "^'[\\\\w: ]*%r'$"}
  A: {kind: identifier}
transform:
  HEAD: {substring: {source: $S, endChar: -3}}
  OPEN: {replace: {source: $HEAD, replace: "^", by: f}}
fix: $OPEN{$A!r}'
"""


def reply(rule):
    return {"title": "../../package", "yaml": rule, "valid": ["x = a % b"], "invalid": ["x = 'n: %r' % (n,)"]}


@pytest.fixture(scope="module")
def paid(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("paid"))
    repo.commit(QUICK | {"ruff.toml": "lint.select = ['UP031']"} | {path: old for path, (old, _) in FORMATTED.items()})
    usage = {"input_tokens": 9000, "output_tokens": 2000}
    with ModelServer(lambda seen: Reply(rewriting(FORMATTED)(seen), usage=usage)) as server:
        assert repo.clinic("fix", "--model", env=server.env).returncode == 0
    return repo


def copy_of(repo, folder):
    assert repo.run("cp", "-r", ".", folder / "copy").returncode == 0
    return Repo(folder / "copy", git=False)


def test_a_model_gets_one_retry_and_never_sees_the_example_that_judges_it(paid, tmp_path):
    repo, replies = copy_of(paid, tmp_path), iter([reply(RULE.replace("!r", "")), reply(RULE)])
    assert repo.json("learn")["promoted"] == []
    with ModelServer(lambda _: next(replies)) as server:
        report = repo.json("learn", "--model", env=server.env)
    [rule] = report["promoted"]
    assert rule["path"].startswith(".clinic/rules/py-up031-package-")
    assert "Your rule was refused" in server.requests[1].prompt
    assert [sum(text in seen.prompt for text in ("one: ", "two: ", "three: ")) for seen in server.requests] == [2, 2]
    assert repo.json("rules", "list")["rules"][0]["payback"] == -report["spend"] < 0


def test_a_cluster_that_failed_is_not_bought_again(paid, tmp_path):
    repo = copy_of(paid, tmp_path)
    with ModelServer(lambda _: reply("rule: [")) as server:
        [refused] = repo.json("learn", "--model", env=server.env)["quarantined"]
        repo.run("rm", "-r", ".clinic", ".git/clinic/replies-1")
        repo.clinic("learn", "--model", env=server.env)
    assert (refused["check"], len(server.requests)) == ("loads", 2)


def test_no_rule_is_bought_for_fixes_that_cost_less(paid, tmp_path):
    repo = copy_of(paid, tmp_path)
    rows = map(json.loads, repo.read(".git/clinic/ledger.ndjson").splitlines())
    cheap = (json.dumps(row | {"cost": 1e-7} if "cost" in row else row, separators=(",", ":")) for row in rows)
    repo.write({".git/clinic/ledger.ndjson": "\n".join(cheap) + "\n"})
    with ModelServer() as server:
        notes = repo.json("learn", "--model", env=server.env)["notes"]
    assert (server.requests, notes[0].partition(":")[0]) == ([], "No rule was bought for UP031")
