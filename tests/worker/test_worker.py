import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest


@pytest.fixture
def workers(monkeypatch):
    """A function that lists the workers' pids. A socket's path must be short, so it is not under `tmp_path`."""
    folder = Path(tempfile.mkdtemp())
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(folder))
    monkeypatch.delenv("CLINIC_WORKER")

    def pids():
        return [int(file.read_text()) for file in folder.glob("*/*.pid")]

    yield pids
    for pid in pids():
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    shutil.rmtree(folder)


@pytest.fixture(autouse=True)
def ruff_settings(repo):
    repo.write({"ruff.toml": "lint.select = ['F']"})


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_one_worker_serves_runs_follows_settings_and_holds_no_key(repo, workers):
    repo.commit({"a.py": "print(f'a', nope)\n"})
    assert repo.found(env={"ANTHROPIC_API_KEY": "made-up"}) == ["a.py:1 F541", "a.py:1 F821"]
    [pid] = workers()
    assert "made-up" not in repo.run("ps", "eww", str(pid)).stdout
    assert Path(os.environ["XDG_RUNTIME_DIR"], f"clinic-{os.getuid()}").stat().st_mode & 0o777 == 0o700
    repo.write({"clinic.toml": "ignore = ['F821']"})
    assert (repo.clinic("fix").returncode, repo.read("a.py")) == (0, "print('a', nope)\n")
    assert "usage:" in repo.clinic("scan", "--nonsense").stderr
    assert "ANTHROPIC_API_KEY" in repo.clinic("fix", "--model").stderr
    assert workers() == [pid]
    shutil.rmtree(repo.root)
    wait_until(lambda: not workers())


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_a_run_goes_on_without_a_dead_or_stuck_worker(repo, workers, fate):
    assert repo.commit({"a.py": "x = 1\n"}).found() == []
    os.kill(workers()[0], fate)
    assert repo.write({"a.py": "x = nope\n"}).found() == ["a.py:1 F821"]


def test_a_killed_client_stops_its_run_and_takes_the_write_back(repo, workers):
    repo.commit({"a.py": "print(f'a')\n", "clinic.toml": f"verify.command = {json.dumps('touch started; sleep 100')}"})
    client = subprocess.Popen([sys.executable, "-m", "clinic", "fix"], cwd=repo.root)
    wait_until((repo.root / "started").exists)
    assert repo.read("a.py") == "print('a')\n"
    client.kill()
    client.wait()
    wait_until(lambda: repo.read("a.py") == "print(f'a')\n")


@pytest.mark.parametrize("env", [{"CI": "true"}, {"CLINIC_WORKER": "0"}])
def test_it_is_off_in_ci_and_on_request(repo, workers, env):
    assert repo.commit({"a.py": "x = 1\n"}).found(env=env) == []
    assert workers() == []


def test_a_file_that_git_checks_out_with_other_line_endings_can_be_fixed(repo, workers):
    repo.git("config", "core.autocrlf", "true")
    repo.commit({"a.py": b"print(f'a')\r\n"}).write({"a.py": b"print(f'a', 1)\r\n"}).git("add", "-A")
    assert repo.found("--staged") == []
    repo.git("reset", "-q", "--hard")
    assert (repo.clinic("fix").returncode, repo.read("a.py")) == (0, "print('a')\r\n")
