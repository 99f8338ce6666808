"""The scan of everything that leaves: secrets become placeholders, and the reply gets them back."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from clinic.errors import ClinicError
from clinic.keys import is_secret
from clinic.redaction import Found, find_personal, find_secrets, is_placeholder, occurrences, pieces

MASK = re.compile(r"CLINIC_MASKED_\d+_")
SCAN_SECONDS = 30


class Withheld(Exception):
    """Its text names the category, never the secret."""


@dataclass(frozen=True)
class Masked:
    texts: list[str]
    values: dict[str, str]  # By placeholder.
    categories: set[str]
    secrets: list[str]  # Those in the rest of the quoted files too.

    def restore(self, reply: Any) -> Any:
        """Raises ValueError for a reply that would copy a secret to a new place, or invents a placeholder."""
        if isinstance(reply, list):
            return [self.restore(item) for item in reply]
        if isinstance(reply, dict):
            if sorted(MASK.findall(str(reply.get("new")))) != sorted(MASK.findall(str(reply.get("old")))):
                raise ValueError("it moves, copies or drops a masked value")
            return {name: self.restore(item) for name, item in reply.items()}
        if isinstance(reply, str):
            if not self.values.keys() >= set(MASK.findall(reply)):
                raise ValueError("it invents a masked value")
            return MASK.sub(lambda match: self.values[match[0]], reply)
        return reply


class Guard:
    def __init__(self) -> None:
        try:
            from kingfisher_sdk import Scanner

            self._scanner = Scanner()
        except Exception as error:
            message = f"the secret scanner could not start ({type(error).__name__}), so nothing was sent"
            raise ClinicError(message, "Reinstall kingfisher-secret-scanner.") from None
        self._in_source: dict[str, Found] = {}
        # Only a value with a digit can be told from a word, such as the name of a keyring.
        keys = (value.strip() for name, value in os.environ.items() if is_secret(name))
        self._own = {key: "key from the environment" for key in keys if re.fullmatch(r"(?=.*\d)[^\s/][^\s:]{15,}", key)}

    def mask(self, texts: Sequence[str], sources: Iterable[str] = (), personal: bool = False) -> Masked:
        """`sources` are the whole files that the texts quote: an excerpt may lack what marks a value as secret."""
        found = dict(self._own)
        for source in sources:
            if source not in self._in_source:
                self._in_source[source] = self._find(source)
            found |= self._in_source[source]
        for text in texts:
            found |= (find_personal(text) if personal else {}) | self._find(text)
        masks: dict[str, str] = {}

        def placeholder(match: re.Match[str]) -> str:
            return masks.setdefault(match[0], f"CLINIC_MASKED_{len(masks) + 1}_")

        pattern = re.compile(f"{MASK.pattern}|{occurrences(found).pattern}")
        masked = [pattern.sub(placeholder, text) for text in texts]
        if left := {category for text in masked for category in self._find(text).values()}:
            raise Withheld(", ".join(sorted(left)))
        categories = {found[value] for value in masks if value in found}
        return Masked(masked, {mask: value for value, mask in masks.items()}, categories, list(found))

    def _find(self, text: str) -> Found:
        data = text.encode(errors="replace")
        try:
            findings = self._scanner.scan(data, timeout=SCAN_SECONDS)
        except Exception as error:
            raise Withheld(f"the secret scanner failed with {type(error).__name__}") from None
        found = find_secrets(text)
        for finding in (finding for finding in findings if finding.visible):
            value, where = finding.secret, finding.location
            if value not in text:  # It was encoded.
                value = data[where["start_offset"] : where["end_offset"]].decode(errors="ignore")
            parts = (part for part in pieces(value) if part and not is_placeholder(part))
            found = dict.fromkeys(parts, re.split(r"[./]", finding.rule_id)[-1]) | found
        return found
