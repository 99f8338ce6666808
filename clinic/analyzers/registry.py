"""Every analyzer. Where two report one fault, the earlier one's finding is shown."""

from collections.abc import Callable

from clinic.analyzers.astgrep import AstGrep
from clinic.analyzers.protocol import Analyzer
from clinic.analyzers.pyrefly import Pyrefly
from clinic.analyzers.ruff import Ruff
from clinic.analyzers.typescript.analyzer import TypeScript
from clinic.workspace.workspace import Workspace

ANALYZERS: tuple[Callable[[Workspace], Analyzer], ...] = (
    Ruff,
    Pyrefly,
    TypeScript,
    AstGrep,
)
