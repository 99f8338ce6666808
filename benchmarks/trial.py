"""Replay a repository's last commits through `clinic fix --since`, and print what a reader must then judge.

    python benchmarks/trial.py CLONE [--commits N] [--install COMMAND] [--cold N]

CLONE is a scratch clone. Its uncommitted changes are discarded. CPU time is read from /proc, so this needs Linux.
"""

import argparse
import ctypes
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

from speed_projects import BIN, sh

MANIFEST = re.compile(
    r"[\t/](package(-lock)?\.json|pnpm-\w+\.yaml|\w+\.lock|pyproject\.toml|requirements.*\.txt|\.pre-commit-config\.yaml)$"
)
PR_SET_CHILD_SUBREAPER = 36
DEFINITION = re.compile(r"^ *(def|class|export (function|const|class|interface|type)) [a-zA-Z]\w*", re.MULTILINE)


def manifests(clone):
    return list(filter(MANIFEST.search, sh(clone, "git", "ls-tree", "-r", "HEAD").splitlines()))


def cpu_seconds():
    """So far, of all that this process has started, the worker and its servers included."""
    ticks, children = {}, {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = stat.read_text().rpartition(")")[2].split()
            ticks[stat.parent.name] = sum(map(int, fields[11:15]))
            children.setdefault(fields[1], []).append(stat.parent.name)
    family = children.get(str(os.getpid()), [])
    for pid in family:
        family += children.get(pid, ())
    own = os.times()
    return own.children_user + own.children_system + sum(ticks.get(pid, 0) for pid in family) / os.sysconf("SC_CLK_TCK")


def clinic(clone, home, *arguments, worker="1"):
    """The report, with the traceback as one more fault if it crashed."""
    env = {"PATH": os.environ["PATH"], "HOME": home, "XDG_RUNTIME_DIR": home}
    env |= {"CLINIC_DEBUG": "1", "CLINIC_WORKER": worker}
    done = subprocess.run([BIN / "clinic", *arguments, "--json"], cwd=clone, env=env, capture_output=True, text=True)
    report = json.loads(done.stdout or '{"findings": [], "faults": [], "notes": []}')
    report["crashed"] = "Traceback" in done.stderr
    if report["crashed"] or not done.stdout:
        report["faults"].append({"message": done.stderr})
    return report


def said(report):
    found = (
        f"{f['status']} {f['file']}:{f['line']} {f['source']} {f['rule']} {f['message']!r}" for f in report["findings"]
    )
    return [*found, *(f"fault {fault['message']}" for fault in report["faults"])]


def replay(clone, home, tally):
    """Returns the wall and CPU seconds."""
    cpu, wall = cpu_seconds(), time.perf_counter()
    report = clinic(clone, home, "fix", "--since", "HEAD~")
    wall, cpu = time.perf_counter() - wall, cpu_seconds() - cpu
    tally["crashes"] += report["crashed"]
    tally["findings"] += len(report["findings"])
    tally["fixes"] += sum(finding["status"] == "fixed" for finding in report["findings"])
    tally["commits with a finding"] += bool(report["findings"])
    tally["commits with a fault"] += bool(report["faults"])
    print(sh(clone, "git", "log", "-1", "--format=%h %s").strip(), f"({wall:.1f} s, {cpu:.1f} s of CPU)")
    for line in (*said(report), *(f"note {note}" for note in report["notes"])):
        print("   ", line)
    print(sh(clone, "git", "diff", "-U1"), end="", flush=True)
    return wall, cpu


@contextmanager
def without_cache(clone, home):
    cache = clone / ".git" / "clinic"
    aside = shutil.move(cache, Path(home, "aside"))
    yield
    shutil.rmtree(cache)
    shutil.move(aside, cache)


def compare_with_cold(clone, home, tally):
    """A whole scan must not depend on the worker or the cache.

    A real commit is nearly always clean, so a definition is first renamed in each of a few files that it changed.
    """
    sources = ("*.py", "*.ts", "*.tsx", ":!*test*")
    changed = sh(clone, "git", "diff", "--name-only", "--diff-filter=M", "HEAD~", "HEAD", "--", *sources).splitlines()
    sh(clone, "git", "checkout", "-qf", "HEAD")
    texts = {path: (clone / path).read_text() for path in changed[:3]}
    if not (defined := {path: found for path, text in texts.items() if (found := list(DEFINITION.finditer(text)))}):
        return
    before = said(clinic(clone, home, "scan"))
    for path, found in defined.items():
        end = random.Random(texts[path]).choice(found).end()
        (clone / path).write_text(f"{texts[path][:end]}Renamed{texts[path][end:]}")
    warm = said(clinic(clone, home, "scan"))
    with without_cache(clone, home):
        cold = said(clinic(clone, home, "scan", worker="0"))
    tally["cold scans"] += 1
    tally["cold scans that differ"] += sorted(warm) != sorted(cold)
    print(f"    with {len(defined)} renamed: {len(warm)} findings warm, {len(cold)} cold, {len(before)} before")
    for line in sorted(set(warm) ^ set(cold)):
        print("    only", "warm" if line in warm else "cold", line)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--commits", type=int, default=30, metavar="N")
    parser.add_argument("--install", metavar="COMMAND", help="run first, and when a manifest or lock file changes")
    parser.add_argument(
        "--cold", type=int, default=0, metavar="N", help="compare a scan with a cold one every N commits"
    )
    options, tally, times, installed = parser.parse_args(), Counter(), [], None
    clone = options.clone
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # Orphans stay in the family, with their CPU time.
    commits = sh(clone, "git", "rev-list", "--first-parent", "--reverse", f"-{options.commits}", "HEAD").split()
    with tempfile.TemporaryDirectory() as home:
        for number, commit in enumerate(commits, 1):
            sh(clone, "git", "checkout", "-qf", "--detach", commit)
            if options.install and installed != (installed := manifests(clone)):
                if subprocess.run(options.install, shell=True, cwd=clone).returncode:
                    tally["failed installs"] += 1
                    print(commit[:8], "could not be installed")
                sh(clone, "git", "checkout", "-qf", "HEAD")  # An installer may rewrite the lock file.
            times.append(replay(clone, home, tally))
            if options.cold and tally["cold scans"] < number // options.cold:
                compare_with_cold(clone, home, tally)
    sh(clone, "git", "checkout", "-qf", "HEAD")
    wall, cpu = zip(*times, strict=True)
    figures = {"median": statistics.median(wall), "median CPU": statistics.median(cpu), "most CPU": max(cpu)}
    print(clone.name, json.dumps({"commits": len(commits), **tally, **{k: round(v, 2) for k, v in figures.items()}}))


if __name__ == "__main__":
    main()
