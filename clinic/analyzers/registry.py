"""Every analyzer. Where two report one fault, the earlier one's finding is shown.

A family is imported only for a snapshot that has one of its files, since start-up is much of a small check.
"""

from collections.abc import Callable

from clinic.analyzers.protocol import Analyzer
from clinic.languages import NOTEBOOK, PYTHON, SCRIPTS
from clinic.workspace.workspace import Workspace

Family = Callable[[Workspace], list[Analyzer]]


def _for_python(workspace: Workspace) -> list[Analyzer]:
    from clinic.workspace.environment import ask_ahead

    if workspace.worktree.ending(PYTHON) and "pyrefly" not in workspace.project.settings.disable:
        ask_ahead(workspace.root)
    from clinic.analyzers.external.mypy import Mypy
    from clinic.analyzers.external.pyright import Pyright
    from clinic.analyzers.external.ty import Ty
    from clinic.analyzers.python.pyrefly import Pyrefly
    from clinic.analyzers.python.ruff import Ruff

    return [Ruff(workspace), Mypy(workspace), Pyright(workspace), Ty(workspace), Pyrefly(workspace)]


def _for_scripts(workspace: Workspace) -> list[Analyzer]:
    from clinic.analyzers.external.biome import Biome
    from clinic.analyzers.external.eslint import ESLint
    from clinic.analyzers.external.oxlint import Oxlint
    from clinic.analyzers.typescript.analyzer import TypeScript

    return [TypeScript(workspace), ESLint(workspace), Oxlint(workspace), Biome(workspace)]


def _for_any_file(workspace: Workspace) -> list[Analyzer]:
    from clinic.analyzers.astgrep import AstGrep
    from clinic.analyzers.external.sarif import Sarif

    return [AstGrep(workspace), Sarif(workspace)]


FAMILIES: dict[Family, tuple[str, ...]] = {
    _for_python: PYTHON + NOTEBOOK,
    _for_scripts: (*SCRIPTS, "tsconfig.json"),
    _for_any_file: ("",),
}
