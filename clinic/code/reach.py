"""Which files' findings a change can affect."""

from collections.abc import Callable, Mapping, Sequence

from clinic.languages import IMPORTABLE, Language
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
    paths = (path for path in differing(old, snapshot.files) if path.endswith(IMPORTABLE[language]))
    changed = {path: old.get(path) for path in paths if not path.endswith(MANIFESTS)}
    if len(changed) > max(200, len(snapshot.files) // 2):
        return {*snapshot.files, *changed}
    if not changed:
        return set()
    from clinic.code.revision import Revision

    key = Revision, frozenset(changed.items()), snapshot, language
    revision = workspace.shared(key, lambda: Revision(workspace, changed, snapshot, language))
    return {*changed, *workspace.shared((key, keeps_types), lambda: revision.reached(keeps_types))}
