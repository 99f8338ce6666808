"""A result as the pull request's author sees it: on the head's lines, with the way to each fix."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import quote

from msgspec.structs import replace

from clinic.github.result import FixedFile, Result, as_patch
from clinic.github.runner import Runner
from clinic.github.suggestions import is_plain
from clinic.redaction import find_secrets
from clinic.report.digest import Digest, Found, read
from clinic.report.markdown import SUMMARY_BYTES, Setting, Total, markdown
from clinic.report.markup import Markdown, fenced
from clinic.report.words import counted

PATCH_BYTES = 20_000


@dataclass
class Receipt:
    """Posting fills it in as it goes."""

    runner: Runner
    result: Result
    rest: Sequence[FixedFile]  # The fixes that the patch must carry.
    suggested: int = 0
    pushed: str = ""
    total: Total | None = None
    notes: list[str] = field(default_factory=list)

    def mark_pushed(self, commit: str) -> None:
        report = self.result.report
        findings = [
            found | {"status": "fixed"} if found["status"] == "offered" else found for found in report["findings"]
        ]
        applied = {
            "findings": findings,
            "written": [change.path for change in self.result.changes],
            "exitCode": int(report["eob"]["left"] > 0),
            "eob": report["eob"] | {"applied": True, "estimated": False},
        }
        self.result, self.pushed, self.rest = replace(self.result, report=report | applied), commit, []

    @property
    def report(self) -> Digest:
        report = read(self.result.report)
        return replace(report, findings=list(map(self._on_head, report.findings)), notes=self.notes + report.notes)

    def _on_head(self, found: Found) -> Found:
        line = self.result.lines.get(found.id) or found.line
        return replace(found, line=line, end_line=found.end_line and found.end_line + line - found.line)

    @property
    def needs_artifact(self) -> bool:
        return bool(self.rest) and not _command(self.rest)

    def text(self, limit: int = SUMMARY_BYTES, *, brief: bool = False) -> str:
        report, steps, patch = self.report, [], None if brief else _command(self.rest)
        if self.pushed:
            steps.append(f"The fixes are in {self.pushed}. Pull before you push again.")
        if self.suggested:
            rest = " The patch has the rest: the fixes were verified together, so take both." * bool(self.rest)
            steps.append(f"**Apply {counted(self.suggested, 'suggestion')}** under *Files changed*.{rest}")
        if self.rest and not patch:
            steps.append(
                "The patch is too large to show, or lies next to a secret. Run `clinic fix --since` with the base "
                "branch, or take `fixes.patch`, which holds every fix, from the run's artifact."
            )
        elif self.result.changes and not (self.pushed or self.suggested or self.rest):
            steps.append("`clinic fix --since`, with the base branch, applies the local fixes.")
        elif patch and "base64" in patch.split("\n")[1]:
            steps.append("The patch is encoded, as a comment would change its line endings or other bytes.")
        setting = Setting(
            self._link, list(map(Markdown, steps)), patch, self.total, self.result.head[:7], self.runner.run_url
        )
        return markdown(report, setting, limit)

    def _link(self, found: Found) -> str:
        commit = self.result.head if self.result.lines.get(found.id, found.line) else self.result.tested
        if not commit or ".." in found.file.split("/") or len(found.file) > 300:
            return ""
        line = f"#L{found.line}" if found.cell is None else ""
        return f"{self.runner.url}/blob/{commit}/{quote(found.file, errors='replace')}{line}"


def _command(changes: Sequence[FixedFile]) -> Markdown | None:
    """No line of a patch can end the here-document, since each starts with a sign or a space."""
    if not changes or len(data := as_patch(changes)) > PATCH_BYTES:
        return None
    text = data.decode(errors="surrogateescape")
    files = (data.decode(errors="replace") for change in changes for data in (change.before, change.after))
    if any(secret in text for file in files for secret in find_secrets(file)):
        return None
    if is_plain(text):
        block = fenced(f"git apply <<'END_OF_PATCH'\n{text}END_OF_PATCH\n", "diff")
    else:
        encoded = base64.encodebytes(data).decode()
        block = fenced(f"base64 -d <<'END_OF_PATCH' | git apply\n{encoded}END_OF_PATCH\n", "sh")
    return block if len(block.encode()) < 1.5 * PATCH_BYTES else None
