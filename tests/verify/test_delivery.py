"""Getting fixes onto the disk without ever costing the user a byte."""

import shlex
import subprocess
import sys

import pytest

from clinic import scope
from clinic.fixers.lane import LocalLane
from clinic.session import open_session
from clinic.verify.delivery import deliver
from clinic.verify.repair import Repair
from clinic.workspace.project import open_project

BAD, GOOD = "print(f'a')\n", "print('a')\n"
PYTHON = shlex.quote(sys.executable)


@pytest.fixture(autouse=True)
def ruff_settings(repo):
    repo.write({"ruff.toml": "lint.select = ['F']"})


def test_bytes_outside_an_edit_never_change(repo):
    files = {
        "crlf.py": b"# caf\xc3\xa9\r\n\r\nprint(f'a')\r\n",
        "mixed.py": b"x = 1\r\ny = 2\nprint(f'a')\r\nz = 3",
        "bom.py": b"\xef\xbb\xbfprint('\xf0\x9f\x98\x80', f'a')\n",
        "latin.py": b"# coding: latin-1\nprint('\xe9', f'a')\n",
        "script.py": b"#!/usr/bin/env python\nprint(f'a')\n",
    }
    repo.write(files | {"sorted/ruff.toml": "lint.select = ['I']", "sorted/a.py": b"import sys\r\nimport os\r\n"})
    (repo.root / "script.py").chmod(0o750)
    (repo.root / "link.py").symlink_to("script.py")
    before = repo.state()
    patch = subprocess.run([sys.executable, "-m", "clinic", "fix", "--diff"], cwd=repo.root, capture_output=True).stdout
    assert repo.state() == before
    assert repo.clinic("fix").returncode == 0
    assert {name: (repo.root / name).read_bytes() for name in files} == {
        n: d.replace(b"f'a'", b"'a'") for n, d in files.items()
    }
    assert repo.read("sorted/a.py") == "import os\r\nimport sys\r\n"
    assert (repo.root / "script.py").stat().st_mode & 0o777 == 0o750
    assert (repo.root / "link.py").is_symlink()
    after = repo.state()
    assert (repo.clinic("fix").returncode, repo.state()) == (0, after)
    subprocess.run(["git", "apply", "--reverse"], cwd=repo.root, input=patch, check=True)
    assert repo.state() == before


def test_a_staged_fix_joins_unstaged_work_only_where_that_is_safe(repo):
    gap = "x = 1\n" * 5
    repo.commit().write({"far.py": BAD + gap, "same.py": BAD, "needs.py": "import json\n" + gap}).git("add", "-A")
    unstaged = {
        "far.py": BAD + gap + "y = 2\n",
        "same.py": "print(f'b')\n",
        "needs.py": f"import json\n{gap}print(json)\n",
    }
    index = repo.write(unstaged).git("ls-files", "--stage")
    report = repo.json("fix", "--staged")
    assert {name: repo.read(name) for name in unstaged} == unstaged | {"far.py": GOOD + gap + "y = 2\n"}
    assert (report["exit"], repo.git("ls-files", "--stage")) == (1, index)
    assert [(f["file"], f["status"]) for f in report["findings"]] == [
        ("far.py", "fixed"),
        ("needs.py", "left"),
        ("same.py", "left"),
    ]
    assert repo.clinic("fix", "--staged").returncode == 1


def test_code_that_rests_on_unstaged_work_is_not_rewritten(repo):
    shapes = "class Shape:\n    colour = 1\n"
    twin = "export const fmt = 1;\n"
    repo.typescript(7).commit({"shapes.py": shapes, "other.py": "def draw(): ...\n", "src/util/fmt.ts": twin})
    right = {
        "use.py": "from shapes import Shape, draw\n\nprint(draw(), Shape().color)\n",
        "src/use.ts": 'import { fmt } from "./fmt";\nexport const text = fmt;\n',
    }
    repo.write(right | {"bad.py": BAD}).git("add", "-A")
    repo.write(
        {"shapes.py": f"{shapes}    color = 2\ndef draw(): ...\n", "src/fmt.ts": twin, "bad.py": BAD + "x = 1\n"}
    )
    report = repo.json("fix", "--staged")
    assert {name: repo.read(name) for name in right} == right
    left = [finding for finding in report["findings"] if finding["file"] in right]
    assert [(finding["lane"], "git status" in finding["note"]) for finding in left] == [("manual", True)] * 3
    assert repo.read("bad.py") == GOOD + "x = 1\n"
    assert "`git add -p bad.py`" in report["notes"][0]


def fix_in_process(repo, meanwhile):
    with open_session(open_project([repo.root]), writing=True) as checker:
        lane = LocalLane(checker)
        repair = Repair(checker, scope.whole(checker.workspace), lane.tidy)
        lane.run(repair)
        meanwhile()
        return deliver(repair), repair


def test_a_file_saved_meanwhile_or_read_only_is_left_alone(repo):
    repo.commit({"a.py": BAD, "b.py": BAD, "c.py": BAD})
    (repo.root / "c.py").chmod(0o444)
    delivery, repair = fix_in_process(repo, lambda: repo.write({"a.py": BAD + "# saved\n"}))
    assert [repo.read(name) for name in ("a.py", "b.py", "c.py")] == [BAD + "# saved\n", GOOD, BAD]
    assert delivery.notes == [
        "a.py was left alone, as it changed while clinic was working.",
        "c.py was left alone, as it is read-only.",
    ]
    assert sorted(finding.path for finding in repair.open) == ["a.py", "c.py"]


def test_failing_tests_take_the_fixes_back_and_see_no_key(repo):
    script = "import os, sys\nprint('FAILED', open('a.py').read(), os.environ.get('ANTHROPIC_API_KEY'))\nsys.exit(3)\n"
    repo.commit({"a.py": BAD, "check.py": script, "clinic.toml": f'verify.command = "{PYTHON} check.py"'})
    report = repo.json("fix", env={"ANTHROPIC_API_KEY": "made-up"})
    assert (report["exit"], repo.read("a.py"), report["eob"]["fixedLocally"]) == (1, BAD, 0)
    assert f"FAILED {GOOD} None" in report["notes"][0]


def test_two_runs_at_once_take_turns(repo):
    repo.commit({f"a{n}.py": BAD for n in range(10)})
    runs = [
        subprocess.Popen([sys.executable, "-m", "clinic", "fix"], cwd=repo.root, stdout=subprocess.DEVNULL)
        for _ in range(2)
    ]
    assert [run.wait() for run in runs] == [0, 0]
    assert {repo.read(f"a{n}.py") for n in range(10)} == {GOOD}


def test_a_fix_is_taken_back_from_a_file_that_the_failing_command_edited(repo):
    repo.commit({"a.py": BAD + "x = 1\n", "clinic.toml": "verify.command = \"echo '# more' >> a.py; exit 1\""})
    assert (repo.clinic("fix").returncode, repo.read("a.py")) == (1, BAD + "x = 1\n# more\n")
