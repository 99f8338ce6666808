"""The rules of a snapshot: `.clinic/rules/`, and those that its `sgconfig.yml` names."""

import json
import posixpath
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from clinic import __version__
from clinic.errors import ClinicError
from clinic.rulebook.grammars import grammar_named, grammar_of
from clinic.rulebook.rule import Document, Home, Rule, rules_in
from clinic.rulebook.starters import starter_ids
from clinic.settings import matches
from clinic.workspace.files import replace
from clinic.workspace.project import Project
from clinic.workspace.snapshot import Snapshot
from clinic.workspace.workspace import Workspace

RULES, QUARANTINE = ".clinic/rules/", ".clinic/quarantine/"
CONFIGS = ("sgconfig.yml", "sgconfig.yaml")
YAML = (".yml", ".yaml")


@dataclass
class Book:
    rules: list[Rule] = field(default_factory=list)  # Without those that are switched off.
    off: list[Rule] = field(default_factory=list)
    utilities: list[Document] = field(default_factory=list)
    globs: dict[str, tuple[str, ...]] = field(default_factory=dict)  # Files that the project gives another grammar.
    problems: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # All that was read, with content ids.

    def grammar(self, path: str) -> str | None:
        return next((name for name, globs in self.globs.items() if matches(path, globs)), None) or grammar_of(path)


NO_RULES = Book()


def project_book(workspace: Workspace, snapshot: Snapshot) -> Book:
    candidates = snapshot.derived(_candidates)
    if not candidates:
        return NO_RULES
    books = workspace.once(_books)
    if candidates not in books:
        books[candidates] = Reader(workspace.project, snapshot).book()
    return books[candidates]


def _books(_: Workspace) -> dict[object, Book]:
    """Snapshots that hold the same rule files share a book."""
    return {}


def _candidates(snapshot: Snapshot) -> tuple[tuple[str, str], ...]:
    """Every file that a book may be read from."""
    folder = "" if any(name in snapshot.files for name in CONFIGS) else RULES
    return tuple((path, snapshot.files[path]) for path in snapshot.ending(YAML) if path.startswith(folder))


class Reader:
    """Keeps parsed files on disk by content id, since parsing YAML would cost more than a repeat check."""

    def __init__(self, project: Project, snapshot: Snapshot) -> None:
        self._snapshot, self._disabled = snapshot, project.settings.disable
        self._paths = [path for path, _ in snapshot.derived(_candidates)]
        self._cache = project.tree_state / f"rules-{__version__}.json"
        self._known: dict[str, list[Any]] = {}
        with suppress(OSError, ValueError):
            self._known = json.loads(self._cache.read_bytes())
        self._book = Book()

    def book(self) -> Book:
        book, known = self._book, len(self._known)
        homes: dict[str, Home] = {}
        if config := next((name for name in CONFIGS if name in self._paths), None):
            try:
                homes = dict.fromkeys(self._configure(config), "sgconfig")
            except ClinicError as error:
                book.problems.append(error.message)
        homes |= {path: "clinic" for path in self._paths if path.startswith(RULES)}
        seen: dict[str, str] = {}
        for path, home in homes.items():
            try:
                for rule in rules_in(self._documents(path), path, home):
                    if seen.setdefault(rule.id, path) != path:
                        raise ClinicError(f"{path} repeats the id {rule.id} of {seen[rule.id]}")
                    is_off = rule.id in self._disabled or rule.document.get("severity") == "off"
                    (book.off if is_off else book.rules).append(rule)
            except ClinicError as error:
                book.problems.append(error.message)
        if len(self._known) > known:
            with suppress(OSError):
                used = {id: self._known[id] for id in book.files.values() if id in self._known}
                replace(self._cache, json.dumps(used).encode())
        return book

    def _configure(self, path: str) -> list[str]:
        """Take the utilities and globs of an sgconfig, and give its rule files."""
        config: Any = next(iter(self._documents(path)), {})
        try:
            for name, globs in (config.get("languageGlobs") or {}).items():
                if grammar := grammar_named(name):
                    self._book.globs[grammar] = tuple(map(str, globs))
            for utility in self._under(config.get("utilDirs") or []):
                self._book.utilities += self._documents(utility)
            return self._under(config.get("ruleDirs") or [])
        except AttributeError, TypeError:
            raise ClinicError(f"{path} is not a valid ast-grep configuration") from None

    def _under(self, folders: list[str]) -> list[str]:
        if isinstance(folders, str):
            raise TypeError
        found = []
        for folder in folders:
            prefix = f"{posixpath.normpath(folder)}/".removeprefix("./")
            own = [path for path in self._paths if path.startswith(prefix) and path not in CONFIGS]
            if not (prefix == RULES or any(path.startswith(prefix) for path in self._snapshot.files)):
                self._book.problems.append(f"sgconfig.yml names {folder}, which holds none of this project's files")
            found += own
        return found

    def _documents(self, path: str) -> list[Any]:
        id = self._book.files[path] = self._snapshot.files[path]
        if id not in self._known:
            from clinic.rulebook import yaml

            self._known[id] = yaml.load(self._snapshot.text(path), path)
        return self._known[id]


def rule_ids(workspace: Workspace) -> list[str]:
    """Those that `disable` can name."""
    book = project_book(workspace, workspace.worktree)
    return [*(rule.id for rule in (*book.rules, *book.off)), *starter_ids()]
