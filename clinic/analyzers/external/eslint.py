"""ESLint, where the project has settings for it. It stays loaded in `node/eslint.cjs`."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from clinic import process
from clinic.analyzers import lsp
from clinic.analyzers.documents import Documents, Session, Sessions
from clinic.analyzers.external import node
from clinic.analyzers.external.configs import beside
from clinic.analyzers.external.job import Job, inside
from clinic.analyzers.external.linted import linted
from clinic.analyzers.external.scripts import Linter
from clinic.analyzers.server import Json
from clinic.code.tsconfig import parse_jsonc
from clinic.errors import ClinicError
from clinic.languages import COMPONENTS, SCRIPTS
from clinic.records import Edit, Finding
from clinic.source import Source
from clinic.workspace.snapshot import Snapshot
from clinic.workspace.workspace import Workspace

FLAT = tuple(f"eslint.config.{ending}" for ending in ("js", "mjs", "cjs", "ts", "mts", "cts"))
LEGACY = tuple(f".eslintrc{ending}" for ending in (".js", ".cjs", ".yaml", ".yml", ".json", ""))
OUTSIDE_TSCONFIG = re.compile(r"was not found (by|in)|include this file|does not match your project config")


class Loaded(Session):
    def __init__(self, job: Job, documents: Documents) -> None:
        self.documents = documents
        style = "flat" if job.config.endswith(FLAT) else "legacy"
        # In CI, typescript-eslint would build programs that cannot take in an edit.
        env = {"TSESTREE_SINGLE_RUN": "false"}
        self._server = node.start("eslint", job.program, job.cwd, job.timeout, job.root, style, env=env)

    @property
    def alive(self) -> bool:
        return self._server.alive

    def close(self) -> None:
        self._server.close()

    def lint(self, job: Job) -> Json:
        """None where it cannot take in the edits since the last call. It then stops, as it does after a failure."""
        saved = job.snapshot.read_all(self.documents.updates(job.snapshot))  # Some rules judge line breaks and BOMs.
        texts, reply = {path: data.decode(errors="replace") for path, data in saved.items()}, None
        try:
            reply = self._server.ask("lint", {"texts": texts, "paths": job.paths})
        finally:
            if reply is None:
                self.close()
        return reply


class ESLint(Linter):
    name = "eslint"
    configs: Mapping[str, str] = {**dict.fromkeys((*FLAT, *LEGACY), ""), "package.json": '"eslintConfig"'}
    strict_flag = r"--max-warnings[= ]+0"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._sessions = Sessions[Loaded](workspace, (*SCRIPTS, *COMPONENTS, ".json"))
        self._needs_disk = False  # A plugin hands work to a process of its own, which sees no text held in memory.

    def close(self) -> None:
        self._sessions.close()

    def governing(self, nearest_first: list[str]) -> str:
        """The older kind of settings cascade from the outermost."""
        return next((config for config in nearest_first if config.endswith(FLAT)), nearest_first[-1])

    def covered(self, snapshot: Snapshot, config: str, paths: list[str]) -> list[str]:
        return list(filter(snapshot.derived(linted), paths))

    def root(self, snapshot: Snapshot) -> Path:
        """Node loads the settings' own code from disk."""
        view = self.workspace.view(snapshot)
        usable = not self._needs_disk and view.overlay.isdisjoint(snapshot.derived(self.settings_files))
        return view.root if usable else self.workspace.folder(snapshot)

    def findings(self, job: Job) -> Iterator[Finding]:
        reply = self._lint(job)
        if reply["delegates"] and not self._needs_disk:
            self._needs_disk = True
            job = replace(job, root=self.workspace.folder(job.snapshot))
            reply = self._lint(job)
        job.checked.external.update(str(self.workspace.root / path) for path in reply["read"])
        allowed = _suppressions(job)
        for path, rows in reply["messages"].items():
            if _is_left_out(job.config, path, rows):
                job.checked.skipped.add(path)
            else:
                own = _unsuppressed(rows, allowed.get(inside(job.config, path), {}))
                yield from (self._finding(job, job.snapshot.source(path), row) for row in own)

    def _lint(self, job: Job) -> Json:
        # Resolvers remember which files exist, of every type.
        on_disk = self.workspace.worktree if job.root == self.workspace.root else job.snapshot
        setup = self.setup(job.snapshot, job.config), on_disk.files.keys()

        def session() -> Loaded:
            return self._sessions.get(job.snapshot, job.root, job.config, setup, lambda files: Loaded(job, files))

        return session().lint(job) or session().lint(job)

    def _finding(self, job: Job, source: Source, row: Json) -> Finding:
        start = {"line": row["line"] - 1, "character": max(row.get("column", 1) - 1, 0)}
        end = {"line": row["endLine"] - 1, "character": row["endColumn"] - 1} if row.get("endLine") else start
        span = lsp.span(source, {"start": start, "end": end})
        rule = row["ruleId"] or ("syntax" if row.get("fatal") else "unused-directive")
        edits = (_edit(source, row["fix"]),) if "fix" in row and source.is_utf8 else ()
        severity = "error" if row["severity"] == 2 else "warning"
        return self.finding(
            job, source, span, rule, row["message"], severity=severity, suggestion=edits, safe=bool(edits)
        )


def _is_left_out(config: str, path: str, rows: list[Json]) -> bool:
    """It ignores the file, or no tsconfig of its settings holds it. Older settings may be meant for `.js` alone."""
    for row in (row for row in rows if not row.get("ruleId")):
        if row.get("fatal") and not row.get("line") and not OUTSIDE_TSCONFIG.search(row["message"]):
            raise process.crashed("eslint", f"{path}: {row['message']}"[:500].encode())
        if not row.get("line") or (row.get("fatal") and not config.endswith(FLAT) and not path.endswith(".js")):
            return True
    return False


def _suppressions(job: Job) -> dict[str, dict[str, int]]:
    """How many errors of each rule the project has accepted in each file."""
    path = beside(job.config, "eslint-suppressions.json")
    try:
        table = parse_jsonc(job.snapshot.text(path)) if path in job.snapshot.files else {}
        return {file: {rule: int(entry["count"]) for rule, entry in rules.items()} for file, rules in table.items()}
    except ValueError, LookupError, TypeError, AttributeError:
        raise ClinicError(f"{path} is damaged", "Write it again with `eslint --suppress-all`.") from None


def _unsuppressed(rows: list[Json], allowed: Mapping[str, int]) -> list[Json]:
    """As in ESLint's command, one error too many brings back all of its rule."""
    counts = Counter(row["ruleId"] for row in rows if row["severity"] == 2)
    return [row for row in rows if not 0 < counts[row["ruleId"]] <= allowed.get(row["ruleId"], 0)]


def _edit(source: Source, fix: Json) -> Edit:
    """Its ranges count UTF-16 units in the file as saved, but for the BOM."""
    units = source.data.decode("utf-8-sig").encode("utf-16-le")
    before = (units[: 2 * max(at, 0)].decode("utf-16-le", "ignore") for at in fix["range"])
    start, end = (len(text) - text.count("\r\n") for text in before)
    return Edit(source.path, start, end, re.sub("\r\n?", "\n", fix["text"]))
