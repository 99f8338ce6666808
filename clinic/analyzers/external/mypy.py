"""mypy, where the project has settings for it."""

import ast
import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from clinic.analyzers.external.job import Job, failure, inside
from clinic.analyzers.external.python import QUOTED, TypeChecker, matching, without
from clinic.analyzers.external.runners import is_projects_own
from clinic.code.projects import toml_table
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
SIDELINES = ("test", "tests", "testing", "doc", "docs", "example", "examples", "scripts", "benchmarks", "tools")
SCRIPTS = r"(setup|conftest|noxfile|tasks|manage|test_.*)\.py"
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

    def covered(self, snapshot: Snapshot, config: str, paths: list[str]) -> list[str]:
        table = _settings(snapshot, config)
        globs = [re.sub(r"\$\{?MYPY_CONFIG_FILE_DIR\}?", ".", glob) for glob in _listed(table.get("files"))]
        roots = ["", "src/", *(f"{root}/" for root in _listed(table.get("mypy_path")))]
        for name in (*_listed(table.get("packages")), *_listed(table.get("modules"))):
            globs += [root + name.replace(".", "/") + ending for root in roots for ending in ("", ".py", ".pyi")]
        own = matching(config, globs, paths) if globs else [p for p in paths if _is_product(snapshot, config, p)]
        return [p for p in without(own, self.excluded(snapshot, config, own)) if f"{p}i" not in snapshot.files]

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
            for node in ast.walk(ast.parse(snapshot.text(finding.path))):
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
        cache = self.workspace.project.scratch / "mypy" / blob_id(os.fsencode(job.config))[:12]
        stand_in, listed = cache / "anything.pyi", cache / "files"
        # Always every file: those that it is given decide where it looks for imports.
        paths = job.snapshot.derived(self.chosen)[job.config]
        paths = [path for path in paths if not self.workspace.project.settings.excludes(path)]
        files.replace(listed, os.fsencode("".join(f"./{inside(job.config, path)}\n" for path in paths)))
        files.replace(stand_in, ANYTHING)
        _date_by_content(job)
        options: list[str | Path] = ["--config-file", posixpath.basename(job.config), "--cache-dir", cache / "cache"]
        options += ["--python-executable", self.python(job).program, *FLAGS, f"@{listed}"]
        search = [os.environ.get("MYPYPATH", ""), *(os.path.relpath(path, job.cwd) for path in self.editable(job))]
        env = {"MYPYPATH": os.pathsep.join(filter(None, search)), "PYTHONDONTWRITEBYTECODE": "1", "PYTHONUTF8": "1"}
        replaced: set[str] = set()
        while True:
            done = job.run(*options, env=env)
            rows = [(row, job.source(row[1])) for row in re.finditer(ERROR, done.stdout.decode(errors="replace"))]
            found = [self._finding(job, source, row) for row, source in rows if source]
            if done.returncode == 0 or (done.returncode == 1 and rows):
                yield from (finding for finding in found if finding.path not in replaced)
                return
            if not (broken := {finding.path for finding in found} - replaced) or "Duplicate module" in str(done.stdout):
                raise failure("mypy", done)
            yield from (replace(finding, kind=Kind.SYNTAX) for finding in found if finding.path in broken)
            replaced |= broken
            for path in sorted(broken):
                options += ["--shadow-file", f"./{inside(job.config, path)}", stand_in]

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


def _is_product(snapshot: Snapshot, config: str, path: str) -> bool:
    """The settings name no files, so a command elsewhere does. It surely names the packages, and perhaps no more."""
    top, nested, _ = inside(config, path).partition("/")
    if not nested:
        return not re.fullmatch(SCRIPTS, top)
    if top in SIDELINES and not re.search(rf"""(mypy-|["']){top}\.""", snapshot.text(config)):
        return False
    return top in ("src", *SIDELINES) or posixpath.join(posixpath.dirname(config), top, "__init__.py") in snapshot.files


def _date_by_content(job: Job) -> None:
    """mypy's cache trusts a file of the same size and second, and a mirror's files change faster than that."""
    for path, id in job.snapshot.files.items() if job.root != job.workspace.root else ():
        if path.endswith(Mypy.suffixes):
            os.utime(job.root / path, (seconds := int(id[:7], 16), seconds))
