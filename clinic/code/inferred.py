"""An edit inside Python functions reaches other files only through the types that a checker infers from them."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.code.statements import is_loose, statements
from clinic.code.surface import is_target, mentioned, traits
from clinic.records import Edit
from clinic.source import Source, splice

MAKES_CLASS = re.compile(r"(namedtuple|NamedTuple|TypedDict|Enum|Flag|NewType|make_dataclass)\(")


def inferred_places(old: Source, new: Source) -> tuple[list[int], list[int]] | None:
    """Offsets in each text of the names whose types the edit may have changed. None where it changed more."""
    roots = [syntax.parse(source.path, source.text) for source in (old, new)]
    if any(root.kind() == "ERROR" or root.find(kind="ERROR") for root in roots):
        return None
    before, after = (list(_bodies(root)) for root in roots)
    if _without(before, old) != _without(after, new):
        return None
    edited = [(was, now) for was, now in zip(before, after, strict=True) if was.text() != now.text()]
    if any(_declarations(was) != _declarations(now) for was, now in edited):
        return None
    code = "\n".join(body.text() for pair in edited for body in pair)
    return (
        [*_loose_places(old, code), *(at for was, _ in edited for at in _places(was))],
        [*_loose_places(new, code), *(at for _, now in edited for at in _places(now))],
    )


def _bodies(block: SgNode) -> Iterator[SgNode]:
    """Of the module's functions and its classes' methods."""
    for outer in block.named_children():
        node = outer.field("definition") or outer
        if node.kind() in ("class_definition", "function_definition") and (body := node.field("body")):
            yield from _bodies(body) if node.kind() == "class_definition" else [body]


def _without(bodies: list[SgNode], source: Source) -> str:
    return splice(source.text, [Edit("", *syntax.span(body), "\0") for body in bodies])


def _targets(body: SgNode) -> list[SgNode]:
    return list(filter(is_target, body.find_all(kind="attribute")))


def _declarations(body: SgNode) -> object:
    """What importers see of it besides types. The name of a type says nothing of a class that is defined here."""
    if body.find(any=[{"kind": "global_statement"}, {"kind": "class_definition"}]) or MAKES_CLASS.search(body.text()):
        return body.text()
    annotations = ((target, parent.field("type")) for target in _targets(body) if (parent := target.parent()))
    return traits(body), [(target.text(), annotation and annotation.text()) for target, annotation in annotations]


def _loose_places(source: Source, code: str) -> list[int]:
    """The module's empty containers that the code uses, as the first use settles what they hold."""
    used = (one for one in statements(source.path, source.text) if is_loose(one) and mentioned(one.names, code))
    return [syntax.span(one.node)[0] for one in used if one.node]


def _places(body: SgNode) -> list[int]:
    """Each attribute that it assigns, and its function's name if the return type is inferred."""
    names = [target.field("attribute") for target in _targets(body)]
    if (function := body.parent()) and not function.field("return_type"):
        names.append(function.field("name"))
    return [syntax.span(name)[0] for name in names if name]
