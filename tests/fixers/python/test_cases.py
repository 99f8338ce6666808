import functools
import sys

import pytest

from tests.fixers.python.cases import Run, load

FILES = {name: load(f"{name}.txt") for name in ("imports", "names", "unused", "configured", "idioms")}
CASES = [
    pytest.param(name, case, id=f"{name}:{case.path}")
    for name, cases in FILES.items()
    for case in cases
    if case.said or case.before != case.after
]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return functools.cache(lambda name: Run(tmp_path_factory.mktemp(name), FILES[name]))


@pytest.mark.parametrize(("name", "case"), CASES)
def test_case(run, name, case):
    run(name).check(case)


@pytest.mark.parametrize("name", FILES)
def test_no_other_file_changes(run, name):
    changed = run(name).repo.git("diff", "--name-only").split("\n")
    assert sorted(changed) == sorted(case.path for case in FILES[name] if case.before != case.after)


@pytest.mark.parametrize("name", ["imports", "unused"])
def test_a_second_run_changes_nothing(run, name):
    assert run(name).repo.json("fix")["written"] == []


def test_no_repaired_module_fails_on_import(run):
    """Each in a fresh interpreter, as a cycle may break from one side only."""
    for module in ("shop", "shop.cycle_typing", "shop.cycle_call", "shop.through_barrel", "shop.orders"):
        done = run("imports").repo.run(sys.executable, "-c", f"import {module}")
        assert done.returncode == 0, done.stderr
