"""Which findings travel in one request."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import groupby

from clinic.languages import NOTEBOOK, language_of
from clinic.records import Finding, Kind

MOST = 16  # Findings in a request.
NEAR = 10  # Lines.
SAMPLE = 5  # Findings of one shape that are asked about before the rest.
QUOTED = re.compile(r"'[^']*'|`[^`]*`|\"[^\"]*\"")


def is_private(path: str) -> bool:
    name = posixpath.basename(path).lower()
    return name.startswith(".env") or name.endswith(".env")


def askable(finding: Finding) -> bool:
    return not finding.path.endswith(NOTEBOOK) and bool(language_of(finding.path)) and not is_private(finding.path)


def shape(finding: Finding) -> tuple[str, str, str]:
    return finding.source, finding.rule, QUOTED.sub("", finding.message.partition("\n")[0])


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (finding.path, finding.start, finding.rule, finding.message))


def groups(findings: Iterable[Finding], whole_files: bool = True, shapes: Iterable[object] = ()) -> list[list[Finding]]:
    """Findings that may share a cause, in any file, or that lie in one file. Those of one of `shapes` also meet.

    Without `whole_files`, a file's findings meet only where they lie close, so that a hard one holds back no other.
    """
    findings, shapes = in_order(findings), set(shapes)
    leaders = list(range(len(findings)))

    def leader(n: int) -> int:
        while leaders[n] != n:
            leaders[n] = leaders[leaders[n]]
            n = leaders[n]
        return n

    first: dict[Hashable, int] = {}
    for n, finding in enumerate(findings):
        previous = findings[n - 1]
        linked = [first.setdefault(cause, n) for cause in _causes(finding)]
        if shapes and shape(finding) in shapes:
            linked.append(first.setdefault(shape(finding), n))
        if n and previous.path == finding.path and (whole_files or finding.line - previous.line <= NEAR):
            linked.append(n - 1)
        for other in linked:
            leaders[leader(n)] = leader(other)
    joined = defaultdict(list)
    for n, finding in enumerate(findings):
        joined[leader(n)].append(finding)
    return [part for group in joined.values() for part in _parts(group)]


def _causes(finding: Finding) -> Iterator[Hashable]:
    """The same complaint, the same declaration, or a call to the same function."""
    language = language_of(finding.path)
    yield language, finding.rule, finding.message
    if finding.kind in (Kind.NAME, Kind.EXPORT, Kind.UNUSED, Kind.UNUSED_IMPORT):
        yield "names", finding.path  # A misspelt name leaves the right one unused.
    elif finding.kind is not Kind.LINT:
        yield from ((place.path, place.start) for place in finding.related if not os.path.isabs(place.path))
        calls = re.findall(r"(?<![\w.$])(?<!def )(?<!function )([A-Za-z_$][\w$]{3,})\(", finding.code[:300])
        yield from ((language, name) for name in calls)


def _parts(group: Sequence[Finding]) -> Iterator[list[Finding]]:
    """Parts of at most `MOST` findings, which divide a file only where it has more."""
    part: list[Finding] = []
    for _, own in groupby(group, lambda finding: finding.path):
        findings = list(own)
        if part and len(part) + len(findings) > MOST:
            yield part
            part = []
        part += findings
        while len(part) > MOST:
            yield part[:MOST]
            part = part[MOST:]
    yield part


def first_wave(findings: Sequence[Finding], sampled: set[object]) -> tuple[list[Finding], set[object]]:
    """The findings to ask about now, and the shapes of which they hold only a sample.

    One edit may cure all of a shape, and otherwise a rule learned from the sample may.
    """
    by_shape = defaultdict(list)
    for finding in in_order(findings):
        by_shape[shape(finding)].append(finding)
    many: set[object] = {key for key, alike in by_shape.items() if len(alike) > MOST and key not in sampled}
    return [finding for key, alike in by_shape.items() for finding in alike[: SAMPLE if key in many else None]], many
