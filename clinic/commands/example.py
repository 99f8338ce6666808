"""Copy a small broken project in Python and TypeScript to a new folder, and run `clinic fix` on it.

It needs npm, to install TypeScript there. No model is called, and nothing outside the folder is changed.

examples:
  clinic example               in a temporary folder
  clinic example demo          in ./demo, which must be new or empty
"""

import argparse
import shlex
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from clinic import process
from clinic.commands.shared import gate, gate_arguments
from clinic.errors import ClinicError
from clinic.workspace.git import Git

PROJECT = Path(__file__).parent.parent / "example"
INSTALL = ("install", "--include=dev", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund")
NEXT = """
The project is in {folder}. There you can try:
  git diff              see the fixes
  clinic fix --dry-run  see what a model would be sent for what is left
  clinic undo           take the fixes back"""


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, metavar="FOLDER", help="where to put the project")


def run(options: argparse.Namespace) -> int:
    if not (npm := shutil.which("npm")):
        raise ClinicError("the example needs npm, to install TypeScript", "Install Node.js, which comes with npm.")
    folder: Path = (options.folder or Path(tempfile.mkdtemp(prefix="clinic-example-"))).resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ClinicError(f"{folder} is not an empty folder", "Name a new one, or none for a temporary folder.")
    _copy(folder)
    print("Installing TypeScript for the example, then running `clinic fix`.\n", file=sys.stderr)
    done = process.run([npm, *INSTALL, "--prefix", folder], folder, timeout=600)
    if done.returncode:
        raise process.crashed("npm", done.stderr)
    gate_arguments(parser := argparse.ArgumentParser())
    with chdir(folder):
        status = gate(parser.parse_args([], argparse.Namespace(command_name="fix")), write=True, model=False)
    print(NEXT.format(folder=shlex.quote(str(folder))))
    return 2 if status == 2 else 0  # A finding is left on purpose.


def _copy(folder: Path) -> None:
    """As a repository of its own, so that one around it plays no part, and `git diff` shows the fixes."""
    for file in PROJECT.rglob("*"):
        if file.is_file() and "__pycache__" not in file.parts[len(PROJECT.parts) :]:
            copy = folder / file.relative_to(PROJECT)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(file.read_bytes())
    (folder / ".gitignore").write_text("node_modules/\n__pycache__/\n")
    git = Git(folder, folder / ".git", folder / ".git")
    git.run("init", "--quiet")
    git.run("add", "--all")
