"""Claude Code transcripts, written line by line."""

import json
import uuid


class Transcript:
    def __init__(self, context=10_000, session="talk", **common):
        self.lines, self.context = [], context
        self.common = {"sessionId": session, "timestamp": "2026-12-30T10:00:00Z", **common}

    def add(self, kind, message, **more):
        self.lines.append({"type": kind, "message": message, **self.common, **more})
        return self

    def prompt(self, text):
        return self.add("user", {"content": text})

    def request(self, *calls, output=100, thinking=0):
        """Each call is a tool's name, its input and its result. With no call, the reply is words."""
        usage = {"input_tokens": 0, "cache_read_input_tokens": self.context, "cache_creation_input_tokens": 200}
        usage |= {"output_tokens": output, "output_tokens_details": {"thinking_tokens": thinking}}
        message = {"id": uuid.uuid4().hex, "model": "claude-opus-5-6", "usage": usage}
        self.add("assistant", message | {"content": [{"type": "text", "text": "Next."}]}, effort="high")
        for name, arguments, result in calls:
            use = {"type": "tool_use", "id": uuid.uuid4().hex, "name": name, "input": arguments}
            self.add("assistant", message | {"content": [use]}, effort="high")
            self.add("user", {"content": [{"type": "tool_result", "tool_use_id": use["id"], "content": result}]})
        return self

    def save(self, path):
        path.write_text("".join(json.dumps(line) + "\n" for line in self.lines))
        return path


def bash(output, command="make check"):
    return "Bash", {"command": command}, output


def read(path, text="x = 1", **part):
    return "Read", {"file_path": f"/shop/{path}", **part}, text


def edit(path, old="a = 1", new="import os\na = 1"):
    return "Edit", {"file_path": f"/shop/{path}", "old_string": old, "new_string": new}, "Updated."
