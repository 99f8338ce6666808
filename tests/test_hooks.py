"""Real commits and pushes under real pre-commit and prek, which install the hook from a git URL."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests import tools
from tests.published import publish
from tests.repo import Repo

BROKEN = "def name():\n    return f'clinic'\n"  # F541, which has a safe fix.
REPAIRED = "def name():\n    return 'clinic'\n"
HOPELESS = "def total():\n    return nowhere_defined\n"
FILLER = "".join(f"line_{n} = {n}\n" for n in range(12))


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    return publish(tmp_path_factory.mktemp("clinic"))


def config(published, hook="clinic", **more):
    url, commit = published
    return {".pre-commit-config.yaml": {"repos": [{"repo": url, "rev": commit, "hooks": [{"id": hook, **more}]}]}}


@pytest.fixture(scope="module", params=["pre-commit", "prek"])
def installed(request, published, tmp_path_factory):
    """A runner, and the variables that name a cache in which it has built the hook's environment."""
    cache = str(tmp_path_factory.mktemp("cache"))
    variables = {"PRE_COMMIT_HOME": cache, "PREK_HOME": cache, "PIP_COMPILE": "0"}
    first, program = Repo(tmp_path_factory.mktemp("first")).commit(config(published)), tools.BIN / request.param
    env = {name: value for name, value in tools.INSTALL_ENV.items() if not name.startswith(("GIT_DIR", "GIT_INDEX"))}
    env |= variables | {"PATH": f"{tools.BIN}{os.pathsep}{env['PATH']}"}
    subprocess.run([program, "install-hooks"], cwd=first.root, env=env, check=True, timeout=900)
    return program, variables


@pytest.fixture
def runner(installed, home, monkeypatch):
    program, variables = installed
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return program


@pytest.fixture
def hooked(repo, runner, published):
    """A project with one old finding, which must never stop a commit."""
    repo.commit(config(published) | {"ruff.toml": "lint.select = ['F']\n", "old.py": HOPELESS, "a.py": FILLER})
    assert repo.run(runner, "install").returncode == 0
    return repo


def stopped(repo, *command, **options):
    head = repo.run("git", "rev-parse", "HEAD").stdout
    done = repo.run(*command, **options)
    said = done.stdout + done.stderr
    assert done.returncode and "Failed" in said and "Could not check" not in said and "Traceback" not in said, said
    assert repo.run("git", "rev-parse", "HEAD").stdout == head
    return said


def test_a_commit_is_stopped_repaired_and_passes_on_the_second_try(hooked):
    hooked.write({"-é b.py": BROKEN}).git("add", "-A")
    said = stopped(hooked, "git", "commit", "-m", "Add")
    assert "F541" in said and "git add" in said and "old.py" not in said
    assert hooked.read("-é b.py") == REPAIRED
    assert hooked.git("show", ":-é b.py") == BROKEN.strip()
    hooked.git("add", "-A")
    hooked.git("commit", "-m", "Add")
    assert hooked.git("show", "HEAD:-é b.py") == REPAIRED.strip()


@pytest.mark.parametrize("form", ["-a", "a.py"])
def test_a_commit_through_a_temporary_index(hooked, form):
    hooked.write({"a.py": BROKEN})
    stopped(hooked, "git", "commit", "-m", "Edit", form)
    assert hooked.git("diff", "--cached") == ""
    hooked.git("commit", "-m", "Edit", form)
    assert hooked.git("show", "HEAD:a.py") == REPAIRED.strip()
    assert hooked.git("status", "--short") == ""


def test_a_partly_staged_file_keeps_its_unstaged_edit(hooked):
    hooked.write({"a.py": BROKEN + FILLER}).git("add", "a.py")
    hooked.write({"a.py": BROKEN + FILLER + HOPELESS})
    assert "nowhere_defined" not in stopped(hooked, "git", "commit", "-m", "Edit")
    assert hooked.read("a.py") == REPAIRED + FILLER + HOPELESS
    assert hooked.git("show", ":a.py") == (BROKEN + FILLER).strip()


