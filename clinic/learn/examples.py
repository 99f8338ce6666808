"""Examples, cut from two versions of a file. An edit that needs other edits to make sense yields none."""

import hashlib
from collections import Counter
from collections.abc import Collection, Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from clinic.code.syntax import grammar, span
from clinic.fixers.rule_imports import imported
from clinic.learn.shapes import shape_of
from clinic.learn.statements import Changed, Cutting, changed_statements
from clinic.learn.store import Author, Example
from clinic.learn.trees import Tree, differing, tree_of
from clinic.model.foreign import without_foreign_values
from clinic.records import Finding
from clinic.redaction import find_secrets
from clinic.rulebook.splicing import broken_nodes, parse_as

LONGEST = 2000  # Characters in a statement.


def from_fixes(
    path: str, old: str, new: str, fixed: Sequence[Finding], by: Author, files: Container[str]
) -> list[Example]:
    """One example for each finding that an edit at its own place resolved."""
    changes = changed_statements(path, old, new)
    others = [change for change in changes if not (change.alone and any(change.holds(f.start) for f in fixed))]
    if others and by == "model":  # All that a model writes belongs to its fix.
        return []
    found = []
    for change in (change for change in changes if change not in others and not _is_entangled(change, others)):
        before, after = (Cutting(path, node, change.header_only) for node in (change.old, change.new))
        places = {(before.place(f.start), before.place(f.end)): f for f in fixed if change.holds(f.start)}
        for (start, end), text in _apart(path, before.text, after.text, list(places)):
            finding = places[start, end]
            about = finding.rule, finding.kind.value, without_foreign_values(finding.message, [old]), start, end
            found.append(Example("", path, before.text, text, by, "", *about))
    return _finished(found, old, new, files)


def from_commit(
    path: str, old: str, new: str, commit: str, lines: Collection[int], files: Container[str]
) -> list[Example]:
    """One example for each changed statement on some lines, counted from 0."""
    changes = changed_statements(path, old, new)
    found = []
    for change in (change for change in changes if change.alone and change.touches(lines)):
        before, after = (Cutting(path, node, change.header_only).text for node in (change.old, change.new))
        if not _is_entangled(change, [one for one in changes if not one.alone]) and _trees(path, before, after):
            found.append(Example("", path, before, after, "history", commit=commit))
    return _finished(found, old, new, files)


def _is_entangled(change: Changed, others: Sequence[Changed]) -> bool:
    """Whether its blocks changed with it, as where a test is negated and its branches swap."""
    start, end = span(change.old)
    return any(start <= first and last <= end for first, last in (span(other.old) for other in others))


def _trees(path: str, *texts: str) -> list[Tree]:
    """None of them unless they are small, parse, and differ."""
    language = grammar(path)
    with suppress(RecursionError):
        if all(len(text) <= LONGEST and not broken_nodes(parse_as(language, text)) for text in texts):
            trees = [tree_of(language, text) for text in texts]
            return trees if trees[0].tokens != trees[1].tokens else []
    return []


def _apart(path: str, before: str, after: str, places: list[tuple[int, int]]) -> Iterator[tuple[tuple[int, int], str]]:
    """For each of a statement's findings, the statement with that one alone fixed."""
    trees = _trees(path, before, after)
    waiting = [(trees[0], trees[1], places)] if trees else []
    while waiting:
        old, new, own = waiting.pop()
        if len(own) == 1:
            yield own[0], after if len(places) == 1 else before[: old.start] + new.text + before[old.end :]
            continue
        parts = [(a, b, [place for place in own if a.holds(*place)]) for a, b in differing(old, new) or ()]
        if all(part[2] for part in parts):
            waiting += parts


def _finished(examples: list[Example], old: str, new: str, files: Container[str]) -> list[Example]:
    if not examples:
        return []
    path, seen, found = examples[0].path, Counter[object](), []
    names = imported(path, old, files) | imported(path, new, files)
    secrets = () if examples[0].by == "history" else find_secrets(old) | find_secrets(new)  # History is not stored.
    for example in examples:
        if any(secret in text for secret in secrets for text in (example.before, example.after, example.message)):
            continue
        seen[key := (path, example.before, example.after, example.start, example.commit)] += 1
        id = hashlib.sha256(ascii((key, seen[key])).encode()).hexdigest()[:16]
        words = {word for text in (example.before, example.after) for word in tree_of(grammar(path), text).tokens}
        example = replace(example, id=id, imports={name: names[name] for name in sorted(words & names.keys())})
        found.append(replace(example, shape=shape_of(example)))
    return found
