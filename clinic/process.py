"""Child processes: where their programs are, and an environment that holds no key."""

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from clinic.errors import ClinicError
from clinic.keys import is_secret

Command = Sequence[str | Path]

# git sets these for a hook. A child that inherits them would read or write this repository from any folder.
GIT_LOCATION = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY")


def child_environment() -> dict[str, str]:
    return {name: os.environ[name] for name in filter(_is_passed_on, os.environ)}


@cache
def _is_passed_on(name: str) -> bool:
    return name not in GIT_LOCATION and not is_secret(name)


def run(
    command: Command, cwd: Path, *, stdin: bytes = b"", timeout: float | None = None, env: Mapping[str, str] = {}
) -> subprocess.CompletedProcess[bytes]:
    """Run to the end and capture everything. `env` is added to the clean environment."""
    # npm's launchers on Windows run in cmd.exe, where an unquoted `&` in a file's name would start a command.
    shell = sys.platform == "win32" and str(command[0]).lower().endswith((".cmd", ".bat"))
    line, env = " ".join(f'"{word}"' for word in command) if shell else command, {**child_environment(), **env}
    try:
        return subprocess.run(line, shell=shell, cwd=cwd, input=stdin, capture_output=True, timeout=timeout, env=env)
    except subprocess.TimeoutExpired:
        raise hung(Path(command[0]).name, timeout or 0) from None
    except OSError as error:
        raise unstarted(command, error) from None


def unstarted(command: Command, error: OSError) -> ClinicError:
    name = Path(command[0]).name
    return ClinicError(f"{name} could not start: {error.strerror}", f"Install {name}, or reinstall it.")


def hung(name: str, seconds: float) -> ClinicError:
    cure = f"Run {name} yourself to see where it stops, or raise `timeout` in clinic.toml."
    return ClinicError(f"{name} gave no answer in {seconds:g} s", cure)


def crashed(name: str, output: bytes) -> ClinicError:
    said = " ".join(output.decode(errors="replace").split())[-600:] or "no message"
    return ClinicError(f"{name} failed: {said}", f"Run {name} yourself and mend what it reports, or reinstall it.")


@cache
def bundled(name: str) -> Path:
    """A program that was installed with clinic."""
    folders = [sysconfig.get_path("scripts"), os.path.dirname(sys.executable), os.path.dirname(sys.argv[0])]
    if found := shutil.which(name, path=os.pathsep.join(filter(None, folders))) or shutil.which(name):
        return Path(found)
    raise ClinicError(f"{name}, which comes with clinic, is missing", "Reinstall clinic-gate.")


def batches(paths: Sequence[str]) -> Iterator[list[str]]:
    """Split file arguments so that each command line stays within the system's limit."""
    limit = 7_000 if sys.platform == "win32" else 400_000  # cmd.exe, which runs npm's launchers, takes 8,191.
    batch: list[str] = []
    size = 0
    for path in paths:
        if size + len(path) > limit:
            yield batch
            batch, size = [], 0
        batch.append(f"./{path}" if path.startswith("@") else path)  # Or it is read as a file of arguments.
        size += len(path) + 9
    if batch:
        yield batch
