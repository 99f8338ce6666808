"""Cases written as diffs, many to one project, so that one run of clinic serves them all.

`=== path` starts a file. Its lines start with `-` where clinic must remove them, `+` where it must add them, and
`?` for words that the report on that file must hold. A file with neither `-` nor `+` must stay as it is.
"""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from tests.repo import Repo


@dataclass
class Case:
    path: str
    before: str
    after: str
    said: list[str]


def load(name):
    _, *parts = re.split(r"^=== (\S+).*\n", (Path(__file__).parent / name).read_text("utf-8"), flags=re.MULTILINE)
    cases = []
    for path, body in zip(parts[::2], parts[1::2], strict=True):
        lines = body.rstrip("\n").split("\n") if body.strip() else []
        before, after = (
            "".join(f"{line.removeprefix(own)}\n" for line in lines if not line.startswith((other, "?")))
            for own, other in ("-+", "+-")
        )
        cases.append(Case(path, before, after, [line[1:].strip() for line in lines if line.startswith("?")]))
    return cases


class Run:
    def __init__(self, folder, cases):
        self.repo = Repo(folder).commit({case.path: case.before.encode() for case in cases})
        self.report = self.repo.json("fix")

    def check(self, case):
        own = [finding for finding in self.report["findings"] if finding["file"] == case.path]
        told = json.dumps([[one[key] for key in ("rule", "lane", "note", "candidates", "fix")] for one in own])
        assert self.repo.read(case.path) == case.after, told
        told += json.dumps([fix for fix in self.report["fixes"] if case.path in json.dumps(fix)])
        for words in case.said:
            assert words in told
