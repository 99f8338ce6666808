"""The part of the Language Server Protocol that clinic uses."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count
from urllib.parse import unquote, urlsplit

from clinic import process
from clinic.analyzers.documents import Documents, Session
from clinic.analyzers.protocol import Symbol
from clinic.analyzers.server import Json, Refused, Server
from clinic.languages import PYTHON, TYPESCRIPT
from clinic.records import Edit, Finding, Location
from clinic.source import Source
from clinic.workspace.snapshot import Snapshot

SYMBOL_KINDS = {2: "method", 3: "function", 5: "property", 6: "variable", 7: "class", 8: "type", 9: "module"}
SYMBOL_KINDS |= {10: "property", 13: "class", 14: "keyword", 20: "property", 21: "variable", 25: "type"}
CAPABILITIES = {
    "textDocument": {
        "diagnostic": {"relatedInformation": True},
        "hover": {"contentFormat": ["markdown"]},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
    }
}


def span(source: Source, where: Json) -> tuple[int, int]:
    start, end = (
        source.from_utf16(source.to_utf16(source.offset(place["line"] + 1)) + place["character"])
        for place in (where["start"], where["end"])
    )
    return min(start, len(source.text)), min(end, len(source.text))


def point(source: Source, offset: int) -> Json:
    line, col = source.position(offset)
    return {"line": line - 1, "character": source.to_utf16(offset) - source.to_utf16(offset - col + 1)}


def _language(path: str) -> str:
    if path.endswith(PYTHON):
        return "python"
    return ("typescript" if path.endswith(TYPESCRIPT) else "javascript") + ("react" if path.endswith("x") else "")


class LanguageServer(Session):
    """A `Navigator` for the snapshots that its documents can express."""

    def __init__(self, name: str, command: process.Command, documents: Documents, settings: Json = None) -> None:
        self.documents = documents
        self._versions = count(1)
        self._open: set[str] = set()

        def answer(method: str, params: Json) -> Json:
            return [settings] * len(params["items"]) if method == "workspace/configuration" else None

        self._server = Server(name, command, documents.root, documents.workspace.project.settings.timeout, answer)
        root = documents.root.as_uri()
        start = {"processId": None, "rootUri": root, "workspaceFolders": [{"uri": root, "name": "project"}]}
        self._server.ask("initialize", start | {"capabilities": CAPABILITIES, "initializationOptions": settings})
        self._server.notify("initialized", {})

    @property
    def alive(self) -> bool:
        return self._server.alive

    def close(self) -> None:
        self._server.close()

    def diagnostics(self, snapshot: Snapshot, paths: Sequence[str]) -> dict[str, list[Json]]:
        self._sync(snapshot, paths)
        replies = self._server.ask_all(("textDocument/diagnostic", self._document(path)) for path in paths)
        return {path: reply["items"] for path, reply in zip(paths, replies, strict=True)}

    def definitions(self, snapshot: Snapshot, path: str, offset: int) -> list[Location]:
        return self._locations(snapshot, self._at("definition", snapshot, path, offset))

    def type_definitions(self, snapshot: Snapshot, path: str, offset: int) -> list[Location]:
        return self._locations(snapshot, self._at("typeDefinition", snapshot, path, offset))

    def references(self, snapshot: Snapshot, path: str, offset: int) -> list[Location]:
        context = {"includeDeclaration": True}
        return self._locations(snapshot, self._at("references", snapshot, path, offset, context=context))

    def hover(self, snapshot: Snapshot, path: str, offset: int) -> str:
        text = ((self._at("hover", snapshot, path, offset) or {}).get("contents") or {}).get("value", "")
        code = re.search(r"```\w*\n(.*?)\n```", text, re.DOTALL)
        return code[1] if code else str(text)

    def completions(self, snapshot: Snapshot, path: str, offset: int) -> list[Symbol]:
        reply = self._at("completion", snapshot, path, offset) or []
        items = reply["items"] if isinstance(reply, dict) else reply
        own = (i for i in items if not i.get("additionalTextEdits") and "autoImport" not in (i.get("data") or ()))
        symbols = (Symbol(item["label"].rstrip("?"), SYMBOL_KINDS.get(item.get("kind"), "other")) for item in own)
        return [symbol for symbol in symbols if symbol.kind != "keyword"]

    def import_fixes(self, snapshot: Snapshot, finding: Finding) -> list[tuple[Edit, ...]]:
        path, source = finding.path, snapshot.source(finding.path)
        items = self.diagnostics(snapshot, [path])[path]
        own = [item for item in items if span(source, item["range"])[0] == finding.start]
        where = {"start": point(source, finding.start), "end": point(source, finding.end)}
        context = {"diagnostics": own, "only": ["quickfix"]}
        fixes = []
        for action in self._at("codeAction", snapshot, path, finding.start, range=where, context=context) or ():
            changes = action.get("edit", {}).get("changes", {})
            if re.match(r"(Add|Insert|Update|Use common alias:) `?import", action["title"]) and len(changes) == 1:
                [edits] = changes.values()
                fixes.append(
                    tuple(Edit(path, *span(source, e["range"]), e["newText"].replace("\r", "")) for e in edits)
                )
        return fixes

    def _at(self, method: str, snapshot: Snapshot, path: str, offset: int, **more: Json) -> Json:
        self._sync(snapshot, [path])
        params = self._document(path) | {"position": point(snapshot.source(path), offset)} | more
        with suppress(Refused):
            return self._server.ask(f"textDocument/{method}", params)

    def _locations(self, snapshot: Snapshot, reply: Json) -> list[Location]:
        found = []
        for item in [reply] if isinstance(reply, dict) else reply or ():
            absolute = re.sub(r"^/(?=\w:)", "", unquote(urlsplit(item["uri"]).path))
            if source := self.documents.source(snapshot, absolute):
                found.append(Location(source.path, *span(source, item["range"])))
        return found

    def _document(self, path: str) -> Json:
        return {"textDocument": {"uri": (self.documents.root / path).as_uri()}}

    def _sync(self, snapshot: Snapshot, paths: Iterable[str]) -> None:
        for path, text in self.documents.updates(snapshot, paths).items():
            self._send(path, text)

    def _send(self, path: str, text: str) -> None:
        params = self._document(path)
        params["textDocument"]["version"] = next(self._versions)
        if path in self._open:
            self._server.notify("textDocument/didChange", params | {"contentChanges": [{"text": text}]})
        else:
            params["textDocument"] |= {"languageId": _language(path), "text": text}
            self._server.notify("textDocument/didOpen", params)
            self._open.add(path)
