"""Edited lines follow the project's formatter, where it has chosen one."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from threading import Lock

from clinic import diff, process
from clinic.analyzers.external import node
from clinic.analyzers.external.biome import Biome
from clinic.analyzers.external.runners import has_hook, pinned_program
from clinic.analyzers.ruff import ruff_config
from clinic.analyzers.server import Server
from clinic.code.projects import node_dependencies, node_packages, toml_table
from clinic.errors import ClinicError
from clinic.fixers.protocol import Context
from clinic.languages import language_of
from clinic.records import Edit, Fix
from clinic.source import Source, splice
from clinic.workspace.environment import project_program
from clinic.workspace.snapshot import Snapshot, differing
from clinic.workspace.workspace import Workspace

SCRIPT_ENDINGS = (".js", ".cjs", ".mjs", ".ts", ".cts", ".mts")
PRETTIER_FILES = (
    *(f".prettierrc{ending}" for ending in ("", ".json", ".json5", ".yaml", ".yml", ".toml", *SCRIPT_ENDINGS)),
    *(f"prettier.config{ending}" for ending in SCRIPT_ENDINGS),
)
LAYOUT = re.compile(r"""[\s"'(),;\\]""")  # What a formatter adds and removes.


@dataclass(frozen=True)
class Formatter:
    """For one file. `format` raises ClinicError where it fails."""

    name: str
    format: Callable[[str], str]
    stated: bool = True  # If not, only a file that already followed it shows that the project uses it.


