"""A question for a model, and what came of it."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from clinic.ledger.entries import Call
from clinic.model.rungs import Rung

TYPES: dict[str, Any] = {"object": dict, "array": list, "string": str, "boolean": bool, "integer": int}


@dataclass(frozen=True)
class Request:
    rung: Rung
    system: str  # Describe the JSON here too: local servers ignore the schema.
    prompt: str
    schema: dict[str, Any]
    about: dict[str, Any] = field(default_factory=dict)  # Fields for the ledger's `Call`.
    feedback: str = ""  # Follows the prompt. Its wording is no reason to buy a reply again.
    sources: Sequence[str] = ()  # The whole files that the prompt quotes, for the secret scan. They are not sent.
    cached: bool = True  # Whether an earlier reply will do.

    @property
    def key(self) -> str:
        rung = self.rung
        parts = [rung.provider.name, rung.model, rung.effort, rung.step, self.system, self.prompt, self.schema]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


@dataclass(frozen=True)
class Answer:
    """The status is `ok`, or a word from the ledger's `Call`, or why nothing was sent.

    Those reasons are `withheld`, `budget`, `deadline` and `demoted`.
    """

    status: str
    data: dict[str, Any] = field(default_factory=dict)  # It fits the schema, and has its secrets back.
    detail: str = ""
    call: Call | None = None  # None where the reply came from the cache, or nothing was sent.
    secrets: Sequence[str] = field(default=(), repr=False)  # All that the scan found in the request and its files.

    @property
    def replied(self) -> bool:
        """Whether the model had its say, good or bad."""
        return self.status in ("ok", "refused", "truncated", "invalid")


def json_in(text: str, schema: dict[str, Any]) -> dict[str, Any] | None:
    """The first object that fits. A server that ignores the schema lets its model add prose, fences or thoughts."""
    text = text.partition("</think>")[2] if text.lstrip().startswith("<think>") else text
    for _, match in zip(range(20), re.finditer(r"\{\s*\"", text), strict=False):
        try:
            value = json.JSONDecoder(strict=False).raw_decode(text, match.start())[0]
        except ValueError, RecursionError:
            continue
        if _fits(value, schema):
            return dict(value)
    return None


def _fits(value: Any, schema: dict[str, Any]) -> bool:
    if not isinstance(value, TYPES.get(schema.get("type", ""), object)):
        return False
    if isinstance(value, dict):
        known = schema.get("properties", {})
        present = all(name in value for name in schema.get("required", ()))
        return present and all(_fits(value[name], known[name]) for name in known if name in value)
    return not isinstance(value, list) or all(_fits(item, schema.get("items", {})) for item in value)
