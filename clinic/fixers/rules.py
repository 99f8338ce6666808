"""Rules' rewrites: where they resolve another analyzer's finding, or where a person marked the rule `autofix`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from clinic.fixers import navigation
from clinic.fixers.memo import per_pass
from clinic.fixers.protocol import Context
from clinic.languages import language_of
from clinic.records import Doubt, Edit, Finding, Fix, Kind
from clinic.rulebook.book import project_book
from clinic.rulebook.engine import Match, nearest, scan
from clinic.rulebook.rule import Rule
from clinic.rulebook.starters import starter_rules

DOTTED = re.compile(r"[\w$#]+(?:[?!]?\.[\w$#]+)*")
DECLARED = re.compile(r"(?:\([\w ]+\) |const |let |var )?[^:\n]*?\??: (.*)", re.DOTALL)


def rewrite(context: Context, finding: Finding) -> Fix | Doubt | None:
    if not (wanted := _rules_for(context, finding)):
        return None
    matches = [match for match in _matches(context)[finding.path] if match.rule in wanted]
    place = finding.source, finding.rule, finding.start, finding.end
    own = next((match for match in matches if ("ast-grep", match.rule.id, match.start, match.end) == place), None)
    if any(match.rule.home == "starter" for match in matches) and _is_project_name(context, finding):
        matches = [match for match in matches if match.rule.home != "starter"]
    if not (own and own.edit):
        return answer(context, finding, matches)
    if not own.rule.meta.autofix:
        note = f"{own.rule.id} only suggests this rewrite; `autofix: true` in its metadata would apply it."
        return Doubt(note, (own.edit.text,), manual=True)
    return _proposal(context, finding, own)


@per_pass
def _matches(context: Context) -> dict[str, list[Match]]:
    """One run of ast-grep serves every finding."""
    asked = [(one.path, _rules_for(context, one)) for own in context.findings.values() for one in own]
    rules = dict.fromkeys(rule for _, own in asked for rule in own)
    return matches_of(context, list(rules), {path for path, own in asked if own})


def _rules_for(context: Context, finding: Finding) -> list[Rule]:
    own = [rule for rule in project_book(context.workspace, context.snapshot).rules if rule.rewrites]
    if finding.source == "ast-grep":
        return [rule for rule in own if rule.id == finding.rule or rule.answers(finding)]
    if not is_answerable(finding) or (context.in_progress and finding.kind is Kind.UNUSED):
        return []
    disabled = context.workspace.project.settings.disable
    starters = [rule for rule in starter_rules(finding.rule, finding.message) if rule.id not in disabled]
    return [rule for rule in (*own, *starters) if rule.reports or rule.answers(finding)]


def _is_project_name(context: Context, finding: Finding) -> bool:
    """A starter rule takes `sum` for another language's. Where the project has a `sum`, the import is missing."""
    if finding.kind is not Kind.NAME or language_of(finding.path) != "typescript":
        return False
    from clinic.fixers.typescript.sources import is_project_name

    return is_project_name(context, finding)


def is_answerable(finding: Finding) -> bool:
    """An analyzer's safe fix is the authority, and whether an import may go depends on other files."""
    native = finding.safe and finding.suggestion
    return not (
        native or finding.quiet or finding.cell is not None or finding.kind in (Kind.UNUSED_IMPORT, Kind.SYNTAX)
    )


def matches_of(context: Context, rules: Sequence[Rule], paths: Iterable[str]) -> dict[str, list[Match]]:
    book, timeout = project_book(context.workspace, context.snapshot), context.workspace.project.settings.timeout
    by_path = defaultdict(list)
    for match in scan(rules, {path: context.snapshot.text(path) for path in paths}, book, timeout).matches:
        by_path[match.path].append(match)
    return by_path


def answer(context: Context, finding: Finding, matches: Iterable[Match]) -> Fix | Doubt | None:
    """The rewrite for another analyzer's finding, from the matches in its file."""
    at_finding, doubt = nearest(matches, finding.start, finding.end), None
    for starter in (False, True):
        own = (match for rule, match in at_finding.items() if (rule.home == "starter") == starter)
        proposals = [_proposal(context, finding, match) for match in own]
        fixes = {_result(context, fix): fix for fix in reversed(proposals) if isinstance(fix, Fix)}
        if len(fixes) > 1:
            return Doubt("Two rules disagree.", tuple(f"{fix.by}: {fix.edits[0].text}" for fix in fixes.values()))
        if fixes:
            return fixes.popitem()[1]
        doubt = doubt or next((one for one in proposals if isinstance(one, Doubt)), None)
    return doubt


def _result(context: Context, fix: Fix) -> bytes:
    return context.snapshot.source(fix.edits[0].path).edited(fix.edits)


def _proposal(context: Context, finding: Finding, match: Match) -> Fix | Doubt | None:
    if not (match.edit and is_typed(context, match)):
        return None
    edits = edits_for(context, match)
    if isinstance(edits, str):
        return Doubt(f"The rule {match.rule.id} matches, but its rewrite {edits}.", (match.edit.text,))
    return Fix((finding,), edits, match.rule.id, match.message.strip() or f"the rule {match.rule.id}", lane="rule")


def edits_for(context: Context, match: Match) -> tuple[Edit, ...] | str:
    """The match's rewrite with the imports that it needs, or what is wrong with it."""
    from clinic.fixers.rule_imports import needed
    from clinic.rulebook.splicing import spliced

    if isinstance(edit := spliced(match, context.snapshot.text(match.path)), str):
        return edit
    imports = needed(context, match)
    return imports if isinstance(imports, str) else (edit, *imports)


def is_typed(context: Context, match: Match) -> bool:
    """Whether the captures have the types that the rule asks for."""
    return all(_has_type(context, match, *wanted) for wanted in match.rule.meta.types.items())


def _has_type(context: Context, match: Match, name: str, expression: str) -> bool:
    start, end = match.captures.get(name.lstrip("$"), (0, 0))
    if not DOTTED.fullmatch(context.snapshot.text(match.path), start, end):
        return False
    declared = DECLARED.fullmatch(navigation.hover(context, match.path, end - 1).strip())
    return bool(declared and re.fullmatch(expression, " ".join(declared[1].split())))
