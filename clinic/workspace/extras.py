"""What a work tree holds beside any snapshot: ignored files, links, submodules and installed packages."""

import os
from pathlib import Path

from clinic.languages import SOURCES
from clinic.workspace.files import stamp
from clinic.workspace.listing import CACHES, Listing, is_environment, others, walk
from clinic.workspace.project import Project
from clinic.workspace.snapshot import blob_id

INSTALL_MARKS = ("", ".package-lock.json", ".modules.yaml", ".yarn-state.yml", ".yarn-integrity")


class Extras:
    def __init__(self, project: Project, listing: Listing) -> None:
        root = project.root
        self.paths = _paths(project, listing)
        inside = [root / path for path in self.paths if os.path.basename(path) == "node_modules"]
        folders = [*inside, *filter(Path.is_dir, (folder / "node_modules" for folder in root.parents))]
        folders += [scope for folder in folders for scope in sorted(folder.glob("@*"))]
        # These change when a JavaScript package is installed or removed.
        self.packages = [stamp(folder / mark) for folder in folders for mark in INSTALL_MARKS]
        self._code = _stamped_code(root, self.paths)
        # A mirror links to most extras, and copies single source files.
        copied = [self._code.get(path) for path in self.paths]
        self.key = blob_id(ascii([self.paths, list(map(stamp, folders)), copied]).encode())

    def code(self, suffixes: tuple[str, ...]) -> dict[str, object]:
        """Stamps of the files that an import can reach: generated code and submodules."""
        return {path: mark for path, mark in self._code.items() if path.endswith(suffixes)}


def _paths(project: Project, listing: Listing) -> list[str]:
    ignored = sorted(others(project.git, listing.strays, "--ignored", "--directory")) if project.git else []
    # git also lists an unignored folder when all that it holds is ignored, as with an environment's own .gitignore.
    whole = tuple(path for path in ignored if path[-1] == "/" and is_environment(project.root / path))
    ignored = [path for path in ignored if not path[:-1].startswith(whole)]
    leaves = (a for a, b in zip(ignored, [*ignored[1:], ""], strict=False) if not (a[-1] == "/" and b.startswith(a)))
    useful = (path for path in leaves if path.endswith(("/", "node_modules", ".so", ".pyd", ".json", *SOURCES)))
    found = {*(path.rstrip("/") for path in useful), *listing.links, *listing.nested}
    return sorted(path for path in found if os.path.basename(path) not in CACHES)


def _stamped_code(root: Path, extras: list[str]) -> dict[str, object]:
    paths: list[str] = []
    for extra in extras:
        whole = (root / extra).is_dir() and not is_environment(root / extra) and os.access(root / extra, os.R_OK)
        paths += walk(root, extra, []) if whole else [extra]
    return {path: stamp(f"{root}/{path}") for path in sorted(paths) if path.endswith((*SOURCES, ".json"))}
