"""What a rule does to the examples, and test cases made from them that hold nothing private."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from clinic.code.syntax import grammar, span
from clinic.learn.shapes import sites
from clinic.learn.store import Example
from clinic.learn.trees import LITERALS, tree_of
from clinic.records import Edit
from clinic.rulebook.book import NO_RULES, Book
from clinic.rulebook.engine import Match, nearest, scan
from clinic.rulebook.layout import within
from clinic.rulebook.rule import Rule
from clinic.rulebook.splicing import parse_as, spliced
from clinic.source import splice

SUFFIX = {"python": ".py", "typescript": ".ts", "tsx": ".tsx"}
ELEMENTS = ("jsx_element", "jsx_self_closing_element")


@dataclass
class Record:
    """How one rule fares on some examples."""

    reproduced: dict[Example, Match] = field(default_factory=dict)
    contradicted: dict[Example, str] = field(default_factory=dict)  # With what the rule would have written.


def records(rules: Sequence[Rule], examples: Sequence[Example], book: Book = NO_RULES) -> list[Record]:
    """A rule that ast-grep refuses reproduces nothing."""
    examples = [one for one in examples if any(rule.speaks_to(one.rule, one.message) for rule in rules)]
    found = {rule: Record() for rule in rules}
    named = {f"{n}{SUFFIX[grammar(one.path)]}": one for n, one in enumerate(examples)}
    by_path: dict[str, list[Match]] = {path: [] for path in named}
    for match in scan(rules, {path: one.before for path, one in named.items()}, book).matches if named else ():
        by_path[match.path].append(match)
    for path, example in named.items():
        language, site = grammar(path), sites(example)[0][0]
        if example.rule:
            chosen = nearest(by_path[path], example.start, example.end)
        else:
            chosen = {match.rule: match for match in by_path[path] if match.start <= site.start < match.end}
        for rule, match in chosen.items():
            if not (match.edit and rule.speaks_to(example.rule, example.message)):
                continue
            result = splice(example.before, [match.edit])
            if _bare(language, result) == _bare(language, example.after):
                found[rule].reproduced[example] = match
            elif not isinstance(spliced(match, example.before), str) and (example.rule or _is_rival(match, example)):
                found[rule].contradicted[example] = result
    return list(found.values())


def _bare(language: str, text: str) -> list[str]:
    """The tokens. Lines are left out, and so are the parentheses that only let an expression span several."""
    tree = tree_of(language, text)
    wrapped = (node for node in tree.walk() if node.kind == "parenthesized_expression" and node.text[1:2] == "\n")
    skipped = {child for node in wrapped for child in node.children if not child.named}
    return [leaf.text for leaf in tree.leaves if leaf not in skipped]


def _is_rival(match: Match, example: Example) -> bool:
    """Whether an edit in history did something else to the very code that the rule rewrites."""
    assert match.edit
    site, result = sites(example)[0][0], splice(example.before, [match.edit])
    own = sites(replace(example, after=result))[0][0]
    old, new, wanted = (set(_bare(grammar(example.path), text)) for text in (example.before, result, example.after))
    return (site.start, site.end) == (own.start, own.end) and not (old - new) & wanted and not new - old <= wanted


def cases_from(rule: Rule, reproduced: dict[Example, Match]) -> list[str]:
    """For each example, its matched code alone and then its whole statement, with made-up literals and no comments."""
    rule_text, cases = f"{rule.document['rule']} {rule.document.get('constraints')}", []
    for whole in (False, True):
        for example, match in reproduced.items():
            language = grammar(example.path)
            comments = parse_as(language, example.before).find_all(kind="comment")
            edits = [Edit("", *span(comment), "") for comment in comments]
            for leaf in tree_of(language, example.before).leaves:
                if leaf.kind in (*LITERALS, "jsx_text") and leaf.text not in rule_text.replace("\\'", "'"):
                    edits.append(Edit("", leaf.start, leaf.end, _made_up(leaf.kind, leaf.text)))
            if rule.grammar == "typescript":  # Its cases are read as .ts, which has no JSX.
                edits = _without_elements(language, example.before, match, edits)
            start, end = (0, len(example.before)) if whole else (match.start, match.end)
            inside = [Edit("", e.start - start, e.end - start, e.text) for e in edits if start <= e.start < end]
            cases.append(re.sub(r"[ \t]*\n\s*\n|[ \t]+\n", "\n", splice(example.before[start:end], inside)).strip())
    return list(dict.fromkeys(cases))


def _without_elements(language: str, text: str, match: Match, edits: list[Edit]) -> list[Edit]:
    nodes = within(parse_as(language, text), match.start, match.end)
    for start, end in reversed([span(node) for node in nodes if node.kind() in ELEMENTS]):
        edits = [*(edit for edit in edits if not start <= edit.start < end), Edit("", start, end, "element")]
    return edits


def _made_up(kind: str, text: str) -> str:
    if kind in ("integer", "float", "number"):
        return text if len(text) <= 2 else "1.5" if kind == "float" else "1"
    quoted = (
        re.match(r"(\w{0,2})(\"\"\"|'''|[\"'`/])", text) if kind in ("string", "template_string", "regex") else None
    )
    return f"{quoted[0]}text{quoted[2]}" if quoted else "text"
