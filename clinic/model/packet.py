"""What a model is told about a group of findings, and nothing more."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import groupby

from clinic.analyzers.protocol import Navigator
from clinic.code.syntax import span
from clinic.errors import ClinicError
from clinic.languages import language_of
from clinic.model import excerpts
from clinic.model.foreign import without_foreign_values
from clinic.model.groups import QUOTED, is_private
from clinic.records import Doubt, Finding, Kind, Location
from clinic.workspace.snapshot import Snapshot

Navigators = Callable[[str], Navigator | None]

GAP = "⋮"
LOOKUPS = 6  # Names to look up for one finding.
CONTEXT = 8000  # Characters of declarations in a packet.
LONG_LINE = 1000
LARGEST = 100_000  # Characters in a packet that may be sent.
DEPENDENCY = re.compile(
    r"(^|[/\\])(node_modules|(site|dist)-packages|\w*typeshed\w*|lib/python[\d.]+|Lib)[/\\]|^bundled:"
)


@dataclass(frozen=True)
class Packet:
    """`text` holds no line number, so that it stays the same, and its reply cached, when other code moves."""

    findings: tuple[Finding, ...]
    snapshot: Snapshot
    text: str
    shown: dict[str, list[tuple[int, int]]]  # The spans of each file that a reply may edit.
    weight: int  # Characters, counting enclosing code that was too long to show.

    @property
    def sources(self) -> list[str]:
        return [self.snapshot.text(path) for path in self.shown]


def build_packet(
    findings: Sequence[Finding],
    snapshot: Snapshot,
    navigators: Navigators | None = None,
    doubt: Callable[[Finding], Doubt | None] = lambda _: None,
) -> Packet:
    draft = _Draft(snapshot)
    for finding in findings:
        draft.add_site(finding)
    # Room may run out, so first comes what each finding is about. The rest is much the same for like findings.
    distinct = {(finding.rule, finding.message): finding for finding in reversed(findings)}.values()
    for finding in findings:
        draft.add_related(finding)
    for lookups, own in ((slice(0, 2), findings), (slice(2, LOOKUPS), distinct)):
        for finding in own:
            if lookups.start:
                draft.add_declarations(finding)
            if navigators and finding.kind not in (Kind.SYNTAX, Kind.LINT, Kind.UNUSED, Kind.UNUSED_IMPORT):
                with suppress(ClinicError):  # A packet without definitions is still worth sending.
                    if navigator := navigators(finding.path):
                        draft.add_definitions(finding, navigator, lookups)
    return draft.finish(findings, doubt)


class _Draft:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.lines: dict[str, set[int]] = defaultdict(set)
        self.facts: dict[str, None] = {}
        self.room = CONTEXT
        self.longest = 0

    def add_site(self, finding: Finding) -> None:
        file = self.snapshot.source(finding.path)
        # A name that is missing may belong anywhere in its function.
        lines, length = excerpts.enclosing(file, finding.start, excerpts.SCOPE * (1 + (finding.kind is Kind.NAME)))
        if finding.kind is Kind.SYNTAX:
            lines |= excerpts.window(file, finding.line)
        lines = {line for line in lines if line == finding.line or len(file.line(line)) < LONG_LINE}
        words = {word for line in lines for word in excerpts.WORD.findall(file.line(line))}
        room = 1500 if finding.kind in (Kind.NAME, Kind.MODULE) else 400
        self.lines[finding.path] |= lines | excerpts.imports(file, words | _mentioned(finding), room)
        self.longest = max(self.longest, length)

    def add_related(self, finding: Finding) -> None:
        for place in finding.related:
            self._outline(place, finding)

    def add_declarations(self, finding: Finding) -> None:
        """What this file declares under a name that the finding uses or resembles."""
        declared = dict(excerpts.declarations(self.snapshot.source(finding.path), finding.start))
        names = sorted(_mentioned(finding) | set(excerpts.WORD.findall(finding.code[:LONG_LINE])))
        if finding.kind is Kind.NAME:
            names += get_close_matches(self._subject(finding), declared, 3, 0.5)
        for name in names if finding.kind is not Kind.LINT else ():
            if name in declared:
                self._outline(Location(finding.path, declared[name], declared[name] + 1), finding)
        if finding.kind is Kind.MODULE:
            stem = (excerpts.WORD.findall(re.sub(r"\.[cm]?[jt]sx?\W*$", "", self._subject(finding))) or [""])[-1]
            alike = [path for path in self.snapshot.files if stem.lower() in path.lower() and self._showable(path)]
            self._list("Files with a like name", sorted(alike, key=len)[:8])

    def add_definitions(self, finding: Finding, navigator: Navigator, lookups: slice) -> None:
        snapshot, path = self.snapshot, finding.path
        file = snapshot.source(path)
        near: dict[str, int] = {}
        for node in excerpts.names_near(file, finding.start, finding.end):
            near.setdefault(node.text(), span(node)[0])
        for name, offset in list(near.items())[lookups]:
            places = navigator.definitions(snapshot, path, offset)[:2]
            for place in [*places, *navigator.type_definitions(snapshot, path, offset)[:2]]:
                self._outline(place, finding)
            inferred = [place for place in places if place.path == path and place.start != offset]
            if places and (inferred or all(DEPENDENCY.search(place.path) for place in places)):
                self._hover(navigator.hover(snapshot, path, offset), name)
        if lookups.start:
            self._add_mentioned(finding, navigator, _mentioned(finding) - set(list(near)[:LOOKUPS]))

    def _add_mentioned(self, finding: Finding, navigator: Navigator, types: set[str]) -> None:
        snapshot, path = self.snapshot, finding.path
        for name in sorted(types)[:LOOKUPS]:
            if use := self._use(name):
                for place in navigator.definitions(snapshot, *use)[:1]:
                    self._outline(place, finding)
        if finding.kind in (Kind.MEMBER, Kind.EXPORT):
            subject = self._subject(finding)
            offset = finding.end - len(subject.rpartition(".")[2])
            names = {symbol.name for symbol in navigator.completions(snapshot, path, offset) if symbol.name[:2] != "__"}
            self._list(f"Instead of `{subject}` there is", get_close_matches(subject.rpartition(".")[2], names, 12, 0))

    def _subject(self, finding: Finding) -> str:
        return self.snapshot.text(finding.path)[finding.start : finding.end][:80]

    def _showable(self, path: str) -> bool:
        """The snapshot holds no file that git ignores."""
        own = path in self.snapshot.files and not DEPENDENCY.search(path)
        return own and bool(language_of(path)) and not is_private(path)

    def _use(self, name: str) -> tuple[str, int] | None:
        """A place in the lines shown so far that names a type."""
        pattern = re.compile(rf"\b{re.escape(name)}\b")
        for path, lines in self.lines.items():
            file = self.snapshot.source(path)
            for line in sorted(lines):
                if name[0].isupper() and (match := pattern.search(file.line(line))):
                    return path, file.offset(line) + match.start()
        return None

    def _outline(self, place: Location, finding: Finding) -> None:
        if not self._showable(place.path) or place.start == place.end:
            return
        file = self.snapshot.source(place.path)
        lines = excerpts.outline(file, place.start, self._subject(finding).rpartition(".")[2])
        lines = {line for line in lines - self.lines.get(place.path, set()) if len(file.line(line)) < LONG_LINE}
        length = sum(len(file.line(line)) + 1 for line in lines)
        if lines and length <= self.room:
            self.room -= length
            self.lines[place.path] |= lines

    def _hover(self, text: str, name: str) -> None:
        text = without_foreign_values(" ".join(text.split()), [self.snapshot.text(path) for path in self.lines])
        declared = any(text.rpartition(") ")[2] in self.snapshot.text(path) for path in self.lines)
        if name in text and not declared and len(text) <= self.room:
            self.room -= min(len(text), 240)
            self.facts[_cut(text, 240)] = None

    def _list(self, title: str, names: Sequence[str]) -> None:
        if names:
            self.facts[f"{title}: {', '.join(names)}"] = None

    def finish(self, findings: Sequence[Finding], doubt: Callable[[Finding], Doubt | None]) -> Packet:
        shown = {path: self._spans(path) for path in self.lines}
        sources = [self.snapshot.text(path) for path in shown]
        parts = ["<problems>", *_problems(findings, doubt, sources), "</problems>"]
        for path, spans in shown.items():
            text = self.snapshot.text(path)
            code = f"\n{GAP}\n".join(text[start:end].strip("\n") for start, end in spans)
            parts += [f'<file path="{path}">', code, "</file>"]
        if self.facts:
            parts += ["<types>", *self.facts, "</types>"]
        text = "\n".join(parts)
        return Packet(tuple(findings), self.snapshot, text, shown, max(len(text) // len(findings), self.longest))

    def _spans(self, path: str) -> list[tuple[int, int]]:
        """Runs of lines, joined across blank ones."""
        file = self.snapshot.source(path)
        spans: list[tuple[int, int]] = []
        for line in sorted(self.lines[path]):
            start, end = file.offset(line), file.offset(line + 1)
            while file.text[end : end + 1] == "\n":
                end += 1
            while file.text[max(start - 2, 0) : start] == "\n\n":
                start -= 1
            if spans and start - spans[-1][1] < 80 and not file.text[spans[-1][1] : start].strip():
                start = spans.pop()[0]
            spans.append((start, end))
        return spans


def _cut(text: str, length: int) -> str:
    """The dots let the secret scan know the start of a secret."""
    return text if len(text) <= length else f"{text[:length]}…"


def _mentioned(finding: Finding) -> set[str]:
    return {word for quoted in QUOTED.findall(finding.message[:LONG_LINE]) for word in excerpts.WORD.findall(quoted)}


def _problems(
    findings: Sequence[Finding], doubt: Callable[[Finding], Doubt | None], sources: Sequence[str]
) -> Iterable[str]:
    def complaint(finding: Finding) -> str:
        return f"{finding.source} {finding.rule}: {_cut(without_foreign_values(finding.message, sources), LONG_LINE)}"

    for said, group in groupby(sorted(findings, key=complaint), complaint):
        alike = list(group)
        yield said
        yield from dict.fromkeys(f"  in {finding.path}: {finding.code.strip()}" for finding in alike)
        if (found := doubt(alike[0])) and found.candidates:
            yield f"  candidates, unconfirmed: {'; '.join(found.candidates[:6])}"
