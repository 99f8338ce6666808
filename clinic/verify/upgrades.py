"""Findings that an upgraded dependency may have caused.

Only one version of a package is installed, so the base shows them too, and they cannot be shown to be old.
"""

import re
from collections import defaultdict

from clinic.analyzers.python.imports import provides
from clinic.code.graph import import_graph
from clinic.code.imports import CLAUSE, python_imports
from clinic.code.projects import package_name
from clinic.records import Finding, Kind
from clinic.workspace.snapshot import Snapshot, differing
from clinic.workspace.workspace import Workspace

DECLARING = re.compile(r"(^|/)(package\.json|pyproject\.toml|pnpm-workspace\.yaml)$|requirements.*\.txt$")
LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock")
# A package's name and version: on one line, or on two as most lock files have them.
VERSIONED = re.compile(
    r"""(?<![\w.@-])((?:@[\w.-]+/)?\w[\w.-]*+)(?:\[[\w, -]*])?"?"""
    r"""(?:(?:@[^\n]*|": \{)?\s*\n\s*"?version"?\s*[=:]?|\s*(?:[@:]|[<>=~!]=?))\s*"?([\^~<>=]*\d[\w.*,<>= -]*)"""
)
ABOUT_TYPES = frozenset(Kind) - {Kind.SYNTAX, Kind.NAME, Kind.UNUSED, Kind.UNUSED_IMPORT, Kind.LINT}


class Upgrades:
    def __init__(self, workspace: Workspace, base: Snapshot, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.users: dict[str, set[str]] = defaultdict(set)  # The names that each file imports from such packages.
        if packages := _upgraded(base, snapshot):
            self._add_python(workspace, packages)
            self._add_scripts(workspace, packages)

    def may_have_caused(self, finding: Finding) -> bool:
        """Whether the statement at fault uses something that it imports from an upgraded package."""
        if finding.path not in self.users or finding.kind not in ABOUT_TYPES:
            return False
        from clinic.code import syntax

        node = syntax.node_at(syntax.parse(finding.path, self._snapshot.text(finding.path)), finding.start, finding.end)
        around = (outer for outer in node.ancestors() if outer.kind().endswith(("_statement", "_declaration")))
        code = next(around, node).text()
        return not self.users[finding.path].isdisjoint(re.findall(r"[\w$]+", f"{code} {finding.message}"))

    def _add_python(self, workspace: Workspace, packages: set[str]) -> None:
        wanting = import_graph(workspace, self._snapshot, "python").wanting
        names = {re.sub(r"[-.]", "_", package.lower()).removeprefix("types_") for package in packages}
        tops = {top for top in {key.partition(".")[0] for key in wanting} if any(provides(name, top) for name in names)}
        importers = {path for key in wanting if key.partition(".")[0] in tops for path in wanting[key]}
        for path in importers & self._snapshot.files.keys():
            for module, hold in python_imports(self._snapshot.source(path)):
                if hold and module.partition(".")[0] in tops:
                    self.users[path].add(hold.name)

    def _add_scripts(self, workspace: Workspace, packages: set[str]) -> None:
        wanting = import_graph(workspace, self._snapshot, "typescript").wanting
        names = {package.removeprefix("@types/") for package in packages}
        importers = {path for key in wanting if package_name(key) in names for path in wanting[key]}
        for path in importers & self._snapshot.files.keys():
            for _, default, rest, specifier in CLAUSE.findall(self._snapshot.text(path)):
                if package_name(specifier) in names:
                    self.users[path] |= set(re.findall(r"[\w$]+", f"{default} {rest}")) - {"as", "type"}


def _upgraded(base: Snapshot, snapshot: Snapshot) -> set[str]:
    """The packages that both snapshots name, with different versions."""
    packages = set()
    for path in differing(base.files, snapshot.files):
        if (path.endswith(LOCKS) or DECLARING.search(path)) and path in base.files and path in snapshot.files:
            old, new = (set(VERSIONED.findall(one.text(path))) for one in (base, snapshot))
            packages |= {name for name, _ in old - new} & {name for name, _ in new - old}
    return packages - {"version", "specifier"}
