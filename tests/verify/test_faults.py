"""Kills, full disks and awkward repositories. `benchmarks/kills.py` does the first at random, through the command."""

import random
import resource
import sys
from collections import Counter
from contextlib import contextmanager

import pytest

from clinic.errors import ClinicError
from clinic.workspace import writer
from clinic.workspace.project import open_project
from tests import mutants
from tests.repo import Repo

BAD, GOOD = "print(f'a')\n", "print('a')\n"
GAP = "\nx = 1\ny = 2\n"
OLD = {"lib.py": f"import os\ndef f(a): ...{GAP}", "use.py": f"f(1, by=2){GAP}", "alone.py": BAD}
NEW = {"lib.py": f"def f(a, times): ...{GAP}", "use.py": f"f(1, times=2){GAP}", "alone.py": GOOD}


@pytest.fixture(autouse=True)
def ruff_settings(repo):
    repo.write({"ruff.toml": "lint.select = ['F']"})


def changes(old, new):
    return {path: writer.Change(old[path].encode(), new[path].encode()) for path in old}


def killed(repo, *written):
    """Leave the project as a kill does that comes once these files are written."""
    project = open_project([repo.commit(OLD).root])
    with writer.writing(project, changes(OLD, NEW), "fix", [{"lib.py", "use.py"}, {"alone.py"}]):
        journal = repo.read(".git/clinic/journal.json")
    repo.write({".git/clinic/journal.json": journal, **OLD, **{path: NEW[path] for path in written}})
    return project


@pytest.mark.parametrize(
    ("written", "path", "edit", "pair"),
    [
        (["lib.py"], "lib.py", ("y = 2", "y = 3"), OLD),
        (["lib.py"], "use.py", ("by=2)", "by=2)  # Mine."), OLD),
        (["use.py"], "lib.py", ("...", "pass"), OLD),
        (["lib.py"], "lib.py", ("...", "pass"), NEW),
        (["lib.py", "use.py"], "use.py", ("(1,", "(5,"), NEW),
    ],
)
def test_a_fix_that_spans_files_is_undone_around_an_edit_or_else_completed(repo, written, path, edit, pair):
    project = killed(repo, "alone.py", *written)
    repo.write({path: repo.read(path).replace(*edit)})
    assert writer.recover(project).kept == (["lib.py", "use.py"] if pair is NEW else [])
    assert {name: repo.read(name) for name in OLD} == pair | {path: pair[path].replace(*edit), "alone.py": BAD}


def test_a_fix_that_was_half_committed_is_completed(repo):
    project = killed(repo, "lib.py")
    repo.commit()
    writer.recover(project)
    assert {name: repo.read(name) for name in OLD} == NEW | {"alone.py": BAD}


def test_the_next_run_restores_what_a_kill_left_unconfirmed(repo):
    repo.commit({"a.py": BAD, "b.py": BAD, "clinic.toml": 'verify.command = "kill -9 $PPID"'})
    assert (repo.clinic("fix").returncode, repo.read("a.py")) == (-9, GOOD)
    repo.write({"b.py": "mine = 1\n", "clinic.toml": "disable = ['safe-fix']"})
    assert (repo.clinic("scan").returncode, repo.read("a.py")) == (2, GOOD)
    assert "restored a.py" in repo.clinic("fix").stderr
    assert (repo.read("a.py"), repo.read("b.py")) == (BAD, "mine = 1\n")


