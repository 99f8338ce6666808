"""mypy, where the project has settings for it."""

import ast
import os
import posixpath
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any

from clinic.analyzers.external.job import Job, failure, inside
from clinic.analyzers.external.python import QUOTED, TypeChecker
from clinic.analyzers.external.runners import is_projects_own
from clinic.analyzers.external.targets import likely_targets
from clinic.code.projects import toml_table
from clinic.languages import without_lazy
from clinic.records import Finding, Kind
from clinic.source import Source
from clinic.workspace import files
from clinic.workspace.snapshot import Snapshot, blob_id

# Plain text, as versions before 1.11 have no other format.
FLAGS = (
    *("--show-column-numbers", "--show-error-end", "--show-error-codes", "--hide-error-context", "--no-pretty"),
    *("--no-error-summary", "--no-color-output", "--no-install-types", "--interactive", "--junit-xml="),
)
ERROR = r"(?m)^(.+?):(\d+)(?::(\d+))?(?::(\d+):(\d+))?: error: (.*?)(?:  \[([\w-]+)\])?\r?$"
ANYTHING = b"from typing import Any\ndef __getattr__(name: str) -> Any: ...\n"


class Mypy(TypeChecker):
    name = "mypy"
    configs: Mapping[str, str] = {
        "mypy.ini": "",
        ".mypy.ini": "",
        "pyproject.toml": r"\[tool\.mypy",
        "setup.cfg": r"\[mypy",
    }
    kinds: Mapping[str, Kind] = {
        "syntax": Kind.SYNTAX,
        "name-defined": Kind.NAME,
        "import": Kind.MODULE,
        "import-not-found": Kind.MODULE,
        "attr-defined": Kind.MEMBER,
        "unused-coroutine": Kind.AWAIT,
        "unused-ignore": Kind.LINT,
    }

    def locate(self, snapshot: Snapshot, config: str) -> Path | None:
        """A copy from outside the project's environment could not load the plugins."""
        program = super().locate(snapshot, config)
        own = is_projects_own(self.workspace, program, posixpath.dirname(config))
        return program if own or not _settings(snapshot, config).get("plugins") else None

    def included(self, snapshot: Snapshot, config: str) -> list[str]:
        table = _settings(snapshot, config)
        globs = [re.sub(r"\$\{?MYPY_CONFIG_FILE_DIR\}?", ".", glob) for glob in _listed(table.get("files"))]
        roots = ["", "src/", *(f"{root}/" for root in _listed(table.get("mypy_path")))]
        for name in (*_listed(table.get("packages")), *_listed(table.get("modules"))):
            globs += [root + name.replace(".", "/") + ending for root in roots for ending in ("", ".py", ".pyi")]
        return globs

    def by_default(self, snapshot: Snapshot, config: str, paths: list[str]) -> list[str]:
        return likely_targets(snapshot, config, paths, "mypy")

    def covered(self, snapshot: Snapshot, config: str, paths: list[str]) -> list[str]:
        """A stub takes the place of its module."""
        return [path for path in super().covered(snapshot, config, paths) if f"{path}i" not in snapshot.files]

    def excluded(self, snapshot: Snapshot, config: str, paths: list[str]) -> list[str]:
        given = _settings(snapshot, config).get("exclude") or []
        try:
            patterns = [re.compile(str(one).strip()) for one in (given if isinstance(given, list) else [given])]
        except re.error:  # mypy says what is wrong with it.
            return []
        return [path for path in paths if any(pattern.search(inside(config, path)) for pattern in patterns)]

    def looks_at(self, snapshot: Snapshot, config: str, finding: Finding) -> bool:
        """By default it passes over the body of a function that has no annotation."""
        table = _settings(snapshot, config)
        if str(table.get("check_untyped_defs", table.get("strict"))).lower() in ("true", "1", "yes", "on"):
            return True
        with suppress(SyntaxError, ValueError, RecursionError):
            for node in ast.walk(ast.parse(without_lazy(snapshot.text(finding.path)))):
                if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and not node.returns:
                    typed = any(isinstance(part, ast.arg) and part.annotation for part in ast.walk(node.args))
                    if not typed and node.lineno <= finding.line <= (node.end_lineno or 0):
                        return False
        return True

    def kind(self, rule: str, message: str) -> Kind:
        if message.startswith("Unexpected keyword argument"):
            return Kind.KEYWORD
        return Kind.EXPORT if re.match(r'Module "[\w.]+" has no attribute', message) else super().kind(rule, message)

    def findings(self, job: Job) -> Iterator[Finding]:
        """A syntax error stops mypy, so it runs again with a module that has every name in that file's place."""
        folder = self.workspace.project.scratch / "mypy" / blob_id(os.fsencode(job.config))[:12]
        shadows, broken = _keep_dates_honest(job, folder), set[str]()
        while True:
            done = self._run(job, folder, shadows)
            rows = [(row, job.source(row[1])) for row in re.finditer(ERROR, done.stdout.decode(errors="replace"))]
            found = [self._finding(job, source, row) for row, source in rows if source and source.path not in broken]
            if done.returncode == 0 or (done.returncode == 1 and rows):
                yield from found
                return
            if not found or b"Duplicate module" in done.stdout:
                raise failure("mypy", done)
            yield from (replace(finding, kind=Kind.SYNTAX) for finding in found)
            broken.update(finding.path for finding in found)
            files.replace(folder / "anything.pyi", ANYTHING)
            shadows |= dict.fromkeys(broken, folder / "anything.pyi")

    def _run(self, job: Job, folder: Path, shadows: Mapping[str, Path]) -> CompletedProcess[bytes]:
        """Always on every file: those that it is given decide where it looks for imports, and which it follows."""
        excludes = self.workspace.project.settings.excludes
        words = [job.argument(path) for path in job.snapshot.derived(self.chosen)[job.config] if not excludes(path)]
        for path, shadow in shadows.items():
            words += ["--shadow-file", str(job.root / path), str(shadow)]
        files.replace(folder / "arguments", os.fsencode("\n".join(words)))
        options = ["--config-file", posixpath.basename(job.config), f"--cache-dir={folder / 'cache'}", *FLAGS]
        search = [os.environ.get("MYPYPATH", ""), *(os.path.relpath(path, job.cwd) for path in self.editable(job))]
        env = {"MYPYPATH": os.pathsep.join(filter(None, search)), "PYTHONDONTWRITEBYTECODE": "1", "PYTHONUTF8": "1"}
        return job.run(*options, "--python-executable", self.python(job).program, f"@{folder / 'arguments'}", env=env)

    def _finding(self, job: Job, source: Source, row: re.Match[str]) -> Finding:
        line, message, rule = int(row[2]), row[6], row[7] or "misc"
        line_end = source.offset(line) + len(source.line(line))
        start = min(source.offset(line, int(row[3] or 1)), line_end)
        end = max(source.offset(int(row[4]), int(row[5]) + 1), start) if row[4] else line_end
        kind, names = self.kind(rule, message), QUOTED.findall(message)
        # Its columns drift after non-ASCII text, and it points at the statement or call where others point at the name.
        if kind in (Kind.NAME, Kind.MODULE, Kind.EXPORT, Kind.KEYWORD) and len(names) > (kind is Kind.EXPORT):
            name = re.escape(names[kind is Kind.EXPORT]) + (r"(?=\s*=)" if kind is Kind.KEYWORD else r"\b")
            places = re.compile(rf"(?<![\w.]){name}").finditer(source.text, source.offset(line), max(end, line_end))
            spans = [place.span() for place in places]
            start, end = min(spans, key=lambda span: abs(span[0] - start), default=(start, end))
        finding = self.finding(job, source, (start, end), rule, message)
        # Stubs are often installed only where the project runs mypy, in tox or a hook.
        return replace(finding, quiet=True) if message.startswith("Library stubs not installed") else finding


