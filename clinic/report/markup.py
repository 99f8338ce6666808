"""Other people's text in GitHub's Markdown, where it must stay text.

Escapes are not enough: GitHub finds mentions, issue numbers and links after it has undone them. It leaves code alone.
"""

import re
from functools import cache
from typing import TYPE_CHECKING

from clinic.report.words import counted, money, priced, printable, shortened

if TYPE_CHECKING:
    import jinja2

LONGEST = 300
PLAIN = re.compile(r"""[("']*[^\W_]+(?:['.-][^\W_]+)*[)"'.,;:?!]*""", re.IGNORECASE)


class Markdown(str):
    """Text that is already fit to show."""


def code(text: str) -> Markdown:
    text = shortened(printable(text), LONGEST)
    ticks, pad = _ticks(text, 1), " " * (text.startswith("`") or text.endswith("`"))
    return Markdown(f"{ticks}{pad}{text}{pad}{ticks}" if text.strip() else "")


def prose(text: str) -> Markdown:
    """One line, in which whatever is more than a plain word is shown as code."""
    words = re.findall(r"(?:`[^`]+`|\S)+", shortened(printable(" ".join(text.split())), LONGEST))
    return Markdown(" ".join(map(_word, words)))


def _word(word: str) -> str:
    if PLAIN.fullmatch(word) and not re.search(r"(?i)\b(?:www\.|gh-|[\da-f]{7,}\b)", word):
        return word
    if quoted := re.fullmatch(r"""([("]*)(?:`([^`]+)`|'([^']+)')([)".,;:?!]*)""", word):
        return quoted[1] + code(quoted[2] or quoted[3]) + quoted[4]
    return code(word)


def fenced(text: str, language: str) -> Markdown:
    """`text` is whole lines."""
    ticks = _ticks(text, 3)
    return Markdown(f"{ticks}{language}\n{text}{ticks}")


def _ticks(text: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])


def _safe(value: object) -> str:
    return value if isinstance(value, Markdown) else f"{value:,}" if isinstance(value, int) else prose(str(value))


@cache
def template(name: str) -> jinja2.Template:
    """Every value that it prints goes through `prose`, unless it is `Markdown`."""
    import jinja2

    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("clinic.report"),
        finalize=_safe,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    pages.filters |= {
        "code": code,
        "cell": lambda value: Markdown(_safe(value).replace("|", "\\|")),
        "counted": lambda *given: Markdown(counted(*given)),
        "money": lambda *given: Markdown(money(*given)),
        "priced": lambda *given: Markdown(priced(*given)),
    }
    return pages.get_template(name)