def test_code_that_rests_on_stashed_edits_is_not_rewritten(hooked):
    shapes, use = "class Shape:\n    colour = 1\n", "import json\n\nfrom shapés import Shape\n\nprint(Shape().color)\n"
    hooked.commit({"shapés.py": shapes}).write({"use.py": use + FILLER}).git("add", "-A")
    work = {"shapés.py": shapes + "    color = 2\n", "use.py": use + FILLER + "print(json)\n"}
    said = stopped(hooked.write(work), "git", "commit", "-m", "Add")
    assert {name: hooked.read(name) for name in work} == work
    assert "edits to shapés.py mention `color`" in said


def test_a_linked_worktree(hooked, tmp_path):
    hooked.git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = Repo(tmp_path / "linked", git=False).write({"a.py": BROKEN})
    stopped(linked, "git", "commit", "-am", "Edit")
    linked.git("commit", "-am", "Edit")
    assert linked.git("show", "HEAD:a.py") == REPAIRED.strip()
    assert hooked.git("status", "--short") == ""


def test_a_commit_that_only_deletes_a_file(hooked):
    hooked.commit({"pkg/__init__.py": "", "pkg/gone.py": "x = 1\n", "pkg/use.py": "from .gone import x\n\nprint(x)\n"})
    hooked.git("rm", "-q", "pkg/gone.py")
    assert "pkg/use.py" in stopped(hooked, "git", "commit", "-m", "Delete")


def test_a_push_and_a_range_are_judged_by_their_commits(hooked, runner, tmp_path):
    hooked.git("init", "-q", "--bare", str(tmp_path / "remote"))
    hooked.git("remote", "add", "origin", str(tmp_path / "remote"))
    hooked.git("push", "-q", "origin", "main")
    assert hooked.run(runner, "install", "--hook-type", "pre-push").returncode == 0
    hooked.commit({"a.py": BROKEN})
    hooked.write({"a.py": REPAIRED}).git("add", "a.py")
    said = stopped(hooked, "git", "push", "origin", "main")
    assert "F541" in said and "old.py" not in said
    said = stopped(hooked, runner, "run", "--from-ref", "HEAD~", "--to-ref", "HEAD")
    assert "F541" in said and "old.py" not in said
    hooked.commit().git("push", "origin", "main")


@pytest.mark.parametrize("env", [{}, {"GIT_INDEX_FILE": ".git/index"}], ids=["by hand", "inside a git hook"])
def test_all_files_checks_files_that_are_not_staged(hooked, runner, env):
    hooked.write({"b.py": FILLER}).git("add", "b.py")
    hooked.write({"a.py": BROKEN})
    assert "old.py" in stopped(hooked, runner, "run", "--all-files", env=env)
    assert hooked.read("a.py") == REPAIRED


def test_a_change_of_mode_does_not_raise_old_findings(hooked):
    (hooked.root / "old.py").chmod(0o755)
    hooked.git("commit", "-am", "Make it a script")


def test_the_read_only_hook_honours_the_runners_exclude(hooked, published):
    hooked.commit(config(published, "clinic-check", exclude="^generated/"))
    hooked.write({"a.py": BROKEN, "generated/g.py": HOPELESS}).git("add", "-A")
    said = stopped(hooked, "git", "commit", "-m", "Add")
    assert "F541" in said and "generated" not in said
    assert hooked.read("a.py") == BROKEN


@pytest.mark.parametrize("place", ["in the project", "activated elsewhere"])
def test_the_projects_environment_is_found(hooked, tmp_path, place):
    environment = hooked.root / ".venv" if place == "in the project" else tmp_path / "elsewhere"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(environment)}))
    (site / "only_here.py").write_text("def greet(): ...\n")
    active = {"VIRTUAL_ENV": str(environment), "PATH": f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    hooked.write({"a.py": "from only_here import greet, absent_name\n\ngreet(), absent_name\n"})
    said = stopped(hooked, "git", "commit", "-am", "Edit", env={} if place == "in the project" else active)
    assert "Could not import `absent_name` from `only_here`" in said


def test_a_project_nested_in_a_prek_workspace(hooked, runner, published):
    if runner.name != "prek":
        pytest.skip("pre-commit has no workspaces")
    [(name, settings)] = config(published).items()
    hooked.commit({name: {"repos": []}, f"inner/{name}": settings})
    hooked.write({"inner/b.py": BROKEN, "outer.py": HOPELESS}).git("add", "-A")
    said = stopped(hooked, "git", "commit", "-m", "Add")
    assert hooked.read("inner/b.py") == REPAIRED and "outer.py" not in said
