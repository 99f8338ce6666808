"""Time clinic against a project's own ESLint, pyright or mypy run directly. Needs Linux.

python benchmarks/checkers.py CLONE... [--cases first,repeat,fix] [--runs N]

A CLONE is a checkout of a project below, in a folder of that name, with its dependencies installed and no edits.
clinic runs all its analyzers, and the direct command is that one tool alone.
"""

import argparse
import itertools
import os
import resource
import statistics
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from speed import CLINIC, Bench
from speed_projects import commit, sh


@dataclass(frozen=True)
class Subject:
    command: str
    folder: str  # Where the faults go.
    leaf: str
    hub: str  # A file that much of the project imports.
    scope: tuple[str, ...] = ()  # Where the project has examples that are not installed.

    @property
    def compiler(self):
        """`Bench` takes a subject without one for Python."""
        return "eslint" in self.command


SUBJECTS = {
    # github.com/satnaing/shadcn-admin at a6352e7d: rules that read one file.
    "shadcn-admin": Subject("node_modules/.bin/eslint .", "src/features", "src/lib/cookies.ts", "src/lib/utils.ts"),
    # github.com/pmndrs/valtio at c24a93a: with types, and with eslint-plugin-import.
    "valtio": Subject(
        "node_modules/.bin/eslint .", "tests", "src/vanilla/utils/watch.ts", "src/vanilla.ts", ("src", "tests")
    ),
    # github.com/modelcontextprotocol/python-sdk at 57394b054: strict.
    "python-sdk": Subject(
        ".venv/bin/pyright", "src/mcp/server", "src/mcp/cli/claude.py", "src/mcp/shared/exceptions.py"
    ),
    # github.com/hynek/structlog at 025edaf: strict.
    "structlog": Subject(".venv/bin/mypy src", "src", "src/structlog/twisted.py", "src/structlog/typing.py"),
}


class Timer(Bench):
    def __init__(self, root, scratch, runs):
        super().__init__(root, SUBJECTS[root.name], scratch, runs)
        self.start = sh(root, "git", "rev-parse", "HEAD").strip()

    def measure(self, command):
        """Seconds on the clock, and of CPU in the command, the worker and its servers."""
        before = self.cpu()
        return self.time(command, PYRIGHT_PYTHON_IGNORE_WARNINGS="1")[0], self.cpu() - before

    def cpu(self):
        groups, ticks = {file.read_text() for file in self.scratch.glob("clinic-*/*.pid")}, 0
        for file in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                fields = file.read_text().rpartition(")")[2].split()
                ticks += sum(map(int, fields[11:15])) if fields[2] in groups else 0
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) + ticks / os.sysconf("SC_CLK_TCK")

    def direct(self, cached):
        words = self.subject.command.split()
        if "eslint" in words[0]:
            words += ["--cache", f"--cache-location={self.scratch / 'eslintcache'}"] * cached
        elif "mypy" in words[0]:
            words.append(f"--cache-dir={self.scratch / 'mypy' if cached else os.devnull}")
        return self.measure(words)

    @cached_property
    def cold(self):
        return medians(self.direct(cached=False) for _ in range(self.runs))

    def race(self, label, arguments, before, cached=False):
        """Against the direct command after the same edit where it has a cache, and else against its cold run."""
        rows = []
        for _ in range(self.runs):
            before()
            rows.append((*self.measure([CLINIC, *arguments]), *(self.direct(cached) if cached else self.cold)))
        ours, cpu, direct, direct_cpu = medians(rows)
        clock = f"{ours:6.2f} s / {direct:6.2f} s = {ours / direct:5.2f}"
        print(f"{self.root.name:13} {label:20} {clock}   CPU {cpu:6.2f} / {direct_cpu:6.2f} = {cpu / direct_cpu:5.2f}")

    def restore(self):
        sh(self.root, "git", "reset", "-q", "--hard", self.start)


def medians(rows):
    return [statistics.median(column) for column in zip(*rows, strict=True)]


def first(timer):
    timer.race("first scan", ["scan", *timer.subject.scope], timer.forget)


def repeat(timer):
    cached = "pyright" not in timer.subject.command
    for path in (timer.subject.leaf, timer.subject.hub):
        timer.edit(path, "body")  # It adds the function whose body will change.
    commit(timer.root)
    timer.time([CLINIC, "scan", *timer.subject.scope])
    if cached:
        timer.direct(cached)
    for place, kind in itertools.product(("leaf", "hub"), ("body", "export")):

        def change(path=getattr(timer.subject, place), kind=kind):  # noqa: B008
            commit(timer.root)
            timer.edit(path, kind)

        timer.race(f"repeat, {place} {kind}", ["scan", "--staged"], change, cached)


def fix(timer):
    fault = '\n\nprint(fractions.Fraction("1/2"))\n' if timer.python else "\n;{\n  const n = 0\n  n++\n}\n"
    listed = sh(timer.root, "git", "ls-files", timer.subject.folder).split()
    files = [file for file in listed if file.endswith((".py", ".ts", ".tsx")) and "__init__" not in file]

    def break_ten():
        timer.forget()
        timer.restore()
        for file in files[:: len(files) // 10][:10]:
            with (timer.root / file).open("a") as stream:
                stream.write(fault)

    timer.race("fix 10 faults, cold", ["fix", *timer.subject.scope], break_ten)


CASES = {case.__name__: case for case in (first, repeat, fix)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--cases", default=",".join(CASES))
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    for root in map(Path.resolve, options.clones):
        if sh(root, "git", "status", "--porcelain"):
            sys.exit(f"{root} has edits, which this would discard")
        with tempfile.TemporaryDirectory() as scratch:
            timer = Timer(root, Path(scratch), options.runs)
            try:
                for case in options.cases.split(","):
                    CASES[case](timer)
            finally:
                timer.forget()
                timer.restore()


if __name__ == "__main__":
    main()
