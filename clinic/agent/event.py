"""What Claude Code sends to a hook, and what a hook can answer."""

import json
from dataclasses import dataclass, field, fields
from typing import Any, cast, get_origin


@dataclass(frozen=True)
class Event:
    hook_event_name: str
    session_id: str = ""
    transcript_path: str = ""
    cwd: str = "."
    prompt_id: str = ""
    prompt: str = ""
    agent_id: str = ""  # Empty in the main conversation.
    agent_type: str = ""
    tool_name: str = ""
    tool_input: dict[str, Any] = field(default_factory=dict)
    tool_response: object = None
    stop_hook_active: bool = False
    background_tasks: list[object] = field(default_factory=list)

    @property
    def batch(self) -> str:
        """Whose tool calls these are. Calls that the user interrupted are not those of the next prompt."""
        return self.agent_id or self.prompt_id

    @property
    def has_busy_subagent(self) -> bool:
        return any(isinstance(task, dict) and task.get("type") == "subagent" for task in self.background_tasks)

    def argument(self, name: str) -> str:
        """A text that the model gave to the tool."""
        return value if isinstance(value := self.tool_input.get(name), str) else ""

    @classmethod
    def parse(cls, data: bytes) -> Event:
        """Raises ValueError. Fields that clinic does not read may hold anything."""
        if not isinstance(given := json.loads(data), dict) or not given.get("hook_event_name"):
            raise ValueError("it has no `hook_event_name`")
        known = {spec: given[spec.name] for spec in fields(cls) if given.get(spec.name) is not None}
        for spec, value in known.items():
            if not isinstance(value, get_origin(spec.type) or cast(type, spec.type)):
                raise ValueError(f"`{spec.name}` has the wrong type")
        return cls(**{spec.name: value for spec, value in known.items()})


@dataclass(frozen=True)
class Reply:
    context: str = ""  # For the model, which pays for it.
    notice: str = ""  # For the user, which is free.
    block: bool = False  # At the end of a turn: send `context` in another request.
    decision: dict[str, Any] = field(default_factory=dict)  # About a tool call that has yet to run.
    overhead: int = 0  # Other characters that reach the model because of this reply.

    def render(self, event: str) -> str:
        answer: dict[str, Any] = {"systemMessage": self.notice} if self.notice else {}
        if self.block:
            answer |= {"decision": "block", "reason": self.context}
        elif own := self.decision | ({"additionalContext": self.context} if self.context else {}):
            answer["hookSpecificOutput"] = {"hookEventName": event, **own}
        return json.dumps(answer) + "\n" if answer else ""
