"""Write an import where and how the file would: merged, in its section, and below what must come first."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from clinic.analyzers.python.ruff_config import ruff_config
from clinic.code import syntax
from clinic.fixers.lines import indentation, line_end, line_start
from clinic.fixers.protocol import Context
from clinic.fixers.python.library import is_standard
from clinic.fixers.python.modules import Modules, modules_for
from clinic.fixers.python.outline import Import, outline
from clinic.fixers.python.paths import stem
from clinic.records import Edit

LINE_LENGTH = 88
MOST_NEIGHBOURS = 12


def spelled(modules: Modules, path: str, key: str) -> str:
    """A module's name, relative where this file, or else the files beside it, would write it so."""
    for one in modules.outline(path).imports:
        if one.name and modules.resolve(path, one.module) == key:
            return one.module
    absolute = modules.dotted(path, key)
    if key not in modules.files:
        return absolute
    dots, package = relative(path, key), modules.dotted(path, path).partition(".")[0]
    inside = absolute.partition(".")[0] == package and "/" in path
    return dots if inside and _prefers_relative(modules, path, upward=dots.startswith("..")) else absolute


def relative(path: str, key: str) -> str:
    here, there = path.split("/")[:-1], stem(key).split("/")
    shared = next(n for n in range(len(here), -1, -1) if here[:n] == there[:n])
    return "." * (len(here) - shared + 1) + ".".join(there[shared:])


def _prefers_relative(modules: Modules, path: str, *, upward: bool) -> bool:
    folder = path.rpartition("/")[0]
    beside = [source for source in modules.search.sources if source.path.rpartition("/")[0] == folder]
    for sources in ([modules.snapshot.source(path)], beside[:MOST_NEIGHBOURS]):
        votes = Counter[bool]()
        for source in sources:
            for one in (one for one in outline(source).imports if not one.is_local):
                key = modules.resolve(source.path, one.module)
                if key in modules.files and key.startswith(f"{folder}/") != upward:
                    votes[one.module.startswith(".")] += 1
        if votes:
            return votes[True] > votes[False]
    return not upward and any(one.module.startswith("..") for one in modules.outline(path).imports)


def add_import(context: Context, path: str, wanted: Sequence[Import], before: int, typing_only: bool = False) -> Edit:
    """Add names from one module, above the offset `before`. A `typing_only` one needs such a block to be there."""
    modules, text = modules_for(context, path), context.snapshot.text(path)
    present = [
        one
        for one in modules.outline(path).imports
        if one.statement[1] <= before and len(one.blocks) == typing_only == one.is_typing_only
    ]
    statements = [list(names) for _, names in groupby(present, key=lambda one: one.statement)]
    wanted, first = sorted(wanted, key=_name_order), wanted[0]
    same = [names for names in statements if first.name and names[0].name and names[0].module == first.module]
    same = [names for names in same if not names[0].lazy]
    plain = [names for names in same if not any(one.alias not in (None, one.name) or one.name == "*" for one in names)]
    if plain and not first.alias and all(one.alias for one in plain[0]):  # `X as X` marks a re-export.
        listed = modules.outline(path).listed
        wanted = [Import(one.module, one.name, one.name) if one.name in listed else one for one in wanted]
    one_a_line = len(plain) > 1 and all(len(names) == 1 for names in plain)
    width = _line_length(context, path)
    if plain and not one_a_line and not first.alias and (merged := _merge(path, text, plain[0], wanted, width)):
        return merged
    indent = indentation(text, present[0].statement[0]) if present else ""
    groups = [[one] for one in wanted] if one_a_line or not first.name else [wanted]
    lines = "".join(f"{indent}{_statement(group, indent, width)}\n" for group in groups)
    if not statements:
        return _first_import(path, text, lines)
    return _beside(modules, path, [names[0] for names in statements], first, lines)


def exclusive(text: str, edits: Sequence[Edit]) -> tuple[Edit, ...]:
    """An import that opens a section takes in the next character, so that others collide with it and join it later."""
    first = edits[0]
    opens = first.text.endswith("\n\n") or first.text.startswith("\n\n") or first.text[0] == first.text[-1] == "\n"
    if len(edits) > 1 or not opens or first.end == len(text):
        return tuple(edits)
    return (Edit(first.path, first.start, first.end + 1, first.text + text[first.end]),)


