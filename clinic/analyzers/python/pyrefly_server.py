"""pyrefly's language server, kept in step with a folder."""

import os
import re
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from clinic import process
from clinic.analyzers.documents import Documents
from clinic.analyzers.lsp import LanguageServer, point
from clinic.languages import PYTHON
from clinic.source import Source
from clinic.workspace.snapshot import Snapshot, blob_id, differing

CHANGED = 2
TYPE_OR_FILE = re.compile(r"\A```python.*?```|(?<=\]\()file:[^#)]*", re.DOTALL)


class PyreflyServer(LanguageServer):
    """It resolves imports from disk alone, never from open files, and reloads the disk in the background.

    To know when a reload is done, a marker module changes in the same notification, and a probe imports it.
    """

    def __init__(self, documents: Documents, snapshot: Snapshot, config: Path) -> None:
        command: process.Command = [process.bundled("pyrefly"), "lsp", "--indexing-mode", "none"]
        super().__init__("pyrefly", command, documents, {"pyrefly": {"configPath": str(config)}})
        self._on_disk = snapshot.files
        self._marker = config.with_name("_clinic_marker.py")
        self._probe = str(documents.root / "_clinic_probe.py")  # Never on disk.
        self._await_reload([])

    def types(self, snapshot: Snapshot, source: Source, offsets: Sequence[int]) -> list[str]:
        """The type at each offset, with the files that define its parts, were the snapshot to hold this source."""
        self._sync(snapshot, [])
        if self.documents.sent.get(source.path) != blob_id(source.data):
            self.documents.sent[source.path] = blob_id(source.data)
            self._send(source.path, source.text)
        asked = (self._document(source.path) | {"position": point(source, offset)} for offset in offsets)
        replies = self._server.ask_all(("textDocument/hover", params) for params in asked)
        texts = (reply["contents"]["value"] if reply else "" for reply in replies)
        return [re.sub(r"\s+", " ", " ".join(TYPE_OR_FILE.findall(text))) for text in texts]

    def _sync(self, snapshot: Snapshot, paths: Iterable[str]) -> None:
        if changed := [path for path in differing(self._on_disk, snapshot.files) if path.endswith(PYTHON)]:
            self._await_reload([self.documents.root / path for path in changed])
        self._on_disk = snapshot.files
        super()._sync(snapshot, paths)

    def _await_reload(self, files: list[Path]) -> None:
        name = f"v{os.urandom(8).hex()}"
        self._marker.write_text(f"class Marker: ...\n{name} = Marker()\n")
        changes = [{"uri": file.as_uri(), "type": CHANGED} for file in (*files, self._marker)]
        self._server.notify("workspace/didChangeWatchedFiles", {"changes": changes})
        self._send(self._probe, f"from _clinic_marker import {name}\n{name}")
        timeout = self.documents.workspace.project.settings.timeout
        deadline = time.monotonic() + timeout
        while not self._sees_marker():
            if time.monotonic() > deadline:
                self.close()
                raise process.hung("pyrefly", timeout)
            time.sleep(0.002)

    def _sees_marker(self) -> bool:
        """By hover, which no setting can silence."""
        place = self._document(self._probe) | {"position": {"line": 1, "character": 1}}
        return "Marker" in str(self._server.ask("textDocument/hover", place))
