"""The examples to learn from: one JSON record a line. Stores merge by concatenation."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Literal, get_args

from clinic.languages import Language, language_of
from clinic.rulebook.book import QUARANTINE, RULES
from clinic.workspace.files import locked, replace
from clinic.workspace.project import Project

EXAMPLES = "examples.ndjson"
SEEN = "examples-seen-1"
VERSION = 1
ENOUGH = 3  # Examples, to make a candidate.
KEPT = 2000
SURROGATE = "[\ud800-\udfff]"
Author = Literal["model", "person", "history"]


@dataclass(frozen=True)
class Example:
    """One statement, before and after one edit."""

    id: str
    path: str
    before: str
    after: str
    by: Author
    shape: str = ""  # Examples of one shape form a cluster.
    rule: str = ""  # Of the finding that the edit resolved. History has none.
    kind: str = ""
    message: str = ""
    start: int = 0  # Of the finding, in `before`.
    end: int = 0
    commit: str = ""
    imports: dict[str, str] = field(default_factory=dict, compare=False)  # Behind the names that it uses.

    @property
    def language(self) -> Language:
        return language_of(self.path) or "python"


TYPES = {spec.name: {"start": int, "end": int, "imports": dict}.get(spec.name, str) for spec in fields(Example)}


def read_examples(project: Project) -> list[Example]:
    """Oldest first. A damaged line, or one from a later release, is passed over."""
    found = {}
    for line in _lines(project):
        with suppress(ValueError, TypeError, LookupError, RecursionError):
            record = json.loads(line)
            values = {name: record[name] for name in TYPES if name in record}
            typed = all(type(value) is TYPES[name] for name, value in values.items())
            if record["v"] <= VERSION and typed and _is_sound(example := Example(**values)):
                found[example.id] = example
    return list(found.values())


def _is_sound(example: Example) -> bool:
    texts = [*(value for value in vars(example).values() if isinstance(value, str)), *example.imports.values()]
    known = bool(language_of(example.path)) and example.by in get_args(Author)
    placed = 0 <= example.start <= example.end <= len(example.before)
    return known and placed and not re.search(SURROGATE, "".join(texts))


def add_examples(project: Project, examples: Iterable[Example]) -> None:
    if new := [json.dumps({"v": VERSION} | asdict(example)).encode() for example in examples]:
        with locked(project.state / "examples.lock"):
            lines = list(dict.fromkeys([*_lines(project), *new]))[-KEPT:]
            replace(project.state / EXAMPLES, b"\n".join([*lines, b""]))


def _lines(project: Project) -> list[bytes]:
    try:
        return (project.state / EXAMPLES).read_bytes().splitlines()
    except FileNotFoundError:
        return []


def ripe_note(project: Project) -> list[str]:
    """It names the clusters that have grown large enough since `clinic learn` last looked."""
    examples = read_examples(project)
    sizes = Counter(example.shape for example in examples)
    if max(sizes.values(), default=0) < ENOUGH:
        return []
    seen, done = _seen(project), settled(project.root)
    ripe = [e for e in examples if sizes[e.shape] >= ENOUGH and e.shape not in done and e.id not in seen]
    if not ripe:
        return []
    counts = ", ".join(dict.fromkeys(f"{sizes[example.shape]} for {example.rule}" for example in ripe))
    return [f"The same fix keeps being made ({counts}). `clinic learn` tries to turn it into a rule, for $0."]


def mark_seen(project: Project, examples: Iterable[Example]) -> None:
    replace(project.state / SEEN, " ".join(example.id for example in examples).encode())


def _seen(project: Project) -> set[str]:
    try:
        return set((project.state / SEEN).read_text("utf-8").split())
    except FileNotFoundError:
        return set()


def settled(root: Path) -> dict[str, bool]:
    """The clusters that already have a rule, each with whether that is in quarantine."""
    return {
        id.decode(): folder == QUARANTINE
        for folder in (RULES, QUARANTINE)
        for file in (root / folder).rglob("*.y*ml")
        for id in re.findall(rb"cluster: ['\"]?(\w+)", file.read_bytes())
    }
