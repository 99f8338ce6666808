"""mypy, pyright, basedpyright and ty, each the real tool."""

import os
import sys
import time

import pytest

from tests import tools
from tests.repo import Repo

FAULTY = """
import os
from os import pth

from .gone import value


async def fetch(retries: int = 1) -> int:
    return retries


async def main() -> None:
    print("😀é", json.dumps(1), pth, value)
    fetch()
    print("text".startswtih("t"))
    await fetch(retires=2)
    count: int = "one"
    print(count, os.sep)
"""
OTHERS = {
    "src/shop/__init__.py": "",
    "src/shop/other.py": "import json\n\nprint(json.dumps(1))\n",
    "src/shop/made.py": "import os\n\nos.absent_from_os()\n",
}
SETTINGS = {
    "mypy": "[tool.mypy]\nfiles = ['src']\nexclude = ['made']\n",
    "pyright": "[tool.pyright]\ninclude = ['src']\nexclude = ['**/made.py']\n",
    "basedpyright": "[tool.basedpyright]\ntypeCheckingMode = 'standard'\nignore = ['src/shop/made.py']\n",
    "ty": "[tool.ty.src]\nexclude = ['src/shop/made.py']\n",
}


def install(repo, checker):
    if checker == "pyright":
        repo.link_packages(tools.npm("pyright@1.1.414"))
    else:
        package = {"mypy": "mypy==2.5.0", "basedpyright": "basedpyright==1.40.3", "ty": "ty==1.6.0"}[checker]
        (repo.root / ".venv").symlink_to(tools.pypi(package))
    return repo


def places(report):
    return sorted((f["file"].rpartition("/")[2], f["line"], f["source"]) for f in report["findings"])


@pytest.mark.parametrize("checker", SETTINGS)
def test_each_fault_is_one_finding_and_the_fixers_repair_it(repo, checker):
    install(repo, checker).write({"pyproject.toml": SETTINGS[checker], "src/shop/a.py": FAULTY, **OTHERS})
    report, name = repo.json("fix"), checker.removeprefix("based")
    assert sorted((file, source) for file, _, source in places(report)) == sorted(
        ("a.py", source) for source in ("ruff", *[name] * 6)
    )
    assert report["exit"] == 1
    text = repo.read("src/shop/a.py")
    assert all(part in text for part in ("import json", "    await fetch()", ".startswith(", "retries=2"))


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    """One project for several tests, as mypy's first run is slow."""
    repo = install(Repo(tmp_path_factory.mktemp("typed")), "mypy")
    files = {
        "mypy.ini": "[mypy]\nignore_missing_imports = True\ndisable_error_code = attr-defined\n",
        "shop/__init__.py": "",
        "shop/price.py": "def price() -> int:\n    return 1\n",
        "shop/cart.py": "from shop.price import price\n\ntotal: int = price()\n",
    }
    return repo.commit(files)


@pytest.fixture
def project(typed):
    typed.git("reset", "-q", "--hard")
    typed.git("clean", "-qfd")
    return typed


def test_the_index_is_judged_and_the_work_tree_is_left_alone(project):
    for returned, expected in (("str", [("cart.py", 3, "mypy")]), ("int", []), ("str", [("cart.py", 3, "mypy")])):
        project.write({"shop/price.py": f"def price() -> {returned}:\n    raise OSError({len(expected)})\n"})
        project.git("add", "-A")
        project.write({"shop/price.py": "def price() -> int:\n    return 2\n"})
        assert places(project.json("scan", "--staged")) == expected
    assert project.git("status", "--short", "--ignored") == "MM shop/price.py\n!! .venv"


def test_its_word_beats_pyreflys_where_it_looks(project):
    text = "import os\nimport not_installed\n\nos.nothing(not_installed)\n\n\ndef untyped():\n    os.absent()\n"
    project.write({"shop/more.py": text, "tests/test_it.py": "import os\n\nos.absent()\nx: int = ''\n"})
    assert places(project.json("scan")) == [("more.py", 8, "pyrefly"), ("test_it.py", 3, "pyrefly")]


