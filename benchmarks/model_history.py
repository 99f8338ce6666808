"""Offers the fixes that people really committed as a model's replies, to see how many the verifier accepts.

    python benchmarks/model_history.py CLONE [--typescript NODE_MODULES] [--commits 150]

It takes small commits whose subject speaks of a fix, and keeps those that remove a finding and add none.
People suppress and delete too, so read each rejection before counting it against the verifier.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from clinic.fixers.lane import LocalLane
from clinic.model.lane import ModelLane
from clinic.records import Kind
from clinic.scope import Scope
from clinic.session import open_session
from clinic.verify.compare import compare
from clinic.verify.repair import Repair
from clinic.workspace.project import open_project
from tests.model.lanes import CHEAP_ONLY, configure
from tests.model_server import ModelServer, quoted, rewriting
from tests.repo import COMPILER_OPTIONS

SUBJECT = (
    r"(?i)mypy|typ(e|ing|o)|flake|lint|(name|attribute|type) ?error|undefined|missing|\btsc?\b|compil|arg|fix build"
)
SETTINGS = {
    "ruff.toml": 'lint.select = ["F", "E7", "E9"]\n',
    "pyrefly.toml": 'replace-imports-with-any = []\nignore-missing-imports = ["*"]\n',
}


def git(folder, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=True).stdout


def small_commits(clone, suffix, named):
    listing = ("log", "--no-merges", "--no-renames", "--numstat", "--format=%x00%H %s")
    listing += (*(("--no-walk", *named) if named else ()), "--", f"*{suffix}")
    log = git(clone, *listing).decode(errors="replace")
    for entry in log.split("\0")[1:]:
        title, *rows = filter(None, entry.split("\n"))
        rows = [row.split("\t") for row in rows]
        small = len(rows) == 1 and rows[0][0] != "-" and int(rows[0][0]) + int(rows[0][1]) <= 10
        if small and (named or re.search(SUBJECT, title[41:])):
            yield title[:40], rows[0][2]


def replay(tree, commit, path):
    """The verdict, or None where the commit is no fix to a finding."""
    project = open_project([tree])
    with open_session(project) as checker:
        before = checker.workspace.worktree
        after = before.with_files({path: git(tree, "show", f"{commit}:{path}")})
        repair = Repair(checker, Scope(commit, before, (after,), (path,)), LocalLane(checker).tidy)
        # Deleting an unused import is the local lane's work, and would only flatter the count.
        if all(finding.kind is Kind.UNUSED_IMPORT for finding in repair.open) or compare(checker, before, after).new:
            return None
        texts = before.text(path), after.text(path)
        with ModelServer(rewriting({path: texts})) as server:
            os.environ.update(server.env)
            ModelLane(project).run(repair)
        if not repair.open:
            return "accepted"
        if not server.requests or not all(quoted(path, *texts, server.requests[0].files[path])):
            return "not all in the packet"
        return repair.rejected[0].reason.partition("\n")[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--typescript", type=Path, metavar="NODE_MODULES", help="replay .ts files with this compiler")
    parser.add_argument("--commits", type=int, default=150, help="how many candidates to try, newest first")
    parser.add_argument("--only", nargs="+", default=[], metavar="COMMIT", help="try these, whatever their subjects")
    options = parser.parse_args()
    verdicts = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(XDG_CONFIG_HOME=scratch, XDG_CACHE_HOME=f"{scratch}/cache")
        configure(CHEAP_ONLY)
        tree = Path(scratch, "tree")
        git(".", "clone", "-q", "--shared", "--no-checkout", options.clone, tree)
        git(tree, "sparse-checkout", "set", "--no-cone", "*.ts" if options.typescript else "*.py")
        (tree / ".git/info/exclude").write_text("node_modules\n")
        if options.typescript:
            (tree / "node_modules").symlink_to(options.typescript.resolve())
        candidates = small_commits(options.clone, ".ts" if options.typescript else ".py", tuple(options.only))
        for commit, path in list(candidates)[: options.commits]:
            git(tree, "checkout", "-qf", "--detach", f"{commit}^")
            tsconfig = {"compilerOptions": COMPILER_OPTIONS | {"lib": ["esnext", "dom"]}, "files": [path]}
            for name, text in ({"tsconfig.json": json.dumps(tsconfig)} if options.typescript else SETTINGS).items():
                (tree / name).write_text(text)
            present = (tree / path).is_file() and git(tree, "ls-tree", commit, path)
            if present and (verdict := replay(tree, commit, path)):
                verdicts[verdict if verdict in ("accepted", "not all in the packet") else "rejected"] += 1
                print(commit[:10], path, verdict, flush=True)
    print(json.dumps(verdicts))


if __name__ == "__main__":
    main()