def _line_length(context: Context, path: str) -> int:
    config = ruff_config(context.snapshot, path) or next(context.snapshot.above(path, "pyproject.toml"), None)
    found = config and re.search(r"^line-length *= *(\d+)", context.snapshot.text(config), re.MULTILINE)
    return int(found[1]) if found else LINE_LENGTH


def _name_order(one: Import) -> tuple[int, str]:
    name = one.name or one.module
    return 0 if name.isupper() and len(name) > 1 else 1 if name[0].isupper() else 2, name.lower()


def _statement(names: Sequence[Import], indent: str, width: int) -> str:
    line = ", ".join([str(names[0]), *(one.item for one in names[1:])])
    if len(indent + line) <= width or not names[0].name:
        return line
    step = "\t" if "\t" in indent else "    "
    items = "".join(f"{indent}{step}{one.item},\n" for one in names)
    return f"from {names[0].module} import (\n{items}{indent})"


def _merge(path: str, text: str, names: list[Import], wanted: Sequence[Import], width: int) -> Edit | None:
    """None where a comment on the statement would come to speak for the new names too."""
    start, end = names[0].statement
    line = text[line_start(text, start) : line_end(text, start)]
    if "#" in line:
        return None
    items = [one.item for one in wanted]
    later = next((one for one in names if _name_order(one) > _name_order(wanted[0])), None)
    at = later.span[0] if later else names[-1].span[1]
    own_lines = all(not text[line_start(text, one.span[0]) : one.span[0]].strip() for one in names)
    if "\n" not in text[start:end] and (len(wanted) > 1 or len(", ".join([line, *items])) > width):
        merged = sorted([*names, *wanted], key=_name_order)
        return Edit(path, start, end, _statement(merged, indentation(text, start), width))
    separator = f",\n{indentation(text, at)}" if own_lines and text[end - 1] == ")" else ", "
    if not later and "\n" in separator and text[at] == ",":
        at = line_end(text, at)
        return Edit(path, at, at, f"{separator[1:]}{separator.join(items)},")
    return Edit(path, at, at, separator.join([*items, ""] if later else ["", *items]))


def _beside(modules: Modules, path: str, statements: list[Import], new: Import, lines: str) -> Edit:
    text = modules.snapshot.text(path)

    def order(one: Import) -> tuple[int, bool, int, str]:
        name = one.module.lstrip(".")
        level = len(one.module) - len(name)
        section = 4 if level else 0 if name == "__future__" else 1 if is_standard(name) else 2
        return 3 if section == 2 and modules.is_own(path, name) else section, bool(one.name), -level, name.lower()

    # Imports further down, below other code, are there for a reason of their own.
    code = min((one.start for one in modules.outline(path).definitions.values() if one.shape != "variable"), default=0)
    statements = [one for one in statements if one.statement[0] < code] or statements
    statements = [one for one in statements if not one.lazy] or statements
    section = [one for one in statements if order(one)[0] == order(new)[0]]
    gap = "" if section else "\n"
    if earlier := [one for one in section or statements if order(one) <= order(new)]:
        at = line_end(text, earlier[-1].statement[1])
        return Edit(path, at, at, f"\n{gap}{lines[:-1]}")
    at = line_start(text, (section or statements)[0].statement[0])
    return Edit(path, at, at, lines + gap)


def _first_import(path: str, text: str, lines: str) -> Edit:
    """Below the docstring, or else below the comments that head the file."""
    nodes = syntax.parse(path, text).children()
    first = next((node for node in nodes if node.kind() != "comment"), None)
    start, end = syntax.span(first) if first else (len(text), len(text))
    if first and [child.kind() for child in first.children()] in (["string"], ["concatenated_string"]):
        at = min(line_end(text, end) + 1, len(text))
    else:
        head = re.match(r"(?s:.*\n\n)|(?:(?:#!|#.*(?:coding[:=]|(?i:copyright|licen[cs]e))).*\n)*", text[:start])
        at = len(head[0].rstrip("\n")) + 1 if head and head[0].strip() else 0
    rest = text[at:].lstrip("\n")
    blank = 2 if re.match(r"(#.*\n)*(def |class |async |@)", rest) else 1
    return Edit(path, at, at, "\n" * bool(at) + lines + "\n" * (blank - (len(text) - at - len(rest))))
