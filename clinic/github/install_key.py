"""Prints the cache key of the action's install. It runs as a script before that install, so it imports no clinic."""

import hashlib
import platform
import sys
from pathlib import Path

PACKAGED = ("pyproject.toml", "action.yml", "clinic", "rules", "plugin", ".claude-plugin")


def key(source: Path) -> str:
    """A virtual environment names its Python by path, so the path counts as well as the version."""
    digest = hashlib.sha256(ascii((sys.version, sys.executable, platform.machine(), platform.libc_ver())).encode())
    for file in sorted(file for name in PACKAGED for file in (source / name, *(source / name).rglob("*"))):
        if file.is_file() and file.suffix != ".pyc":
            digest.update(ascii((file.relative_to(source).as_posix(), file.read_bytes())).encode())
    return f"clinic-install-{sys.platform}-{digest.hexdigest()[:32]}"


if __name__ == "__main__":
    print(key(Path(__file__).parents[2]))
