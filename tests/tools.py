"""Real tools for the tests, installed once under `.tools/` and shared by every test process."""

import fcntl
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parent.parent
TOOLS = CHECKOUT / ".tools"
BIN = Path(sys.executable).parent
TYPESCRIPT = {5: "typescript@5.9.3", 6: "typescript@6.0.3", 7: "typescript@7.1.2"}
# Installers need the developer's own registry settings, which the tests' scratch HOME hides.
INSTALL_ENV = dict(os.environ)


def _once(packages, commands):
    folder = TOOLS / re.sub(r"[^\w.]+", "-", " ".join(packages)).strip("-")
    TOOLS.mkdir(exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "ready").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            for command in commands:
                subprocess.run(command, cwd=folder, env=INSTALL_ENV, check=True, stdout=subprocess.DEVNULL)
            (folder / "ready").touch()
    return folder.resolve()


def npm(*packages):
    """A `node_modules` folder that holds the packages. Never change it."""
    install = ["npm", "install", "--prefix", ".", "--silent", "--ignore-scripts", "--no-audit", *packages]
    return _once(packages, [install]) / "node_modules"


def pypi(*packages):
    """A virtual environment that holds the packages. Never change it."""
    uv = BIN / "uv"
    commands = [[uv, "venv", "-q", "-p", sys.executable, "env"], [uv, "pip", "install", "-q", "-p", "env", *packages]]
    return _once(packages, commands) / "env"
