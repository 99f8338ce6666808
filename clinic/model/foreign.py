"""A checker prints a constant's value as its type, even where the constant lives in a file that must stay at home."""

import re
from collections.abc import Sequence

HIDDEN = "…"
# A checker may cut a long value short, and its closing quote with it.
SINGLE, DOUBLE = r"'(?:\\.|[^'\\\n])*(?:'|$)", r"\"(?:\\.|[^\"\\\n])*?(?:\"|\.\.\.(?=')|$)"
STRING = re.compile(f"{SINGLE}|{DOUBLE}", re.MULTILINE)
PYTHON_TYPE = re.compile(rf"\bLiteral\[(?:{SINGLE}|{DOUBLE}|[^]'\"\n])*+", re.MULTILINE)
SCRIPT_TYPE = re.compile(rf"(?<=[ '(<\[]){DOUBLE}", re.MULTILINE)
TYPE = re.compile(r'"(?:[\w.]+\[.*\]|.* \| .*)"')
PLAIN_WORDS = re.compile(r".{0,6}|[A-Za-z_ -]{,24}")  # The kind of value that names an option or a member.


def without_foreign_values(said: str, sources: Sequence[str]) -> str:
    """What a checker said, without the strings that none of the `sources` holds."""

    def value(match: re.Match[str]) -> str:
        quote = match[0][0]
        text = match[0][1:].removesuffix(quote)
        known = PLAIN_WORDS.fullmatch(text) or any(text in source for source in sources)
        return match[0] if known else f"{quote}{HIDDEN}{quote}"

    def value_or_type(match: re.Match[str]) -> str:
        """mypy and Pyright put types in double quotes, where tsc puts values."""
        is_type = not match.string.startswith("'", match.start() - 1) and TYPE.fullmatch(match[0])
        return match[0] if is_type else value(match)

    return SCRIPT_TYPE.sub(value_or_type, PYTHON_TYPE.sub(lambda match: STRING.sub(value, match[0]), said))