class Prettiers:
    """Starting Prettier takes far longer than formatting a file, so each copy and folder gets one process."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._lock = workspace, Lock()
        self._running: dict[tuple[Path, str], Server] = {}

    def format(self, program: Path, folder: str, path: str, text: str) -> str:
        root, timeout = self._workspace.root, self._workspace.project.settings.timeout
        with self._lock:
            if (program, folder) not in self._running:
                self._running[program, folder] = node.start("prettier", program, root / folder, timeout)
            formatted = self._running[program, folder].ask("format", {"file": str(root / path), "text": text})
        return str(formatted).replace("\r\n", "\n")

    def close(self) -> None:
        for server in self._running.values():
            server.close()


def formatting(context: Context, original: Snapshot) -> list[Fix]:
    """One fix for each file in which the lines that differ from `original` do not follow the formatter."""
    snapshot = context.snapshot
    edited = sorted(path for path in differing(original.files, snapshot.files) if language_of(path))
    paths = [path for path in edited if path in original.files and path in snapshot.files]
    with closing(Prettiers(context.workspace)) as prettiers, ThreadPoolExecutor(4) as pool:
        return list(filter(None, pool.map(partial(_fix, context, original, prettiers), paths)))


def _fix(context: Context, original: Snapshot, prettiers: Prettiers, path: str) -> Fix | None:
    before, text = original.text(path), context.snapshot.text(path)
    with suppress(ClinicError):  # A formatter that fails costs only the layout.
        formatter = _python(context, path) if language_of(path) == "python" else _scripts(context, path, prettiers)
        if not formatter or (wanted := formatter.format(text)) == text:
            return None
        if not formatter.stated and formatter.format(before) != before:
            return None
        edits = tuple(_within(path, diff.hunks(before, text), text, wanted))
        # Part of a reformatting, such as one line's indent, can change the meaning. Then it formats differently.
        if edits and ((result := splice(text, edits)) == wanted or formatter.format(result) == wanted):
            return Fix((), edits, "formatter", f"follows {formatter.name}", native=True)
    return None


def _piped(workspace: Workspace, folder: str, command: process.Command, text: str) -> str:
    timeout = workspace.project.settings.timeout
    done = process.run(command, workspace.root / folder, stdin=text.encode(), timeout=timeout)
    if done.returncode or not done.stdout.strip():
        raise process.crashed(Path(command[0]).name, done.stderr)
    return Source("formatted", done.stdout).text


def _python(context: Context, path: str) -> Formatter | None:
    snapshot, workspace, folder = context.snapshot, context.workspace, posixpath.dirname(path)
    config, named = ruff_config(snapshot, path), f"--stdin-filename={workspace.root / path}"
    prefix = ("tool", "ruff") if config and config.endswith("pyproject.toml") else ()
    has_table = config and toml_table(snapshot, config, *prefix, "format") is not None
    stated = bool(has_table) or has_hook(snapshot, "ruff-format")
    tables = (toml_table(snapshot, found, "tool", "black") for found in snapshot.above(path, "pyproject.toml"))
    black = next((table for table in tables if table is not None), None)
    if not stated and (black is not None or has_hook(snapshot, "black")):
        if not (program := pinned_program(workspace, snapshot, "black", folder)):
            return None
        options = ["--quiet", *_black_exclusions(black or {}), named, "-"]
        return Formatter("black", partial(_piped, workspace, "", [program, *options]))
    if not (config or stated):
        return None
    ruff = pinned_program(workspace, snapshot, "ruff", folder) or process.bundled("ruff")
    options = ["format", "--no-cache", "--force-exclude", named, "-"]
    return Formatter("ruff format", partial(_piped, workspace, "", [ruff, *options]), stated)


def _black_exclusions(settings: Mapping[str, object]) -> list[str]:
    """For standard input, black heeds only `force-exclude`."""
    patterns = [str(settings.get(key, "")).strip() for key in ("exclude", "extend-exclude", "force-exclude")]
    either = "|".join(f"(?x:{pattern}\n)" for pattern in patterns if pattern)
    return [f"--force-exclude={either}"] if either else []


def _scripts(context: Context, path: str, prettiers: Prettiers) -> Formatter | None:
    snapshot, workspace, folder = context.snapshot, context.workspace, posixpath.dirname(path)
    packages = snapshot.derived(node_packages)
    keyed = (p for p in snapshot.above(path, "package.json") if "prettier" in packages.get(posixpath.dirname(p), {}))
    settings = next(snapshot.above(path, *PRETTIER_FILES), None) or next(keyed, None)
    prettier = project_program(workspace.root, "prettier", folder)
    config = next(snapshot.above(path, *Biome.configs), None)
    if config and not (settings and prettier) and (biome := project_program(workspace.root, "biome", folder)):
        command: process.Command = [biome, "format", f"--stdin-file-path={workspace.root / path}"]
        return Formatter("Biome", partial(_piped, workspace, posixpath.dirname(config), command))
    if prettier and (settings or "prettier" in node_dependencies(snapshot, path)):
        top = posixpath.dirname(next(snapshot.above(path, ".prettierignore"), ""))
        return Formatter("Prettier", partial(prettiers.format, prettier, top, path), bool(settings))
    return None


def _within(path: str, changes: list[diff.Hunk], text: str, wanted: str) -> Iterator[Edit]:
    """The formatter's edits to changed lines, and to the blank lines that border a change."""
    old, new = diff.lines(text), diff.lines(wanted)
    touched = {line for change in changes for line in change.new}
    for change in changes:
        for side in (range(change.new.start - 1, -1, -1), range(change.new.stop, len(old))):
            for line in side:
                if old[line].strip():
                    break
                touched.add(line)
    borders = {edge for change in changes for edge in (change.new.start, change.new.stop)}
    starts = [0, *accumulate(map(len, old))]
    for was, now in (part for hunk in diff.hunks(text, wanted) for part in _parts(hunk, old, new)):
        lines = "".join(new[now.start : now.stop])
        inside = touched.issuperset(was) if was else was.start in borders or was.start in touched
        if inside and lines != text[starts[was.start] : starts[was.stop]]:
            yield Edit(path, starts[was.start], starts[was.stop], lines)


def _parts(hunk: diff.Hunk, old: list[str], new: list[str]) -> list[diff.Hunk]:
    """A hunk cut wherever a line starts at the same place in the code on both sides."""

    def starts(lines: list[str], span: range) -> dict[int, int]:
        sizes = [len(LAYOUT.sub("", lines[line])) for line in span]
        return {at: line for line, at, size in zip(span, accumulate(sizes, initial=0), sizes, strict=False) if size}

    left, right = starts(old, hunk.old), starts(new, hunk.new)
    cuts = [(line, right[at]) for at, line in left.items() if at in right]
    edges = [(hunk.old.start, hunk.new.start), *cuts, (hunk.old.stop, hunk.new.stop)]
    return [diff.Hunk(range(a, b), range(c, d)) for (a, c), (b, d) in pairwise(edges)]
