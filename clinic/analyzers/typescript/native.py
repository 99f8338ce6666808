"""TypeScript 7, through its own API."""

from collections.abc import Iterator, Sequence

from clinic.analyzers.documents import Documents
from clinic.analyzers.server import Json, Server
from clinic.analyzers.typescript.compiler import Backend, Compiler, Diagnostic, Program
from clinic.errors import ClinicError
from clinic.process import Command
from clinic.workspace.snapshot import Snapshot

ERROR = 1


class NativeApi(Backend):
    def __init__(self, compiler: Compiler, documents: Documents) -> None:
        self.documents = documents
        command: Command = [compiler.binary, "--api", "--async", "--cwd", documents.root]
        self._server = Server("tsc", command, documents.root, documents.workspace.project.settings.timeout)
        self._snapshot = self._server.ask_all([("initialize", {}), ("createSnapshot", {})])[1]["snapshot"]
        self._projects: dict[str, Json] = {}

    @property
    def alive(self) -> bool:
        return self._server.alive

    def close(self) -> None:
        self._server.close()

    def sync(self, snapshot: Snapshot, also: Sequence[str] = ()) -> None:
        if texts := self.documents.updates(snapshot, also):
            files = {self.documents.absolute(path): text for path, text in texts.items()}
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

    def diagnostics(self, program: Program, paths: Sequence[str]) -> list[Diagnostic]:
        settings = next(p["parsedCommandLine"] for p in self._projects.values() if p["handle"] == program.handle)
        files = [self.documents.absolute(path) for path in paths]
        params: Json = {"snapshot": self._snapshot, "project": program.handle}
        methods = ["getSyntacticDiagnostics", "getSemanticDiagnostics"]
        if len(files) * 2 < len(settings["fileNames"]):
            params["files"] = files
        else:  # Asked for every file, it checks them in parallel. The global errors cost as much, so they come now.
            methods.append("getGlobalDiagnostics")
        if settings["options"].get("declaration") or settings["options"].get("composite"):
            methods.append("getDeclarationDiagnostics")
        replies = self._server.ask_all((method, params) for method in methods)
        rows = ((row, reply is replies[0]) for reply in replies for row in reply or ())
        return [_diagnostic(row, syntactic) for row, syntactic in rows if row["category"] == ERROR]

    def _update(self, changes: Json) -> None:
        old = self._snapshot
        reply = self._server.ask("updateSnapshot", {"snapshot": old, "changes": changes | {"ensurePrograms": True}})
        self._snapshot = reply["snapshot"]
        self._projects |= {project.get("configFileName"): project for project in reply["projects"]}
        self._server.ask("release", {"snapshot": old})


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
