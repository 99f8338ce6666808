"""A rule from another tool, put through the gate."""

from collections.abc import Sequence

from clinic.analyzers.checker import Checker
from clinic.learn import shelf
from clinic.learn.gate import Candidate, Refusal, judge
from clinic.learn.naming import safe_id
from clinic.learn.replay import Replay
from clinic.rulebook.rule import Document, rules_in


def adopt(
    checker: Checker, document: Document, valid: Sequence[str], invalid: Sequence[str]
) -> tuple[shelf.Files, Refusal | None]:
    """The files to write, for use or for quarantine. Raises ClinicError where the document is no rule at all."""
    id = safe_id(str(document.get("id", "")))
    [rule] = rules_in([document | {"id": id}], f"{id}.yml", "clinic")
    candidate = Candidate(rule, list(valid), list(invalid))
    refusal = judge(candidate) or Replay(checker).judge(rule)
    return shelf.files_for(candidate, refusal), refusal
