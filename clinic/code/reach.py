"""Which files' findings a change can affect."""

import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence

from clinic.languages import IMPORTABLE, SOURCES, Language
from clinic.source import Source
from clinic.workspace.snapshot import Snapshot, differing
from clinic.workspace.workspace import Workspace

MANIFESTS = ("package.json", "package-lock.json")  # These count as settings.
KeepsTypes = Callable[[Sequence[Source], Snapshot], bool]  # See `Inferring`.


def affected(
    workspace: Workspace,
    old: Mapping[str, str],
    snapshot: Snapshot,
    language: Language,
    keeps_types: KeepsTypes | None = None,
) -> set[str]:
    """The paths whose findings may differ between a snapshot and the one that had the `old` files."""
    paths = [path for path in differing(old, snapshot.files) if not path.endswith(MANIFESTS)]
    changed = {path: old.get(path) for path in paths if path.endswith(IMPORTABLE[language])}
    if len(changed) > max(200, len(snapshot.files) // 2):
        return {*snapshot.files, *changed}
    came_or_went = (path for path in paths if (path in old) != (path in snapshot.files) and path not in changed)
    users = _asset_users(workspace, snapshot, came_or_went) if language == "typescript" else set()
    if not changed:
        return users
    from clinic.code.revision import Revision

    key = Revision, frozenset(changed.items()), snapshot, language
    revision = workspace.shared(key, lambda: Revision(workspace, changed, snapshot, language))
    return {*changed, *users, *workspace.shared((key, keeps_types), lambda: revision.reached(keeps_types))}


def _asset_users(workspace: Workspace, snapshot: Snapshot, paths: Iterable[str]) -> set[str]:
    """A linter checks that an imported stylesheet or image exists."""
    if not (assets := [path for path in paths if not path.endswith(SOURCES)]):
        return set()
    from clinic.code.graph import import_graph

    graph = import_graph(workspace, snapshot, "typescript")
    pairs = ((posixpath.basename(asset), user) for asset in assets for user in graph.direct_importers(asset))
    return {user for name, user in pairs if name in graph.source(user).text}
