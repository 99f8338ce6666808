"""What a rule must pass before it may run. `replay.py` holds the part that needs the repository."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from clinic.analyzers.protocol import finding_at
from clinic.languages import language_of
from clinic.learn import probes
from clinic.learn.cases import SUFFIX, records
from clinic.learn.store import Example
from clinic.records import Fix, Kind
from clinic.redaction import find_personal, find_secrets, redact
from clinic.rulebook.book import NO_RULES, Book
from clinic.rulebook.engine import Match, as_yaml, ast_grep, scan
from clinic.rulebook.rule import Rule
from clinic.rulebook.splicing import UNPARSED, spliced
from clinic.source import splice
from clinic.verify.cheating import cheat
from clinic.workspace.snapshot import Snapshot

# Code to which no project could object, with names that no rule could know.
ORDINARY = {
    "python": "import zq\n\n\ndef zr(zs, zt):\n    zu = zq.zv(zs)\n    if zu:\n        zw(zu, zt.zx, zs[zt])\n"
    "    zw(zs)\n    zs.zv()\n    return zw()\n",
    "typescript": "import { zq } from 'zq';\n\nexport function zr(zs: Zs, zt: Zt): Zu {\n  const zu = zq.zv(zs);\n"
    "  if (zu) {\n    zw(zu, zt.zx, zs[zt]);\n  }\n  zw(zs);\n  zs.zv();\n  return zw();\n}\n",
}
KINDS = {kind.value: kind for kind in Kind}
ADDRESS = r"\b[a-z]+://[\w.@:-]+|\b\d{1,3}(?:\.\d{1,3}){3}\b"


@dataclass
class Candidate:
    rule: Rule
    valid: list[str]
    invalid: list[str]
    examples: Sequence[Example] = ()  # The real fixes that it must reproduce.
    held_out: Example | None = None  # One of them, which it was not built from.
    snapshot: str = ""  # ast-grep's record of each rewritten case. The gate makes one where there is none.
    rewritten: str = ""  # The first invalid case after its rewrite. The gate fills it in.
    book: Book = field(default_factory=lambda: NO_RULES)


@dataclass
class Refusal:
    """It quotes real code, and goes into files, pull requests and prompts."""

    check: str
    reason: str
    counter_example: str = ""

    def __post_init__(self) -> None:
        self.reason, self.counter_example = public(self.reason), public(self.counter_example)


def public(text: str) -> str:
    return redact(text, find_personal(text))


def judge(candidate: Candidate, known: Sequence[Example] = ()) -> Refusal | None:
    """The first check that fails. No `known` example may have been fixed in another way than the rule's."""
    return next(_refusals(candidate, known), None)


def _refusals(candidate: Candidate, known: Sequence[Example]) -> Iterator[Refusal]:
    rule, book = candidate.rule, candidate.book
    yield from _private(candidate)
    for why in scan([rule], {}, book).invalid.values():
        yield Refusal("binds" if why.startswith("Undefined meta var") else "loads", f"ast-grep refuses it: {why}")
    answers_types = any(re.fullmatch(r"(?i)TS\d+", name) for name in rule.meta.answers)
    if answers_types or not (rule.meta.answers and is_guarded_by_lint(candidate.examples)):
        for code in ordinary_matches([probes.anywhere(rule)], replace(book, globs={})).values():
            yield Refusal("narrow", "it matches ordinary code, whatever the names", code)
    found = dict(zip(candidate.invalid, probes.matches_in(rule, candidate.invalid, book), strict=True))
    yield from _cases(candidate, found)
    if rule.rewrites:
        yield from _rewrites(candidate, {case: matches[0] for case, matches in found.items()})
        yield from _real_fixes(candidate, known)
    yield from _tested(candidate)


def is_guarded_by_lint(examples: Sequence[Example]) -> bool:
    """A linter's finding names one construct. A type error can be anywhere, so the pattern must say where."""
    return all(example.kind == Kind.LINT for example in examples)


def ordinary_matches(rules: Sequence[Rule], book: Book = NO_RULES) -> dict[Rule, str]:
    texts = {f"a{suffix}": ORDINARY.get(name, ORDINARY["typescript"]) for name, suffix in SUFFIX.items()}
    return {match.rule: match.text for match in scan(rules, texts, book).matches}


def _private(candidate: Candidate) -> Iterator[Refusal]:
    for text in (*_texts(candidate.rule.document), *candidate.valid, *candidate.invalid):
        kinds = [*find_secrets(text).values()]
        if candidate.examples:  # A person who writes a rule chooses what it shows.
            kinds += [*find_personal(text).values(), *("network address" for _ in re.findall(ADDRESS, text))]
        if kinds:
            yield Refusal("private", f"it would publish a literal that looks private ({kinds[0]})")


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        yield from (text for key, item in value.items() if key != "origin" for text in _texts(item))
    elif isinstance(value, list):
        yield from (text for item in value for text in _texts(item))
    elif isinstance(value, str):
        yield value


