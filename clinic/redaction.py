"""Secrets and personal data that a pattern can find. Quick enough for reports; the model lane adds a full scanner."""

import re
from collections.abc import Iterable, Iterator

REDACTED = "[redacted]"
SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase)|pwd|(?<![a-z])pass|secret|token|credentials?|auth(?:orization)?"
    r"|(?:api|access|private|secret|signing|encryption|master|account|client)[_-]?key)"
    r"(?:[_-]?(?:value|base|default|prod(?:uction)?|live|staging|dev|test|old|new|\d+))?"
)
LITERAL = r"(?!\n\s*\"\"\")\s{0,20}[rbu]?(\"\"\"|[\"'`])((?:\\.|(?!\1)[^\\\n]){4,400})\1"
# Where a pattern has groups, the last one that matched is the secret.
PRIVATE_KEY = (
    ("private key", r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----([\s\S]{20,12000}?)(?:-----END|\Z)"),
)
TOKENS = (
    ("cloud key", r"\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{35})"),
    (
        "API token",
        r"\b(?:sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}"
        r"|xox[a-z]-[\w-]{10,}|(?:npm|hf|whsec)_[A-Za-z0-9]{24,}|pypi-[\w-]{50,}|SG\.[\w-]{20,}\.[\w-]{20,}"
        r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})",
    ),
    ("API token", r"\b(?:Bearer|Basic) ((?=[^\s'\"]{0,80}[\d=])[\w.~+/=-]{12,})"),
    ("webhook", r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})"),
    ("password", r"://[^\s:/@'\"]{0,80}:([^\s/'\"]{3,120})@"),
)
NAMED = (
    ("password", rf"(?i)[;?&]{SECRET_NAME}=([^\s;&'\"`]{{6,200}})"),
    (
        "password",
        rf"(?i){SECRET_NAME}[\"']?\]?\s{{0,20}}(?::\s?[\w.|\[\] ]{{1,40}})?(?:[=!]==?|[:=]|\|\||\?\?){LITERAL}",
    ),
    ("password", rf"(?i)\([\"'][\w-]{{0,40}}{SECRET_NAME}[\"'],{LITERAL}"),
    ("password", rf"(?im)(?:#|//|\*)[^\n]{{0,80}}?{SECRET_NAME} ?[:=] ?((?=\S*\d)(?=\S*[a-z])[^\s'\"`(]{{8,80}})$"),
)
# The patterns are slow, so each set runs only on lines that hold one of its cues. A cue starts with a literal, which
# makes it quick to find, and is looked for in lower case.
TOKEN_CUES = ("bearer ", "basic ", "xox", "eyj", "hooks", r"://[^\n@]{4,210}@")  # Any long run is one, too.
GIVEN = r"""[\w-]{0,20}(?:["']?\]?[\s\w.:|\[\]=!?]{0,70}[=:|?,]\s{0,20}[rbu]?["'`]| ?[:=] ?\S{6})"""
NAME_CUES = tuple(word + GIVEN for word in ("pass", "pwd", "secret", "token", "credential", "auth", "key"))
RUNS = bytes(ord("x" if chr(byte).isalnum() or byte in b"_+/?-" else " ") for byte in range(256))
RANDOM = r"(?<![\w+/-])[\w+/-]{32,}={0,2}"
PLACEHOLDER = (
    r"(?i)example|your[-_ ]|placeholder|changeme|redacted|dummy|xxxx|\*\*\*|CLINIC_MASKED_|^\W+$|^<.*>$"
    r"|^\$?\{.*\}$|^\$[A-Z_]+$|^%\(?\w*\)?s$|^(?:pass(?:word)?|secret|token|string|include|omit|same-origin|none)$"
    r"|^(?:Bearer|Basic|token) ?(?:\$?\{.*\})?$"
)
PERSONAL = (
    ("email address", r"(?<![\w.+-])[\w.+-]{1,64}@(?!example\.)(?:[\w-]{1,63}\.){1,6}[A-Za-z]{2,24}\b"),
    ("phone number", r"(?<![\w+])\+\d[\d ().-]{7,18}\d\b|(?<![\w.-])(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}\b"),
    ("card number", r"(?<![\w.])\d(?:[ -]?\d){12,18}\b"),
    ("account number", r"\b[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,4})?\b|\b\d{3}-\d{2}-\d{4}\b"),
    ("account number", r"(?i)(?:account|acct|routing|phone|mobile)\w{0,12}\W{1,6}(\d[\d -]{6,20}\d)\b"),
)

Found = dict[str, str]  # Each sensitive value, with its category.


def find_secrets(text: str) -> Found:
    outline = text.encode("ascii", "replace").lower()  # One byte for each character.

    def places(cues: Iterable[str]) -> list[int]:
        return [match.start() for cue in cues for match in re.finditer(cue.encode(), outline)]

    runs = [match.start() for match in re.finditer(b"x" * 20, outline.translate(RUNS))]
    long, named = (_lines_with(text, outline, own) for own in (runs + places(TOKEN_CUES), places(NAME_CUES)))
    found = {value: "random string" for value in re.findall(RANDOM, long) if _random(value)}
    for patterns, lines in ((PRIVATE_KEY, text * ("PRIVATE KEY" in text)), (TOKENS, long), (NAMED, named)):
        for category, value in _matches(patterns, lines) if lines else ():
            found |= dict.fromkeys(pieces(value), category)
    return {value: category for value, category in found.items() if not is_placeholder(value)}


def _lines_with(text: str, outline: bytes, places: list[int]) -> str:
    """The lines that hold the places, each with the next."""
    starts = {outline.rfind(b"\n", 0, at) + 1 for at in places}
    starts |= {outline.find(b"\n", at) + 1 for at in starts if outline.find(b"\n", at) >= 0}
    return "\n".join(text[at : outline.find(b"\n", at) % (len(text) + 1)] for at in sorted(starts))


def find_personal(text: str) -> Found:
    return {value: category for category, value in _matches(PERSONAL, text)}


def _matches(patterns: Iterable[tuple[str, str]], text: str) -> Iterator[tuple[str, str]]:
    for category, pattern in patterns:
        yield from ((category, match[match.lastindex or 0]) for match in re.finditer(pattern, text))


def pieces(value: str) -> list[str]:
    """A secret of several lines is masked line by line, since an excerpt may hold only some of them."""
    return re.findall(r"[\w+/=-]{8,}", value.replace("\\n", "\n")) if "\n" in value else [value]


def is_placeholder(value: str) -> bool:
    return bool(re.search(PLACEHOLDER, value))


def _random(value: str) -> bool:
    """Names and paths run in words; a key changes between cases and digits every few characters."""
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value)
    mixed = all(re.search(characters, value) for characters in ("[a-z]", "[A-Z]", r"\d"))
    return mixed and len(runs) > len(value) / 3


def occurrences(values: Iterable[str]) -> re.Pattern[str]:
    """Finds the values, and the start of a long one that an analyzer's message cut short with dots."""
    choices = []
    for value in sorted(values, key=len, reverse=True):
        if len(value) < 12:
            choices.append(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])")
        else:
            choices += [re.escape(value), rf"{re.escape(value[:12])}[^\s'\"]*?(?=\.\.\.|…)"]
    return re.compile("|".join(choices) or "(?!)")


def redact(text: str, known: Iterable[str] = ()) -> str:
    """The text without its secrets, on the same lines. `known` are secrets found in the file that it comes from."""
    return occurrences({*find_secrets(text), *known}).sub(REDACTED, text)
