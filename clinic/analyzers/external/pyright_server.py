"""The language server of pyright or basedpyright, set up to answer as their commands do."""

import shutil
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path

from clinic.analyzers.documents import Documents, Session
from clinic.analyzers.external.job import Job
from clinic.analyzers.server import Json, Refused, Server

CAPABILITIES = {
    "workspace": {"configuration": True},  # With `workspaceFolders`, 1.1.400 would never ask for its settings.
    "textDocument": {"diagnostic": {"dynamicRegistration": True}},
}
ANALYSIS = {"autoSearchPaths": True}
LOGGED_ERROR = 1


class Unfit(Exception):
    """This server cannot be trusted with the project, so the command must judge it."""


class WatchedServer(Server):
    """Where the command fails, as for a fault in its settings, the server logs an error and carries on."""

    complained = False

    def _receive(self, message: Json) -> None:
        if message.get("method") in ("window/logMessage", "window/showMessage"):
            self.complained |= message["params"]["type"] == LOGGED_ERROR
        super()._receive(message)


class PyrightServer(Session):
    def __init__(self, job: Job, documents: Documents, python: Path, env: Mapping[str, str]) -> None:
        self.documents = documents
        self._versions = count(1)
        self._open: set[str] = set()
        if not (program := shutil.which(f"{job.program.stem}-langserver", path=job.program.parent)):
            raise Unfit
        settings = {"pythonPath": str(python), "analysis": ANALYSIS, **ANALYSIS}  # It serves for every section.

        def answer(method: str, params: Json) -> Json:
            return [settings] * len(params["items"]) if method == "workspace/configuration" else None

        self._server = WatchedServer(job.program.stem, [program, "--stdio"], job.cwd, job.timeout, answer, env)
        root = job.cwd.as_uri()
        start = {"processId": None, "rootUri": root, "workspaceFolders": [{"uri": root, "name": "project"}]}
        try:
            self._server.ask("initialize", start | {"capabilities": CAPABILITIES})
            self._server.notify("initialized", {})
            self._ask([job.config])  # The answer comes once it has read the settings. Older versions refuse.
            if self._server.complained:
                raise Unfit
        except BaseException:
            self.close()
            raise

    @property
    def alive(self) -> bool:
        return self._server.alive

    def close(self) -> None:
        self._server.close()

    def diagnostics(self, job: Job) -> dict[str, list[Json]]:
        for path, text in self.documents.updates(job.snapshot, job.paths).items():
            self._send(path, text)
        return {path: reply["items"] for path, reply in zip(job.paths, self._ask(job.paths), strict=True)}

    def _ask(self, paths: Sequence[str]) -> list[Json]:
        requests = (("textDocument/diagnostic", {"textDocument": self._document(path)}) for path in paths)
        try:
            return self._server.ask_all(requests)
        except Refused:
            raise Unfit from None

    def _document(self, path: str) -> Json:
        return {"uri": (self.documents.root / path).as_uri()}

    def _send(self, path: str, text: str) -> None:
        """Opening a file does not make it look at the importers again. Only a change does."""
        if path not in self._open:
            self._open.add(path)
            opened = {"languageId": "python", "version": 0, "text": ""}
            self._server.notify("textDocument/didOpen", {"textDocument": self._document(path) | opened})
        document = self._document(path) | {"version": next(self._versions)}
        self._server.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
