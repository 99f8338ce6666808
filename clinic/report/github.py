"""Workflow commands, which a GitHub Actions runner turns into annotations."""

from collections.abc import Iterator

from clinic.report.digest import Digest, Found, digest
from clinic.report.markdown import headline
from clinic.report.report import Report
from clinic.report.words import printable, shortened

LEVELS = {"error": "error", "warning": "warning", "info": "notice"}
LONGEST = 4000  # The runner cuts a message at 4,096 characters.


def render(report: Report) -> str:
    return annotations(digest(report))


def annotations(report: Digest) -> str:
    """GitHub pins only the first ten of each level to the code, so those that need a person come first."""
    return "".join(f"{line}\n" for line in _lines(report))


def _lines(report: Digest) -> Iterator[str]:
    for fault in report.faults:
        yield command("error", f"{fault.message}\n{fault.cure}", title=f"clinic could not check ({fault.source})")
    for found in report.standing:
        text = f"{found.place}: {found.message}\n{report.remark(found)}"
        yield command(LEVELS[found.severity], text, title=f"{found.source} {found.rule}", **_position(found))
    for note in report.notes:
        yield command("notice", note, title="clinic")
    yield f"clinic: {' · '.join(headline(report))}"


def _position(found: Found) -> dict[str, object]:
    if found.cell is not None:
        return {"file": found.file}
    where: dict[str, object] = {"file": found.file, "line": found.line}
    if found.end_line and found.end_line > found.line:  # The runner takes columns only within one line.
        return where | {"endLine": found.end_line}
    return where | {"col": found.col, "endColumn": max(found.end_col or 0, found.col)}


def command(name: str, text: str, **properties: object) -> str:
    """One line, whatever the text and the properties hold."""
    escaped = (_escape(str(value)).replace(":", "%3A").replace(",", "%2C") for value in properties.values())
    pairs = ",".join(f"{key}={value}" for key, value in zip(properties, escaped, strict=True))
    return f"::{name} {pairs}::{_escape(shortened(text.strip(), LONGEST))}"


def _escape(text: str) -> str:
    """The runner obeys `##[` anywhere in a line."""
    return "%0A".join(printable(line).replace("%", "%25") for line in text.split("\n")).replace("##[", "## [")
