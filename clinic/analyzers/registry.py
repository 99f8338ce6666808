"""Every analyzer. Where two report one fault, the earlier one's finding is shown."""

from collections.abc import Callable

from clinic.analyzers.astgrep import AstGrep
from clinic.analyzers.external.biome import Biome
from clinic.analyzers.external.eslint import ESLint
from clinic.analyzers.external.mypy import Mypy
from clinic.analyzers.external.oxlint import Oxlint
from clinic.analyzers.external.pyright import Pyright
from clinic.analyzers.external.sarif import Sarif
from clinic.analyzers.external.ty import Ty
from clinic.analyzers.protocol import Analyzer
from clinic.analyzers.python.pyrefly import Pyrefly
from clinic.analyzers.python.ruff import Ruff
from clinic.analyzers.typescript.analyzer import TypeScript
from clinic.workspace.workspace import Workspace

ANALYZERS: tuple[Callable[[Workspace], Analyzer], ...] = (
    Ruff,
    Mypy,
    Pyright,
    Ty,
    Pyrefly,
    TypeScript,
    ESLint,
    Oxlint,
    Biome,
    AstGrep,
    Sarif,
)
