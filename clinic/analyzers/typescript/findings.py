"""From the compiler's diagnostics to findings."""

import re

from clinic.analyzers.documents import Documents
from clinic.analyzers.protocol import finding_at
from clinic.analyzers.typescript.compiler import Diagnostic, offset_of
from clinic.records import Finding, Kind, Location
from clinic.source import Source
from clinic.workspace.snapshot import Snapshot

CODES = {
    Kind.NAME: (2304, 2503, 2552, 2580, 2581, 2582, 2583, 2584, 2591, 2592, 2593, 2662, 2663, 2686, 2833, 18004),
    Kind.MODULE: (2307, 2792, 2834, 2835, 2882),
    Kind.EXPORT: (1192, 2305, 2459, 2460, 2613, 2614, 2694, 2724),
    Kind.MEMBER: (2339, 2551, 2576),
    Kind.KEYWORD: (2353, 2561),
    Kind.AWAIT: (2801,),
    Kind.UNUSED_IMPORT: (6192,),
    Kind.UNUSED: (6133, 6138, 6196, 6198, 6199, 6205),
    Kind.LINT: (1205, 1484, 1485, 4114, 4115),
}
KINDS = {code: kind for kind, codes in CODES.items() for code in codes}
FORGOT_AWAIT = 2773


def to_finding(documents: Documents, snapshot: Snapshot, source: Source, diagnostic: Diagnostic) -> Finding:
    start, end = offset_of(source, diagnostic.start), offset_of(source, diagnostic.end)
    related = tuple(
        Location(file.path, offset_of(file, inner.start), offset_of(file, inner.end), f"TS{inner.code}", inner.message)
        for inner in diagnostic.related
        if (file := documents.source(snapshot, inner.file))
    )
    kind = Kind.SYNTAX if diagnostic.syntactic else KINDS.get(diagnostic.code, Kind.TYPE)
    if any(inner.code == FORGOT_AWAIT for inner in diagnostic.related):
        kind = Kind.AWAIT
    elif kind is Kind.UNUSED and in_import(source, start):
        kind = Kind.UNUSED_IMPORT
    message, rule = without_root(documents, diagnostic.message), f"TS{diagnostic.code}"
    return finding_at(source, start, end, source="tsc", rule=rule, kind=kind, message=message, related=related)


def without_root(documents: Documents, message: str) -> str:
    """So that a message is the same in every checkout and mirror."""
    for root in (documents.root, documents.workspace.root):
        message = re.sub(rf"(?<![\w.]){re.escape(root.as_posix())}/", "", message)
    return message


def in_import(source: Source, offset: int) -> bool:
    from clinic.code import syntax

    node = syntax.node_at(syntax.parse(source.path, source.text), offset, offset)
    return any(outer.kind() == "import_statement" for outer in node.ancestors())