def _settings(snapshot: Snapshot, config: str) -> dict[str, Any]:
    if config.endswith(".toml"):
        return toml_table(snapshot, config, "tool", "mypy") or {}
    import configparser

    parser = configparser.RawConfigParser()
    with suppress(configparser.Error):
        parser.read_string(snapshot.text(config))
    return dict(parser["mypy"]) if "mypy" in parser else {}


def _listed(value: object) -> list[str]:
    parts = value if isinstance(value, list) else re.split("[,\n]", str(value or ""))
    return [name for part in parts if (name := str(part).strip())]


def _keep_dates_honest(job: Job, folder: Path) -> dict[str, Path]:
    """mypy's cache trusts a file of the same size and second. So one that may change again within its second gets a
    date made from its content. In the work tree that takes a copy, and the copies are returned."""
    copies: dict[str, Path] = {}
    real, now = job.workspace.root, int(time.time() - 0.1)  # File times come from a coarser clock.
    for path in job.snapshot.ending(Mypy.suffixes):
        id = job.snapshot.files[path]
        mark = files.stamp(real / path) if job.workspace.worktree.files.get(path) == id else None
        saved = mark[0] // 10**9 if mark else now
        date = saved if saved < now else int(id[:7], 16)
        if job.root != real:  # Where a mirror has the work tree's dates, the two share the cache without hashing.
            os.utime(job.root / path, (date, date))
        elif saved >= now:
            copies[path] = folder / f"copy{len(copies)}.py"
            files.replace(copies[path], job.snapshot.read(path))
            os.utime(copies[path], (date, date))
    return copies
