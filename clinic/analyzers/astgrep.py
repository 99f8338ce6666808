"""ast-grep, over `.clinic/rules/` and the project's own `sgconfig.yml`."""

from collections.abc import Sequence, Set
from functools import partial

from clinic import process
from clinic.analyzers.protocol import Checked, finding_at
from clinic.languages import SOURCES, Language
from clinic.records import Fault, Finding, Kind, Severity
from clinic.rulebook.book import RULES, Book, project_book
from clinic.rulebook.engine import Match, ast_grep, grammars, scan
from clinic.workspace.files import stamp
from clinic.workspace.snapshot import Snapshot
from clinic.workspace.workspace import Workspace

SEVERITIES: dict[str, Severity] = {"error": "error", "warning": "warning"}
CURE = "Correct the rule, or remove it. The other rules still ran."
MOST_BYTES, MOST_LINES = 3_000_000, 200_000  # ast-grep silently passes over a file that is past both.


class AstGrep:
    name = "ast-grep"
    follows: Language | None = None

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def select(self, snapshot: Snapshot) -> list[str]:
        """With the rule files themselves, so that one which matches no file is still found invalid."""
        book = project_book(self._workspace, snapshot)
        if not book.files:
            return []
        wanted = grammars(rule for rule in book.rules if rule.reports)
        unknown = SOURCES if book.problems else ()  # An unreadable rule may be for any of them.
        return [p for p in snapshot.files if p in book.files or book.grammar(p) in wanted or p.endswith(unknown)]

    def fingerprint(self, snapshot: Snapshot) -> object:
        book = project_book(self._workspace, snapshot)
        return book.files, book.problems, book.files and stamp(process.bundled("ast-grep"))

    def describe(self, snapshot: Snapshot) -> str:
        program, book = process.bundled("ast-grep"), project_book(self._workspace, snapshot)
        version = ast_grep(self._workspace.root, "--version").stdout.decode().strip()
        return f"{version} at {program}, with {len(book.rules)} of the project's rules"

    def remarks(self, snapshot: Snapshot, paths: Set[str]) -> list[str]:
        git = self._workspace.project.git
        unread = (self._workspace.root / RULES).is_dir() and not project_book(self._workspace, snapshot).files
        ignored = unread and git and git.ignores(f"{RULES}rule.yml")
        return ["The rules in .clinic/rules did not run, as git ignores them."] if ignored else []

    def check(self, snapshot: Snapshot, paths: Sequence[str]) -> Checked:
        book = project_book(self._workspace, snapshot)
        wanted = grammars(rule for rule in book.rules if rule.reports)
        snapshot.load(own := [path for path in paths if book.grammar(path) in wanted])
        texts = {path: snapshot.text(path) for path in own}
        rules = [rule for rule in book.rules if rule.reports or rule.path in paths]
        found = scan(rules, texts, book, self._workspace.project.settings.timeout)
        invalid = [f"the rule {rule.id} in {rule.path} is invalid: {why}" for rule, why in found.invalid.items()]
        matches = [match for match in found.matches if match.rule.reports]
        return Checked(
            [*(_finding(snapshot, match) for match in matches), *_syntax_errors(book, snapshot, own)],
            [*(Fault(self.name, why, CURE, partial=True) for why in (*book.problems, *invalid)), *_skipped(texts)],
            book.files.keys() - texts.keys(),
        )

    def close(self) -> None:
        pass


def _skipped(texts: dict[str, str]) -> list[Fault]:
    cure = "Add it to `exclude` in clinic.toml."
    return [
        Fault(AstGrep.name, f"{path} has more than {MOST_LINES:,} lines, so ast-grep skips it", cure, (path,))
        for path, text in texts.items()
        if text.count("\n", 0, -1) >= MOST_LINES and len(text.encode()) > MOST_BYTES
    ]


def _finding(snapshot: Snapshot, match: Match) -> Finding:
    return finding_at(
        snapshot.source(match.path),
        match.start,
        match.end,
        source=AstGrep.name,
        rule=match.rule.id,
        kind=Kind.LINT,
        message=match.message.strip() or f"Matches {match.rule.id}",
        severity=SEVERITIES.get(match.severity, "info"),
        suggestion=(match.edit,) if match.edit else (),
    )


def _syntax_errors(book: Book, snapshot: Snapshot, paths: Sequence[str]) -> list[Finding]:
    """Quiet ones, so that rewrites cannot together break a file which no other analyzer reads."""
    rewritten = grammars(rule for rule in book.rules if rule.meta.autofix) - {"python"}
    if not rewritten:
        return []
    from clinic.code.syntax import span
    from clinic.rulebook.splicing import broken_nodes, parse_as

    error = partial(finding_at, source=AstGrep.name, rule="syntax", kind=Kind.SYNTAX, message="it does not parse")
    return [
        error(snapshot.source(path), *span(node), quiet=True)
        for path in paths
        if (grammar := book.grammar(path)) and grammar in rewritten
        for node in broken_nodes(parse_as(grammar, snapshot.text(path)))
    ]
