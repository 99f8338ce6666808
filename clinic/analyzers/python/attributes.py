"""Whether an attribute that pyrefly cannot find is really missing.

Untyped code adds attributes through subclasses, metaclasses and `setattr`, in ways that no checker follows.
The rest of the project is the evidence: a misspelt name is one that nothing else defines or uses.
"""

import builtins
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import islice

from clinic.languages import PYTHON
from clinic.records import Finding
from clinic.workspace.snapshot import Snapshot

MESSAGE = re.compile(r"(?:(?:Object of class|Class) `(?P<owner>\w+)` has no (?:class )?|No )attribute `(?P<name>\w+)`")
VAGUE = re.compile(r"NoneType|object|bool|FunctionType|MethodType|ModuleType|type|\w*(Mock|property|Descriptor)")
# What Django adds to a model.
GENERATED = re.compile(r"\w+_(id|set|ptr)|get_\w+_display|objects|pk|id|DoesNotExist|MultipleObjectsReturned")


def may_exist(snapshot: Snapshot, finding: Finding) -> bool:
    said = MESSAGE.match(finding.message)
    if not said or VAGUE.fullmatch(owner := said["owner"] or "module") or finding.message.count("has no") > 1:
        return True
    name, search = said["name"], snapshot.derived(Search)
    private = re.match(r"No attribute `_\w+` in module `(\w+)", finding.message)
    if private and private[1] in sys.stdlib_module_names:
        return True  # Stubs leave private names out.
    patched = rf"\.{name} *(:[^=\n]+)?=[^=]|attr\([^,()]+, *[\"']{name}[\"']"
    if owner == "module" or hasattr(builtins, owner):  # Their members are known, but for a patch close by.
        return bool(
            re.search(patched if owner == "module" else rf"def {name}\(|{patched}", snapshot.text(finding.path))
        )
    if search.files(name, rf"def {name}\(|{patched}|class {name}\b|^[ \t]+{name} *[:=]|[\"']{name}[\"']"):
        return True
    if owner.endswith("Mixin"):
        return "Did you mean" not in finding.message
    if search.files(f"class {owner}:", "^class"):
        return False
    return bool(GENERATED.fullmatch(name) or search.files(name, rf"\.{name}\b") - {finding.path})


def was_reassigned(finding: Finding, others: Iterable[Finding]) -> bool:
    """After `path = Path(path)`, pyrefly still takes a `path: str` for a string."""
    owner, said = re.match(r"\w*", finding.code[finding.col - 1 :]), MESSAGE.match(finding.message)
    assigned = owner and said and f"to variable `{owner[0]}` with type `{said['owner']}"
    return any(assigned and assigned in other.message and other.line <= finding.line for other in others)


class Search:
    def __init__(self, snapshot: Snapshot) -> None:
        self._code = snapshot.read_all(path for path in snapshot.files if path.endswith(PYTHON))
        self._found: dict[tuple[str, str], set[str]] = {}

    def files(self, word: str, pattern: str) -> set[str]:
        """Up to two files with a line that holds the word and matches the pattern."""
        if (word, pattern) not in self._found:
            needle, wanted = word.encode(), re.compile(pattern.encode())
            holders = (item for item in self._code.items() if needle in item[1])
            paths = (path for path, data in holders if any(map(wanted.search, _lines_with(needle, data))))
            self._found[word, pattern] = set(islice(paths, 2))
        return self._found[word, pattern]


def _lines_with(needle: bytes, data: bytes) -> Iterator[bytes]:
    end = 0
    while (at := data.find(needle, end)) >= 0:
        end = data.find(b"\n", at) + 1 or len(data)
        yield data[data.rfind(b"\n", 0, at) + 1 : end]


def was_removed(finding: Finding, before: Snapshot, after: Snapshot, changed: Iterable[str]) -> bool:
    """Whether the change itself took away a definition of the attribute, which settles any doubt."""
    if not (said := MESSAGE.match(finding.message)) or VAGUE.fullmatch(said["owner"] or "module"):
        return False
    definition = re.compile(rf"def {said['name']}\(|(?:self\.|\n    ){said['name']} *[:=]")
    paths = [path for path in changed if path.endswith(PYTHON)]
    old, new = (sum(len(definition.findall(one.text(p))) for p in paths if p in one.files) for one in (before, after))
    return new < old
