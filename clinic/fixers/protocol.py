"""What a fixer is: a function from a finding to a proposal. The verifier decides whether the proposal stands."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from clinic.analyzers.protocol import Navigator
from clinic.records import Doubt, Finding, Fix
from clinic.workspace.snapshot import Snapshot
from clinic.workspace.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Context:
    """One pass of the local lane. Cache an index of the project with `snapshot.derived`."""

    workspace: Workspace
    snapshot: Snapshot
    findings: Mapping[str, Sequence[Finding]]  # Of each file that has one to fix: old and ignored ones too.
    navigator: Callable[[str], Navigator | None]  # For a path.
    in_progress: bool = False  # An agent is between edits: remove nothing as unused, and guess at no new name.
    open: Collection[Finding] = ()  # Those of `findings` that are in scope, and so may be fixed.


# None passes the finding to the next fixer. So does a doubt, unless it is `manual`; the first doubt is reported.
Fixer = Callable[[Context, Finding], Fix | Doubt | None]
