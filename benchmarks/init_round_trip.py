"""`clinic init` then `clinic undo` on real projects' pre-commit configs, each also saved with CRLF and a BOM.

python -m benchmarks.init_round_trip FILE...
"""

import codecs
import os
import re
import sys
import tempfile
from contextlib import chdir, redirect_stdout
from io import StringIO
from pathlib import Path

from pre_commit.clientlib import load_config

from clinic import cli
from tests.repo import Repo


def round_trip(data):
    with tempfile.TemporaryDirectory() as folder, chdir(folder), redirect_stdout(StringIO()):
        Repo(Path(folder))
        config = Path(".pre-commit-config.yaml")
        config.write_bytes(data)
        before = load_config(config)
        assert cli.main(["init", "hook", "--yes"]) == 0
        edited, after = config.read_bytes(), load_config(config)
        start = len(os.path.commonprefix([data, edited]))
        assert edited.endswith(data[start:]), "it changed more than one insertion"
        assert after["repos"].pop(0)["hooks"][0]["id"] == "clinic" and after == before
        assert cli.main(["init", "hook", "--yes"]) == 0 and config.read_bytes() == edited
        assert cli.main(["undo"]) == 0 and config.read_bytes() == data


if __name__ == "__main__":
    configs = [Path(name).read_bytes() for name in sys.argv[1:]]
    for data in configs:
        round_trip(data)
        round_trip(codecs.BOM_UTF8 + re.sub(rb"\r?\n", b"\r\n", data))
    commented, anchored = (sum(bool(re.search(mark, data)) for data in configs) for mark in (rb"# ", rb"[:-] &\w"))
    print(f"{len(configs)} configs, {commented} with comments and {anchored} with anchors: every byte was restored")
