"""Outcomes put together by hand, so that one can hold every fate that a finding may have."""

from dataclasses import replace

from clinic.outcome import Item, Outcome
from clinic.records import Applied, Edit, Finding, Fix, Kind
from clinic.settings import Settings
from clinic.workspace.project import Project
from clinic.workspace.snapshot import Snapshot


class NoFiles:
    def read(self, wanted):
        return {}


class Scene:
    def __init__(self, root, files):
        self.project = Project(root, None, Settings())
        self.before = Snapshot({}, NoFiles()).with_files({path: text.encode() for path, text in files.items()})
        self.items, self.applied = [], []

    def finding(self, path, marked, message="Undefined name", rule="F821", after=0):
        source = self.before.source(path)
        start = source.text.index(marked, after)
        line, col = source.position(start)
        return Finding("ruff", rule, Kind.NAME, message, path, start, start + len(marked), line, col, source.line(line))

    def edit(self, path, old, new):
        start = self.before.text(path).index(old)
        return Edit(path, start, start + len(old), new)

    def fixed(self, findings, *edits, follow_up=False, **fix):
        texts = {edit.path: self.before.text(edit.path) for edit in edits}
        fix = Fix(tuple(findings), edits, **{"by": "imports", "reason": "it is the only one"} | fix)
        self.applied.append(Applied(fix, texts, follow_up))
        for finding in findings:
            self.items.append(Item(f"f{len(self.items)}", finding, None, self.applied[-1]))

    def left(self, finding, moved=0, **item):
        self.items.append(Item(f"f{len(self.items)}", finding, replace(finding, line=finding.line + moved), **item))

    def outcome(self, write=True, **more):
        written = sorted({path for applied in self.applied for path in applied.before}) if write else []
        usual = {"rejected": [], "faults": [], "notes": [], "checked": len(self.before.files), "rounds": 2}
        known = {"items": self.items, "applied": self.applied, "seconds": 0.42, "written": written}
        known["read_only"] = not write
        return Outcome(self.project, "the project", self.before, self.before, **usual | known | more)
