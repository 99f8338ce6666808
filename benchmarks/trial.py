"""Replay a repository's last commits through `clinic fix --since`, and print what a reader must then judge.

    python benchmarks/trial.py CLONE [--commits N]

CLONE is a scratch clone with its dependencies installed. Its uncommitted changes are discarded.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from speed_projects import BIN, sh


def replay(clone, commit, home, tally):
    sh(clone, "git", "checkout", "-qf", "--detach", commit)
    started, env = (
        time.perf_counter(),
        {"PATH": os.environ["PATH"], "HOME": home, "XDG_RUNTIME_DIR": home, "CLINIC_DEBUG": "1"},
    )
    command = [BIN / "clinic", "fix", "--since", "HEAD~", "--json"]
    done = subprocess.run(command, cwd=clone, env=env, capture_output=True, text=True)
    seconds = time.perf_counter() - started
    report = json.loads(done.stdout or '{"findings": [], "faults": []}')
    tally["crashes"] += "Traceback" in done.stderr
    tally["findings"] += len(report["findings"])
    tally["fixes"] += sum(finding["status"] == "fixed" for finding in report["findings"])
    tally["commits with a finding"] += bool(report["findings"])
    tally["commits with a fault"] += done.returncode == 2
    said = [
        f"{f['status']} {f['file']}:{f['line']} {f['source']} {f['rule']} {f['message']!r}" for f in report["findings"]
    ]
    for line in (*said, *(f"fault {fault['message']}" for fault in report["faults"]), *filter(None, [done.stderr])):
        print(commit[:8], line, flush=True)
    print(sh(clone, "git", "diff", "-U1"), end="")
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--commits", type=int, default=30)
    options, tally = parser.parse_args(), Counter()
    commits = sh(options.clone, "git", "rev-list", "--first-parent", "--reverse", f"-{options.commits}", "HEAD").split()
    with tempfile.TemporaryDirectory() as home:
        seconds = [replay(options.clone, commit, home, tally) for commit in commits]
    print(
        options.clone.name,
        json.dumps({"commits": len(commits), **tally, "median": round(statistics.median(seconds), 2)}),
    )


if __name__ == "__main__":
    main()
