"""TypeScript 5 and 6, through tsserver."""

import json
import shutil
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from clinic.analyzers.documents import Documents
from clinic.analyzers.protocol import Symbol
from clinic.analyzers.server import Json, Refused, Server
from clinic.analyzers.typescript.compiler import Compiler, Diagnostic, Point, Program, offset_of, point_of
from clinic.errors import ClinicError
from clinic.process import Command
from clinic.records import Edit, Finding, Location
from clinic.source import Source
from clinic.workspace.snapshot import Snapshot

# With `--canUseWatchEvents` it leaves watching to its client, so no file changes behind `Documents`.
FLAGS = ("--disableAutomaticTypingAcquisition", "--suppressDiagnosticEvents", "--canUseWatchEvents", "--locale", "en")
SYMBOL_KINDS = {kind: kind for kind in ("method", "property", "function", "class", "module", "type")}
SYMBOL_KINDS |= dict.fromkeys(("var", "let", "const", "local var", "parameter"), "variable")
SYMBOL_KINDS |= {"getter": "property", "setter": "property", "enum member": "property", "local function": "function"}
SYMBOL_KINDS |= {"interface": "type", "type parameter": "type", "enum": "class"}


class _Wire(Server):
    def _encode(self, id: int | None, method: str, params: Json) -> bytes:
        return json.dumps({"seq": id, "type": "request", "command": method, "arguments": params}).encode() + b"\n"

    def _reply_to(self, message: Json) -> Any:
        return message.get("request_seq")

    def _result(self, message: Json) -> Json:
        if not message["success"]:
            raise self._refusal(" ".join(message.get("message", "").split("\n")[:2]))
        return message.get("body")


