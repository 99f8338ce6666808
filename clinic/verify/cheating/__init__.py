"""Ways to make a finding go away without fixing it. An analyzer is content with every one of them."""

import posixpath
import re

from clinic.languages import language_of
from clinic.records import Fix
from clinic.workspace.snapshot import Snapshot

SETTINGS = re.compile(r"(.*\.config|\.eslintrc|\.pnp.*)\.[cm]?[jt]s")
WORTH_A_LOOK = re.compile(r"#|//|/\*")


def cheat(fix: Fix, before: Snapshot, after: Snapshot) -> str | None:
    """Why the fix is no real one. `after` is `before` with that fix alone.

    A fixer's edits, and those of a rule that a person let rewrite its own matches, were designed by someone: they may
    delete and rewrite, but may not suppress. What a model wrote, or a rule learned, meets every check.
    """
    own_matches = fix.lane == "rule" and all(finding.source == "ast-grep" for finding in fix.findings)
    designed = fix.lane == "local" or own_matches
    if designed and not any(WORTH_A_LOOK.search(edit.text) for edit in fix.edits):
        return None
    from clinic.verify.cheating import assertions, guards, loosening, losses, silencers, stubs
    from clinic.verify.cheating.change import Change

    checks = [silencers.comments]
    if not designed:
        checks.append(silencers.code)
    if not designed and fix.findings:  # Without any, it is a task that someone set, which may well ask for code to go.
        checks += [assertions.altered, stubs.added, losses.deleted, losses.bystanders]
        checks += [guards.foregone, loosening.loosened]
    for path in sorted({edit.path for edit in fix.edits}):
        settings = SETTINGS.fullmatch(posixpath.basename(path)) and all(f.path != path for f in fix.findings)
        if fix.findings and not designed and (settings or not language_of(path)):
            return "it changes settings, not code"
        if language_of(path):
            change = Change(fix, path, before.text(path), after.text(path))
            if reason := next(filter(None, (check(change) for check in checks)), None):
                return f"it {reason}"
    return None
