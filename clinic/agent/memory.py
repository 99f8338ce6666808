"""What the hooks of one session remember between events. Losing it costs no more than one turn's check."""

import hashlib
import json
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from clinic.workspace.files import locked, replace
from clinic.workspace.project import user_cache

KEPT = 30 * 86400  # Seconds, which is also how long Claude Code keeps a transcript.

Originals = dict[str, str | None]  # Earlier bytes, as Latin-1, by absolute path. None where there was no file.


class Injected(NamedTuple):
    at: str
    agent: str
    event: str
    tokens: int


@dataclass
class Memory:
    pending: dict[str, Originals] = field(default_factory=dict)  # Before each batch of tool calls that is running.
    turn: Originals = field(default_factory=dict)  # Before the turn's first edit of each file.
    seen: dict[str, str] = field(default_factory=dict)  # Each one's content id, as the agent left it.
    prompt: str = ""  # The id of the last prompt under which a file was edited.
    waiting: bool = False  # That turn stopped while a subagent was still at work.
    blocked: bool = False
    told: list[str] = field(default_factory=list)  # Findings, each for one agent, in this turn.
    repaired: list[str] = field(default_factory=list)  # Findings, once for each time, in this turn.
    warned: list[str] = field(default_factory=list)  # Faults, in this session.
    injected: list[Injected] = field(default_factory=list)
    billed: dict[str, list[float]] = field(default_factory=dict)  # What the ledger already has of each sum.

    def end_turn(self) -> None:
        self.turn, self.seen, self.told, self.repaired = {}, {}, [], []
        self.waiting = self.blocked = False

    def is_news(self, warning: str) -> bool:
        if news := warning not in self.warned:
            self.warned.append(warning)
        return news


def _folder() -> Path:
    return user_cache() / "sessions-1"


@contextmanager
def remembered(session: str) -> Iterator[Memory]:
    """Hooks run in parallel, so they take turns here."""
    folder = _folder() / hashlib.sha256(ascii(session).encode()).hexdigest()[:16]
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with locked(folder / "lock"):
        memory = Memory()
        with suppress(OSError, ValueError, TypeError):
            memory = Memory(**json.loads((folder / "memory.json").read_bytes()))
        memory.injected = list(map(Injected._make, memory.injected))
        try:
            yield memory
        finally:
            replace(folder / "memory.json", json.dumps(vars(memory)).encode())


def forget_old_sessions() -> None:
    for folder in _folder().iterdir():
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - KEPT:
                shutil.rmtree(folder)