def _cases(candidate: Candidate, found: dict[str, list[Match]]) -> Iterator[Refusal]:
    if not (candidate.valid and candidate.invalid):
        yield Refusal("cases", "it needs a valid and an invalid case")
    for case in (case for case, matches in found.items() if not matches):
        yield Refusal("cases", "it misses an invalid case", case)
    matched = probes.matches_in(candidate.rule, candidate.valid, candidate.book)
    for case in (case for case, matches in zip(candidate.valid, matched, strict=True) if matches):
        yield Refusal("cases", "it matches a valid case", case)


def _rewrites(candidate: Candidate, firsts: dict[str, Match]) -> Iterator[Refusal]:
    rule, book = candidate.rule, candidate.book
    results = {case: splice(case, [match.edit]) for case, match in firsts.items() if match.edit}
    candidate.rewritten = next(iter(results.values()), "")
    again = probes.matches_in(rule, list(results.values()), book)
    counts = map(len, probes.matches_in(rule, list(results), book))
    for (case, result), matches, count in zip(results.items(), again, counts, strict=True):
        shown = _shown(case, result)
        if spliced(firsts[case], case) == UNPARSED:
            yield Refusal("parses", "its rewrite does not parse", shown)
        if len(matches) >= count:
            yield Refusal("settles", "it matches its own output", shown)
        if not candidate.examples:
            yield from _cheats(firsts[case], case, Kind.LINT)
    for failure in probes.failures(rule, list(results), book):
        probe, shown = failure.probe, _shown(failure.probe.text, failure.result)
        if probe.kind == "effect":
            verb = "drops" if failure.result.count(probe.value) < probe.text.count(probe.value) else "repeats"
            yield Refusal(
                "effects", f"it {verb} a side effect{f' of ${probe.capture}' if probe.capture else ''}", shown
            )
        else:
            yield Refusal("precedence", "its rewrite changes how operands group", shown)


class _Nothing:
    def read(self, wanted: object) -> dict[str, bytes]:
        return {}


def _cheats(match: Match, code: str, kind: Kind) -> Iterator[Refusal]:
    rule, edit = match.rule, match.edit
    if rule.meta.answers and edit and language_of(match.path):
        before = Snapshot({}, _Nothing()).with_files({match.path: code.encode()})
        source, name = before.source(match.path), rule.meta.answers[0]
        finding = finding_at(source, match.start, match.end, source="", rule=name, kind=kind, message="")
        if reason := cheat(Fix((finding,), (edit,), rule.id, "", "rule"), before, before.apply([edit])):
            yield Refusal("honest", reason, _shown(code, splice(code, [edit])))


def _real_fixes(candidate: Candidate, known: Sequence[Example]) -> Iterator[Refusal]:
    [record] = records([candidate.rule], list(dict.fromkeys([*candidate.examples, *known])), candidate.book)
    for example in (example for example in candidate.examples[: probes.MOST_CASES] if example in record.reproduced):
        yield from _cheats(record.reproduced[example], example.before, KINDS.get(example.kind, Kind.LINT))
    for example, result in record.contradicted.items():
        reason = f"a real fix in {example.path} differs from its rewrite"
        yield Refusal("reproduces", reason, f"{_shown(example.before, result)}\n  but was fixed as\n{example.after}")
    for example in (example for example in candidate.examples if example not in record.reproduced):
        which = "the fix that it was not built from" if example == candidate.held_out else "a real fix"
        yield Refusal(
            "reproduces", f"it does not reproduce {which}, in {example.path}", _shown(example.before, example.after)
        )


def _tested(candidate: Candidate) -> Iterator[Refusal]:
    rule = candidate.rule
    config = {"ruleDirs": ["rules"], "utilDirs": ["utilities"], "testConfigs": [{"testDir": "tests"}]}
    files = {
        "sgconfig.yml": as_yaml([config]),
        "rules/rule.yml": as_yaml([rule.document | {"id": "rule", "severity": "hint"}]),
        "tests/rule-test.yml": as_yaml([{"id": "rule", "valid": candidate.valid, "invalid": candidate.invalid}]),
        **{f"utilities/{n}.yml": as_yaml([utility]) for n, utility in enumerate(candidate.book.utilities)},
    }
    name = "tests/__snapshots__/rule-snapshot.yml"
    if candidate.snapshot:
        files[name] = re.sub(r"(?m)^id: .*", "id: rule", candidate.snapshot).encode()
    with tempfile.TemporaryDirectory(prefix="clinic-") as root:
        for folder in ("rules", "utilities", "tests/__snapshots__"):
            Path(root, folder).mkdir(parents=True)
        for path, data in files.items():
            Path(root, path).write_bytes(data)
        done = ast_grep(Path(root), "test", "--color=never", *([] if candidate.snapshot else ["-U"]))
        written = Path(root, name).read_text("utf-8") if Path(root, name).exists() else ""
    if done.returncode:
        said = (done.stdout + done.stderr).decode(errors="replace").strip()
        yield Refusal("cases", "`ast-grep test` fails: a rewrite differs from its snapshot, or has none", said[:1500])
    candidate.snapshot = re.sub(r"(?m)^id: .*", lambda _: f"id: {rule.id}", written)


def _shown(before: str, after: str) -> str:
    return f"{before.strip()}\n  becomes\n{after.strip()}"
