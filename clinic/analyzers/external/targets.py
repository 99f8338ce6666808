"""The files for a Python type checker whose settings name none, so that a command elsewhere in the project does."""

import posixpath
import re

from clinic.analyzers.external.configs import beside
from clinic.analyzers.external.job import inside
from clinic.workspace.snapshot import Snapshot

SIDELINES = ("test", "tests", "testing", "doc", "docs", "example", "examples", "scripts", "benchmarks", "tools")
CHORES = r"(setup|conftest|noxfile|tasks|manage|test_.*)\.py"
COMMAND = re.compile(r"""(?<![\w.-])(mypy|ty check)([ "'][^\n&|;]*|$)""", re.MULTILINE)
TASK_FILES = re.compile(
    r"(^|/)(\.pre-commit-config\.yaml|tox\.(ini|toml)|pyproject\.toml|[Mm]akefile|[Jj]ustfile|noxfile\.py)$"
    r"|^\.github/workflows/|(^|/)scripts/[\w-]+(\.sh)?$"
)


def likely_targets(snapshot: Snapshot, config: str, paths: list[str], command: str, bare: str = "") -> list[str]:
    """The project's packages, and what its own runs of the command name. One that names nothing means `bare`."""
    tops = {inside(config, path).partition("/")[0] for path in paths}
    packages = {top for top in tops if top == "src" or beside(config, f"{top}/__init__.py") in snapshot.files}
    packages.difference_update(SIDELINES)
    modules = {top for top in tops if top.endswith((".py", ".pyi")) and not re.fullmatch(CHORES, top)}
    overridden = {top for top in SIDELINES if re.search(rf"""(mypy-|["']){top}\.""", snapshot.text(config))}
    named = {beside(config, top) for top in (packages or modules) | overridden}
    named |= _named(snapshot, config, command, bare)
    folders = tuple(posixpath.join(name, "") for name in named)
    return [path for path in paths if f"{path}/".startswith(folders)]


def commands(snapshot: Snapshot) -> list[tuple[str, str, str]]:
    """The runs of a checker in the project's task files: the file, the command and the rest of its line."""
    paths = snapshot.from_paths(_task_files)
    snapshot.load(paths)
    texts = ((path, re.sub(r"(?m)(^|\s)#.*", "", snapshot.text(path))) for path in paths)
    runs = ((path, command, rest) for path, text in texts for command, rest in COMMAND.findall(text))
    return [run for run in runs if not re.search(r"\s(--exclude|-e)\b", run[2])]  # As in `pip install mypy -e .`.


def _task_files(snapshot: Snapshot) -> list[str]:
    return sorted(filter(TASK_FILES.search, snapshot.files))


def _named(snapshot: Snapshot, config: str, command: str, bare: str) -> set[str]:
    """A word may be a path from the root, or from the settings' folder where the command is kept inside that."""
    found: set[str] = set()
    for path, _, rest in (run for run in snapshot.derived(commands) if run[1] == command):
        words = re.findall(r"(?<![\w./=-])[\w.][\w./-]*", rest) or bare.split()
        found.update(map(posixpath.normpath, words))
        if path.startswith(config.removesuffix(posixpath.basename(config))):
            found.update(beside(config, word) for word in words)
    return found
