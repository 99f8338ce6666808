"""A rule's files in a project: in use under `.clinic/rules/`, or with its refusal under `.clinic/quarantine/`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from clinic.errors import ClinicError
from clinic.learn.gate import Candidate, Refusal
from clinic.learn.naming import safe_id
from clinic.redaction import redact
from clinic.rulebook import yaml
from clinic.rulebook.book import QUARANTINE, RULES, YAML
from clinic.rulebook.engine import scan
from clinic.rulebook.rule import Document, Home, Rule, rules_in
from clinic.rulebook.starters import starter_folder
from clinic.source import Source
from clinic.workspace.files import replace
from clinic.workspace.project import Project

TESTS, CONFIG = ".clinic/rule-tests/", ".clinic/sgconfig.yml"
Files = dict[str, bytes]


def stem(rule: Rule) -> str:
    return safe_id(rule.id)


def files_for(candidate: Candidate, refusal: Refusal | None) -> Files:
    """The rule's own file comes first."""
    if refusal:
        return _quarantined_file(candidate, refusal)
    rule = candidate.rule
    documents = [rule.document]
    if rule.grammar == "typescript":  # To plain ast-grep, .tsx is another language.
        bare = {key: value for key, value in rule.document.items() if key != "metadata"}
        twin = rule.tsx or bare | {"id": f"{rule.id}-tsx", "language": "tsx"}
        documents += [] if scan(rules_in([twin], rule.path, "clinic"), {}, candidate.book).invalid else [twin]
    cases, snapshot = _test_paths(rule)
    texts = {
        f"{RULES}{stem(rule)}.yml": yaml.dump(*documents),
        cases: yaml.dump({"id": rule.id, "valid": candidate.valid, "invalid": candidate.invalid}),
        snapshot: candidate.snapshot,
        CONFIG: yaml.dump({"ruleDirs": ["rules"], "testConfigs": [{"testDir": "rule-tests"}]}),
    }
    return {path: text.encode() for path, text in texts.items()}


def _test_paths(rule: Rule) -> tuple[str, str]:
    return f"{TESTS}{stem(rule)}-test.yml", f"{TESTS}__snapshots__/{stem(rule)}-snapshot.yml"


def _quarantined_file(candidate: Candidate, refusal: Refusal) -> Files:
    """One file, which holds the cases too. Of a learned rule that shows something private, only the refusal is kept."""
    rule = candidate.rule
    record: Document = {"check": refusal.check, "reason": refusal.reason}
    record |= {"counter-example": refusal.counter_example} if refusal.counter_example else {}
    document = rule.document
    if refusal.check == "private" and candidate.examples:
        document = {"id": rule.id, "language": rule.grammar, "rule": {}, "metadata": {"origin": rule.origin}}
    else:
        record |= {"valid": candidate.valid, "invalid": candidate.invalid}
    metadata = (document.get("metadata") or {}) | {"quarantine": record}
    document = _redacted(document | {"metadata": metadata})
    return {f"{QUARANTINE}{stem(rule)}.yml": yaml.dump(document).encode()}


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _redacted(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_redacted, value))
    return redact(value) if isinstance(value, str) else value


def require_visible(project: Project) -> None:
    """clinic reads no file that git ignores, so a rule there would be promoted and never run."""
    if project.git and project.git.ignores(f"{RULES}rule.yml"):
        raise ClinicError(f"git ignores {RULES}, so no rule there would run", "Take .clinic out of .gitignore.")


def write(root: Path, files: Mapping[str, bytes]) -> None:
    for path, data in files.items():
        if not (root / path).resolve().is_relative_to(root):
            raise ClinicError(f"{path} leads out of the project", "Replace the link with a folder.")
        if not (path == CONFIG and (root / path).exists()):
            replace(root / path, data)


def move(root: Path, file: Path, candidate: Candidate, refusal: Refusal | None) -> None:
    """Put a person's rule into use or into quarantine, with its comments. A file outside both folders is copied."""
    files = files_for(candidate, refusal)
    place = next(iter(files))
    files[place] = yaml.with_comments(files[place].decode(), _text(file)).encode()
    write(root, files)
    if file != root / place and any(file.is_relative_to(root / folder) for folder in (RULES, QUARANTINE)):
        file.unlink()
        for path in _test_paths(candidate.rule) if refusal else ():
            (root / path).unlink(missing_ok=True)


def _text(file: Path) -> str:
    return Source(file.name, file.read_bytes()).text


def documents_in(file: Path) -> list[Any]:
    return yaml.load(_text(file), file.name)


def read_candidates(file: Path, tests: list[Path], home: Home = "clinic") -> list[Candidate]:
    """The rules in a file, with the cases in their quarantine record or else in one of the `tests` folders."""
    documents, found = documents_in(file), []
    for rule in rules_in(documents, file.as_posix(), home):
        metadata = rule.document.get("metadata") or {}
        cases, snapshot = metadata.pop("quarantine", None), ""
        for folder in tests if not cases else ():
            names = dict.fromkeys((stem(rule), file.stem))
            if test := next((t for name in names for s in YAML if (t := folder / f"{name}-test{s}").is_file()), None):
                cases = next(iter(documents_in(test)), {})
                recorded = folder / "__snapshots__" / test.name.replace("-test.", "-snapshot.")
                snapshot = _text(recorded) if recorded.is_file() else ""
                break
        valid, invalid = (_texts(cases, key) for key in ("valid", "invalid"))
        found.append(Candidate(rule, valid, invalid, snapshot=snapshot))
    return found


def _texts(cases: Any, key: str) -> list[str]:
    items = cases.get(key) if isinstance(cases, dict) else None
    return [str(item) for item in items] if isinstance(items, list) else []


def in_use(root: Path) -> tuple[list[Candidate], list[str]]:
    return _read_all([root / RULES], root / TESTS, "clinic")


def starters() -> tuple[list[Candidate], list[str]]:
    folder = starter_folder()
    return _read_all([folder / "python", folder / "typescript"], folder / "tests", "starter")


def _read_all(folders: list[Path], tests: Path, home: Home) -> tuple[list[Candidate], list[str]]:
    """The rules, and what is wrong with each file that cannot be read."""
    found, problems = [], []
    for file in (file for folder in folders for file in _rule_files(folder)):
        try:
            found += read_candidates(file, [tests], home)
        except ClinicError as error:
            problems.append(error.message)
    return found, problems


def quarantined(root: Path) -> dict[str, str]:
    """The reason for each."""
    reasons = {}
    for file in _rule_files(root / QUARANTINE):
        try:
            reasons[file.stem] = str(documents_in(file)[0]["metadata"]["quarantine"]["reason"])
        except ClinicError, LookupError, TypeError:
            reasons[file.stem] = "no reason is recorded"
    return reasons


def _rule_files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("*") if file.suffix in YAML)
