"""Which files are which language."""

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


def language_of(path: str) -> Language | None:
    """JavaScript counts as TypeScript: one compiler and one set of fixers serve both."""
    if path.endswith(PYTHON):
        return "python"
    return "typescript" if path.endswith(SCRIPTS) else None
