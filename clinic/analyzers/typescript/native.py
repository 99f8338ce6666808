"""TypeScript 7, through its own API."""

import os
import re
from collections.abc import Iterator, Sequence

from clinic.analyzers.documents import Documents
from clinic.analyzers.server import Json, Server
from clinic.analyzers.typescript.compiler import Backend, Compiler, Diagnostic, Program
from clinic.errors import ClinicError
from clinic.process import Command
from clinic.workspace.snapshot import Snapshot

ERROR = 1
MOST_CHECKERS, FILES_PER_CHECKER = 4, 16
# Syntax that needs a global type, by the end of the name of the library that declares it.
NEEDS = {
    "lib.es5.d.ts": "",
    "asyncgenerator.d.ts": r"\byield\b|\bfor\s+await\b|\bfunction\s*\*",
    "disposable.d.ts": r"using\s+[\w$]+\s*(=|of\b)",
}


class NativeApi(Backend):
    def __init__(self, compiler: Compiler, documents: Documents) -> None:
        self.documents = documents
        command: Command = [compiler.binary, "--api", "--async", "--cwd", documents.root]
        self._server = Server("tsc", command, documents.root, documents.workspace.project.settings.timeout)
        self._snapshot = self._server.ask_all([("initialize", {}), ("createSnapshot", {})])[1]["snapshot"]
        self._projects: dict[str, Json] = {}
        self._overlay: dict[str, str] = {}

    @property
    def alive(self) -> bool:
        return self._server.alive

    def close(self) -> None:
        self._server.close()

    def sync(self, snapshot: Snapshot, also: Sequence[str] = ()) -> None:
        if texts := self.documents.updates(snapshot, also):
            files = {self.documents.absolute(path): text for path, text in texts.items()}
            self._overlay |= files
            self._update({"fileSystem": {"kind": "layer", "files": files}})

    def program(self, snapshot: Snapshot, config: str, members: Sequence[str]) -> Program:
        file = self.documents.absolute(config)
        if file not in self._projects:
            self._update({"openProjects": [file]})
        if file not in self._projects:
            raise ClinicError(f"tsc could not open {config}", f"Run `npx tsc --noEmit -p {config}` and mend it.")
        handle = self._projects[file]["handle"]
        methods = ("getSourceFileNames", "getConfigFileParsingDiagnostics", "getProgramDiagnostics")
        files, *errors = self._server.ask_all(
            (name, {"snapshot": self._snapshot, "project": handle}) for name in methods
        )
        return Program(handle, set(files), [_diagnostic(row) for rows in errors for row in rows or ()])

    def diagnostics(self, snapshot: Snapshot, program: Program, paths: Sequence[str]) -> list[Diagnostic]:
        project = next(project for project in self._projects.values() if project["handle"] == program.handle)
        options = project["parsedCommandLine"]["options"]
        methods = ["getSyntacticDiagnostics", "getSemanticDiagnostics"]
        methods += ["getDeclarationDiagnostics"] if options.get("declaration") or options.get("composite") else []
        checkers = [{"snapshot": self._snapshot, "project": program.handle}]
        if not (lacking := _may_lack_a_global_type(snapshot, program, paths)):
            count = min(MOST_CHECKERS, os.process_cpu_count() or 1, len(paths) // FILES_PER_CHECKER)
            checkers += [self._another_checker(project["configFileName"]) for _ in range(count - 1)]
        files = [self.documents.absolute(path) for path in paths]
        shares = [checker | {"files": files[n :: len(checkers)]} for n, checker in enumerate(checkers)]
        requests = [(method, share) for method in methods for share in shares]
        requests += [("getGlobalDiagnostics", checkers[0])] if lacking else []
        replies = zip(requests, self._server.ask_all(requests), strict=True)
        self._server.ask_all(("release", {"snapshot": checker["snapshot"]}) for checker in checkers[1:])
        rows = ((row, method == methods[0]) for (method, _), reply in replies for row in reply or ())
        return [_diagnostic(row, syntactic) for row, syntactic in rows if row["category"] == ERROR]

    def _another_checker(self, config: str) -> Json:
        """The API checks a program on one core. A second snapshot of it shares the parsed files."""
        layer = {"kind": "layer", "files": self._overlay}
        wanted = {"openProjects": [config], "ensurePrograms": True, "fileSystem": layer}
        reply = self._server.ask("createSnapshot", wanted)
        handle = next(project["handle"] for project in reply["projects"] if project.get("configFileName") == config)
        return {"snapshot": reply["snapshot"], "project": handle}

    def _update(self, changes: Json) -> None:
        old = self._snapshot
        reply = self._server.ask("updateSnapshot", {"snapshot": old, "changes": changes | {"ensurePrograms": True}})
        self._snapshot = reply["snapshot"]
        self._projects |= {project.get("configFileName"): project for project in reply["projects"]}
        self._server.ask("release", {"snapshot": old})


def _may_lack_a_global_type(snapshot: Snapshot, program: Program, paths: Sequence[str]) -> bool:
    """That error belongs to no file, and asking for it checks the whole program."""
    cues = (cue for library, cue in NEEDS.items() if not any(file.endswith(library) for file in program.files))
    return any(re.search(cue, snapshot.text(path)) for cue in cues for path in paths)


def _diagnostic(row: Json, syntactic: bool = False) -> Diagnostic:
    start, end = (
        (p["line"], p["character"]) if (p := row.get(key)) else (0, 0) for key in ("startPosition", "endPosition")
    )
    related = [_diagnostic(inner) for inner in row.get("relatedInformation") or ()]
    return Diagnostic(row.get("fileName") or "", start, end, row["code"], "\n".join(_chain(row, 0)), related, syntactic)


def _chain(row: Json, depth: int) -> Iterator[str]:
    yield "  " * depth + row["text"]
    for inner in row.get("messageChain") or ():
        yield from _chain(inner, depth + 1)
