import os

import pytest

from tests.repo import Repo

CLEARED = ("ANTHROPIC_", "OPENROUTER_", "GITHUB_", "CLAUDE", "CLINIC_", "PRE_COMMIT", "XDG_", "RUNNER_")
IDENTITY = "[user]\nname = Test\nemail = test@example.com\n"


def isolate(patch, home):
    """No test sees the developer's keys, settings, repository or Python environment."""
    for name in list(os.environ):
        from_git = name.startswith("GIT_") and not name.startswith("GIT_SSL")
        if name.startswith(CLEARED) or from_git or name in ("CI", "VIRTUAL_ENV", "CONDA_PREFIX", "FORCE_COLOR"):
            patch.delenv(name)
    (home / ".gitconfig").write_text(IDENTITY)
    patch.setenv("HOME", str(home))
    patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    patch.setenv("CLINIC_WORKER", "0")
    patch.setenv("CLINIC_DEBUG", "1")
    patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


@pytest.fixture(scope="session", autouse=True)
def session_home(tmp_path_factory):
    """Covers fixtures that outlive one test."""
    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, tmp_path_factory.mktemp("home"))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    isolate(monkeypatch, folder)
    return folder


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "project")
