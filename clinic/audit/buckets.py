"""The three buckets of past spend, and how a call with only a category or a task gets into one."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

Bucket = Literal["eliminable", "routable", "essential"]

CATEGORIES: dict[Bucket, tuple[str, ...]] = {
    "eliminable": ("import", "lint", "type", "format", "syntax"),
    "routable": ("refactor", "boilerplate", "docs", "test"),
    "essential": ("architecture", "design", "reasoning", "debug"),
}


@dataclass(frozen=True, eq=False)
class Why:
    """Compared by identity, which is quick, so make each one once."""

    bucket: Bucket
    text: str
    estimated: bool = False


GIVEN = {
    name.removesuffix("s"): Why(bucket, f"its category is {name}")
    for bucket, names in CATEGORIES.items()
    for name in names
}
CHORE = Why("eliminable", "its task asks only for a lint, import or format fix", estimated=True)
ROUTINE = Why("routable", "its task reads as routine", estimated=True)
UNCLEAR = Why("essential", "nothing in its task shows that it was routine", estimated=True)
UNKNOWN = Why("essential", "the log does not say what it was for", estimated=True)

# A task must open with the chore itself. One that merely mentions imports or types is not guessed at.
ASK = re.compile(
    r"""(?:please\ )?(?:
      (?:fix|add|remove|delete|drop|resolve|clean\ up|correct)\ (?:\S+\ ){0,2}?
      (?:(?P<chore>(?:missing|unused|duplicate)\ (?:import|variable|semicolon|await)|undefined\ name
                 |lint(?:er|ing)?|eslint|ruff|flake8|formatting|indentation|whitespace|semicolon)
        |type\ (?:error|hint|annotation)|syntax\ error|import\ error|typo|docstring|comment|(?:unit\ )?test(?=s\ for))
      |(?P<tidy>(?:sort|organi[sz]e)\ (?:the\ )?import|run\ (?:the\ )?(?:linter|formatter|prettier|black|ruff|eslint)
               |(?:re)?format\ (?:the\ |this\ )?(?:code|file))
      |(?:write|generate|update)\ (?:\S+\ ){0,2}?(?:docstring|doc|readme|changelog|test|boilerplate)
      |rename
    )s?\b""",
    re.VERBOSE,
)
# Signs of harder work, or of a second job.
HARDER = frozenset(
    {"and", "then", "also", "why", "design", "redesign", "architecture", "debug", "investigate", "implement", "race"}
    | {"security", "performance", "circular", "cycle", "crash", "leak", "deadlock", "pipeline", "plugin", "support"}
    | {"feature", "bug", "logic", "system"}
)
LONGEST_GUESS = 160


def labelled(category: str | None, task: str | None) -> Why:
    return (GIVEN.get(keyword(category)) if category else None) or (guess(task) if task else UNKNOWN)


@lru_cache(256)
def keyword(typed: str | None) -> str:
    """A category, class or tier, however it was typed, and in the singular."""
    return unicodedata.normalize("NFKC", typed or "").casefold().strip().rstrip(".").removesuffix("s")


@lru_cache(1024)
def guess(task: str) -> Why:
    """The last resort, so it errs towards essential."""
    if len(task) > LONGEST_GUESS:
        return UNCLEAR
    words = task.lower().split()
    if not words:
        return UNKNOWN
    if not (asked := ASK.match(" ".join(words))) or not HARDER.isdisjoint(words):
        return UNCLEAR
    return CHORE if asked.lastgroup else ROUTINE
