"""The words in which a class, function or module is written. Its members and parameters are among them.

A language server knows them exactly, but takes a second to start, and most unknown members resemble nothing.
"""

import re

from clinic.fixers.python.library import is_standard
from clinic.fixers.python.modules import Modules, Target

OWNER = re.compile(r"(?:[Cc]lass|function) `(\w+)|module `([\w.]+)`")
BASES = re.compile(r"class +\w+(?:\[.*?\])?(?:\((.*?)\))?:", re.DOTALL)


def vocabulary(modules: Modules, path: str, message: str) -> set[str] | None:
    """Of the owner that a message names. None where that, or a class that it inherits from, cannot be read."""
    if len(named := OWNER.findall(message)) != 1:
        return None
    [(name, module)] = named
    owners = [Target(modules.resolve(path, module), None, "module") if module else _meant(modules, path, name)]
    texts = set()
    for owner in owners:
        if not owner or owner.shape == "unknown" or not (source := modules.source(owner.module)):
            return None
        texts.add(source.text)
        definition = modules.outline(owner.module).definitions.get(owner.name or "")
        if definition and (header := BASES.match(source.text, definition.start)):
            bases = re.findall(r"[\w.]+", re.sub(r"#.*|\w+ *=|\[[^][]*\]", "", header[1] or ""))
            owners += (new for base in bases if (new := _lookup(modules, owner.module, base)) not in owners)
        elif _is_opaque(owner, source.text):
            return None
    if "keyword" in message and any("Unpack[" in text for text in texts):  # Its keys may be written elsewhere.
        return None
    return {*dir(type), *(word for text in texts for word in re.findall(r"\w+", text))}


def _is_opaque(owner: Target, text: str) -> bool:
    """A module that takes in another's names, an alias, or a class that is made at run time."""
    if owner.shape == "module":
        return "import *" in text
    return owner.shape == "variable" and not is_standard(owner.module)


def _meant(modules: Modules, path: str, name: str) -> Target | None:
    """A message gives a bare name, which the file itself or a module that it imports may have."""
    keys = dict.fromkeys(modules.resolve(path, one.module) for one in modules.outline(path).imports)
    found = (_lookup(modules, key, name) for key in (path, *keys))
    return next((one for one in found if one and one.shape != "unknown"), None)


def _lookup(modules: Modules, key: str, dotted: str) -> Target | None:
    head, *rest = dotted.split(".")
    found = modules.member(key, head) or modules.member("builtins", head)
    for name in rest:
        found = modules.member(found.module, name) if found and found.shape == "module" else None
    return found
