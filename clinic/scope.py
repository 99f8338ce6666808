"""What a run is about: which snapshot, against which bases, and which paths."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from clinic.code.shards import shard_files
from clinic.errors import ClinicError
from clinic.workspace.snapshot import Snapshot
from clinic.workspace.workspace import Workspace


@dataclass(frozen=True)
class Scope:
    label: str
    snapshot: Snapshot
    bases: tuple[Snapshot, ...] = ()  # With any, only findings that are new against them all count.
    paths: tuple[str, ...] = ()  # Files and folders; with any, only findings in them count.
    on_disk: bool = True  # False where the snapshot is the index or a commit, so that a written fix must be staged.
    beside_work: bool = False  # The work tree may hold what its author forgot to stage or commit.
    may_be_empty: bool = False  # A runner chose the paths, so having nothing to check is no fault.
    shard: tuple[int, int] | None = None  # Only the projects of shard I of N, from 1.

    @cached_property
    def _named(self) -> frozenset[str]:
        return frozenset(self.paths)

    @cached_property
    def _sharded(self) -> frozenset[str] | None:
        return self.shard and shard_files(self.snapshot, *self.shard)

    @cached_property
    def files(self) -> set[str] | None:
        """The files whose findings count, or None for all."""
        return set(filter(self.holds, self.snapshot.files)) if any(self.paths) or self.shard else None

    def holds(self, path: str) -> bool:
        if self._sharded is not None and path not in self._sharded:
            return False
        while self._named and path not in self._named:
            if not path:
                return False
            path = path.rpartition("/")[0]
        return True


def whole(workspace: Workspace, paths: Sequence[str] = ()) -> Scope:
    label = "the project" if not any(paths) else paths[0] if len(paths) == 1 else f"{len(paths)} paths"
    return Scope(label, workspace.worktree, paths=tuple(paths))


def staged(workspace: Workspace, paths: Sequence[str] = ()) -> Scope:
    """In a merge, what either parent already had is not new."""
    git, merge = workspace.git, workspace.git.own_dir / "MERGE_HEAD"
    parents = [git.commit("HEAD"), *(merge.read_text().split() if merge.exists() else ())]
    bases = tuple(map(workspace.commit, parents))
    return Scope("the staged change", workspace.index(), bases, tuple(paths), on_disk=False, beside_work=True)


def since(workspace: Workspace, ref: str, paths: Sequence[str] = ()) -> Scope:
    base = workspace.commit(workspace.git.merge_base(ref))
    return Scope(f"the change since {ref}", workspace.worktree, (base,), tuple(paths))


def between(workspace: Workspace, ref: str, head: str) -> Scope:
    git = workspace.git
    if not (commit := git.commit(head)):
        raise ClinicError(f"git knows no commit named {head}", "Check the name, or fetch it first.")
    base = workspace.commit(git.merge_base(ref, commit))
    return Scope(f"the commits up to {commit[:8]}", workspace.commit(commit), (base,), on_disk=False)


def under_runner(workspace: Workspace, names: Sequence[str]) -> Scope:
    """pre-commit and prek do not say what they were asked to do; their variables and file names show it."""
    git, listing = workspace.git, workspace.listing
    folder = workspace.project.relative(".")  # prek runs a nested project's hooks in its folder.
    paths = {f"{folder}/{name}" if folder else name for name in names}
    if (ref := os.environ.get("PRE_COMMIT_FROM_REF")) and (head := os.environ.get("PRE_COMMIT_TO_REF")):
        change = replace(between(workspace, ref, head), beside_work=True)
    else:
        parents = list(filter(None, map(git.commit, ("HEAD", "MERGE_HEAD"))))
        compared = (git.entries("diff-index", "--cached", "--name-only", parent, "--") for parent in parents)
        committing = "GIT_INDEX_FILE" in os.environ  # git sets it for a commit's hooks.
        # `--all-files` and `--files` name files that are not staged, and leave unstaged edits in place.
        unstaged = parents and paths.difference(*compared)
        edited = any(listing.files.get(path) != listing.index.get(path) for path in paths)
        if unstaged or (paths and not committing and (edited or paths >= listing.index.keys())):
            label = f"{len(paths)} files" if len(paths) > 1 else min(paths)
            return Scope(label, workspace.worktree, paths=tuple(sorted(paths)), may_be_empty=True)
        change = staged(workspace)
    # A changed file that was not named is one that the runner's `files` or `exclude` leaves out.
    files = change.snapshot.files
    kept = [
        path for path, id in files.items() if path in paths or any(base.files.get(path) == id for base in change.bases)
    ]
    # No paths at all would mean every path, so one that holds no file is always among them.
    return change if len(kept) == len(files) else replace(change, paths=(".git", *kept), may_be_empty=True)
