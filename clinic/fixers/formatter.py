"""Edited lines follow the project's formatter, where it has chosen one."""

import posixpath
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path

from clinic import diff, process
from clinic.analyzers.external.runners import has_hook, pinned_program
from clinic.analyzers.ruff import ruff_config
from clinic.code.projects import node_dependencies, node_packages, toml_table
from clinic.errors import ClinicError
from clinic.fixers.protocol import Context
from clinic.languages import language_of
from clinic.records import Edit, Fix
from clinic.source import Source, splice
from clinic.workspace.environment import project_program
from clinic.workspace.snapshot import Snapshot, differing

SCRIPT_ENDINGS = (".js", ".cjs", ".mjs", ".ts", ".cts", ".mts")
PRETTIER_FILES = (
    *(f".prettierrc{ending}" for ending in ("", ".json", ".json5", ".yaml", ".yml", ".toml", *SCRIPT_ENDINGS)),
    *(f"prettier.config{ending}" for ending in SCRIPT_ENDINGS),
)
LAYOUT = re.compile(r"""[\s"'(),;\\]""")  # What a formatter adds and removes.


@dataclass(frozen=True)
class Formatter:
    name: str
    command: process.Command  # It reads the file from standard input.
    folder: str
    stated: bool = True  # If not, only a file that already followed it shows that the project uses it.


def formatting(context: Context, original: Snapshot) -> list[Fix]:
    """One fix for each file in which the lines that differ from `original` do not follow the formatter."""
    snapshot = context.snapshot
    edited = sorted(path for path in differing(original.files, snapshot.files) if language_of(path))
    paths = [path for path in edited if path in original.files and path in snapshot.files]
    with ThreadPoolExecutor(4) as pool:
        return list(filter(None, pool.map(partial(_fix, context, original), paths)))


def _fix(context: Context, original: Snapshot, path: str) -> Fix | None:
    before, text = original.text(path), context.snapshot.text(path)
    with suppress(ClinicError):  # A formatter that fails costs only the layout.
        choose = _python if language_of(path) == "python" else _scripts
        if not (formatter := choose(context, path)):
            return None
        run = partial(_format, context, formatter, path)
        if (wanted := run(text)) == text or not (formatter.stated or run(before) == before):
            return None
        edits = tuple(_within(path, diff.hunks(before, text), text, wanted))
        # Part of a reformatting, such as one line's indent, can change the meaning. Then it formats differently.
        if edits and ((result := splice(text, edits)) == wanted or run(result) == wanted):
            return Fix((), edits, "formatter", f"follows {formatter.name}", native=True)
    return None


def _format(context: Context, formatter: Formatter, path: str, text: str) -> str:
    workspace = context.workspace
    folder, timeout = workspace.root / formatter.folder, workspace.project.settings.timeout
    done = process.run(formatter.command, folder, stdin=text.encode(), timeout=timeout)
    if done.returncode or not done.stdout.strip():
        raise process.crashed(formatter.name, done.stderr)
    return Source(f"{path}.formatted", done.stdout).text


def _python(context: Context, path: str) -> Formatter | None:
    snapshot, workspace, folder = context.snapshot, context.workspace, posixpath.dirname(path)
    config, named = ruff_config(snapshot, path), f"--stdin-filename={workspace.root / path}"
    prefix = ("tool", "ruff") if config and config.endswith("pyproject.toml") else ()
    stated = has_hook(snapshot, "ruff-format") or bool(
        config and toml_table(snapshot, config, *prefix, "format") is not None
    )
    tables = (toml_table(snapshot, found, "tool", "black") for found in snapshot.above(path, "pyproject.toml"))
    black = next((table for table in tables if table is not None), None)
    if not stated and (black is not None or has_hook(snapshot, "black")):
        program = pinned_program(workspace, snapshot, "black", folder)
        # For standard input, black heeds only `force-exclude`.
        left_out = [str((black or {}).get(key, "")).strip() for key in ("exclude", "extend-exclude", "force-exclude")]
        either = "|".join(f"(?x:{pattern}\n)" for pattern in left_out if pattern)
        options = [f"--force-exclude={either}"] if either else []
        return Formatter("black", [program, "--quiet", *options, named, "-"], "") if program else None
    if not (config or stated):
        return None
    ruff = pinned_program(workspace, snapshot, "ruff", folder) or process.bundled("ruff")
    return Formatter("ruff format", [ruff, "format", "--no-cache", "--force-exclude", named, "-"], "", stated)


def _scripts(context: Context, path: str) -> Formatter | None:
    snapshot, root = context.snapshot, context.workspace.root
    packages = snapshot.derived(node_packages)
    keyed = (p for p in snapshot.above(path, "package.json") if "prettier" in packages.get(posixpath.dirname(p), {}))
    settings = next(snapshot.above(path, *PRETTIER_FILES), None) or next(keyed, None)
    program: Path | None = project_program(root, "prettier", posixpath.dirname(path))
    biome = next(snapshot.above(path, "biome.json", "biome.jsonc"), None)
    if biome and not (settings and program) and (own := project_program(root, "biome", posixpath.dirname(path))):
        return Formatter("Biome", [own, "format", f"--stdin-file-path={root / path}"], posixpath.dirname(biome))
    if program and (settings or "prettier" in node_dependencies(snapshot, path)):
        folder = posixpath.dirname(next(snapshot.above(path, ".prettierignore"), ""))
        return Formatter("Prettier", [program, f"--stdin-filepath={root / path}"], folder, bool(settings))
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