@contextmanager
def no_file_over(size):
    """Writes fail as on a full disk: the last one is cut short, and the next is refused."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_disk_that_fills_between_two_files_leaves_both_as_they_were(repo, monkeypatch):
    old, new = ({"a.py": text, "b.py": text + GAP * 10} for text in (BAD, GOOD))
    before, project, replace = repo.commit(old).state(), open_project([repo.root]), writer.replace

    def filling(file, data, **options):
        with no_file_over(100 if file.suffix == ".py" else 10_000):
            replace(file, data, **options)

    monkeypatch.setattr(writer, "replace", filling)
    with (
        pytest.raises(ClinicError, match=r"b\.py could not be written"),
        writer.writing(project, changes(old, new), ""),
    ):
        pass
    assert repo.state() == before and not writer.interrupted(project)


def on_a_full_disk(repo, *arguments):
    return repo.run("sh", "-c", 'ulimit -f 32 && exec "$@"', "sh", sys.executable, "-B", "-m", "clinic", *arguments)


@pytest.mark.parametrize("settings", ["", "disable = ['pyrefly', 'formatter']"], ids=["mirror", "journal"])
def test_without_room_for_the_mirror_or_the_journal_nothing_is_written(repo, settings):
    before = repo.commit({"a.py": BAD + "# Padding.\n" * 4000, "clinic.toml": settings}).state()
    done = on_a_full_disk(repo, "fix")
    assert (done.returncode, "No work was lost" in done.stderr, repo.state()) == (2, True, before)


def test_without_room_for_the_ledger_or_the_cache_the_fixes_are_still_reported(repo):
    repo.commit({"a.py": BAD, "b.py": "print(nope)\n" * 200}).write({".git/clinic/ledger.ndjson": b"\n" * 40_000})
    done = on_a_full_disk(repo, "fix")
    assert (done.returncode, "fixed locally" in done.stdout, repo.read("a.py")) == (1, True, GOOD)
    assert "missing from the ledger" in done.stderr


def test_links_out_of_the_project_are_never_written_through(repo, tmp_path):
    repo.commit({"a.py": BAD, "moved/b.py": BAD})
    (repo.root / "moved").rename(tmp_path / "outside")
    (repo.root / "moved").symlink_to(tmp_path / "outside")
    (repo.root / "link.py").symlink_to(tmp_path / "outside/b.py")
    repo.clinic("fix")
    assert (repo.read("a.py"), repo.read("moved/b.py")) == (GOOD, BAD)


def test_odd_names_are_fixed_and_restored_in_the_middle_of_a_rebase(repo):
    odd = dict.fromkeys(["a b.py", "é.py", "e\u0301e.py", "new\nline.py", "-dash.py", "--fix.py", "*.py"], BAD)
    repo.commit({"a.py": "x = 1\n"}).git("switch", "-qc", "topic")
    repo.commit({"a.py": "x = 2\n", **odd}).git("switch", "-q", "main")
    repo.commit({"a.py": "x = 3\n", "old.py": BAD}).run("git", "rebase", "main", "topic")
    repo.write({"a.py": "x = 5\n"}).git("add", "a.py")
    before = repo.state()
    assert repo.clinic("fix", "--staged").returncode == 1
    assert {name: repo.read(name) for name in (*odd, "old.py")} == dict.fromkeys(odd, GOOD) | {"old.py": BAD}
    assert repo.clinic("undo").returncode == 0 and repo.state() == before
    repo.git("-c", "core.editor=true", "rebase", "--continue")


def test_fuzz_recovery_keeps_every_line_that_the_user_typed_and_never_repeats_one(repo):
    base = "".join(f"line_{word} = '{word * 3}'\n" for word in ("one", "two", "three", "four", "five", "six", "seven"))
    dice, project = random.Random(0), open_project([repo.root])
    pairs = [(base, fixed) for fixed in mutants.texts([base], ["import json\n", "\n", "x"], 40) if fixed != base]
    old, new = ({f"f{n}.py": pair[side] for n, pair in enumerate(pairs)} for side in (0, 1))
    repo.write({path: text.encode() for path, text in old.items()})
    edited = {}
    with writer.writing(project, changes(old, new), "fix"):
        for path in old:
            lines = dice.choice([old, new])[path].splitlines(True)
            at = dice.randint(0, len(lines))
            lines[at : at + dice.randint(0, 1)] = ["mine = 1\n"]
            edited[path] = "".join(lines)
            repo.write({path: edited[path].encode()})
        writer.recover(project)
    for path in old:
        most = Counter(old[path].splitlines()) | Counter(edited[path].splitlines())
        assert "mine = 1" in repo.read(path)
        assert Counter(repo.read(path).splitlines()) <= most, (new[path], edited[path])


def test_a_mirror_that_is_cut_short_does_not_pass_for_clean(repo):
    repo.commit().write({"a.py": "# Padding.\n" * 4000 + "print(nope)\n"}).git("add", "-A")
    assert on_a_full_disk(repo.write({"untracked.py": ""}), "scan", "--staged").returncode == 2
    assert repo.found("--staged") == ["a.py:4001 F821"]


def test_a_conflict_is_named_and_a_link_that_is_named_is_not_followed_out(repo, tmp_path):
    (tmp_path / "outside.py").write_text(BAD)
    (repo.root / "link.py").symlink_to(tmp_path / "outside.py")
    repo.commit({"a.py": "x = 1\n", "@b.py": BAD}).git("switch", "-qc", "topic")
    repo.commit({"a.py": "x = 2\n"}).git("switch", "-q", "main")
    repo.commit({"a.py": "x = 3\n"}).run("git", "merge", "topic")
    report = repo.json("fix", "a.py", "@b.py", "link.py")
    assert [fault["message"] for fault in report["faults"]] == ["a.py has a merge conflict"]
    assert (len(report["findings"]), repo.read("@b.py"), repo.read("link.py")) == (1, GOOD, BAD)


def test_a_submodule_and_an_import_that_a_file_outside_a_sparse_checkout_may_use_stay(repo, tmp_path):
    inner = Repo(tmp_path / "inner").commit({"a.py": BAD})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(inner.root), "near/vendor")
    repo.commit({"near/compat.py": "from json import loads\n" + BAD, "far/use.py": "from near.compat import loads\n"})
    repo.git("sparse-checkout", "set", "near")
    assert (repo.clinic("fix").returncode, repo.read("near/compat.py")) == (1, "from json import loads\n" + GOOD)
    assert repo.read("near/vendor/a.py") == BAD
