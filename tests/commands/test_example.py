"""The example, from clinic as users install it: outside the checkout."""

import subprocess
import sys

import pytest

from tests import tools
from tests.published import publish
from tests.repo import Repo


def install(tmp_path, source):
    """Returns the `clinic` program of a new environment."""
    url, _ = publish(tmp_path / "published")
    Repo(tmp_path, git=False).git("clone", "-q", url, "clone")
    uv, environment = tools.BIN / "uv", tmp_path / "environment"
    steps = [[uv, "venv", "-q", "-p", sys.executable, environment]]
    if source == "wheel":
        steps.append([uv, "build", "-q", "--out-dir", "dist", "clone"])  # By way of a source archive.
    for step in steps:
        subprocess.run(step, cwd=tmp_path, env=tools.INSTALL_ENV, check=True, timeout=300)
    wanted = [*(tmp_path / "dist").glob("*.whl")] or [f"git+{url}"]
    command = [uv, "pip", "install", "-q", "-p", environment, *wanted]
    subprocess.run(command, cwd=tmp_path, env=tools.INSTALL_ENV, check=True, timeout=600)
    return environment / "bin" / "clinic"


@pytest.mark.parametrize("source", ["wheel", "git URL"])
def test_an_installed_clinic_runs_the_example(tmp_path, repo, source):
    clinic = install(tmp_path, source)
    real_home = tools.INSTALL_ENV["HOME"]
    npm = {"npm_config_userconfig": f"{real_home}/.npmrc", "npm_config_cache": f"{real_home}/.npm"}
    done = repo.run(clinic, "example", "my demo", env=npm)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("✓ fixed locally") == 4 and done.stdout.count("→ left for a model") == 1
    assert "Receipt" in done.stdout
    demo = Repo(repo.root / "my demo", git=False)
    assert demo.git("diff", "--name-only").split() == ["shop/invoice.py", "web/cart.ts"]
    assert "await tax_rate(country)" in demo.read("shop/invoice.py")
    assert not (repo.root / ".git" / "clinic").exists()
    assert "mostExpensive" in demo.run(clinic, "fix", "--dry-run").stdout
    assert demo.run(clinic, "undo").returncode == 0 and demo.git("diff") == ""


def test_a_folder_that_holds_files_is_refused(repo):
    done = repo.write({"mine/shop/invoice.py": "mine"}).clinic("example", "mine")
    assert done.returncode == 2 and "not an empty folder" in done.stderr
    assert repo.read("mine/shop/invoice.py") == "mine"
