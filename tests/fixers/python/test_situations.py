"""What depends on git's state, the environment or the caller, and not on the code alone."""

from clinic import pipeline
from clinic.scope import Scope
from clinic.session import open_session
from clinic.workspace.project import open_project
from tests import tools


def test_the_last_commit_settles_which_import_was_lost(repo):
    repo.commit(
        {"a.py": "from threading import Event\n\nprint(Event())\n", "b.py": "from asyncio import Event\n\nEvent()\n"}
    )
    repo.write({"a.py": "print(Event())\n"})
    assert "in the last commit" in repo.clinic("fix").stdout
    assert repo.git("status", "--porcelain") == ""


def test_a_module_that_was_never_added_is_not_replaced_by_a_namesake(repo):
    repo.commit({"app/__init__.py": "", "app/old/helper.py": "def assist(): ...\n"})
    repo.write({"app/main.py": "from .helper import assist\n\nassist()\n", "app/helper.py": "def assist(): ...\n"})
    repo.git("add", "app/main.py")
    [finding] = repo.json("fix", "--staged")["findings"]
    assert finding["lane"] == "manual"
    assert "git add app/helper.py" in finding["note"]


def test_declared_dependencies_are_searched_and_their_code_is_not_run(repo):
    repo.commit(
        {
            "requirements.txt": "networkx\npackaging\n",
            "random.py": "open('ran', 'w').close()\n",
            "alias.py": "print(nx.Graph())\n",
            "deep.py": "print(SpecifierSet('>1'))\n",
            "undeclared.py": "print(IniConfig('a'))\n",
        }
    )
    repo.clinic("fix", env={"VIRTUAL_ENV": str(tools.pypi("networkx==3.4.2", "packaging", "iniconfig"))})
    assert repo.read("alias.py").startswith("import networkx as nx\n")
    assert repo.read("deep.py").startswith("from packaging.specifiers import SpecifierSet\n")
    assert repo.git("status", "--porcelain").split() == ["M", "alias.py", "M", "deep.py"]


def test_syntax_newer_than_the_interpreter_with_windows_line_endings(repo):
    text = '\ufeff"""Paires é😀."""\r\n{}\r\ntype Pair = tuple[int, int]\r\nprint(os.sep, "😀", {})\r\n'
    repo.commit(
        {"pyproject.toml": '[tool.pyrefly]\npython-version = "3.13"\n', "a.py": text.format("", "Piar").encode()}
    )
    repo.clinic("fix")
    assert repo.read("a.py") == text.format("\r\nimport os\r\n", "Pair")


def test_between_an_agents_edits_only_imports_are_added(repo):
    files = {
        "import.py": "print(os.sep)\n",
        "unused.py": "import sys\n\n\ndef run():\n    spare = 1\n    return 2\n",
        "typo.py": "def run(width):\n    return widht, width\n",
    }
    with open_session(open_project([repo.commit(files).root])) as checker:
        outcome = pipeline.run(checker, Scope("the project", checker.workspace.worktree), in_progress=True)
    assert [one.fix.by for one in outcome.applied] == ["import"]


def test_many_fixes_take_few_rounds(repo):
    text = "def area(width: Optional[Any]):\n    return os.sep, json.dumps(widht), Path(), width\n"
    report = repo.commit({f"m{n}.py": text for n in range(10)}).json("fix")
    # The first check; the import that opens each file's block, with the typo; and the imports that join it.
    assert (report["exit"], report["rounds"]) == (0, 3)


def test_old_findings_beside_a_new_one_are_left(repo):
    typo = "def one(width):\n    return widht\n"
    repo.commit({"a.py": "from os import sep\n", "b.py": "x: Any\n", "c.py": typo})
    repo.write({"a.py": "from os import curdir, sep\n", "b.py": "x: Any\ny: Final = 1\n"})
    repo.write({"c.py": f"{typo}\n\ndef two(width):\n    return [widht]\n"})
    repo.clinic("fix", "--since", "HEAD")
    assert repo.read("a.py") == "from os import sep\n"
    assert repo.read("b.py").startswith("from typing import Final\n")
    assert repo.read("c.py") == f"{typo}\n\ndef two(width):\n    return [width]\n"


