"""A rule: an ast-grep document, and what clinic reads from its metadata. `rules/README.md` has the format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from clinic.errors import ClinicError
from clinic.records import Finding
from clinic.rulebook.grammars import grammar_named
from clinic.settings import build

Document = dict[str, Any]
Home = Literal["clinic", "sgconfig", "starter"]


@dataclass(frozen=True)
class Metadata:
    answers: tuple[str, ...] = ()
    finding_message: str = ""
    whole_finding: bool = False
    types: dict[str, str] = field(default_factory=dict)
    imports: tuple[str, ...] = ()
    autofix: bool = False


KEYS = ("answers", "finding-message", "whole-finding", "types", "imports", "autofix")


@dataclass(frozen=True, eq=False)
class Rule:
    id: str
    grammar: str
    path: str  # Of its file.
    home: Home
    document: Document
    meta: Metadata
    tsx: Document | None = None  # Its twin `ID-tsx` in the same file, which plain ast-grep needs for .tsx.

    @property
    def reports(self) -> bool:
        return not self.meta.answers and self.home != "starter"

    @property
    def rewrites(self) -> bool:
        return self.document.get("fix") is not None

    @property
    def origin(self) -> Document:
        origin = (self.document.get("metadata") or {}).get("origin")
        return origin if isinstance(origin, dict) else {}

    def answers(self, finding: Finding) -> bool:
        return bool(self.meta.answers) and self.speaks_to(finding.rule, finding.message)

    def speaks_to(self, rule: str, message: str) -> bool:
        """Whether it is meant for a finding with this rule and message. The empty rule stands for no finding."""
        named = rule.lower() in map(str.lower, self.meta.answers or [""])
        return named and bool(re.search(self.meta.finding_message, message))

    def forms(self) -> Iterator[tuple[str, Document]]:
        """Each grammar that it runs on, with the document for it. Only the first has to be valid."""
        yield self.grammar, self.document
        if self.grammar == "typescript" and self.home != "sgconfig":
            yield "tsx", self.tsx or self.document
            if self.meta.answers:
                yield "javascript", self.document


def rules_in(documents: list[Any], path: str, home: Home) -> list[Rule]:
    """Raises ClinicError where a document is no rule. Whether its patterns hold, only ast-grep can say."""
    for document in documents:
        if not (isinstance(document, dict) and "rule" in document and "language" in document):
            raise ClinicError(f"{path} is not a rule: it needs `language` and `rule`")
    stem = path.rpartition("/")[2].rpartition(".")[0]
    by_id = {str(document.get("id") or stem): document for document in documents}
    if len(by_id) < len(documents):
        raise ClinicError(f"two rules in {path} have the same id")
    twins = {id: by_id.pop(f"{id}-tsx") for id in list(by_id) if home != "sgconfig" and f"{id}-tsx" in by_id}
    return [_rule(id, document, path, home, twins.get(id)) for id, document in by_id.items()]


def _rule(id: str, document: Document, path: str, home: Home, twin: Document | None) -> Rule:
    if not (grammar := grammar_named(str(document["language"]))):
        raise ClinicError(f"{path} is for {document['language']}, which is not built into ast-grep")
    table = document.get("metadata") or {}
    own = {key: _setting(table, key) for key in KEYS if key in table} if isinstance(table, dict) else table
    meta = build(Metadata, own, path, "metadata")
    for expression in (meta.finding_message, *meta.types.values()):
        try:
            re.compile(expression)
        except (re.error, OverflowError, RecursionError) as error:
            raise ClinicError(f"`{expression}` in {path} is no regular expression: {error}") from None
    if any("," in statement or not re.match(r"(from \S+ )?import [^;]+;?$", statement) for statement in meta.imports):
        raise ClinicError(f"each of the `imports` in {path} must be an import statement for one name")
    return Rule(id, grammar, path, home, document, meta, twin)


def _setting(table: Document, key: str) -> Any:
    """YAML's `True` is read as text, since elsewhere in a rule it is code."""
    is_flag = key in ("whole-finding", "autofix")
    return {"true": True, "false": False}.get(str(table[key]).lower(), table[key]) if is_flag else table[key]
