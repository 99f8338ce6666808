"""A parameter that defaults to None, though its type does not allow it."""

from clinic.code import syntax
from clinic.fixers import tree
from clinic.fixers.protocol import Context
from clinic.fixers.python.imports import POSTPONED, ensure_import
from clinic.fixers.python.modules import modules_for
from clinic.records import Edit, Finding, Fix


def implicit_optional(context: Context, finding: Finding) -> Fix | None:
    if finding.rule not in ("bad-function-definition", "RUF013", "assignment"):
        return None
    path, text = finding.path, context.snapshot.text(finding.path)
    parameter = tree.above(tree.node_of(context, finding), "typed_default_parameter")
    annotation = parameter.field("type") if parameter and tree.text(parameter, "value") == "None" else None
    if not annotation:
        return None
    (start, end), old = syntax.span(annotation), annotation.text()
    if old[0] in "\"'":
        start, end, old = start + 1, end - 1, old[1:-1]
    imports: list[Edit] | None = []
    if "Optional[" not in text and (
        POSTPONED.search(text) or "| None" in text or modules_for(context, path).oldest >= 10
    ):
        new = f"{old} | None"
    else:
        new, imports = f"Optional[{old}]", ensure_import(context, path, "from typing import Optional", start)
    if imports is None:
        return None
    return Fix((finding,), (*imports, Edit(path, start, end, new)), "implicit-optional", "its default is None")
