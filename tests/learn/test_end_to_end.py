"""Pay for a fix three times, learn it, and get the fourth for nothing."""

import re

import pytest

from tests.model_server import ModelServer, edits
from tests.repo import Repo
from tests.tools import BIN


def fixing(pattern, replacement, imports=""):
    """A stand-in model that makes one substitution on every line that it is shown."""

    def answer(seen):
        lines = [(path, line) for path, shown in seen.files.items() for line in shown.split("\n")]
        changes = [(path, line, re.sub(pattern, replacement, line)) for path, line in lines if re.search(pattern, line)]
        return edits(
            *changes, *((path, line, f"{imports}\n{line}") for path, line in lines if imports and "def " in line)
        )

    return answer


def python_project(repo):
    repo.write({"ruff.toml": "lint.select = ['F', 'S307']", "clinic.toml": "disable = ['pyrefly']"})
    uses = {"a": "text", "b": "text.strip()", "c": "text['internal-name']"}
    repo.write({f"{name}.py": f"def load(text):\n    return eval({use})  # Ask Ada.\n" for name, use in uses.items()})
    fourth = (
        "d.py",
        "import sys\n\nprint(eval(sys.argv[1]))\n",
        "import ast\nimport sys\n\nprint(ast.literal_eval(sys.argv[1]))\n",
    )
    return fixing(r"\beval\(", "ast.literal_eval(", "import ast\n\n"), fourth


def typescript_project(repo):
    repo.typescript().write({"src/user.ts": "export interface User {\n  display(): string;\n}\n"})
    head = 'import type { User } from "./user";\n\n'
    uses = {"a": "user", "b": "team[0]", "c": "team.slice(1)[0]"}
    for name, use in uses.items():
        parameter = "user: User" if use == "user" else "team: User[]"
        repo.write({f"src/{name}.ts": f"{head}export function show({parameter}) {{\n  return {use}.caption;\n}}\n"})
    fourth = head + "export const show = (owner: User) => `${owner.caption}!`;\n"
    return fixing(r"\.caption", ".display()"), ("src/d.tsx", fourth, fourth.replace("caption", "display()"))


@pytest.fixture(scope="module", params=[python_project, typescript_project])
def learned(request, tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("paid"))
    answer, fourth = request.param(repo)
    with ModelServer(answer) as server:
        paid = repo.commit().clinic("fix", "--model", env=server.env)
    assert paid.returncode == 0, paid.stdout
    return repo, paid.stdout, repo.json("learn"), fourth


def test_the_receipt_says_that_the_cluster_is_ripe(learned):
    assert "`clinic learn`" in learned[1]


def test_the_fourth_is_free_in_a_fresh_clone(learned, tmp_path):
    repo, _, report, (path, broken, mended) = learned
    assert (len(report["promoted"]), report["quarantined"], report["calls"]) == (1, [], 0)
    repo.commit().git("clone", "-q", ".", str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone", git=False).write({path: broken})
    if path.endswith(".tsx"):
        clone.typescript()
    fixed = clone.json("fix")
    assert (fixed["exit"], fixed["eob"]["spend"], clone.read(path)) == (0, 0, mended)
    [row] = clone.json("rules", "list")["rules"]
    assert (row["id"], row["hits"], row["cost"]) == (report["promoted"][0]["id"], 1, 0)
    assert row["payback"] == row["saved"] > 0


def test_plain_ast_grep_can_test_and_run_the_rule(learned, tmp_path):
    repo, _, report, (path, broken, _) = learned
    assert repo.run(BIN / "ast-grep", "test", "-c", ".clinic/sgconfig.yml").returncode == 0
    (file := tmp_path / path.rpartition("/")[2]).write_text(broken)
    done = repo.run(BIN / "ast-grep", "scan", "-r", report["promoted"][0]["path"], "--json=stream", file)
    assert done.stdout.count('"replacement"') == 1


def test_no_literal_or_comment_of_the_project_is_published(learned):
    published = "".join(file.read_text() for file in (learned[0].root / ".clinic").rglob("*.yml"))
    assert "internal-name" not in published
    assert "Ada" not in published


def test_learning_again_changes_nothing(learned):
    again = learned[0].json("learn")
    assert (again["promoted"], again["quarantined"], again["examples"]["waiting"]) == ([], [], 0)


def test_fifty_findings_of_one_shape_cost_one_call(repo):
    repo.write({"ruff.toml": "lint.select = ['E711']", "clinic.toml": "disable = ['pyrefly']"})
    source = "def check{0}(item):\n    return item.part{0} == None\n"
    repo.write({f"m{n}.py": "\n\n".join(source.format(n * 2 + k) for k in range(2)) for n in range(25)})
    repo.write({"clinic.toml": "disable = ['pyrefly']"}).commit()
    with ModelServer(fixing("== None", "is None")) as server:
        report = repo.json("fix", "--model", env=server.env)
    assert (report["exit"], len(server.requests)) == (0, 1)
    assert repo.read("m24.py").count("is None") == 2
    assert not (repo.root / ".clinic").exists()
