"""Which known names lie close to an unknown one, and whether the difference looks like a slip of the fingers.

Closeness alone is poor evidence: `item` and `items`, `x1` and `x2`, or `get_id` and `set_id` are different things.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from os.path import commonprefix

MOST_SHOWN = 5  # Of the candidates that a doubt lists.
SHORTEST = 4  # Below this, a name is one letter away from too many others.
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")


class Gap(IntEnum):
    """How a written name differs from a known one, from the strongest sign of a typo to the weakest."""

    SLIP = 0  # Inside the name, two letters are swapped, or one is doubled or dropped.
    STYLE = 1  # The same words in another case or convention: `userId`, `user_id`, `UserID`.
    LETTER = 2  # One letter is wrong, added, or missing at an end. It may well be another word.
    VARIANT = 3  # A difference that people make on purpose: a plural, a digit, a leading underscore.
    FAR = 4  # Two edits, or a word more or less. Worth showing, never worth applying.


@dataclass(frozen=True, order=True)
class Near:
    gap: Gap
    name: str


def ranked(written: str, names: Iterable[str]) -> list[Near]:
    """The names that resemble `written`, best first."""
    alike = set(names)
    if len(words(written)) < 2:  # Only a name of about its length can resemble a single word.
        size = len(written.replace("_", ""))
        alike = {name for name in alike if abs(len(name) - name.count("_") - size) <= 2}
    return sorted(Near(found, name) for name in alike if (found := gap(written, name)) is not None)


def sole(nears: list[Near], widest: Gap = Gap.SLIP) -> str | None:
    """The best of `ranked` names, where it is no further than `widest` and no other is as close."""
    if not nears or nears[0].gap > widest or (len(nears) > 1 and nears[1].gap == nears[0].gap):
        return None
    return nears[0].name


def words(name: str) -> list[str]:
    """`parseHTTPHeader` and `parse_http_header` have the same ones."""
    return [word.lower() for word in WORD.findall(name)]


@lru_cache(maxsize=65536)
def gap(written: str, name: str) -> Gap | None:
    """None where the two are the same, or not alike."""
    if written == name:
        return None
    letters, others = set(written.lower()), set(name.lower())
    strange = len(letters - others), len(others - letters)
    if min(strange) > 2:  # Settles most pairs, and cheaply.
        return None
    if written.strip("_#$") == name.strip("_#$"):
        # A dropped or doubled underscore of `__init__` is a slip; `_cache` beside `cache` is not.
        dunder = name[:2] == name[-2:] == "__" and written[0] == written[-1] == "_"
        return Gap.SLIP if dunder else Gap.VARIANT
    edits = distance(written, name) if max(strange) <= 2 else 3
    if edits == 1 and written.lower() != name.lower():
        return _one_edit(written, name)
    if written.replace("_", "").lower() == name.replace("_", "").lower():
        return Gap.STYLE if written.startswith("_") == name.startswith("_") else Gap.VARIANT
    if edits == 2 and min(len(written), len(name)) > SHORTEST:
        return Gap.FAR
    if min(strange) > 1:  # One name's words cannot be among the other's.
        return None
    fewer, more = sorted((words(written), words(name)), key=len)
    return Gap.FAR if len(fewer) > 1 and len(more) - len(fewer) <= 1 and set(fewer) <= set(more) else None


def distance(one: str, other: str, most: int = 2) -> int:
    """The insertions, deletions, replacements and swaps between two names, or `most + 1` where there are more."""
    if abs(len(one) - len(other)) > most:
        return most + 1
    same = len(commonprefix([one, other]))
    one, other = one[same:], other[same:]
    if not one or not other:
        return len(one) + len(other)
    if not most:
        return 1
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if one[:2] == other[1::-1]:
        rests.append((one[2:], other[2:]))
    return 1 + min(distance(*rest, most - 1) for rest in rests)


def _one_edit(written: str, name: str) -> Gap:
    at = len(commonprefix([written, name]))
    shorter, longer = sorted((written, name), key=len)
    swapped = sorted(written) == sorted(name)
    doubled = len(longer) > len(shorter) and at > 0 and longer[at] == longer[at - 1]
    if len(name) < SHORTEST:
        return Gap.FAR
    if swapped or (doubled and longer is written and not written[at].isdigit()):
        return Gap.VARIANT if written[at : at + 2].isdigit() else Gap.SLIP
    if longer is written and len(written) > len(name) and written[at] == "_":
        return Gap.STYLE
    if longer[at].isdigit() or (len(longer) == len(shorter) and shorter[at].isdigit()):
        return Gap.VARIANT
    word_ends = not longer[at + 1 : at + 2].islower() and not longer[at : at + 2].isupper()
    if len(longer) > len(shorter) and longer[at] in "sS" and not doubled and at == len(shorter):
        return Gap.VARIANT
    if word_ends and not longer[at - 1 : at].isalpha():  # A word of one letter, as in `point_x`.
        return Gap.VARIANT
    dropped = len(name) > len(written) and (doubled or 0 < at < len(written))
    return Gap.SLIP if dropped else Gap.LETTER