def test_an_import_that_may_work_when_the_file_is_run_directly_is_kept(repo):
    files = {
        "pkg/__init__.py": "from . import inner\n",
        "pkg/helpers.py": "def assist(): ...\n",
        "pkg/inner.py": "from helpers import assist\n\nassist()\n",
        "pkg/child.py": "from helpers import assist\n\nassist()\n",
        "bench.py": "import sys\n\nsys.path.append(sys.argv[1])\nfrom helpers import assist\n\nassist()\n",
    }
    assert repo.commit(files).json("fix")["written"] == ["pkg/inner.py"]


def test_a_module_that_is_loaded_on_first_use_is_not_imported_at_the_top(repo):
    lazy = "def load():\n    global json\n    import json\n\n\ndef parse():\n    return json.loads('1')\n"
    report = repo.commit({"pyrefly.toml": "", "a.py": lazy}).json("fix")
    assert (report["written"], len(report["findings"])) == ([], 1)


def test_a_variable_that_may_be_read_from_its_frame_is_kept(repo):
    unused = "def test_it():\n    depth = 1\n    assert print()\n"
    files = {
        "trace.py": "def show(frame):\n    return frame.f_locals\n",
        "tests/test_trace.py": unused,
        "formula.py": "def fit():\n    weight = [1]\n    return print('height ~ weight')\n",
        "other.py": unused,
    }
    assert repo.commit(files).json("fix")["written"] == ["other.py"]


def test_a_function_that_returns_a_coroutine_only_when_asked_is_not_awaited(repo):
    text = """
        async def run_async(): ...

        def run(shell, wait=True):
            if not wait:
                return run_async()
            return shell.output

        def split(text, many=False):
            if many:
                return [text]
            return "one"

        async def main(shell):
            said = run(shell)
            lines = list(said.strip())
            print(split("a").lower(), lines.lower())
        """
    assert repo.commit({"a.py": text}).found() == ["a.py:16 missing-attribute"]
    report = repo.write({"pyrefly.toml": ""}).json("fix")
    assert ([finding["line"] for finding in report["findings"]], report["written"]) == ([15, 16, 16], [])


def test_lazy_imports_of_python_3_15_are_read_and_stay_lazy(repo):
    money = "lazy from fractions import Fraction\n\ndef cents(rows):\n    return [*row for row in rows], Fraction\n"
    before = """
        lazy import json
        lazy import os, re
        lazy from typing import Any, dataclass
        lazy from .mony import cents

        print(re.sub, Any, dataclass(), cents, Fraction(1))
        """
    settings = '[project]\nrequires-python = ">=3.15"\n[tool.pyrefly]\npython-version = "3.15"\n'
    repo.commit({"pyproject.toml": settings, "shop/__init__.py": "", "shop/money.py": money, "shop/a.py": before})
    assert repo.clinic("fix").returncode == 0
    assert set(repo.read("shop/a.py").split("\n")[:-2]) - {""} == {
        "from fractions import Fraction",
        "lazy import re",
        "lazy from dataclasses import dataclass",
        "lazy from typing import Any",
        "lazy from .money import cents",
    }


def test_a_file_with_hundreds_of_undefined_names_gets_no_local_fix(repo):
    report = repo.commit({"a.py": "print(Path('a'))\n" + "".join(f"print(v{n})\n" for n in range(200))}).json("fix")
    assert {(f["lane"], "share one cause" in f["note"]) for f in report["findings"]} == {("model", True)}


def test_a_lost_definition_is_not_replaced_by_a_librarys_namesake(repo):
    use = "print(SequenceMatcher())\n"
    repo.commit(dict.fromkeys(("old.py", "new.py"), f"class SequenceMatcher: ...\n{use}"))
    repo.commit({"old.py": use}).commit({"never.py": ""})
    repo.write({"new.py": use})
    assert repo.json("fix")["written"] == []
    assert repo.write({"old.py": "", "new.py": "", "never.py": use}).json("fix")["written"] == ["never.py"]


def test_nor_does_that_namesake_come_in_beside_another_name_from_its_module(repo):
    use = "print(unified_diff([], []), SequenceMatcher())\n"
    repo.commit({"a.py": "class SequenceMatcher: ...\n"}).write({"a.py": use}).clinic("fix")
    assert repo.read("a.py") == f"from difflib import unified_diff\n\n{use}"
