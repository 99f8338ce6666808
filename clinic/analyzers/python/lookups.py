"""Names and modules that an analyzer cannot find, though Python will."""

import posixpath
import re
import sys

from clinic.analyzers.python.imports import is_relative, provides, top_names
from clinic.code.projects import python_requirements
from clinic.code.search import WORD, PythonText, matches
from clinic.records import Finding, Kind
from clinic.workspace.snapshot import Snapshot

MAKES_NAMES = rf"{WORD}(\(\)(\[.*\] *=[^=]|\.update\()|\(sys\.modules)"
PYTHON_2 = ("unicode", "basestring", "long", "unichr", "raw_input", "xrange", "file", "execfile", "reload", "cmp")
IS_2 = r"[\w.]*PY_?2\b|not [\w.]*PY_?3\b|[\w.]*version_info\S* *(== *2\b|< *\(?3\b(?!, *[1-9]))"
IS_3 = r"[\w.]*PY_?3\b|not [\w.]*PY_?2\b|[\w.]*version_info\S* *(> *2\b|[>=]= *\(?3\b(?!, *[1-9]))"
EXAMPLE = re.compile(r"(example|demo|sample)s?/")
SCRIPT = re.compile(r"\A#!|^if __name__ *==", re.MULTILINE)


def is_found_at_run_time(snapshot: Snapshot, finding: Finding) -> bool:
    text, quoted = snapshot.text(finding.path), re.findall(r"`([\w.]+)`", finding.message)
    if finding.kind is Kind.NAME and quoted:
        return _is_made(text, quoted[0]) or is_declared_global(text, quoted[0]) or is_for_python_2(text, finding)
    if finding.kind is Kind.MODULE and quoted and not is_relative(finding):
        runs_directly = has_neighbour(snapshot, finding.path, quoted[0]) and _is_run_directly(snapshot, finding.path)
        return runs_directly or _is_an_examples_own(snapshot, finding.path, quoted[0])
    if finding.kind is Kind.EXPORT and len(quoted) > 1:
        return _is_in_source(snapshot, quoted[0], quoted[1])
    return False


def makes_names(text: str) -> bool:
    return any(matches(text, word, MAKES_NAMES) for word in ("globals", "vars", "setattr"))


def is_declared_global(text: str, name: str) -> bool:
    """And imported, as by a function that loads a module on first use."""
    return matches(text, name, rf"^\s+global\b.*{WORD}") and matches(text, name, rf"^\s+(from .* )?import\b.*{WORD}")


def _is_made(text: str, name: str) -> bool:
    """The file makes names, and spells this one out in a string or as a method."""
    return makes_names(text) and matches(text, name, rf"""["']{WORD}["']|def {WORD}\(""")


def is_for_python_2(text: str, finding: Finding) -> bool:
    """One of its builtins, in a branch that only it takes."""
    if text[finding.start : finding.end] not in PYTHON_2:
        return False
    if re.search(rf"\bif ({IS_2}|{IS_3}).* else\b", finding.code):
        return True
    deepest, wanted = len(finding.code), IS_2
    for line in (finding.code, *reversed(text[: finding.start][-20_000:].split("\n")[:-1])):
        code = line.lstrip()
        if code and code[0] != "#" and (indent := len(line) - len(code)) <= deepest:
            if re.match(rf"(el)?if ({wanted})", code):
                return True
            deepest, wanted = (indent, IS_3) if code.startswith(("else", "elif")) else (indent - 1, IS_2)
            if deepest < 0:
                break
    return False


def _is_run_directly(snapshot: Snapshot, path: str) -> bool:
    name = posixpath.basename(path).partition(".")[0]
    importers = snapshot.derived(PythonText).matching(name, r"^\s*(lazy |from |import )")
    return bool(SCRIPT.search(snapshot.text(path))) and all(source.path == path for source in importers)


def has_neighbour(snapshot: Snapshot, path: str, module: str) -> bool:
    """Whether the import works when the file is run directly, even inside a package."""
    stem = posixpath.join(posixpath.dirname(path), *module.split("."))
    return any(other != path and other in snapshot.files for other in (f"{stem}.py", f"{stem}/__init__.py"))


def _is_an_examples_own(snapshot: Snapshot, path: str, module: str) -> bool:
    """An example often shows the project with a package that the project does not depend on."""
    top = module.partition(".")[0]
    if not EXAMPLE.match(path) or top in sys.stdlib_module_names or top in snapshot.from_paths(top_names):
        return False
    return not any(provides(name, top) for name in snapshot.derived(python_requirements))


def _is_in_source(snapshot: Snapshot, name: str, module: str) -> bool:
    """Whether the project's own module makes the name at run time, or defines it behind a stub that lacks it."""
    top, slash, rest = module.replace(".", "/").partition("/")

    def files(first: str, suffix: str) -> list[str]:
        endings = f"/{first}{slash}{rest}{suffix}", f"/{first}{slash}{rest}/__init__{suffix}"
        return [path for path in snapshot.ending((suffix,)) if f"/{path}".endswith(endings)]

    texts = [snapshot.text(path) for path in files(top, ".py")]
    if any(_is_made(text, name) for text in texts):
        return True
    binds = rf"^((async )?def |class ){WORD}\b|^\s*{WORD} *[:=]|\bimport\b.*\b{WORD}\b"
    return bool(files(top, ".pyi") or files(f"{top}-stubs", ".pyi")) and any(matches(t, name, binds) for t in texts)