class TsServer:
    """A backend and a `Navigator`."""

    def __init__(self, compiler: Compiler, documents: Documents) -> None:
        self.documents = documents
        if not (node := shutil.which("node")):
            raise ClinicError(f"TypeScript {compiler.version} needs Node, which is not on PATH", "Install Node.")
        command: Command = [node, "--max-semi-space-size=64", compiler.package / "lib" / "tsserver.js", *FLAGS]
        self._server = _Wire("tsserver", command, documents.root, documents.workspace.project.settings.timeout)
        self._server.ask("configure", {"preferences": {"includePackageJsonAutoImports": "off"}})
        self._packages_indexed = False

    @property
    def alive(self) -> bool:
        return self._server.alive

    def close(self) -> None:
        self._server.close()

    def reload(self, removed: set[str]) -> bool:
        closed = [self.documents.absolute(path) for path in removed if self.documents.sent.pop(path, None)]
        self._server.ask_all([("updateOpen", {"closedFiles": closed}), ("reloadProjects", None)])
        return True

    def sync(self, snapshot: Snapshot, also: Sequence[str] = ()) -> None:
        if texts := self.documents.updates(snapshot, also):
            root, absolute = str(self.documents.root), self.documents.absolute
            files = [
                {"file": absolute(path), "fileContent": text, "projectRootPath": root} for path, text in texts.items()
            ]
            self._server.ask("updateOpen", {"openFiles": files})

    def program(self, snapshot: Snapshot, config: str, members: Sequence[str]) -> Program:
        """tsserver loads a project only for an open file, and may take that file to belong to another."""
        wanted = self.documents.absolute(config)
        for path in members:
            self.sync(snapshot, [path])
            where = {"file": self.documents.absolute(path), "projectFileName": wanted}
            info = self._server.ask("projectInfo", where | {"needFileNameList": True})
            if info["configFileName"] == wanted:
                break
        if info["languageServiceDisabled"] or not info["configFileName"].endswith(".json"):
            raise ClinicError(f"tsserver would not load {config}", f"Run `npx tsc --noEmit -p {config}` and mend it.")
        project = {"projectFileName": info["configFileName"]}
        general, placed = self._server.ask_all(
            [
                ("compilerOptionsDiagnostics-full", project),
                ("semanticDiagnosticsSync", project | {"file": info["configFileName"]}),
            ]
        )
        found = [
            Diagnostic("", (0, 0), (0, 0), row["code"], row.get("message") or row["text"])
            for row in (*general, *placed)
        ]
        return Program(info["configFileName"], set(info["fileNames"]), found)

    def diagnostics(self, snapshot: Snapshot, program: Program, paths: Sequence[str]) -> list[Diagnostic]:
        asked = [(kind, self.documents.absolute(path)) for path in paths for kind in ("syntactic", "semantic")]
        replies = self._server.ask_all(
            (f"{kind}DiagnosticsSync", {"file": file, "projectFileName": program.handle}) for kind, file in asked
        )
        return [
            Diagnostic(
                file,
                _point(row["start"]),
                _point(row["end"]),
                row["code"],
                row["text"],
                _related(row),
                kind == "syntactic",
            )
            for (kind, file), rows in zip(asked, replies, strict=True)
            for row in rows
            if row["category"] == "error" and not row.get("source")  # A source marks an editor plugin's.
        ]

    def definitions(self, snapshot: Snapshot, path: str, offset: int) -> list[Location]:
        return self._locations(snapshot, self._at("definition", snapshot, path, offset))

    def type_definitions(self, snapshot: Snapshot, path: str, offset: int) -> list[Location]:
        return self._locations(snapshot, self._at("typeDefinition", snapshot, path, offset))

    def references(self, snapshot: Snapshot, path: str, offset: int) -> list[Location]:
        return self._locations(snapshot, (self._at("references", snapshot, path, offset) or {}).get("refs"))

    def hover(self, snapshot: Snapshot, path: str, offset: int) -> str:
        return str((self._at("quickinfo", snapshot, path, offset) or {}).get("displayString", ""))

    def completions(self, snapshot: Snapshot, path: str, offset: int) -> list[Symbol]:
        entries = (self._at("completionInfo", snapshot, path, offset) or {}).get("entries", ())
        own = (entry for entry in entries if entry["kind"] not in ("keyword", "warning") and not entry.get("source"))
        return [Symbol(entry["name"], SYMBOL_KINDS.get(entry["kind"], "other")) for entry in own]

    def import_fixes(self, snapshot: Snapshot, finding: Finding) -> list[tuple[Edit, ...]]:
        if not self._packages_indexed:  # It slows every project's loading, so it waits until it is needed.
            self._packages_indexed = True
            self._server.ask("configure", {"preferences": {"includePackageJsonAutoImports": "auto"}})
        source = snapshot.source(finding.path)
        (line, col), (end_line, end_col) = point_of(source, finding.start), point_of(source, finding.end)
        span = {"startLine": line + 1, "startOffset": col + 1, "endLine": end_line + 1, "endOffset": end_col + 1}
        codes = [int(finding.rule.removeprefix("TS"))]
        return [
            tuple(
                Edit(source.path, *_span(source, c), c["newText"].replace("\r", ""))
                for c in fix["changes"][0]["textChanges"]
            )
            for fix in self._at("getCodeFixes", snapshot, source.path, finding.start, errorCodes=codes, **span) or ()
            if fix["fixName"] == "import" and len(fix["changes"]) == 1
        ]

    def _at(self, command: str, snapshot: Snapshot, path: str, offset: int, **more: Json) -> Json:
        self.sync(snapshot, [path])
        line, col = point_of(snapshot.source(path), offset)
        with suppress(Refused):
            return self._server.ask(
                command, {"file": self.documents.absolute(path), "line": line + 1, "offset": col + 1, **more}
            )

    def _locations(self, snapshot: Snapshot, rows: Json) -> list[Location]:
        sources = ((self.documents.source(snapshot, row["file"]), row) for row in rows or ())
        return [Location(source.path, *_span(source, row)) for source, row in sources if source]


def _point(place: Json) -> Point:
    return place["line"] - 1, place["offset"] - 1


def _span(source: Source, row: Json) -> tuple[int, int]:
    return offset_of(source, _point(row["start"])), offset_of(source, _point(row["end"]))


def _related(row: Json) -> list[Diagnostic]:
    placed = ((inner, inner["span"]) for inner in row.get("relatedInformation", ()) if inner.get("span"))
    return [Diagnostic(at["file"], _point(at["start"]), _point(at["end"]), r["code"], r["message"]) for r, at in placed]
