"""Codex's sessions. A `token_count` event follows each request, and is sometimes repeated."""

import json
import re
from typing import Any

from msgspec import Struct

from clinic.audit.logs.conversation import Conversation
from clinic.audit.logs.protocol import Action, Count, Reader, Request, Result, Step
from clinic.ledger.usage import Usage

PATCHED_FILE = re.compile(r"^\*\*\* (?:Update|Add|Delete) File: (.+)$", re.MULTILINE)


class Tokens(Struct, gc=False):
    input_tokens: Count  # Cached ones included.
    output_tokens: Count
    cached_input_tokens: Count = 0
    reasoning_output_tokens: Count = 0

    def minus(self, other: Tokens) -> Tokens:
        return Tokens(*(max(getattr(self, name) - getattr(other, name), 0) for name in self.__struct_fields__))


class Info(Struct, gc=False):
    last_token_usage: Tokens | None = None
    total_token_usage: Tokens | None = None


class Payload(Struct, gc=False):
    type: str | None = None
    id: str | None = None
    model: str | None = None
    effort: str | None = None
    info: Info | None = None
    name: str | None = None
    message: Any = None
    arguments: Any = None
    input: Any = None
    output: Any = None


class Line(Struct, gc=False):
    type: str
    payload: Payload
    timestamp: str = ""


class Codex(Reader):
    name = "Codex"
    shape = Line

    def __init__(self) -> None:
        super().__init__()
        self._talk = Conversation("codex")
        self._model = self._effort = ""
        self._total = Tokens(0, 0)
        self._step: Step | None = None
        self._actions: list[Action] = []

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "payload" in record and "type" in record

    def excuses(self, record: dict[str, Any]) -> bool:
        return record["type"] != "turn_context" and "token_count" not in str(record["payload"])

    def take(self, record: Line, line: int) -> Request | None:
        payload = record.payload
        if payload.info:
            return self._counted(payload.info, record.timestamp, line)
        if record.type == "session_meta":
            self._talk, self._total = Conversation(payload.id or "codex"), Tokens(0, 0)
        elif payload.model:
            self._model, self._effort = payload.model, payload.effort or ""
        elif record.type == "compacted":
            self._talk.compacted = True
        elif payload.type == "user_message":
            self._talk.prompt = str(payload.message or "")
        elif payload.type in ("function_call", "custom_tool_call"):
            self._step = self._step or self._talk.begin()  # Before the call's output, which may precede the count.
            self._actions += _actions(payload)
        elif payload.type in ("function_call_output", "custom_tool_call_output"):
            text = str(_member(payload.output, "output") or payload.output)
            self._talk.results.append(Result(len(text), output=text))
        return None

    def _counted(self, info: Info, at: str, line: int) -> Request | None:
        total = info.total_token_usage
        last = info.last_token_usage or (total and total.minus(self._total))
        if not last or total == self._total:
            return None
        self._total = total or self._total
        step, actions = self._step or self._talk.begin(), self._actions
        self._step, self._actions = None, []
        step.effort, step.thinking = self._effort, last.reasoning_output_tokens
        cached = min(last.cached_input_tokens, last.input_tokens)
        usage = Usage(last.input_tokens - cached, last.output_tokens, cached)
        name = f"{step.thread} {total.input_tokens} {total.output_tokens}" if total and step.thread != "codex" else ""
        why = self._talk.judge(step, actions)
        return Request(self._model, usage, why, line, at, "", name, session=step.thread, step=step)


def _member(encoded: Any, *names: str) -> Any:
    """A member of an object that the log holds as JSON text."""
    try:
        value = json.loads(encoded)
        return next((value[name] for name in names if name in value), None)
    except ValueError, TypeError:
        return None


def _actions(call: Payload) -> list[Action]:
    asked = call.input or _member(call.arguments, "command", "cmd", "input")
    if isinstance(asked, list):
        asked = asked[-1] if len(asked) == 3 and asked[1] in ("-c", "-lc") else " ".join(map(str, asked))
    if not isinstance(asked, str):
        return [Action("other", call.name or "tool")]
    _, *files = PATCHED_FILE.split(asked)
    edits = [
        Action("edit", path, *("\n".join(re.findall(rf"(?m)^[{sign}](.*)", patch)) for sign in "-+"))
        for path, patch in zip(files[::2], files[1::2], strict=True)
    ]
    return edits or [Action("command", asked)]
