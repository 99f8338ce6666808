"""Every call to git. Plumbing only, so that the user's settings cannot change what is read."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from clinic import process
from clinic.errors import ClinicError

QUIET = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "GIT_LITERAL_PATHSPECS": "1", "LC_ALL": "C"}


@dataclass(frozen=True)
class Git:
    root: Path
    own_dir: Path  # This work tree's.
    common_dir: Path  # Shared by linked work trees.

    @classmethod
    def find(cls, folder: Path) -> Git | None:
        root = next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), None)
        if not root:
            return None
        if (root / ".git" / "objects").is_dir() and not (
            root / ".git"
        ).is_symlink():  # The plain case needs no process.
            return cls(root, root / ".git", root / ".git")
        asked = ("--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir")
        done = process.run(["git", "rev-parse", *asked], folder, env=QUIET)
        if done.returncode:
            raise process.crashed("git", done.stderr)
        return cls(*(Path(line).resolve() for line in os.fsdecode(done.stdout).splitlines()))

    def run(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] = {}) -> bytes:
        done = process.run(["git", *arguments], self.root, stdin=stdin, env={**QUIET, **self._index(), **env})
        if done.returncode:
            raise ClinicError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout

    def text(self, *arguments: str) -> str:
        return os.fsdecode(self.run(*arguments)).strip()

    def entries(self, command: str, *arguments: str) -> list[str]:
        """The records of a command that lists paths."""
        return os.fsdecode(self.run(command, "-z", *arguments)).split("\0")[:-1]

    def commit(self, ref: str) -> str | None:
        try:
            return self.text("rev-parse", "--quiet", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        except ClinicError:
            return None

    def ignores(self, path: str) -> bool:
        try:
            return bool(self.run("check-ignore", "--", path, env={"GIT_LITERAL_PATHSPECS": "0"}))
        except ClinicError:
            return False

    def merge_base(self, ref: str, head: str = "HEAD") -> str:
        commit = self.commit(ref)
        if commit is None:
            raise ClinicError(f"git knows no commit named {ref}", "Check the name, or fetch it first.")
        try:
            return self.text("merge-base", commit, head)
        except ClinicError:
            cure = "In a shallow clone, run `git fetch --unshallow`, or check out with `fetch-depth: 0`."
            raise ClinicError(f"{ref} and {head} have no common commit in this clone", cure) from None

    def recent_changes(self, path: str) -> str:
        """The patches to a file in the last twenty commits, as far as this clone has them."""
        try:
            commits = self.run("rev-list", "--max-count=20", "HEAD", "--")
            patches = self.run("diff-tree", "--stdin", "--patch", "--unified=0", "--", path, stdin=commits)
        except ClinicError:
            return ""
        return patches.decode(errors="replace")

    def blobs(self, ids: Sequence[str]) -> list[bytes]:
        output = self.run("cat-file", "--batch", stdin="".join(f"{id}\n" for id in ids).encode())
        found, at = [], 0
        for id in ids:
            start = output.index(b"\n", at) + 1
            size = output[at:start].split()[-1]
            if not size.isdigit():
                raise ClinicError(f"git lacks the object {id}", "Run `git fetch`, or `git fsck`.")
            at = start + int(size) + 1
            found.append(output[start : at - 1])
        return found

    def _index(self) -> dict[str, str]:
        """`git commit -a` and `git commit PATH` name a temporary index. It counts only if it is this work tree's."""
        named = os.environ.get("GIT_INDEX_FILE")
        index = Path(named).resolve() if named else None
        return {"GIT_INDEX_FILE": str(index)} if index and index.parent == self.own_dir else {}
