"""Imports point one way, from the commands down to the records."""

import ast

from tests.tools import CHECKOUT

# Lowest first. A module belongs to the longest name that it starts with.
LAYERS = """
    __version__ REPOSITORY errors keys languages records source diff process settings capping redaction
    workspace code patch outcome scope rulebook analyzers verify fixers
    ledger model audit report learn session pipeline github agent install doctor cli commands worker __main__
""".split()  # noqa: SIM905


def layer(module):
    return LAYERS.index(max((name for name in LAYERS if f"{module}.".startswith(f"{name}.")), key=len))


def test_no_module_imports_from_a_layer_above_its_own():
    upward = []
    for file in (CHECKOUT / "clinic").rglob("*.py"):
        module = ".".join(file.relative_to(CHECKOUT / "clinic").with_suffix("").parts)
        if module == "__init__" or module.startswith("example."):
            continue
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "clinic":
                targets = (f"{node.module}.{alias.name}".removeprefix("clinic.") for alias in node.names)
                upward += [f"{module} imports {target}" for target in targets if layer(target) > layer(module)]
    assert not upward, "\n".join(upward)
