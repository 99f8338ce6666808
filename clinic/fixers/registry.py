"""Every fixer, by the name that `disable` takes, in the order in which they are asked."""

from clinic.fixers import native, rules
from clinic.fixers.protocol import Fixer
from clinic.languages import Language


def fixers_for(language: Language | None) -> dict[str, Fixer]:
    """A language's fixers are imported only when it has a finding."""
    own: dict[str, Fixer] = {}
    if language == "python":
        from clinic.fixers.python import FIXERS as own
    elif language == "typescript":
        from clinic.fixers.typescript import FIXERS as own
    return {"rules": rules.rewrite, **own, "safe-fix": native.safe_fix}
