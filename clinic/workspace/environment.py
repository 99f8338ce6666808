"""The project's own Python environment and programs, also under a hook runner that hides them."""

import ast
import os
import shutil
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from clinic import process
from clinic.errors import ClinicError
from clinic.workspace.files import stamp
from clinic.workspace.listing import is_environment

BIN = "Scripts" if sys.platform == "win32" else "bin"
QUERY = "import sys; print(ascii((sys.version_info[:3], sys.platform, sys.path[1:])))"


def _upward(root: Path, folder: str) -> list[Path]:
    return [root / part for part in (Path(folder), *Path(folder).parents)]


def virtual_environment(root: Path, folder: str = "") -> Path | None:
    """The nearest one at or above a folder of the project, or else the active one."""
    names = filter(None, (os.environ.get("UV_PROJECT_ENVIRONMENT"), ".venv", "venv", "env", ".env"))
    inside = [above / name for name in names for above in _upward(root, folder)]
    inside.sort(key=lambda path: -len(path.parts))
    active = [Path(os.environ[name]) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if os.environ.get(name)]
    return next((path for path in (*inside, *active) if is_environment(path) and not _is_runners(path)), None)


def _is_runners(environment: Path) -> bool:
    """pre-commit and prek install clinic in an environment of their own and activate it."""
    return "PRE_COMMIT" in os.environ and environment.resolve() == Path(sys.prefix).resolve()


def project_program(root: Path, name: str, folder: str = "") -> Path | None:
    """A program from the project's environments, or else from PATH."""
    environment = virtual_environment(root, folder)
    folders = [environment / BIN, environment] if environment else []
    folders += [above / "node_modules" / ".bin" for above in (*_upward(root, folder), *root.parents)]
    folders += [Path(entry) for entry in os.get_exec_path() if entry and not _is_runners(Path(entry).parent)]
    found = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    return Path(found).absolute() if found else None


def python_program(root: Path, folder: str = "") -> Path:
    environment = virtual_environment(root, folder)
    # On Windows, `python3` is usually an advertisement for the Store.
    names = ("python",) if environment or sys.platform == "win32" else ("python3", "python")
    return next(filter(None, (project_program(root, name, folder) for name in names)), Path(sys.executable))


@dataclass(frozen=True)
class Interpreter:
    program: Path
    version: tuple[int, int, int]
    platform: str
    sites: tuple[Path, ...]  # Where it finds installed packages.
    editable: tuple[Path, ...]  # Its other import roots: editable installs and PYTHONPATH.


_queried: dict[object, tuple[Interpreter, object]] = {}
_querying = threading.Lock()


def ask_ahead(root: Path) -> None:
    """Start the interpreter now, so that its answer is ready. Whoever needs that reports a failure."""

    def ask() -> None:
        with suppress(ClinicError, OSError):
            interpreter(root)

    threading.Thread(target=ask, daemon=True).start()


def interpreter(root: Path, folder: str = "") -> Interpreter:
    """Asked again only once a package has been installed or removed."""
    program = python_program(root, folder)
    key = program, root, stamp(program), stamp(root / ".python-version"), os.environ.get("PYTHONPATH")
    with _querying:
        if key not in _queried or _queried[key][1] != [stamp(site) for site in _queried[key][0].sites]:
            found = _query(program, root)
            _queried[key] = found, [stamp(site) for site in found.sites]
    return _queried[key][0]


def _query(program: Path, root: Path) -> Interpreter:
    done = process.run([program, "-B", "-c", QUERY], root, timeout=60)
    if done.returncode:
        raise process.crashed(str(program), done.stderr)
    version, platform, entries = ast.literal_eval(done.stdout.decode().splitlines()[-1])
    folders = [folder.resolve() for folder in (root / entry for entry in entries) if folder.is_dir()]
    sites = [folder for folder in folders if folder.name in ("site-packages", "dist-packages")]
    standard = [folder for folder in folders if (folder / "os.py").exists() or folder.name in ("lib-dynload", "DLLs")]
    others = [folder for folder in folders if folder not in sites and folder not in standard]
    return Interpreter(program, version, platform, tuple(sites), tuple(others))
