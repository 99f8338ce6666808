"""An edit inside Python functions reaches other files only through the types that a checker infers from them."""

from collections.abc import Iterator
from typing import NamedTuple

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.code.surface import is_target, traits
from clinic.records import Edit
from clinic.source import Source, splice


class Body(NamedTuple):
    text: str
    outline: Edit  # Replaces it with what must stay as it is.
    places: list[int]  # Of the function's name if its return type is inferred, and of each attribute that it assigns.


def inferred_places(old: Source, new: Source) -> tuple[list[int], list[int]] | None:
    """Offsets in each text of the names whose types the edit may have changed. None where it changed more."""
    roots = [syntax.parse(source.path, source.text) for source in (old, new)]
    if any(root.kind() == "ERROR" or root.find(kind="ERROR") for root in roots):
        return None
    before, after = (list(_bodies(root)) for root in roots)
    if splice(old.text, [one.outline for one in before]) != splice(new.text, [one.outline for one in after]):
        return None
    edited = [(was, now) for was, now in zip(before, after, strict=True) if was.text != now.text]
    return [at for was, _ in edited for at in was.places], [at for _, now in edited for at in now.places]


def _bodies(block: SgNode) -> Iterator[Body]:
    for outer in block.named_children():
        node = outer.field("definition") or outer
        if node.kind() not in ("class_definition", "function_definition") or not (body := node.field("body")):
            continue
        if node.kind() == "class_definition":
            yield from _bodies(body)
        elif not body.find(any=[{"kind": "global_statement"}, {"kind": "class_definition"}]):
            yield _body(node, body)


def _body(function: SgNode, body: SgNode) -> Body:
    targets = list(filter(is_target, body.find_all(kind="attribute")))
    annotations = (parent.field("type") if (parent := target.parent()) else None for target in targets)
    declared = [(target.text(), type and type.text()) for target, type in zip(targets, annotations, strict=True)]
    names = [target.field("attribute") for target in targets]
    names += [] if function.field("return_type") else [function.field("name")]
    outline = Edit("", *syntax.span(body), repr((traits(body), declared)))
    return Body(body.text(), outline, [syntax.span(name)[0] for name in names if name])
