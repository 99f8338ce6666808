"""clinic's entry in a `.pre-commit-config.yaml`. It is inserted as text, so that no other byte changes."""

import json
import re
import warnings
from textwrap import indent
from typing import Any

from ruamel.yaml import YAML, MappingNode

from clinic.analyzers.external.runners import CONFIG
from clinic.errors import ClinicError
from clinic.install.origin import origin
from clinic.install.plan import Plan

IDS = ("clinic", "clinic-check")
LOCAL = {
    "id": "clinic",
    "name": "clinic",
    "entry": "clinic fix --pre-commit --",
    "language": "system",
    "always_run": True,
    "require_serial": True,
    "stages": ["pre-commit", "pre-merge-commit", "manual"],
}


def config_name(plan: Plan) -> str:
    other = CONFIG.replace(".yaml", ".yml")  # prek reads it too.
    return other if plan.text(other) and not plan.text(CONFIG) else CONFIG


def has_entry(plan: Plan) -> bool:
    path = config_name(plan)
    config = _load(plan.text(path), path)
    try:
        ids = [hook.get("id") for repo in config.get("repos") or () for hook in repo.get("hooks") or ()]
    except AttributeError, TypeError:
        raise ClinicError(f"{path} needs `repos`, a list of tables", "Run `pre-commit validate-config`.") from None
    return any(id in IDS for id in ids)


def add_entry(plan: Plan) -> None:
    """It goes first, as a fixer belongs before formatters."""
    if has_entry(plan):
        return
    path = config_name(plan)
    text = plan.text(path)
    config = _load(text, path)
    repos = config.get("repos") or []
    source = origin()
    entry: dict[str, Any] = {"repo": source.url, "rev": source.commit, "hooks": [{"id": "clinic"}]}
    if source.checkout or not source.url:
        entry = {"repo": "local", "hooks": [LOCAL]}
        plan.needs_clinic_on_path("The hook")
    start, end, addition = _insertion(text, entry)
    try:
        sound = _load(text[:start] + addition + text[end:], path) == config | {"repos": [entry, *repos]}
    except ClinicError, RecursionError:  # An alias can refer to itself.
        sound = False
    if not sound:
        raise ClinicError(f"{path} is laid out in a way that clinic cannot edit", f"Add to `repos`:\n{_block(entry)}")
    plan.edit(path, start, end, addition)


def _load(text: str, path: str) -> Any:
    yaml = YAML(typ="safe", pure=True)
    yaml.allow_duplicate_keys = True  # pre-commit does.
    try:
        with warnings.catch_warnings(action="ignore"):
            return yaml.load(text) or {}
    except Exception as error:  # A bad date, number or directive is not a YAMLError.
        raise ClinicError(f"{path} is not valid YAML: {' '.join(str(error).split())}", "Correct it.") from None


def _insertion(text: str, entry: dict[str, Any]) -> tuple[int, int, str]:
    with warnings.catch_warnings(action="ignore"):
        root = YAML(typ="safe", pure=True).compose(text)
    pairs = root.value if isinstance(root, MappingNode) else []
    found = [(key, value) for key, value in pairs if key.value == "repos"]
    if not found:
        return len(text), len(text), "\n" * (text[-1:] not in "\n") + "repos:\n" + indent(_block(entry), "  ")
    key, repos = found[-1]  # The one that pre-commit reads.
    if repos.value and repos.flow_style:
        at = text.index("[", repos.start_mark.index) + 1
        return at, at, f"{json.dumps(entry)}, "
    line_end = (text + "\n").index("\n", key.end_mark.index)
    if not repos.value:
        rest = re.sub(r"^(\s*:)\s*(\[\s*\]|null|~)", r"\1", text[key.end_mark.index : line_end])
        return key.end_mark.index, line_end, f"{rest}\n{indent(_block(entry), '  ').rstrip()}"
    dash = re.compile(r"^( *)(- +|-$)", re.MULTILINE).search(text, line_end)
    margin, bullet = (dash[1], dash[2].ljust(2)) if dash else ("", "- ")
    return line_end, line_end, "\n" + indent(_block(entry, bullet, margin[key.start_mark.column :]), margin).rstrip()


def _block(entry: dict[str, Any], bullet: str = "- ", nested: str = "  ") -> str:
    """One item of a list, in the file's own indentation."""
    lines = []
    for key, value in entry.items():
        if key == "hooks":
            lines += ["hooks:", *indent(_block(value[0], bullet), nested).splitlines()]
        elif isinstance(value, list):
            lines.append(f"{key}: [{', '.join(value)}]")
        else:
            plain = isinstance(value, str) and re.fullmatch(r"(?![\de]+$)\w[\w ./@+-]*(:[\w./@+-]+)*", value)
            lines.append(f"{key}: {value if plain else json.dumps(value)}")
    return bullet + indent("\n".join(lines), " " * len(bullet)).lstrip() + "\n"
