"""Token Clinic's folder: its routing becomes the user's ladder, and its rules go through the gate."""

import json
import re
from pathlib import Path
from typing import Any

from clinic.analyzers.checker import Checker
from clinic.errors import ClinicError
from clinic.install.plan import Plan
from clinic.learn.adopt import adopt
from clinic.learn.naming import safe_id
from clinic.rulebook.book import QUARANTINE, RULES
from clinic.session import open_session
from clinic.settings import parse_toml, user_config_path

FOLDER = ".tokenclinic"
RUNGS = {"mechanical": "cheap", "semantic": "mid", "architectural": "top"}


def convert(plan: Plan) -> None:
    """The folder itself stays. One bad file holds back no other."""
    folder = plan.project.root / FOLDER
    if not folder.is_dir():
        raise ClinicError(f"this project has no {FOLDER} folder")
    with open_session(plan.project) as checker:
        for file in (*folder.glob("routing.json"), *sorted(folder.glob("rules/*.json"))):
            try:
                if file.parent == folder:
                    set_models(plan, _read(file))
                else:
                    _rule(plan, checker, {"id": file.stem} | _read(file))
            except ClinicError as error:
                plan.failures.append(ClinicError(f"{plan.name(file)} was not converted: {error.message}", error.cure))


def _read(file: Path) -> dict[str, Any]:
    try:
        return {**json.loads(file.read_bytes())}
    except (ValueError, TypeError, RecursionError) as error:
        raise ClinicError(f"it is not a JSON object ({error})", "Correct it.") from None


def set_models(plan: Plan, routing: dict[str, Any]) -> None:
    """A repository cannot choose models for clinic, so they go to the user's config, where it has not chosen yet."""
    path = user_config_path().as_posix()
    text = plan.text(path)
    config = parse_toml(text.encode(), path)
    if not isinstance(chosen := config.get("model", {}), dict):
        raise ClinicError(f"`model` in {path} is not a table", "Correct it.")
    wanted = {rung: _model(routing[level]) for level, rung in RUNGS.items() if level in routing}
    for rung in (rung for rung in wanted if chosen.get(rung, wanted[rung]) != wanted[rung]):
        plan.notes.append(f"Your config keeps {chosen[rung]} as `{rung}`, where Token Clinic had {wanted[rung]}.")
    if not (lines := "".join(f'\n{rung} = "{model}"' for rung, model in wanted.items() if rung not in chosen)):
        return
    heading = re.search(r"^\s*\[ *model *\].*", text, re.MULTILINE)
    at, addition = (heading.end(), lines) if heading else (len(text), "\n" * bool(text) + f"[model]{lines}\n")
    try:
        sound = parse_toml((text[:at] + addition + text[at:]).encode(), path) == config | {"model": wanted | chosen}
    except ClinicError:
        sound = False
    if not sound:
        raise ClinicError(f"{path} has no plain [model] heading", f"Add these to its `model` table:{lines}")
    plan.edit(path, at, at, addition)
    plan.notes.append(f"The models in {path} hold for all your projects, whenever you ask for the model lane.")


def _model(name: object) -> str:
    if not (isinstance(name, str) and re.fullmatch(r"[\w.-]+(/[\w.:/-]+)?", name)):
        raise ClinicError(f"{name!r} is not a model's id", "Correct it.")
    return f"openrouter:{name}" if "/" in name else name


def _rule(plan: Plan, checker: Checker, old: dict[str, Any]) -> None:
    if any(plan.text(f"{folder}{safe_id(str(old['id']))}.yml") for folder in (RULES, QUARANTINE)):
        return
    document = {key: old[key] for key in ("id", "language", "severity", "message", "rule", "fix") if old.get(key)}
    document |= {"language": str(document["language"]).lower()} if "language" in document else {}
    document |= {"metadata": {"origin": {"from": "Token Clinic"}}}
    files, refusal = adopt(checker, document, _cases(old, "negative"), _cases(old, "positive"))
    for path, data in files.items():
        if not plan.text(path):
            plan.put(path, data)
    if refusal:
        plan.notes.append(f"The rule {old['id']} goes to quarantine, as {refusal.reason}.")


def _cases(old: dict[str, Any], side: str) -> list[str]:
    cases = old["fixtures"].get(side) if isinstance(old.get("fixtures"), dict) else None
    return list(map(str, cases)) if isinstance(cases, list) else []
