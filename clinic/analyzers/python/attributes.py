"""Whether an attribute that pyrefly cannot find is really missing.

Untyped code adds attributes through subclasses, metaclasses and `setattr`, in ways that no checker follows.
The rest of the project is the evidence: a misspelt name is one that nothing else defines or uses.
"""

import builtins
import re
import sys
from collections.abc import Iterable
from functools import lru_cache

from clinic.code.search import WORD, PythonText, matches
from clinic.records import Finding
from clinic.workspace.snapshot import Snapshot

MESSAGE = re.compile(r"(?:(?:Object of class|Class) `(?P<owner>\w+)` has no (?:class )?|No )attribute `(?P<name>\w+)`")
VAGUE = re.compile(r"NoneType|object|bool|FunctionType|MethodType|ModuleType|type|\w*(Mock|property|Descriptor)")
# What Django adds to a model.
GENERATED = re.compile(r"\w+_(id|set|ptr)|get_\w+_display|objects|pk|id|DoesNotExist|MultipleObjectsReturned")
UNPACKED = r"^[ \t]*+(\((?:#.*\n|[^()=#])*\) *|[\w., ]+ )=[^=]"
PATCHED = rf"\.{WORD} *(:[^=\n]+)?=[^=]|attr\([^,()]+, *[\"']{WORD}[\"']"
METHOD = rf"def {WORD}\(|{PATCHED}"
DEFINED = rf"{METHOD}|class {WORD}\b|^[ \t]+{WORD} *[:=]|[\"']{WORD}[\"']"


def may_exist(snapshot: Snapshot, finding: Finding) -> bool:
    said = MESSAGE.match(finding.message)
    if not said or VAGUE.fullmatch(owner := said["owner"] or "module") or finding.message.count("has no") > 1:
        return True
    name, private = said["name"], re.match(r"No attribute `_\w+` in module `(\w+)", finding.message)
    if private and private[1] in sys.stdlib_module_names:
        return True  # Stubs leave private names out.
    text = snapshot.text(finding.path)
    if owner == "module" or hasattr(builtins, owner):  # Their members are known, but for a patch close by.
        return matches(text, name, PATCHED if owner == "module" else METHOD)
    project = snapshot.derived(PythonText)
    if project.has(name, DEFINED) or name in _unpacked_into(text):
        return True
    unhinted = "Did you mean" not in finding.message
    if name.startswith("_") and not project.has(owner, rf"class {WORD}\b"):
        return unhinted  # A library's stubs leave private names out.
    if unhinted and _sets_any(text, owner):
        return True
    if owner.endswith("Mixin"):
        return unhinted
    if project.has(owner, rf"^class {WORD}:"):
        return False
    users = project.matching(name, rf"\.{WORD}\b")
    return bool(GENERATED.fullmatch(name)) or any(source.path != finding.path for source in users)


@lru_cache(maxsize=1024)
def _unpacked_into(text: str) -> frozenset[str]:
    targets = "\n".join(re.findall(UNPACKED, text, re.MULTILINE))
    return frozenset(re.findall(r"\.(\w+) *(?:,|\)|$)", targets, re.MULTILINE))


@lru_cache(maxsize=1024)
def _sets_any(text: str, owner: str) -> bool:
    """Whether the class sets attributes whose names it works out."""
    body = re.search(rf"^class {owner}\b.*(?:\n(?:[ \t#)].*)?(?=\n|\Z))*", text, re.MULTILINE)
    return bool(body and re.search(r"""setattr\(self, *+(?!["']\w+["'],)""", body[0]))


def was_reassigned(finding: Finding, others: Iterable[Finding]) -> bool:
    """After `path = Path(path)`, pyrefly still takes a `path: str` for a string."""
    owner, said = re.match(r"\w*", finding.code[finding.col - 1 :]), MESSAGE.match(finding.message)
    assigned = owner and said and f"to variable `{owner[0]}` with type `{said['owner']}"
    return any(assigned in other.message and other.line <= finding.line for other in others) if assigned else False
