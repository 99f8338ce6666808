"""Keeps secrets out of a run's reports."""

from collections.abc import Callable
from functools import cache, partial

from clinic.redaction import REDACTED, find_secrets, occurrences, redact
from clinic.workspace.snapshot import Snapshot


def masker(snapshot: Snapshot) -> Callable[[str, str], str]:
    """A function of a text and its file's path. Each file is searched once, as a whole, and its lines not again."""
    alone = cache(redact)

    @cache
    def searched(path: str) -> tuple[set[str], Callable[[str], str]]:
        text = snapshot.text(path) if path in snapshot.files else ""
        secrets = find_secrets(text)
        return set(text.split("\n")), partial(occurrences(secrets).sub, REDACTED) if secrets else str

    def mask(text: str, path: str) -> str:
        lines, known = searched(path)
        return known(text) if text in lines else alone(known(text))

    return mask
