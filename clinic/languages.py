"""Which files are which language."""

import re
from typing import Literal

Language = Literal["python", "typescript"]

PYTHON = (".py", ".pyi")
NOTEBOOK = (".ipynb",)
TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs")
SCRIPTS = TYPESCRIPT + JAVASCRIPT
COMPONENTS = (".vue", ".svelte", ".astro")
SOURCES = PYTHON + NOTEBOOK + SCRIPTS + COMPONENTS
IMPORTABLE: dict[Language, tuple[str, ...]] = {"python": PYTHON, "typescript": (*SCRIPTS, *COMPONENTS, ".json")}
SETTINGS = (".json", ".jsonc", ".toml", ".yaml", ".yml", ".cfg", ".ini", "py.typed", "ignore")
LAZY = re.compile(r"^([ \t]*)(lazy[ \t]+)(import|from)\b", re.MULTILINE)


def without_lazy(python: str) -> str:
    """With spaces for the keyword of Python 3.15, which the parsers lack. Each statement keeps its offsets."""
    return LAZY.sub(lambda found: found[1] + found[3] + " " * len(found[2]), python) if "lazy" in python else python


def language_of(path: str) -> Language | None:
    """JavaScript counts as TypeScript: one compiler and one set of fixers serve both."""
    if path.endswith(PYTHON):
        return "python"
    return "typescript" if path.endswith(SCRIPTS) else None
