"""Where a project is, and where clinic keeps its own files for it."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from clinic.errors import ClinicError
from clinic.settings import Settings, project_settings
from clinic.workspace.git import Git

MARKERS = ("clinic.toml", "pyproject.toml", "package.json", "tsconfig.json", "setup.py", "setup.cfg", "ruff.toml")


def user_cache() -> Path:
    folder = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
    return Path(folder, "clinic")


def _is_writable(git: Git) -> bool:
    """A read-only mount, or a coding agent's sandbox, allows no writing in git's folder."""
    return os.access(git.own_dir, os.W_OK)


@dataclass(frozen=True)
class Project:
    root: Path
    git: Git | None
    settings: Settings

    @property
    def state(self) -> Path:
        """The ledger, examples and cached replies, shared by linked work trees. Writers create it."""
        return self.git.common_dir / "clinic" if self.git and _is_writable(self.git) else self.scratch

    @property
    def tree_state(self) -> Path:
        """The journal and cached findings of this work tree alone."""
        return self.git.own_dir / "clinic" if self.git and _is_writable(self.git) else self.scratch

    @property
    def scratch(self) -> Path:
        """A folder outside the project, so that nothing searching upward from it finds the work tree."""
        return user_cache() / "projects" / hashlib.sha256(os.fsencode(self.root)).hexdigest()[:16]

    def relative(self, path: str | Path) -> str:
        """A path as the user typed it, relative to the root. The root itself is the empty string."""
        absolute = _located(path)
        if not absolute.is_relative_to(self.root):
            raise ClinicError(f"{path} lies outside the project at {self.root}", "Check one project at a time.")
        return "/".join(absolute.relative_to(self.root).parts)


def _located(path: str | Path) -> Path:
    """A link to a file elsewhere stays where it is, or `clinic fix *.py` would follow it out of the project."""
    place, target = Path(path).parent.resolve() / Path(path).name, Path(path).resolve()
    git = Git.find(place.parent) if place.is_symlink() and target.is_file() else None
    return place if git and not target.is_relative_to(git.root) else target


def open_project(paths: Sequence[str | Path] = ()) -> Project:
    """The project that holds the paths, or the current folder: its git work tree, or the nearest marked folder."""
    for path in paths:
        if not os.path.exists(path):
            raise ClinicError(f"{path} does not exist", "Check the path.")
    folder = Path(os.path.commonpath([_located(path) for path in paths or ["."]]))
    folder = folder if folder.is_dir() else folder.parent
    git = Git.find(folder)
    if git and folder != git.root and _ignored(git, folder):
        git = None
    marked = (above for above in (folder, *folder.parents) if any((above / name).is_file() for name in MARKERS))
    root = git.root if git else next(marked, folder)
    return Project(root, git, project_settings(root))


def _ignored(git: Git, folder: Path) -> bool:
    """A project inside an ignored folder, such as one under a home folder kept in git, stands on its own."""
    between = (above for above in (folder, *folder.parents) if git.root in above.parents)
    return any((above / name).is_file() for above in between for name in MARKERS) and git.ignores(str(folder))
