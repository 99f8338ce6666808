"""The fixes that an analyzer's own `--fix` would make."""

from clinic.fixers.protocol import Context
from clinic.records import Finding, Fix, Kind


def safe_fix(context: Context, finding: Finding) -> Fix | None:
    """Not for an unused import: a tool that sees one file cannot know who else relies on it."""
    if not (finding.safe and finding.suggestion) or finding.kind is Kind.UNUSED_IMPORT:
        return None
    if context.in_progress and finding.kind is Kind.UNUSED:
        return None
    return Fix((finding,), finding.suggestion, "safe-fix", f"{finding.source}'s own safe fix", native=True)
