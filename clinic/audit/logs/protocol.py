"""What every log reader takes and gives. msgspec's structs are used because a log can hold millions of them."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, Struct

from clinic.audit.buckets import Why
from clinic.ledger.usage import Usage

Count = Annotated[int, Meta(ge=0, le=10**12)]
Moment = str | Annotated[float, Meta(ge=0, le=1e13)] | None


class Result(Struct, gc=False):
    """A tool's output, as the model was shown it."""

    characters: int
    path: str = ""  # The file, for a read.
    part: str = ""  # Which lines of it, unless all.
    output: str = ""  # The text, for a command.


class Action(Struct, gc=False):
    kind: Literal["edit", "read", "search", "command", "other"]
    target: str  # A path, a command line or the tool's name.
    old: str = ""  # For a read, which lines.
    new: str = ""


class Step(Struct, gc=False):
    """A request's place in a transcript."""

    thread: str  # The same for all requests that share one context.
    subagent: bool
    turn: str  # The id of the prompt that it serves.
    prompt: str | None  # The prompt's text, on the turn's first request.
    results: list[Result]  # What entered the context since the last request.
    compacted: bool  # The earlier context was dropped.
    effort: str = ""
    skill: str = ""
    agent: str = ""
    thinking: int = 0  # Of its output tokens, where the log says.
    light: bool = False  # It only looked things up or answered an analyzer.
    actions: Sequence[Action] = ()
    unanswered: bool = False  # Findings were still open after it.


class Request(Struct, gc=False):
    model: str
    usage: Usage
    why: Why
    line: int
    at: str = ""  # ISO 8601.
    task: str = ""
    id: str = ""  # Requests with the same one are one request.
    variant: str = ""  # batch or fast.
    session: str = ""
    step: Step | None = None

    @property
    def label(self) -> str:
        """Its task, or what it did. Not redacted."""
        actions = self.step.actions if self.step else ()
        return self.task or "; ".join(f"{action.kind} {action.target}".removeprefix("other ") for action in actions)


class OwnCount(Struct):
    """What the tool itself says that a session used."""

    started: float  # A fork has its parent's.
    cost: float
    models: dict[str, Usage]


class Reader:
    """One format. A new one is made for each file."""

    name: ClassVar[str]
    shape: ClassVar[type]  # Of a line. A line of another format must not fit it.
    caveat: ClassVar[str] = ""

    def __init__(self) -> None:
        self.own_counts: dict[str, OwnCount] = {}  # By session.

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        raise NotImplementedError

    def excuses(self, record: dict[str, Any]) -> bool:
        """Whether a line that does not fit `shape` is still in order, such as a heading."""
        return False

    def take(self, record: Any, line: int) -> Request | None:
        """The request that this line completes, if any. Raises ValueError where the line is of no use."""
        raise NotImplementedError

    def finish(self) -> Iterable[Request]:
        return ()


def iso(moment: str | float | None) -> str:
    """Logs give text, or seconds or milliseconds since 1970."""
    if moment is None or isinstance(moment, str):
        return moment or ""
    return datetime.fromtimestamp(moment / 1000 if moment > 1e10 else moment, UTC).isoformat()
