"""Which files an agent edited, and what they held before. Changes that anyone else makes are left alone."""

import glob
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from clinic.agent.event import Event
from clinic.agent.memory import Memory, Originals
from clinic.languages import NOTEBOOK, PYTHON, SCRIPTS
from clinic.workspace.snapshot import blob_id

CHECKED = PYTHON + SCRIPTS + NOTEBOOK
MOST = 200  # Files for one command.
WORD = re.compile(r"[^\s'\"`;|&<>()=,]+")
QUOTED = re.compile(r"(?=[\"']([^\"'\n]{1,250})[\"'])")


def named_files(text: str, cwd: Path) -> list[Path]:
    """Every path that a command or a brief may mean, whether or not it exists."""
    folders = [cwd, *(cwd / name for name in re.findall(r"\bcd +[\"']?([^\s'\";|&)]+)", text)[:5])]
    words = (word.rstrip(".:") for word in dict.fromkeys([*WORD.findall(text), *QUOTED.findall(text)]))
    names = (word for word in words if len(word) <= 250 and re.search(r"\.\w{1,8}$", word))
    return list(dict.fromkeys(path for name in names for folder in folders for path in _expanded(folder, name)))


def _expanded(folder: Path, name: str) -> Iterator[Path]:
    yield folder / name
    if "*" in name and not os.path.isabs(name):
        yield from (folder / found for found in islice(glob.iglob(name, root_dir=folder), MOST))


def touched(event: Event) -> list[str]:
    """The source files that a tool call may change, where they lie in the folders that the agent works in."""
    cwd = Path(event.cwd)
    if event.tool_name == "Bash":
        paths = named_files(event.argument("command"), cwd)
    else:
        paths = [cwd / (event.argument("file_path") or event.argument("notebook_path"))]
    homes = [folder.resolve() for folder in (cwd, Path(os.environ.get("CLAUDE_PROJECT_DIR") or cwd))]
    sources = (path.resolve() for path in paths if path.name.endswith(CHECKED))
    return [str(path) for path in sources if any(map(path.is_relative_to, homes))][:MOST]


def content(path: str) -> str | None:
    return Path(path).read_bytes().decode("latin-1") if os.path.isfile(path) else None


def _content_id(text: str | None) -> str:
    return "" if text is None else blob_id(text.encode("latin-1"))


def note_before(event: Event, memory: Memory) -> None:
    for path in touched(event):
        memory.pending.setdefault(event.batch, {}).setdefault(path, content(path))


def note_after(event: Event, memory: Memory) -> None:
    """For an edit that no earlier hook saw coming."""
    for path in touched(event) if event.tool_name != "Bash" else ():
        memory.pending.setdefault(event.batch, {}).setdefault(path, _original(event, path))


def _original(event: Event, path: str) -> str | None:
    """What the tool's result says that the file held, or else the file with the edit reversed."""
    old, new = event.argument("old_string"), event.argument("new_string")
    text = event.tool_response.get("originalFile") if isinstance(event.tool_response, dict) else None
    if text is None and new and os.path.isfile(path):
        text = Path(path).read_text("utf-8", "replace").replace(new, old, 1)
    return text.encode(errors="replace").decode("latin-1") if isinstance(text, str) else None


def take_edits(event: Event, memory: Memory) -> Originals:
    """The files that this agent's tool calls did change. They join the turn's."""
    pending = memory.pending.pop(event.batch, {})
    edits = {path: before for path, before in pending.items() if before != content(path)}
    if edits and event.prompt_id != memory.prompt:  # An interrupted turn is resumed; the user may have been at work.
        found = {path: _content_id(edits[path] if path in edits else content(path)) for path in memory.turn}
        memory.turn = {path: before for path, before in memory.turn.items() if found[path] == memory.seen.get(path)}
        memory.prompt, memory.blocked = event.prompt_id, False
    memory.turn = edits | memory.turn
    return edits


def note_seen(memory: Memory, paths: list[str]) -> None:
    memory.seen |= {path: _content_id(content(path)) for path in paths}
