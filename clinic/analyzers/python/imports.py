"""What a module that a type checker cannot find means: a finding, a set-up fault, or an optional dependency."""

import re
import sys
from functools import cache
from typing import Literal

from clinic.code.projects import python_requirements
from clinic.languages import PYTHON
from clinic.records import Fault, Finding
from clinic.workspace.environment import Interpreter
from clinic.workspace.snapshot import Snapshot
from clinic.workspace.workspace import Workspace

# Distributions whose name does not hold the name that they are imported by.
DISTRIBUTIONS = {
    "pil": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv_python",
    "sklearn": "scikit_learn",
    "skimage": "scikit_image",
    "attr": "attrs",
    "git": "gitpython",
    "mysqldb": "mysqlclient",
    "rest_framework": "djangorestframework",
    "pkg_resources": "setuptools",
}


def top_names(snapshot: Snapshot) -> set[str]:
    """Every name that could be a first-party module or package."""
    names = set()
    for path in snapshot.ending(PYTHON):
        folder = ""
        for part in path.rpartition(".")[0].split("/"):
            names.add(part)
            folder += f"{part}/"
            if f"{folder}__init__.py" in snapshot.files:
                break
    return names


def judge_missing(
    workspace: Workspace, snapshot: Snapshot, finding: Finding, module: str, python: Interpreter
) -> Literal["finding", "uninstalled", "optional"]:
    top = module.partition(".")[0]
    written = snapshot.text(finding.path)[finding.start : finding.end]
    guarded = finding.code[:1].isspace()
    if not top or is_relative(finding) or written.startswith("."):
        return "optional" if guarded and is_tried(snapshot, finding) else "finding"
    if (
        (needed := _requirement(snapshot, top)) is not None
        and not _is_installed(python, top)
        and top not in snapshot.from_paths(_package_names)
    ):
        return "uninstalled" if needed and not guarded else "optional"
    if top in sys.stdlib_module_names and (guarded or module == top):
        return "optional"
    if top in snapshot.from_paths(top_names):
        own_path = module == top and "sys.path" in snapshot.text(finding.path)
        return "optional" if own_path or (guarded and is_tried(snapshot, finding)) else "finding"
    if "# /// script" in snapshot.text(finding.path):  # It runs in an environment of its own.
        return "optional"
    return "optional" if guarded and (is_tried(snapshot, finding) or not _on_disk(workspace, top)) else "finding"


def is_relative(finding: Finding) -> bool:
    return bool(re.match(r"\s*(lazy\s+)?from\s+\.", finding.code))


def uninstalled(source: str, modules: dict[str, list[str]], python: Interpreter) -> Fault:
    names = sorted(modules)
    listed = ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")
    message = f"the project depends on {listed}, which {python.program} does not have"
    cure = "Install the dependencies in .venv (`uv sync`, or `pip install -e .`), or activate their environment."
    return Fault(source, message, cure, tuple(sorted({path for paths in modules.values() for path in paths})), True)


def _on_disk(workspace: Workspace, top: str) -> bool:
    return top in workspace.worktree.from_paths(top_names)


def _package_names(snapshot: Snapshot) -> set[str]:
    folders = {path.rpartition("/")[0] for path in snapshot.ending(("/__init__.py",))}
    return {folder.rpartition("/")[2] for folder in folders if folder.rpartition("/")[0] not in folders}


def _is_installed(python: Interpreter, top: str) -> bool:
    return any((site / top / "__init__.py").exists() for site in python.sites)


def _requirement(snapshot: Snapshot, top: str) -> bool | None:
    """Whether the distribution behind an import is always needed, or None where none is declared."""
    found = [needed for name, needed in snapshot.derived(python_requirements).items() if provides(name, top)]
    return any(found) if found else None


def provides(distribution: str, top: str) -> bool:
    """Whether a distribution, lower-cased with underscores, is likely to be what an import means."""
    return bool(_distributions(top).fullmatch(distribution))


@cache
def _distributions(top: str) -> re.Pattern[str]:
    name = DISTRIBUTIONS.get(top.lower(), top.lower().lstrip("_"))
    return re.compile(rf"(py|python_|django_)?{re.escape(name).replace('_', '_?')}(_\w+|py)?")


def is_tried(snapshot: Snapshot, finding: Finding) -> bool:
    """Whether the import's own block expects it to fail."""
    indent = len(finding.code) - len(finding.code.lstrip())
    for number in range(finding.line - 1, 0, -1):
        line = snapshot.source(finding.path).line(number)
        if line.strip() and not line.lstrip().startswith("#") and len(line) - len(line.lstrip()) < indent:
            return bool(re.match(r"\s*(try\b|except\b|with .*(suppress|raises)\(|if .*(exists|is_?file)\()", line))
    return False
