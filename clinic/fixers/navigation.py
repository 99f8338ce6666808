"""What the file's type checker knows about a place. Without one, the answers are empty."""

from dataclasses import replace

from clinic.fixers.protocol import Context
from clinic.records import Edit, Location


def completions(context: Context, path: str, offset: int) -> list[str]:
    navigator = context.navigator(path)
    return [symbol.name for symbol in navigator.completions(context.snapshot, path, offset)] if navigator else []


def definitions(context: Context, path: str, offset: int) -> list[Location]:
    navigator = context.navigator(path)
    return navigator.definitions(context.snapshot, path, offset) if navigator else []


def references(context: Context, path: str, offset: int) -> list[Location]:
    navigator = context.navigator(path)
    return navigator.references(context.snapshot, path, offset) if navigator else []


def hover(context: Context, path: str, offset: int) -> str:
    navigator = context.navigator(path)
    return navigator.hover(context.snapshot, path, offset) if navigator else ""


def after(context: Context, edit: Edit) -> Context:
    """For a question about the code as an edit would leave it."""
    return replace(context, snapshot=context.snapshot.apply([edit]))
