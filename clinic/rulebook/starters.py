"""The rules that ship with clinic. Parsing YAML is slow, so a run parses only those that its findings call for."""

import re
from functools import cache, lru_cache
from pathlib import Path

from clinic.rulebook.rule import Rule, rules_in


def starter_folder() -> Path:
    package = Path(__file__).parent.parent
    return folder if (folder := package / "starter-rules").is_dir() else package.parent / "rules"


def _files() -> list[Path]:
    return sorted(file for name in ("python", "typescript") for file in (starter_folder() / name).glob("*.yml"))


def starter_ids() -> list[str]:
    return [file.stem for file in _files()]


@cache
def _starter_texts() -> dict[str, str]:
    return {file.as_posix(): file.read_text("utf-8") for file in _files()}


@lru_cache(maxsize=1024)
def starter_rules(rule: str, message: str) -> list[Rule]:
    """Those that answer a finding. A glance at the text spares parsing most of the others."""
    likely = (path for path, text in _starter_texts().items() if rule in text and re.search(glance(text), message))
    return [one for path in likely for one in _starter_file(path) if one.speaks_to(rule, message)]


def glance(text: str) -> str:
    """A rule file's `finding-message`, where it is written on one line. Otherwise the pattern that matches all."""
    found = re.search(r"\n  finding-message: (?:'(.*)'|([\w^][^#\n]*))\n", text)
    return (found[2] or found[1].replace("''", "'")) if found else ""


def all_starter_rules() -> list[Rule]:
    return [rule for path in _starter_texts() for rule in _starter_file(path)]


@cache
def _starter_file(path: str) -> list[Rule]:
    from clinic.rulebook import yaml

    return rules_in(yaml.load(_starter_texts()[path], path), path, "starter")
