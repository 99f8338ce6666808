"""Kill `clinic fix` at random moments, and check that no byte is ever lost. Needs Linux or macOS.

    python benchmarks/kills.py [KILLS]

Half of the kills land anywhere in the run, and half just after the journal appears, while files are being written.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from speed_projects import BIN, sh, start_repository

FILES = 40
OLD, NEW = (
    f"{head}print(json.dumps(1))\r\n".encode() + b"# caf\xc3\xa9\r\n" * 20 for head in ("", "import json\r\n\r\n")
)


def contents(root):
    return Counter(file.read_bytes() for file in root.iterdir() if file.name not in (".git", ".gitignore"))


def main(kills):
    dice, seen = random.Random(0), Counter()
    with tempfile.TemporaryDirectory() as scratch:
        (root := Path(scratch, "project")).mkdir()
        for n in range(FILES):
            (root / f"m{n}.py").write_bytes(OLD)
        start_repository(root)
        options = {"cwd": root, "env": {"PATH": os.environ["PATH"], "HOME": scratch, "CLINIC_WORKER": "0"}}
        options |= {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        journal, started = root / ".git/clinic/journal.json", time.perf_counter()
        subprocess.run([BIN / "clinic", "fix"], check=True, **options)
        duration = time.perf_counter() - started
        assert contents(root) == {NEW: FILES}
        for kill in range(kills):
            sh(root, "git", "checkout", "-q", ".")
            child = subprocess.Popen([BIN / "clinic", "fix"], **options)
            while kill % 2 and not journal.exists() and child.poll() is None:
                time.sleep(0.001)
            time.sleep(dice.uniform(0, 0.04 if kill % 2 else duration * 0.7))
            child.kill()
            child.wait()
            left = Counter(file.read_bytes() for file in root.glob("m*.py"))
            assert left.keys() <= {OLD, NEW} and left.total() == FILES, f"kill {kill} tore a file"
            seen["part written" if len(left) == 2 else "all written" if NEW in left else "none written"] += 1
            subprocess.run([BIN / "clinic", "fix"], check=True, **options)
            assert contents(root) == {NEW: FILES}, f"the run after kill {kill} did not finish the work"
    print(f"{kills} kills, nothing lost: {dict(seen)}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
