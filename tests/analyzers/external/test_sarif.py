"""Reading SARIF that a tool has garbled."""

import json
import random
from contextlib import suppress
from pathlib import Path
from subprocess import CompletedProcess

from clinic.analyzers.external.job import Job
from clinic.analyzers.external.sarif import read_report
from clinic.analyzers.protocol import Checked
from clinic.errors import ClinicError
from clinic.workspace.project import open_project
from clinic.workspace.workspace import Workspace
from tests import tools

TEXT = "x = '😀'; print(x)\nprint(2)\n"
VALUES = [None, True, -3, 0, 1, 2.5, 10**9, "", "a.py", "note", "\0", [], [{}], {}]


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


def test_a_garbled_report_gives_sound_findings_or_a_fault(repo, rounds=1500):
    said = repo.write({"a.py": TEXT}).run(tools.BIN / "ruff", "check", "-n", "--select=T201", "--output-format=sarif")
    workspace, dice = Workspace(open_project([repo.root])), random.Random(0)
    job = Job(workspace, workspace.worktree, "", Path("ruff"), workspace.root, ["a.py"], Checked())

    def read(report):
        return read_report(job, "extra", CompletedProcess([], 1, json.dumps(report).encode(), b""))

    assert [TEXT[one.start : one.end] for one in read(json.loads(said.stdout))] == ["print", "print"]
    for _ in range(rounds):
        report = json.loads(said.stdout)
        holder, key = dice.choice(list(slots(report)))
        if dice.random() < 0.3:
            del holder[key]
        else:
            holder[key] = dice.choice(VALUES)
        with suppress(ClinicError):
            for one in read(report):
                assert isinstance(one.start + one.end, int) and 0 <= one.start <= one.end <= len(TEXT), report
                assert isinstance(one.message, str) and one.severity in ("error", "warning")
