"""Runs ast-grep on texts held in memory. It reads copies, so it sees the same text and offsets as clinic."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any

from clinic import process
from clinic.records import Edit
from clinic.rulebook.book import NO_RULES, Book
from clinic.rulebook.grammars import IN_HTML
from clinic.rulebook.rule import Document, Rule

Span = tuple[int, int]
CONFIG = "clinic.sgconfig"
EVERY_FILE = [f"--no-ignore={kind}" for kind in ("hidden", "dot", "exclude", "global", "parent", "vcs")]


@dataclass(frozen=True, eq=False)
class Match:
    rule: Rule
    grammar: str
    path: str
    start: int
    end: int
    text: str
    message: str
    severity: str
    edit: Edit | None
    captures: dict[str, Span]  # `$A`
    runs: dict[str, list[Span]]  # `$$$A`, with its commas.

    @property
    def captured(self) -> dict[str, Span]:
        """The captures, and each run that is not empty as one span."""
        return self.captures | {name: (run[0][0], run[-1][1]) for name, run in self.runs.items() if run}

    def is_about(self, start: int, end: int) -> bool:
        """Whether a finding with this span is about the matched code."""
        holds = self.start <= start and end <= self.end
        if self.rule.meta.answers:
            return holds or (start <= self.start and self.end <= end and not self.rule.meta.whole_finding)
        return holds and not any(first <= start and end <= last for first, last in self.captured.values())


def nearest(matches: Iterable[Match], start: int, end: int) -> dict[Rule, Match]:
    """Of each rule, the match that a finding with this span is most plainly about."""
    about = (match for match in matches if match.is_about(start, end))
    return {m.rule: m for m in sorted(about, key=lambda m: abs(m.start - start) + abs(m.end - end), reverse=True)}


@dataclass
class Scan:
    matches: list[Match] = field(default_factory=list)
    invalid: dict[Rule, str] = field(default_factory=dict)  # With ast-grep's reason.


def grammars(rules: Iterable[Rule]) -> set[str]:
    """Those of the files in which the rules can match."""
    found = {grammar for rule in rules for grammar, _ in rule.forms()}
    return found | {"html"} if found.intersection(IN_HTML) else found


def scan(rules: Sequence[Rule], texts: Mapping[str, str], book: Book = NO_RULES, timeout: float = 300) -> Scan:
    """Every match, nested ones too. A rule that ast-grep refuses is named, and the others still run."""
    import tempfile

    present = set(map(book.grammar, texts))
    forms = {}
    for rule in rules:
        for grammar, document in rule.forms():
            if grammar == rule.grammar or grammar in present:
                forms[rule, grammar] = {**document, "id": rule.id, "language": grammar}
    found = Scan()
    with tempfile.TemporaryDirectory(prefix="clinic-") as name:
        folder = Folder(Path(name), book, timeout)
        folder.write(texts)
        # Ids must be unique in one run of ast-grep, and `ast-grep-ignore: ID` needs a twin to keep its rule's.
        while forms:
            batch = {key[0].id: key for key in reversed(forms)}
            documents = {id: forms.pop(key) for id, key in batch.items()}
            rows, refused = folder.scan(documents)
            found.invalid |= {batch[id][0]: why for id, why in refused.items() if batch[id][0].grammar == batch[id][1]}
            for row in (row for row in rows if row["ruleId"] in batch):
                path = Path(row["file"]).as_posix()
                found.matches.append(_match(*batch[row["ruleId"]], path, texts[path], row))
    found.matches.sort(key=lambda match: (match.path, match.start, -match.end, match.rule.id))
    return found


class Folder:
    """A scratch ast-grep project. Globs in rules count from `files/`, which stands for the project's root."""

    def __init__(self, root: Path, book: Book, timeout: float) -> None:
        self._root, self._files, self._timeout = root, root / "files", timeout
        config = {"ruleDirs": ["../rules"], "utilDirs": ["../utilities"], "languageGlobs": book.globs}
        for name in ("files", "rules", "utilities"):
            (root / name).mkdir()
        (self._files / CONFIG).write_bytes(as_yaml([config]))
        for number, utility in enumerate(book.utilities):
            (root / "utilities" / f"{number}.yml").write_bytes(as_yaml([utility]))

    def write(self, texts: Mapping[str, str]) -> None:
        for parent in {path.rpartition("/")[0] for path in texts}:
            (self._files / parent).mkdir(parents=True, exist_ok=True)
        for path, text in texts.items():
            (self._files / path).write_bytes(text.encode())

    def scan(self, documents: dict[str, Document]) -> tuple[list[Any], dict[str, str]]:
        """The rows of JSON, and the reason for each rule that had to be left out."""
        rows, refusal = self._run(documents.values(), *EVERY_FILE)
        if not refusal:
            return rows, {}
        refused = self._refused(documents)
        valid = [document for id, document in documents.items() if id not in refused]
        rows, refusal = self._run(valid, *EVERY_FILE) if valid else ([], "")
        if refusal:
            raise process.crashed("ast-grep", refusal.encode())
        return rows, refused

    def _refused(self, documents: dict[str, Document]) -> dict[str, str]:
        if not (refusal := self._run(documents.values(), CONFIG)[1]):
            return {}
        if len(ids := list(documents)) == 1:
            return {ids[0]: refusal}
        halves = ({id: documents[id] for id in half} for half in (ids[::2], ids[1::2]))
        return {id: why for half in halves for id, why in self._refused(half).items()}

    def _run(self, documents: Iterable[Document], *arguments: str) -> tuple[list[Any], str]:
        (self._root / "rules" / "all.yml").write_bytes(as_yaml(documents))
        done = ast_grep(self._files, "scan", "-c", CONFIG, "--json=stream", *arguments, timeout=self._timeout)
        if done.returncode in (0, 1):
            return [json.loads(line) for line in done.stdout.split(b"\n") if line.strip()], ""
        said = done.stderr.decode(errors="replace")
        if not said.startswith("Error: "):
            raise process.crashed("ast-grep", done.stderr)
        causes = re.findall("╰▻ (.*)", said) or [said.splitlines()[0].removeprefix("Error: ")]
        return [], re.sub(r" at line \d+ column \d+", "", causes[-1]).rstrip(". \r")


def ast_grep(folder: Path, *arguments: str, timeout: float = 60) -> CompletedProcess[bytes]:
    return process.run([process.bundled("ast-grep"), *arguments], folder, timeout=timeout)


def as_yaml(documents: Iterable[Document]) -> bytes:
    """JSON is YAML, and far quicker to write."""
    return "\n---\n".join(json.dumps(document, ensure_ascii=False) for document in documents).encode()


def _match(rule: Rule, grammar: str, path: str, text: str, row: Any) -> Match:
    data = None if text.isascii() else text.encode()

    def span(offsets: dict[str, int]) -> Span:
        start, end = offsets["start"], offsets["end"]
        return (len(data[:start].decode()), len(data[:end].decode())) if data else (start, end)

    edit = Edit(path, *span(row["replacementOffsets"]), row["replacement"]) if "replacement" in row else None
    variables = row.get("metaVariables") or {}
    captures = {name: span(one["range"]["byteOffset"]) for name, one in variables.get("single", {}).items()}
    runs = {
        name: [span(one["range"]["byteOffset"]) for one in run]
        for name, run in variables.get("multi", {}).items()
        if name != "secondary"
    }
    where = span(row["range"]["byteOffset"])
    return Match(rule, grammar, path, *where, row["text"], row["message"], row["severity"], edit, captures, runs)
