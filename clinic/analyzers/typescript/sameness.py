"""Has the compiler say whether an edit inside functions changed a declaration's type.

The old declaration is appended to the new file, in a block of its own, with assignments whose errors hold the answer.
The types must be identical, and print alike: an interface is identical to an object type that fits in more places.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from clinic.code.change import edited
from clinic.code.statements import Statement, statements
from clinic.code.surface import without_bodies
from clinic.source import Source

# Two such function types are related only where the types in them are identical.
IDENTICAL = "(<T>() => T extends {0} ? 1 : 2) extends (<T>() => T extends {1} ? 1 : 2)"
# A `var` would escape the block, and the type of a namespace leaves out the types in it.
UNCOPYABLE = re.compile(r"(export\s+)?(var|namespace)\b")
MEMBERS = ("method_definition", "public_field_definition", "pair")


class Probe(NamedTuple):
    text: str
    questions: int


def probe(old: Source, new: Source) -> Probe | None:
    """None where the edit changed more than the bodies of functions."""
    before, after = statements(old.path, old.text), statements(new.path, new.text)
    edits = edited(before, after) or []
    was, now = ([one for one in side if one in edits] for side in (before, after))
    if not all(one.role == "declaration" and one.names - {"default"} for one in edits):
        return None
    if any(UNCOPYABLE.match(one.text) for one in edits):
        return None
    if not edits or list(map(_outline, was)) != list(map(_outline, now)):
        return None
    names = sorted({name for one in was for name in one.names} - {"default"})
    copies = (one.text for one in before if one.role == "declaration" and one.names.intersection(names))
    lines = [new.text, ";", *(f"type __new{n} = typeof {name};" for n, name in enumerate(names)), "{"]
    lines += [re.sub(r"^export\s+(default\s+)?", "", copy) + "\n;" for copy in copies]
    members = sorted({member for one in was for member in _edited_members(one, new.text)})
    for n, name in enumerate(names):
        identical = IDENTICAL.format(f"typeof {name}", f"__new{n}")
        lines.append(f'const __answer{n}: {identical} ? "__same{n}" : "__different" = 0;')
        for side, whole in (("was", f"(typeof {name})"), ("now", f"__new{n}")):
            parts = (f'{whole}["{member}"], {whole}["prototype"]["{member}"]' for member in members)
            lines.append(f'const __{side}{n}: "__shown{n}" = null! as [{", ".join([whole, *parts])}];')
    return Probe("\n".join([*lines, "}\n"]), len(names))


def is_same(probe: Probe, messages: Iterable[str]) -> bool:
    said = set(messages)
    answers = {answer for message in said for answer in re.findall(r"__same\d+|__different", message)}
    shown = [message for message in said if "__shown" in message]
    return answers == {f"__same{n}" for n in range(probe.questions)} and len(shown) == probe.questions


def _edited_members(statement: Statement, new_text: str) -> Iterator[str]:
    """A class prints as its name, and a large object only in part."""
    for member in statement.node.find_all(any=[{"kind": kind} for kind in MEMBERS]) if statement.node else ():
        name = member.field("name") or member.field("key")
        if name and name.text().isidentifier() and member.text() not in new_text:
            yield name.text()


def _outline(statement: Statement) -> tuple[str, int]:
    """Whether a class that a function returns is abstract shows in neither comparison."""
    text = without_bodies(statement.node, statement.loose) if statement.node else statement.text
    return text, statement.text.count("abstract ")
