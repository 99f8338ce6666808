"""Lets a real model loose on the broken files of tests/model/honest.txt, and prints every fix that the verifier took.

    llama-server -m SmolLM2-1.7B-Instruct.gguf --port 8080 &
    python benchmarks/model_real.py http://127.0.0.1:8080

A weak model is the better test: read its accepted fixes for holes in the verifier.
"""

import argparse
import difflib
import os
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.model import cases
from tests.model.lanes import PYTHON, configure, run_lane
from tests.model_server import SCANNER_CACHE
from tests.repo import Repo

CONFIG = """
[model]
local = "llamacpp:default"
cheap = ""
mid = ""
top = ""
parallel = 1
timeout = 900
deadline = 36000

[model.providers.llamacpp]
url = "{}"
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("url")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth file")
    parser.add_argument("--keep", metavar="DIR", help="work here, so that a second run judges the same replies")
    options = parser.parse_args()
    files = dict(list(cases.read("honest.txt").items())[:: options.every])
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(XDG_CONFIG_HOME=scratch, XDG_CACHE_HOME=f"{scratch}/cache")
        configure(CONFIG.format(options.url))
        repo = Repo(Path(options.keep or scratch, "project")).typescript().write(PYTHON)
        repo.write({path: before.encode() for path, (before, *_) in files.items()})
        result = run_lane(repo.root, SCANNER_CACHE)
        changed = [path for path, (before, *_) in files.items() if result.text(path) != before]
        for path in changed:
            lines = (text.splitlines(True) for text in (files[path][0], result.text(path)))
            sys.stdout.writelines(difflib.unified_diff(*lines, path, path))
    print(f"{len(files)} files, {len(result.calls)} requests, {len(changed)} files changed. Rejected:", result.notes)
    for reason, count in Counter(
        re.sub(r" \w+\d.*|:.*", "", one.reason, flags=re.S) for one in result.rejected
    ).items():
        print(f"{count:4} {reason}")


if __name__ == "__main__":
    main()