def test_ignoring_missing_imports_does_not_hide_a_deleted_module(project):
    project.git("rm", "-q", "shop/price.py")
    assert places(project.json("scan", "--staged")) == [("cart.py", 1, "pyrefly")]


def test_a_syntax_error_does_not_hide_other_files(project):
    project.write({"shop/price.py": "def price(:\n", "shop/more.py": "x: int = ''\n"})
    report = project.json("scan")
    assert report["exit"] == 1
    assert {(file, source) for file, _, source in places(report)} == {("more.py", "mypy"), ("price.py", "ruff")}


def test_a_checker_that_fails_is_a_fault(project):
    project.write({"mypy.ini": "[mypy]\nplugins = absent_plugin\n"})
    done = project.clinic("scan")
    assert done.returncode == 2 and "absent_plugin" in done.stdout and 'disable = ["mypy"]' in done.stdout


def test_a_checker_that_is_not_installed_is_named_and_pyrefly_stands_in(repo):
    repo.write({"ty.toml": "[src]\nexclude = ['made.py']\n", "made.py": OTHERS["src/shop/made.py"], "a.py": "x = 1\n"})
    done = repo.clinic("scan")
    assert done.returncode == 0 and "ty did not run: ty.toml sets it up" in done.stdout
    assert places(repo.write({"a.py": OTHERS["src/shop/made.py"]}).json("scan")) == [("a.py", 3, "pyrefly")]


def test_tys_own_safe_fix(repo):
    install(repo, "ty").write({"ty.toml": "", "a.py": b"x = 1  # ty: ignore[invalid-assignment]\r\ny = 2\r\n"})
    assert repo.clinic("fix").returncode == 0
    assert repo.read("a.py") == "x = 1\r\ny = 2\r\n"


def test_basedpyrights_baseline_holds_and_is_not_rewritten(repo):
    install(repo, "basedpyright").write({"pyrightconfig.json": {}, "a.py": "x: int = ''\ny: str = 1234\n"})
    repo.run(repo.root / ".venv/bin/basedpyright", "--writebaseline", "a.py")
    baseline = repo.read(".basedpyright/baseline.json")
    assert repo.write({"a.py": "x: int = ''\n"}).clinic("scan").returncode == 0
    assert repo.read(".basedpyright/baseline.json") == baseline


def test_two_saves_in_one_second_are_not_confused(project):
    """mypy's own cache takes them for the same file."""
    second = int(time.time()) + 60  # However slow the machine, that second is not over.
    for value, expected in (("11", []), ("''", [("more.py", 1, "mypy")])):
        os.utime(project.write({"shop/more.py": f"x: int = {value}\n"}).root / "shop/more.py", (second, second))
        assert places(project.json("scan")) == expected


def test_pyright_reads_a_staged_package_that_is_installed_in_place(repo):
    """A `venv` setting makes it ignore PYTHONPATH."""
    install(repo, "pyright").run(sys.executable, "-m", "venv", "--without-pip", ".venv")
    (next(repo.root.glob(".venv/lib/*/site-packages")) / "own.pth").write_text(str(repo.root / "libs"))
    settings = {"venvPath": ".", "venv": ".venv"}
    repo.commit({"pyrightconfig.json": settings, "libs/own.py": "n = 1\n", "a.py": "from own import n\n\nx: int = n\n"})
    repo.write({"libs/own.py": "n = ''\n"}).git("add", "-A")
    repo.write({"libs/own.py": "n = 2\n", "untracked.py": ""})
    assert places(repo.json("scan", "--staged")) == [("a.py", 3, "pyright")]


def test_settings_that_pyrights_server_would_pass_over_are_a_fault(repo):
    done = install(repo, "pyright").write({"pyrightconfig.json": "{ nonsense", "a.py": ""}).clinic("scan")
    assert done.returncode == 2 and "could not be parsed" in done.stdout
