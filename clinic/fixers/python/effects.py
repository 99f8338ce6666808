"""Whether importing a module does anything beyond defining names."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ast_grep_py import SgNode

from clinic.code import syntax
from clinic.fixers import tree
from clinic.fixers.python.library import is_standard
from clinic.fixers.python.modules import Modules
from clinic.fixers.python.outline import Import
from clinic.fixers.python.paths import is_package, stem

# Imported for what they switch on or register.
ACTIVE = re.compile(
    r"(readline|rlcompleter|this|antigravity|site|sitecustomize|encodings|__future__|__main__|mpl_toolkits|setuptools"
    r"|sklearn\.experimental|gevent|eventlet|future)(\..*)?|.*\b(monkey\w*|auto\w*|register\w*|signals|plugins?)\b.*"
)
# Packages that nobody imports for an effect alone.
_INERT = """
    aiohttp anthropic anyio attr attrs boto3 bs4 click cv2 dateutil django dotenv fastapi flask httpx jinja2 markdown
    matplotlib mock networkx numpy openai pandas PIL polars psutil pydantic pytest pytz redis requests rich scipy six
    sklearn sqlalchemy starlette toml tomli torch tqdm typer typing_extensions urllib3 werkzeug yaml
"""
INERT = frozenset(_INERT.split())
REGISTERS = re.compile(
    r"(?i)(regist|install|setup|patch|connect|subscribe|activate|enable|configur|init|load_|add_|include_|start)\w*$"
)
PLAIN_DECORATORS = ("define", "frozen", "s", "setter", "getter", "deleter", "override", "deprecated", "final")
PLAIN_BASES = ("pydantic", "typing_extensions")
BLOCKS = ("if_statement", "elif_clause", "else_clause", "try_statement", "except_clause", "finally_clause", "block")


def is_active(one: Import) -> bool:
    """Whether a library module is one of those that are imported for their effect."""
    return bool(ACTIVE.fullmatch(one.module) or ACTIVE.fullmatch(f"{one.module}.{one.name or ''}"))


def effect_of(modules: Modules, path: str) -> str | None:
    """The first line of a project file that may reach outside it on import."""
    imported = {one.bound: one for one in modules.outline(path).imports if not one.is_local}
    for one in imported.values():
        if not modules.is_own(path, one.module) and one.module != "__future__" and is_active(one):
            return str(one)
    for line, kind, name in _suspects(modules.snapshot.text(path)):
        origin = imported.get(name.partition(".")[0])
        own = modules.outline(path).definitions.get(name.partition(".")[0])
        library = origin is not None and not modules.is_own(path, origin.module)
        standard = (not origin and not own) or (library and origin is not None and is_standard(origin.module))
        if kind == "decorator":
            harmless = (standard and not REGISTERS.search(name)) or name.rpartition(".")[2] in PLAIN_DECORATORS
        elif kind == "base":
            harmless = standard or bool(own) or _is_plain_base(modules, path, origin)
        else:
            harmless = kind == "store" and own is not None and origin is None
        if not harmless:
            return line
    return None


def is_script(modules: Modules, path: str) -> bool:
    """Whether a project file does its work at the top level, and no other file imports it."""
    acts = any(kind == "statement" for _, kind, _ in _suspects(modules.snapshot.text(path)))
    return acts and not is_imported(modules, path)


def is_imported(modules: Modules, path: str) -> bool:
    others = (source.path for source in modules.search.holding(stem(path).rpartition("/")[2]))
    loaded = (modules.loaded_by(other, one) for other in others for one in modules.outline(other).imports)
    return is_package(path) or any(path in files for files in loaded)


def _is_plain_base(modules: Modules, path: str, origin: Import | None) -> bool:
    """A class of the project's may record its subclasses, and so may most libraries' base classes."""
    target = modules.target(path, origin) if origin else None
    if not origin or not target or target.module not in modules.files:
        return origin is not None and origin.module.partition(".")[0] in PLAIN_BASES
    text = modules.snapshot.text(target.module)
    if target.shape == "variable" or re.search(r"__init_subclass__|metaclass=(?!(abc\.)?ABCMeta)", text):
        return False
    outside = {
        one.bound
        for one in modules.outline(target.module).imports
        if not (is_standard(one.module) or modules.is_own(target.module, one.module) or one.module in PLAIN_BASES)
    }
    inherits = any(kind == "base" and name.partition(".")[0] in outside for _, kind, name in _suspects(text))
    return not inherits and not modules.search.holding("__subclasses__")


@lru_cache(maxsize=256)
def _suspects(text: str) -> list[tuple[str, str, str]]:
    """Each as its line, its kind and the dotted name that decides."""
    found = []
    for node, kind in _run_on_import(syntax.parse(".py", text)):
        name = re.match(r"@?([\w.]*)", node.text())
        line = (tree.above(node, "class_definition") or node) if kind == "base" else node
        found.append((line.text().partition("\n")[0], kind, name[1] if name else ""))
    return found


def _run_on_import(block: SgNode) -> Iterator[tuple[SgNode, str]]:
    for node in block.children():
        kind, inner = node.kind(), node.child(0)
        if kind in (*BLOCKS, "decorated_definition"):
            if not re.match(r"if (__name__ *==|[\w.]*TYPE_CHECKING:)", node.text()):
                yield from _run_on_import(node)
        elif kind == "decorator":
            yield node, "decorator"
        elif kind == "class_definition":
            bases = node.field("superclasses")
            for base in bases.named_children() if bases else ():
                yield base.field("value") or base, "base"
        elif kind in ("for_statement", "while_statement", "with_statement"):
            yield node, "statement"
        elif kind == "expression_statement" and inner and (action := _action(inner)):
            yield node, action


def _action(expression: SgNode) -> str | None:
    if expression.kind() not in ("assignment", "augmented_assignment"):
        return None if expression.kind() in ("string", "concatenated_string", "ellipsis") else "statement"
    if any(REGISTERS.search(tree.text(call, "function")) for call in expression.find_all(kind="call")):
        return "statement"
    return "store" if re.search(r"[.\[]", tree.text(expression, "left")) else None
