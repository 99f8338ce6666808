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
    owners = [Target(modules.resolve(path, module), None, "module") if module else _lookup(modules, path, name)]
    texts = set()
    for owner in owners:
        if not owner or owner.shape == "unknown" or not (source := modules.source(owner.module)):
            return None
        texts.add(source.text)
        definition = modules.outline(owner.module).definitions.get(owner.name or "")
        if definition and (header := BASES.match(source.text, definition.start)):
            bases = re.findall(r"[\w.]+", re.sub(r"#.*|\w+ *=|\[[^][]*\]", "", header[1] or ""))
            owners += (new for base in bases if (new := _lookup(modules, owner.module, base)) not in owners)
        elif (owner.shape == "module" and "import *" in source.text) or (owner.shape == "variable" and not is_standard(owner.module)):
            return None
    if "keyword" in message and any("Unpack[" in text for text in texts):  # Its keys may be written elsewhere.
        return None
    return {*dir(type), *(word for text in texts for word in re.findall(r"\w+", text))}


def _lookup(modules: Modules, key: str, dotted: str) -> Target | None:
    head, *rest = dotted.split(".")
    found = modules.member(key, head) or modules.member("builtins", head)
    for name in rest:
        found = modules.member(found.module, name) if found and found.shape == "module" else None
    return found
