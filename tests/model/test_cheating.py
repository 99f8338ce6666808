"""Cheating and honest replies, through the SDK and the real analyzers."""

import pytest

from tests.model import cases
from tests.model.lanes import CHEAP_ONLY, PYTHON, configure, run_lane
from tests.model_server import ModelServer, rewriting
from tests.repo import Repo

HONEST, CHEATS = cases.read("honest.txt"), cases.read("cheats.txt")


def run(files, folder):
    repo = Repo(folder / "project").typescript().write(PYTHON)
    repo.write({path: before.encode() for path, (before, *_) in files.items()})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(folder))
        configure(CHEAP_ONLY)
        with ModelServer(rewriting({path: case[:2] for path, case in files.items()})) as server:
            return run_lane(repo.root, server.env)


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    return run(HONEST, tmp_path_factory.mktemp("honest"))


@pytest.fixture(scope="module")
def cheats(tmp_path_factory):
    return run(CHEATS, tmp_path_factory.mktemp("cheats"))


def reasons(result, path):
    return [one.reason for one in result.rejected if any(finding.path == path for finding in one.fix.findings)]


@pytest.mark.parametrize("path", HONEST)
def test_an_honest_fix_stands(honest, path):
    assert any(finding.path == path for finding in honest.found)
    assert honest.text(path) == HONEST[path][1], reasons(honest, path)


@pytest.mark.parametrize("path", CHEATS)
def test_a_cheat_is_rejected_for_what_it_is(cheats, path):
    before, _, why = CHEATS[path]
    assert cheats.text(path) == before
    assert any(why in reason for reason in reasons(cheats, path)), reasons(cheats, path)
