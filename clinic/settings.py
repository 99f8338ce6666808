"""The repository's settings and the user's own config, read into dataclasses."""

import dataclasses
import os
import re
import tomllib
import types
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

from clinic.errors import ClinicError
from clinic.records import Finding

USER_SECTIONS = ("model", "prices", "agent")


@dataclass(frozen=True)
class VerifySettings:
    command: str = ""
    timeout: float = 600


@dataclass(frozen=True)
class ModelLimits:
    """A repository can lower the user's budgets, and nothing more."""

    budget: float | None = None
    daily_budget: float | None = None


@dataclass(frozen=True)
class SarifTool:
    command: tuple[str, ...]
    files: tuple[str, ...]


@dataclass(frozen=True)
class Settings:
    exclude: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()  # RULE or RULE:PATTERN.
    disable: tuple[str, ...] = ()  # Analyzers and fixers, by name.
    timeout: float = 300
    verify: VerifySettings = VerifySettings()
    model: ModelLimits = ModelLimits()
    sarif: dict[str, SarifTool] = field(default_factory=dict)

    def excludes(self, path: str) -> bool:
        return bool(self.exclude) and matches(path, self.exclude)

    def ignores(self, finding: Finding) -> bool:
        entries = (entry.partition(":") for entry in self.ignore)
        patterns = (where or "**" for name, _, where in entries if name.lower() == finding.rule.lower())
        return matches(finding.path, tuple(patterns))


def matches(path: str, patterns: tuple[str, ...]) -> bool:
    """Match as .gitignore does: a pattern without a slash at any depth, and a folder with all that it holds."""
    return bool(patterns and _compile(patterns).match(path))


@cache
def _compile(patterns: tuple[str, ...]) -> re.Pattern[str]:
    choices = []
    for typed in (pattern.replace("\\", "/") for pattern in patterns):
        pattern, end = typed.rstrip("/"), "/" if typed.endswith("/") else "(?:/|$)"
        *folders, name = (pattern if "/" in pattern else f"**/{pattern}").removeprefix("./").lstrip("/").split("/")
        above = ("(?:.*/)?" if re.fullmatch(r"\*\*+", folder) else f"{_glob(folder)}/" for folder in folders)
        choices.append("".join(above) + _glob(name) + end)
    return re.compile("|".join(choices), re.DOTALL)


def _glob(name: str) -> str:
    return "[^/]*".join(re.escape(part).replace(r"\?", "[^/]") for part in re.split(r"\*+", name))


def project_settings(root: Path) -> Settings:
    if (root / "clinic.toml").is_file():
        return build(Settings, parse_toml((root / "clinic.toml").read_bytes(), "clinic.toml"), "clinic.toml")
    if (root / "pyproject.toml").is_file():
        tools = parse_toml((root / "pyproject.toml").read_bytes(), "pyproject.toml").get("tool", {})
        return build(Settings, tools.get("clinic", {}), "pyproject.toml", "tool.clinic")
    return Settings()


def user_config_path() -> Path:
    folder = os.environ.get("XDG_CONFIG_HOME") or os.environ.get("APPDATA") or Path.home() / ".config"
    return Path(folder, "clinic", "config.toml")


def user_section[T](name: str, shape: type[T]) -> T:
    """One table of the user's own config, which alone may hold keys and endpoints."""
    path = user_config_path()
    table = parse_toml(path.read_bytes(), str(path)) if path.is_file() else {}
    require_known(table, USER_SECTIONS, str(path))
    return build(shape, table.get(name, {}), str(path), name)


def parse_toml(data: bytes, name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise ClinicError(f"{name} is not valid TOML: {error}", f"Correct {name}, saved as UTF-8.") from None


def require_known(names: Iterable[str], known: Iterable[str], where: str, what: str = "key") -> None:
    known = list(known)
    for name in names:
        if name not in known:
            from difflib import get_close_matches

            nearest = get_close_matches(name.lower(), known, 1, 0)[0]
            raise ClinicError(f"{where} has an unknown {what} `{name}`", f"Did you mean `{nearest}`?")


def build[T](shape: type[T], value: Any, file: str, key: str = "") -> T:
    """Check a TOML value against a type and convert it. A dataclass's `a_b` is the key `a-b`."""
    built: T = _build(shape, value, file, key)
    return built


def _build(shape: Any, value: Any, file: str, key: str) -> Any:
    origin, arguments = get_origin(shape), get_args(shape)
    if origin is types.UnionType:
        return _build(arguments[0], value, file, key)
    if dataclasses.is_dataclass(shape) and isinstance(value, dict):
        return _build_table(shape, value, file, key)
    if origin is dict and isinstance(value, dict):
        return {name: _build(arguments[1], item, file, f"{key}.{name}") for name, item in value.items()}
    if origin is tuple and isinstance(value, list):
        return tuple(_build(arguments[0], item, file, key) for item in value)
    if origin is Literal and value in arguments:
        return value
    if shape in (int, float) and type(value) in (int, shape) and 0 <= value < float("inf"):
        return value
    if shape in (str, bool) and type(value) is shape:
        return value
    words = {tuple: "a list", str: "text", bool: "true or false", int: "a whole number", float: "a number, 0 or more"}
    wanted = f"one of {', '.join(arguments)}" if origin is Literal else words.get(origin or shape, "a table")
    raise ClinicError(f"`{key}` in {file} must be {wanted}", f"Correct it in {file}.")


def _build_table(shape: Any, table: dict[str, Any], file: str, key: str) -> Any:
    fields = {field.name.replace("_", "-"): field for field in dataclasses.fields(shape)}
    where = f"[{key}] in {file}" if key else file
    require_known(table, fields, where)
    for name, spec in fields.items():
        if name not in table and spec.default is spec.default_factory is dataclasses.MISSING:
            raise ClinicError(f"{where} lacks `{name}`", f"Add it to {file}.")
    hints = get_type_hints(shape) if table else {}
    names, prefix = {name: fields[name].name for name in table}, f"{key}." if key else ""
    return shape(**{own: _build(hints[own], table[name], file, prefix + name) for name, own in names.items()})
