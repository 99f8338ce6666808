"""Time clinic and the same analyzers run directly, in turn, and print the ratios. Needs Linux or macOS.

python benchmarks/speed.py [PROJECT...] [scale] [--cases first,repeat,...] [--runs N]
"""

import argparse
import itertools
import json
import os
import random
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from speed_projects import BIN, SUBJECTS, commit, generated, prepare, sh

CLINIC = str(BIN / "clinic")
COUNTER = itertools.count(1)
PYTHON_BODY = re.compile(r"^( +)return .*[\w)]$", re.MULTILINE)
SCRIPT_BODY = re.compile(r"(?<=[{;}]\n)( +)return ", re.MULTILINE)


class Bench:
    def __init__(self, root, subject, scratch, runs, preset=None):
        self.preset = ["--preset", preset] if preset else []
        self.root, self.subject, self.scratch, self.runs = root, subject, scratch, runs
        self.python = not (subject and subject.compiler)
        kept = {name: os.environ[name] for name in ("PATH", "LANG") if name in os.environ}
        self.env = kept | {"HOME": str(scratch), "XDG_RUNTIME_DIR": str(scratch)}

    def time(self, *commands, stdin="", allowed=(0, 1), **env):
        """Seconds, and the largest process's peak memory in MB, for commands run one after another."""
        started, peak = time.perf_counter(), 0
        for command in commands:
            pipe, null = subprocess.PIPE, subprocess.DEVNULL
            child = subprocess.Popen(command, cwd=self.root, env=self.env | env, stdin=pipe, stdout=null)
            with child.stdin:
                child.stdin.write(stdin.encode())
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
            if child.returncode not in allowed:
                sys.exit(f"{command} exited {child.returncode}")
            peak = max(peak, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
        return time.perf_counter() - started, peak

    def direct_commands(self, cold=False):
        if self.python:
            interpreter = ["--python-interpreter-path", ".venv/bin/python", *self.preset]
            ruff = [str(BIN / "ruff"), "check", "-q", *["--no-cache"] * cold]
            return [ruff, [str(BIN / "pyrefly"), "check", "--summary=none", *interpreter]]
        incremental = ["--incremental", "--tsBuildInfoFile", str(self.scratch / "tsbuildinfo")]
        return [["node_modules/.bin/tsc", *incremental * (not cold)]]

    def direct(self, cold=False):
        return self.time(*self.direct_commands(cold), allowed=(0, 1, 2), PYREFLY_LOG="error")

    def forget(self):
        """Stop the worker and delete every cache."""
        for file in self.scratch.glob("clinic-*/*.pid"):
            with suppress(ProcessLookupError):
                os.killpg(int(file.read_text()), signal.SIGKILL)
        for folder in (
            self.root / ".git/clinic",
            self.scratch / ".cache/clinic/projects",
            *self.scratch.glob("clinic-*"),
        ):
            shutil.rmtree(folder, ignore_errors=True)

    def edit(self, path, kind):
        """Change a function's body, or add an export, and stage it."""
        file, n = self.root / path, next(COUNTER)
        text = file.read_text()
        if kind == "export":
            text += f"\nadded_{n} = {n}\n" if self.python else f"\nexport const added{n} = {n};\n"
        elif "420000 +" in text:
            text = text.replace("420000 +", f"420000 + {n} +")
        elif self.python:
            text += "\n\ndef probe() -> int:\n    return 420000 + 0\n"
        else:
            text += "\nexport function probe(): number {\n  return 420000 + 0;\n}\n"
        file.write_text(text)
        sh(self.root, "git", "add", "-A")

    def compare(self, label, ours, theirs=None, before=lambda: None, warm_up=0, runs=None):
        rows = []
        for _ in range(warm_up + (runs or self.runs)):
            before()
            rows.append((*ours(), *(theirs() if theirs else (0, 0))))
        seconds, _, direct, direct_peak = (statistics.median(column) for column in zip(*rows[warm_up:], strict=True))
        against = f"direct {direct:7.3f} s {direct_peak:5.0f} MB   ratio {seconds / direct:5.2f}" if theirs else ""
        print(f"{self.root.name:20} {label:28} {seconds:7.3f} s {self.peak(rows):5.0f} MB   {against}", flush=True)
        return [row[0] for row in rows[warm_up:]], [row[2] for row in rows[warm_up:]]

    def peak(self, rows):
        """The worker and its servers outlive the command, so their memory is read from the process list."""
        groups = {file.read_text() for file in self.scratch.glob("clinic-*/*.pid")}
        listed = (line.split() for line in sh(self.root, "ps", "-eo", "pgid=,rss=").splitlines())
        return max(sum(int(size) for group, size in listed if group in groups) / 1e3, *(row[1] for row in rows))


def first(bench):
    bench.compare("first scan", lambda: bench.time([CLINIC, "scan"]), lambda: bench.direct(cold=True), bench.forget)


def repeat(bench):
    bench.time([CLINIC, "scan"])
    for place, kind in itertools.product(("leaf", "hub"), ("body", "export")):

        def change(path=getattr(bench.subject, place), kind=kind):  # noqa: B008
            commit(bench.root)
            bench.edit(path, kind)

        bench.compare(
            f"repeat, {place} {kind}", lambda: bench.time([CLINIC, "scan", "--staged"]), bench.direct, change, 2
        )


def anywhere(bench):
    """Each run edits another function, chosen at random, whether or not it declares what it returns."""
    dice, pattern = random.Random(0), PYTHON_BODY if bench.python else SCRIPT_BODY
    files = [bench.root / file for file in sh(bench.root, "git", "ls-files", "*.py", "*.ts").split()]
    places = [(file, n) for file in files for n, _ in enumerate(pattern.finditer(file.read_text()))]

    def change():
        commit(bench.root)
        file, n = dice.choice(places)
        text, number = file.read_text(), next(COUNTER)
        place = list(pattern.finditer(text))[n]
        added = f"print({number})" if bench.python else f"console.log({number});"
        file.write_text(f"{text[: place.start()]}{place[1]}{added}\n{text[place.start() :]}")
        sh(bench.root, "git", "add", "-A")

    bench.time([CLINIC, "scan"])
    label, ours = "repeat, any function", lambda: bench.time([CLINIC, "scan", "--staged"])
    seconds, direct = bench.compare(label, ours, bench.direct, change, 2, runs=bench.runs * 6)
    print(f"{'':20} {'the same, in all':28} {sum(seconds):7.3f} s {'':11}direct {sum(direct):7.3f} s", end="")
    print(f"{'':12}ratio {sum(seconds) / sum(direct):5.2f}")


def unchanged(bench):
    bare = [sys.executable, "-c", "pass"]
    bench.compare(
        "unchanged, against Python",
        lambda: bench.time([CLINIC, "scan", "--staged"]),
        lambda: bench.time(bare),
        warm_up=2,
    )


def fix(bench):
    fault = '\n\nprint(fractions.Fraction("1/2"))\n' if bench.python else "\n;{\n  const n = 0;\n  n++;\n}\n"
    files = [file for file in sh(bench.root, "git", "ls-files", "*.py", "*.ts").split() if "__init__" not in file]

    def break_forty():
        bench.forget()
        sh(bench.root, "git", "reset", "-q", "--hard")
        for file in (files[:: max(len(files) // 40, 1)] * 40)[:40]:
            with (bench.root / file).open("a") as stream:
                stream.write(fault)

    bench.compare(
        "fix 40 faults, cold", lambda: bench.time([CLINIC, "fix"]), lambda: bench.direct(cold=True), break_forty
    )
    sh(bench.root, "git", "reset", "-q", "--hard")


def hook(bench):
    file, event = bench.root / bench.subject.leaf, {}

    def change():
        event.update(hook_event_name="PostToolUse", session_id="bench", cwd=str(bench.root), tool_name="Edit")
        event.update(tool_input={"file_path": str(file)}, tool_response={"originalFile": file.read_text()})
        bench.edit(bench.subject.leaf, "body")

    bench.compare("agent hook", lambda: bench.time([CLINIC, "hook"], stdin=json.dumps(event)), None, change, 3)


def runners(bench):
    def config(name, entries):
        shared = {"language": "system", "always_run": True, "require_serial": True, "pass_filenames": False}
        hooks = [{"id": f"h{n}", "name": name, "entry": entry, **shared} for n, entry in enumerate(entries)]
        (file := bench.scratch / f"{name}.yaml").write_text(json.dumps({"repos": [{"repo": "local", "hooks": hooks}]}))
        return ["run", "--config", str(file)]

    ours, theirs = (
        config("clinic", [f"{CLINIC} fix --pre-commit"]),
        config("direct", map(" ".join, bench.direct_commands())),
    )
    for runner in ("pre-commit", "prek"):
        timers = (lambda words=words, runner=runner: bench.time([BIN / runner, *words]) for words in (ours, theirs))
        bench.compare(f"under {runner}", *timers, lambda: bench.edit(bench.subject.leaf, "body"), 2)


def others(bench):
    bench.edit(bench.subject.leaf, "export")
    commit(bench.root)
    base, head = sh(bench.root, "git", "rev-parse", "HEAD~", "HEAD").split()
    (event := bench.scratch / "event.json").write_text(json.dumps({"before": base, "after": head}))
    push = {"GITHUB_EVENT_NAME": "push", "GITHUB_EVENT_PATH": str(event), "GITHUB_SHA": head, "CI": "true"}
    push |= {"GITHUB_REPOSITORY": "owner/name", "GITHUB_REF": "refs/heads/main"}
    bench.compare("ci, cold", lambda: bench.time([CLINIC, "ci"], **push), lambda: bench.direct(cold=True), bench.forget)
    for command in (["learn", "--history"], ["report"]):
        bench.compare(" ".join(command), lambda command=command: bench.time([CLINIC, *command]))


def scale(folder, scratch, runs):
    for files, faults in ((300, 0), (3000, 0), (3000, 300), (3000, 3000)):
        bench = Bench(generated(folder, files, faults), None, scratch, runs)
        bench.compare(
            "scan, cold", lambda bench=bench: bench.time([CLINIC, "scan"], CLINIC_WORKER="0"), None, bench.forget
        )


CASES = {case.__name__: case for case in (first, repeat, anywhere, unchanged, fix, hook, runners, others)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", default=[*SUBJECTS, "scale"])
    parser.add_argument("--cases", default=",".join(CASES))
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--preset", help="for the direct pyrefly; `default` has it check as much as clinic does")
    parser.add_argument("--folder", type=Path, default=Path(__file__).parent.parent / ".tools" / "speed")
    options = parser.parse_args()
    for name in options.projects:
        with tempfile.TemporaryDirectory() as scratch:
            if name == "scale":
                scale(options.folder.resolve(), Path(scratch), options.runs)
                continue
            bench = Bench(
                prepare(options.folder.resolve(), name), SUBJECTS[name], Path(scratch), options.runs, options.preset
            )
            try:
                for case in options.cases.split(","):
                    CASES[case](bench)
            finally:
                bench.forget()


if __name__ == "__main__":
    main()
