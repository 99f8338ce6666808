"""What the uses of an undefined name ask of whatever it stands for."""

from dataclasses import dataclass

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.fixers import tree
from clinic.fixers.memo import per_pass
from clinic.fixers.protocol import Context
from clinic.fixers.typescript import grammar
from clinic.records import Finding, Kind


@dataclass(frozen=True, eq=False)
class Usage:
    name: str
    findings: tuple[Finding, ...]
    nodes: tuple[SgNode, ...]

    @property
    def path(self) -> str:
        return self.findings[0].path

    @property
    def as_type(self) -> bool:
        return any(node.kind() == "type_identifier" for node in self.nodes)

    @property
    def at_run_time(self) -> bool:
        return not all(is_erased(node) for node in self.nodes)

    @property
    def called(self) -> bool:
        return any(tree.holder(node, "function", "call_expression") for node in self.nodes)

    @property
    def awaited(self) -> bool:
        return self.called and all(syntax.parent_kind(node.ancestors()[0]) == "await_expression" for node in self.nodes)

    @property
    def argument_counts(self) -> set[int]:
        calls = filter(None, (tree.holder(node, "function", "call_expression") for node in self.nodes))
        lists = (call.field("arguments") for call in calls)
        plain = (syntax.parts(one) for one in lists if one and one.kind() == "arguments")
        return {len(own) for own in plain if all(argument.kind() != "spread_element" for argument in own)}

    @property
    def constructed(self) -> bool:
        return any(
            syntax.parent_kind(n) == "extends_clause" or tree.holder(n, "constructor", *grammar.CALLS)
            for n in self.nodes
        )

    @property
    def assigned(self) -> bool:
        return any(map(grammar.is_assigned, self.nodes))

    @property
    def members(self) -> set[str]:
        """What follows `name.`."""
        return set(filter(None, map(member_after, self.nodes)))

    @property
    def only_qualifies(self) -> bool:
        return all(map(member_after, self.nodes))

    @property
    def looks_local(self) -> bool:
        """Whether it reads like a variable of one function, whose declaration is missing."""
        functions = [[outer for outer in node.ancestors() if outer.kind() in grammar.FUNCTIONS] for node in self.nodes]
        inside_one = all(own and own[-1] == functions[0][-1] for own in functions)
        return inside_one and not (self.name.lstrip("_$")[:1].isupper() or self.called or self.as_type)


@per_pass
def usages(context: Context, path: str) -> dict[str, Usage]:
    """Of each undefined name in a file."""
    found: dict[str, Usage] = {}
    for finding in context.findings.get(path, ()):
        if finding.kind is Kind.NAME and finding.source == "tsc":
            node = tree.node_of(context, finding)
            if node.kind() in grammar.NAMES:
                known = found.get(node.text(), Usage(node.text(), (), ()))
                found[node.text()] = Usage(node.text(), (*known.findings, finding), (*known.nodes, node))
    return found


def usage_of(context: Context, finding: Finding) -> Usage | None:
    if finding.kind is not Kind.NAME:
        return None
    return usages(context, finding.path).get(context.snapshot.text(finding.path)[finding.start : finding.end])


def is_erased(node: SgNode) -> bool:
    """Whether the name is part of a type, and so gone at run time."""
    in_type = node.kind() == "type_identifier" or tree.above(node, "type_query", "nested_type_identifier")
    export = tree.above(node, "export_statement") if syntax.parent_kind(node) == "export_specifier" else None
    return bool(in_type or (export and tree.has(export, "type")))


def member_after(node: SgNode) -> str:
    parent = node.parent()
    dotted = parent and parent.kind() in ("member_expression", "nested_type_identifier", "nested_identifier")
    return syntax.parts(parent)[-1].text() if dotted and syntax.parts(parent)[0] == node else ""
