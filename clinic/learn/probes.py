"""Variants of a rule's own cases that a careless rewrite gets wrong: compound operands, tight places, side effects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from clinic.code.syntax import node_at, span
from clinic.records import Edit
from clinic.rulebook.book import NO_RULES, Book
from clinic.rulebook.engine import Match, scan
from clinic.rulebook.grammars import SUFFIXES
from clinic.rulebook.layout import CLOSERS, within
from clinic.rulebook.rule import Rule
from clinic.rulebook.splicing import REGROUPED, broken_nodes, is_python, parse_as, spliced
from clinic.source import splice

SHARED = ["zq + zr", "zq * zr", "zq ** zr", "zq | zr", "zq & zr", "zq == zr", "zq < zr", "-zq", "await zq"]
OPERANDS = {
    "python": [*SHARED, "zq or zr", "zq and zr", "not zq", "zq if zr else zs", "lambda: zq", "zq := zr"],
    "script": [*SHARED, "zq || zr", "zq && zr", "zq ?? zr", "zq ? zr : zs", "() => zq", "zq = zr", "zq as Zr"],
}
AROUND = ["@.zq", "@(zq)", "@[0]", "-@", "@ * zq", "zq * @", "zq - @", "@ ** zq", "@ == zq", "zq == @", "await @"]
PLACES = {
    "python": [*AROUND, "not @", "@ and zq", "zq and @", "@ if zq else zr", "zq if @ else zr"],
    "script": [*AROUND, "@ && zq", "zq && @", "@ ? zq : zr", "@ as Zq", "@!", "@[]", "@ & Zq"],
}
EFFECT = "zq()"
MOST_CASES = 3


@dataclass(frozen=True)
class Probe:
    kind: Literal["operand", "place", "effect"]
    text: str
    start: int  # Of the match that it expects.
    capture: str = ""
    value: str = ""


@dataclass(frozen=True)
class Failure:
    probe: Probe
    result: str
    culprit: str  # The kind of the operand, or of the node around the match.


def anywhere(rule: Rule) -> Rule:
    """Without its globs, for pieces of code that have no path."""
    return replace(rule, document={k: value for k, value in rule.document.items() if k not in ("files", "ignores")})


def matches_in(rule: Rule, texts: Sequence[str], book: Book = NO_RULES) -> list[list[Match]]:
    """The rule's matches in each of some pieces of code."""
    suffix, found = SUFFIXES[rule.grammar].split()[0], list[list[Match]]([] for _ in texts)
    named = {f"{n}{suffix}": text for n, text in enumerate(texts)}
    for match in scan([anywhere(rule)], named, replace(book, globs={})).matches:
        found[int(match.path.removesuffix(suffix))].append(match)
    return found


def failures(rule: Rule, cases: Sequence[str], book: Book = NO_RULES) -> list[Failure]:
    """The probes that the rule matches and gets wrong."""
    firsts = [(case, own[0]) for case, own in zip(cases, matches_in(rule, cases, book), strict=True) if own]
    probes = [probe for case, match in firsts for probe in _probes(case, match) if _parses(rule.grammar, probe, case)]
    found: list[Failure] = []
    for probe, matches in zip(probes, matches_in(rule, [probe.text for probe in probes], book), strict=True):
        if match := next((match for match in reversed(matches) if _is_expected(probe, match)), None):
            found += filter(None, [_failure(probe, match)])
    return found


def _probes(case: str, match: Match) -> Iterator[Probe]:
    family = "python" if match.grammar == "python" else "script"
    nodes = [span(node) for node in within(parse_as(match.grammar, case), match.start, match.end)]
    for name, (start, end) in match.captured.items():
        twins = {(a, b) for a, b in nodes if case[a:b] == case[start:end]}
        for places in ({(start, end)}, twins):  # A metavariable may stand twice in the pattern.
            for value in (*OPERANDS[family], EFFECT):
                text = splice(case, [Edit("", *place, value) for place in places])
                yield Probe("effect" if value == EFFECT else "operand", text, match.start, name, value)
    for start, end in dict.fromkeys(nodes):  # `$_`, `$$$` and `kind` match code that no capture shows.
        if not any(first <= start and end <= last for first, last in match.captured.values()):
            closers = (f"{comma}{EFFECT}{case[start]}" for comma in ("", ", ") if case[start:end] in CLOSERS)
            for value in (EFFECT, *closers):
                yield Probe("effect", splice(case, [Edit("", start, end, value)]), match.start, value=EFFECT)
    code = match.text
    for place in PLACES[family]:
        text = splice(case, [Edit("", match.start, match.end, place.replace("@", code))])
        yield Probe("place", text, match.start + place.index("@"), value=code)


def _parses(grammar: str, probe: Probe, case: str) -> bool:
    if grammar == "python" and is_python(case) and not is_python(probe.text):
        return False
    return not broken_nodes(parse_as(grammar, probe.text))


def _is_expected(probe: Probe, match: Match) -> bool:
    if probe.kind == "place":
        return (match.start, match.text) == (probe.start, probe.value)
    if not probe.capture:
        return match.start == probe.start and EFFECT in match.text
    start, end = match.captured.get(probe.capture, (0, 0))
    return match.start == probe.start and probe.text[start:end].rstrip(";") == probe.value


def _failure(probe: Probe, match: Match) -> Failure | None:
    assert match.edit
    result, root = splice(probe.text, [match.edit]), parse_as(match.grammar, probe.text)
    if probe.kind == "effect":
        return Failure(probe, result, "") if result.count(EFFECT) != probe.text.count(EFFECT) else None
    if spliced(match, probe.text) != REGROUPED:
        return None
    if probe.kind == "operand":
        return Failure(probe, result, node_at(root, *match.captured[probe.capture]).kind())
    outer = node_at(root, match.start, match.end).ancestors()
    return Failure(probe, result, next(node.kind() for node in outer if span(node) != (match.start, match.end)))
