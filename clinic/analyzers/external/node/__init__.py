"""Scripts that keep a project's JavaScript tools loaded in Node, where starting one takes longer than its work."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from clinic.analyzers.server import Server
from clinic.code.projects import installed
from clinic.errors import ClinicError
from clinic.process import Command

ROOMY = "--max-semi-space-size=64"  # Node then spends far less of its time collecting garbage.


def start(
    name: str, program: Path, cwd: Path, timeout: float, *arguments: str | Path, env: Mapping[str, str] = {}
) -> Server:
    """`program` is the tool's launcher: a link into its package, or a script beside `node_modules` or in its `.bin`."""
    if not (node := shutil.which("node")):
        raise ClinicError(f"{name} needs Node, which is not on PATH", "Install Node.")
    if not (package := installed(program.resolve().parent, name)):
        raise ClinicError(f"{program} belongs to no {name} package", f"Add {name} to package.json and install it.")
    command: Command = [node, ROOMY, Path(__file__).with_name(f"{name}.cjs"), package, *arguments]
    return Server(name, command, cwd, timeout, env=env)
