"""Claude Code's transcripts. A request has one line for each block of its reply, and each repeats its usage."""

from collections.abc import Iterator
from typing import Annotated, Any

from msgspec import Meta, Raw, Struct, field
from msgspec.json import Decoder

from clinic.audit.logs.api import ApiUsage
from clinic.audit.logs.conversation import WORDS, Conversation
from clinic.audit.logs.protocol import Action, Count, OwnCount, Reader, Request, Result
from clinic.ledger.usage import Usage

EMPTY = Raw(b"{}")
SEARCHES = ("Grep", "Glob", "LS")
EVIDENCE = ("Read", "Bash", "Edit", "MultiEdit", "Write")


class Arguments(Struct, gc=False):
    file_path: str = ""
    command: str = ""
    old_string: str = ""
    new_string: str = ""
    content: str = ""
    edits: list[Arguments] = field(default_factory=list)
    offset: Any = None
    limit: Any = None


class Block(Struct, gc=False):
    type: str = ""
    text: str | None = None
    id: str = ""
    name: str = ""
    tool_use_id: str = ""
    input: Raw = EMPTY  # Decoded only for the tools that are evidence.
    content: Raw = EMPTY


class Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    usage: ApiUsage | None = None
    content: str | list[Block] | None = None


class ModelUsage(Struct, rename="camel", gc=False):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0
    hour: Count = field(default=0, name="cacheCreationEphemeral1hInputTokens")
    web_search_requests: Count = 0

    def counts(self) -> Usage:
        cache = self.cache_read_input_tokens, max(self.cache_creation_input_tokens - self.hour, 0), self.hour
        return Usage(self.input_tokens, self.output_tokens, *cache, self.web_search_requests)


class Line(Struct, rename="camel", gc=False):
    type: str
    message: Message | None = None
    session_id: str = ""
    timestamp: str | None = None
    request_id: str | None = None
    prompt_id: str | None = None
    agent_id: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    effort: Any = None
    attribution_skill: str | None = None
    attribution_agent: str | None = None
    total: Annotated[float, Meta(ge=0, le=1e9)] | None = field(default=None, name="totalCostUSD")
    start_time: float = 0
    model_usage: dict[str, ModelUsage] | None = None
    payload: None = None  # A line with either of these belongs to another format.
    usage: None = None


class Thread(Conversation):
    def __init__(self, thread: str, subagent: bool) -> None:
        super().__init__(thread, subagent)
        self.request: Request | None = None  # Open until the next one starts: results may come between its lines.
        self.actions: list[Action] = []
        self.calls: dict[str, Action] = {}  # The open request's, by id.


arguments_of = Decoder(Arguments).decode
content_of = Decoder(str | list[Block] | None).decode


class ClaudeCode(Reader):
    name = "Claude Code"
    shape = Line

    def __init__(self) -> None:
        super().__init__()
        self._threads: dict[tuple[str, str], Thread] = {}

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        kind = record.get("type")
        in_session = isinstance(kind, str) and kind != "message" and ("sessionId" in record or "session_id" in record)
        return in_session or str(kind).lower() in ("assistant", "user", "summary", "file-history-snapshot")

    def excuses(self, record: dict[str, Any]) -> bool:
        return str(record["type"]).lower() != "assistant"

    def take(self, record: Line, line: int) -> Request | None:
        message = record.message
        if message is not None:
            key = record.session_id, record.agent_id or ("subagent" if record.is_sidechain else "")
            if (thread := self._threads.get(key)) is None:
                thread = self._threads[key] = Thread("/".join(filter(None, key)), subagent=bool(key[1]))
            if message.usage is not None:
                return _reply(thread, record, message, message.usage, line)
            if record.type == "user":
                _heard(thread, record, message.content or "")
                return None
        if record.type == "assistant":
            raise ValueError("it is a reply without `usage`")
        if record.total is not None and record.model_usage:
            models = {model: used.counts() for model, used in record.model_usage.items()}
            self.own_counts[record.session_id] = OwnCount(record.start_time, record.total, models)
        return None

    def finish(self) -> Iterator[Request]:
        return filter(None, map(_closed, self._threads.values()))


def _reply(thread: Thread, record: Line, message: Message, usage: ApiUsage, line: int) -> Request | None:
    if message.model == "<synthetic>":  # Claude Code wrote it itself, as an error message.
        return None
    request, name, done = thread.request, message.id or record.request_id or "", None
    if request is None or request.id != name or not name:
        done, step = _closed(thread), thread.begin()
        step.effort = record.effort if isinstance(record.effort, str) else ""
        step.skill, step.agent = record.attribution_skill or "", record.attribution_agent or ""
        model, at = message.model or "", record.timestamp or ""
        request = Request(model, usage.counts(), WORDS, line, at, "", name, usage.variant(), record.session_id, step)
        thread.request, thread.actions, thread.calls = request, [], {}
    elif usage.output_tokens > request.usage.output:
        request.usage = usage.counts()
    if usage.output_tokens_details and request.step:
        request.step.thinking = max(request.step.thinking, usage.output_tokens_details.thinking_tokens or 0)
    for block in message.content if isinstance(message.content, list) else ():
        if block.type in ("tool_use", "server_tool_use") and block.id not in thread.calls:
            actions = _actions(block)
            thread.actions += actions
            if block.id:
                thread.calls[block.id] = actions[0]
    return done


def _heard(thread: Thread, record: Line, content: str | list[Block]) -> None:
    is_prompt = not record.is_meta
    for block in () if isinstance(content, str) else content:
        if block.type == "tool_result":
            is_prompt, action = False, thread.calls.get(block.tool_use_id)
            if action is None or action.kind == "command":
                text = _text(block.content)
                thread.results.append(Result(len(text), "", "", text))
            elif action.kind == "read":
                thread.results.append(Result(len(_text(block.content)), action.target, action.old))
    if record.is_compact_summary:
        thread.compacted = True
    elif is_prompt:
        thread.prompt, thread.turn = _joined(content), record.prompt_id or ""


def _closed(thread: Thread) -> Request | None:
    if (request := thread.request) and request.step:
        request.why = thread.judge(request.step, thread.actions)
    return request


def _actions(block: Block) -> list[Action]:
    if block.name not in EVIDENCE:
        return [Action("search" if block.name in SEARCHES else "other", block.name)]
    try:
        given = arguments_of(block.input)
    except ValueError:
        return [Action("other", block.name)]
    if block.name == "Read":
        return [Action("read", given.file_path, f"{given.offset}+{given.limit}" if given.offset or given.limit else "")]
    if block.name == "Bash":
        return [Action("command", given.command)]
    edits = given.edits or [given]
    return [Action("edit", given.file_path, edit.old_string, edit.new_string or edit.content) for edit in edits]


def _text(content: Raw) -> str:
    try:
        return _joined(content_of(content) or "")
    except ValueError:
        return ""


def _joined(content: str | list[Block]) -> str:
    return content if isinstance(content, str) else "\n".join(block.text or "" for block in content)
