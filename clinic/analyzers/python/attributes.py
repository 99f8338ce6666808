"""Whether an attribute that pyrefly cannot find is really missing.

Untyped code adds attributes through subclasses, metaclasses and `setattr`, in ways that no checker follows.
The rest of the project is the evidence: a misspelt name is one that nothing else defines or uses.
"""

import builtins
import re
from collections.abc import Iterable

from clinic.languages import PYTHON
from clinic.records import Finding
from clinic.workspace.snapshot import Snapshot

MESSAGE = re.compile(r"(?:(?:Object of class|Class) `(?P<owner>\w+)` has no (?:class )?|No )attribute `(?P<name>\w+)`")
VAGUE = re.compile(r"NoneType|object|bool|FunctionType|MethodType|ModuleType|type|\w*(Mock|property|Descriptor)")
GENERATED = re.compile(
    r"\w+_(id|set|ptr)|get_\w+_display|objects|pk|id|DoesNotExist|MultipleObjectsReturned"
)  # By Django.


class Attributes:
    def __init__(self) -> None:
        self._witnesses: dict[bytes, str] = {}  # Where each pattern last matched, to look there first.

    def may_exist(self, snapshot: Snapshot, finding: Finding) -> bool:
        said = MESSAGE.match(finding.message)
        if not said or VAGUE.fullmatch(owner := said["owner"] or "module") or finding.message.count("has no") > 1:
            return True
        name, code = said["name"], snapshot.derived(_code)
        assigned = rf"def {name}\(|\.{name} *(:[^=\n]+)?=[^=]|attr\([^,()]+, *[\"']{name}[\"']"
        if owner == "module" or hasattr(builtins, owner):  # Their members are known, but for a patch close by.
            return self._anywhere(
                code, name, assigned if owner != "module" else assigned.partition("|")[2], [finding.path]
            )
        if self._anywhere(code, name, rf"{assigned}|class {name}\b|\n[ \t]+{name} *[:=]|[\"']{name}[\"']", code):
            return True
        if owner.endswith("Mixin"):
            return "Did you mean" not in finding.message
        if self._anywhere(code, f"class {owner}:", rf"\nclass {owner}:", code):
            return False
        others = (path for path in code if path != finding.path)
        return bool(GENERATED.fullmatch(name)) or self._anywhere(code, name, rf"\.{name}\b", others)

    def _anywhere(self, code: dict[str, bytes], word: str, pattern: str, paths: Iterable[str]) -> bool:
        needle, key = word.encode(), pattern.encode()
        for path in sorted(paths, key=lambda path: path != self._witnesses.get(key)):
            if needle in code[path] and re.search(key, b"\n" + code[path]):
                self._witnesses[key] = path
                return True
        return False


def _code(snapshot: Snapshot) -> dict[str, bytes]:
    return snapshot.read_all(path for path in snapshot.files if path.endswith(PYTHON))


def was_removed(finding: Finding, before: Snapshot, after: Snapshot, changed: Iterable[str]) -> bool:
    """Whether the change itself took away a definition of the attribute, which settles any doubt."""
    if not (said := MESSAGE.match(finding.message)) or VAGUE.fullmatch(said["owner"] or "module"):
        return False
    definition = re.compile(rf"def {said['name']}\(|(?:self\.|\n    ){said['name']} *[:=]")
    paths = [path for path in changed if path.endswith(PYTHON)]
    old, new = (sum(len(definition.findall(one.text(p))) for p in paths if p in one.files) for one in (before, after))
    return new < old
