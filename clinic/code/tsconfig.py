"""A snapshot's TypeScript projects: their options, and which files each one owns."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from clinic.languages import JAVASCRIPT
from clinic.workspace.snapshot import Snapshot

NAMES = ("tsconfig.json", "jsconfig.json")
STRING = r'"(?:\\.|[^"\\\n])*"'
COMMENT = re.compile(rf"({STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
TRAILING_COMMA = re.compile(rf"({STRING})|,(?=\s*[}}\]])")


def parse_jsonc(text: str) -> dict[str, Any]:
    """A JSON object that may hold comments and trailing commas. Raises ValueError."""
    try:
        value = json.loads(TRAILING_COMMA.sub(r"\1", COMMENT.sub(r"\1", text)).strip() or "{}")
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(value, dict):
        raise ValueError("it holds no object")
    return value


def join(folder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, path.replace("\\", "/")))
    return "" if joined == "." else joined


@dataclass
class TsConfig:
    """One config with all that it extends. Its paths are relative to the project's root."""

    path: str
    options: dict[str, Any] = field(default_factory=dict)
    lists: dict[str, list[str]] = field(default_factory=dict)  # files, include and exclude.
    references: list[str] = field(default_factory=list)
    paths_base: str = ""  # The folder of the config that set `paths`.
    chain: dict[str, str] = field(default_factory=dict)  # The text of each file read.
    error: str = ""

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    @cached_property
    def aliases(self) -> dict[str, list[str]]:
        """`paths`, with targets from the root. `baseUrl` appears as the pattern `*`."""
        base = self.options.get("baseUrl", self.paths_base)
        table = _typed(self.options.get("paths"), dict)
        found = {key: [self.locate(base, target) for target in _texts(targets)] for key, targets in table.items()}
        if "baseUrl" in self.options:
            found.setdefault("*", []).append(join(base, "*"))
        return found

    def locate(self, folder: str, path: str) -> str:
        own = path.startswith("${configDir}")
        return join(self.folder, path.replace("${configDir}", ".")) if own else join(folder, path)

    def includes(self, path: str) -> bool:
        if path in self.lists.get("files", ()):
            return True
        if path.endswith(JAVASCRIPT) and not self.options.get("allowJs", self.options.get("checkJs")):
            return False
        include, exclude = self._patterns
        return bool(include.fullmatch(path)) and not exclude.match(path)

    @cached_property
    def _patterns(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        include = self.lists.get("include", [] if "files" in self.lists else [self.folder])
        exclude = self.lists.get(
            "exclude", [self.options[k] for k in ("outDir", "declarationDir") if k in self.options]
        )
        folders = [p if re.search(r"[.*?]", posixpath.basename(p)) else posixpath.join(p, "**/*") for p in include]
        return _globs(tuple(folders), r"(?!\.)", ""), _globs(tuple(exclude), "", "(?:/|$)")


@lru_cache(maxsize=512)
def _globs(patterns: tuple[str, ...], guard: str, end: str) -> re.Pattern[str]:
    """`guard` keeps a wildcard from matching a hidden name."""
    choices = []
    for pattern in patterns:
        choice = ""
        for part in pattern.split("/"):
            name = re.escape(part).replace(r"\*", "[^/]*").replace(r"\?", "[^/]")
            choice += f"(?:{guard}[^/]+/)*" if part == "**" else f"{guard if part[:1] in '*?' else ''}{name}/"
        choices.append(choice[:-1] if choice.endswith("/") else f"{choice}[^/]+")
    return re.compile(f"(?:{'|'.join(choices) or '(?!)'}){end}")


def _typed(value: object, shape: type[Any]) -> Any:
    return value if isinstance(value, shape) else shape()


def _texts(value: object) -> list[str]:
    return [item for item in _typed(value, list) if isinstance(item, str)]


class TsProjects:
    """The compiler stays the judge of what a program holds; this decides which program to ask about a file."""

    def __init__(self, snapshot: Snapshot, root: Path) -> None:
        self._snapshot, self._root = snapshot, root
        self.configs: dict[str, TsConfig] = {}
        self._owners: dict[str, TsConfig | None] = {}
        waiting = [path for path in snapshot.ending(NAMES) if posixpath.basename(path) in NAMES]
        while waiting:
            if (path := waiting.pop()) not in self.configs:
                self.configs[path] = config = TsConfig(path, {"allowJs": True} if path.endswith(NAMES[1]) else {})
                self._extend(config, path)
                waiting += [reference for reference in config.references if reference in snapshot.files]
        self._by_folder = defaultdict(list)
        for config in self.configs.values():
            self._by_folder[config.folder].append(config)

    def owner(self, path: str) -> TsConfig | None:
        """The nearest project that includes the file, as an editor would choose it."""
        if path not in self._owners:
            candidates = (*self.around(path), *self.configs.values())
            self._owners[path] = next((config for config in candidates if config.includes(path)), None)
        return self._owners[path]

    def beside(self, config: TsConfig) -> list[TsConfig]:
        """The projects in its folder, itself included."""
        return self._by_folder[config.folder]

    def nearest(self, path: str) -> TsConfig | None:
        """The owner, or else a project that might import the file."""
        return self.owner(path) or next(self.around(path), None)

    def around(self, path: str) -> Iterator[TsConfig]:
        """The projects in the folders above a file, nearest first, each after those that it refers to."""
        seen: set[str] = set()

        def visit(name: str) -> Iterator[TsConfig]:
            if name in self.configs and name not in seen:
                seen.add(name)
                for reference in self.configs[name].references:
                    yield from visit(reference)
                yield self.configs[name]

        for name in self._snapshot.above(path, *NAMES):
            yield from visit(name)

    def _extend(self, config: TsConfig, path: str) -> None:
        config.chain[path] = text = self._read(path) or ""
        try:
            table = parse_jsonc(text)
        except ValueError as error:
            config.error = f"{path} is not valid JSON: {error}"
            return
        folder, extends = posixpath.dirname(path), table.get("extends")
        for name in [extends] if isinstance(extends, str) else _texts(extends):
            if (parent := self._find(folder, name)) and parent not in config.chain:
                self._extend(config, parent)
        options = dict(_typed(table.get("compilerOptions"), dict))
        for key in options.keys() & {"baseUrl", "outDir", "declarationDir", "rootDir"}:
            options[key] = config.locate(folder, _typed(options[key], str))
        config.options |= options
        config.paths_base = folder if "paths" in options else config.paths_base
        for key in table.keys() & {"files", "include", "exclude"}:
            config.lists[key] = [config.locate(folder, item) for item in _texts(table[key])]
        if path == config.path:
            items = (_typed(item, dict) for item in _typed(table.get("references"), list))
            named = (join(folder, _typed(item.get("path"), str)) for item in items)
            config.references = [name if name.endswith(".json") else join(name, NAMES[0]) for name in named]

    def _find(self, folder: str, name: str) -> str | None:
        shelves = [above / "node_modules" for above in (self._root / folder, *(self._root / folder).parents)]
        for base in [self._root / folder] if name.startswith((".", "/")) else shelves:
            for file in (base / name, base / f"{name}.json", base / name / NAMES[0]):
                with suppress(OSError, ValueError):  # No file can have this name, which tsc will report.
                    real = file.resolve()
                    path = (real.relative_to(self._root) if real.is_relative_to(self._root) else real).as_posix()
                    if self._read(path) is not None:
                        return path
        return None

    def _read(self, path: str) -> str | None:
        if path in self._snapshot.files:
            return self._snapshot.text(path)
        file = self._root / path
        return file.read_text("utf-8-sig", "replace") if file.is_file() else None
