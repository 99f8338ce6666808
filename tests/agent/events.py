"""An agent's side of the hooks, without Claude Code. Events go through `clinic hook` in this process."""

import io
import json
import sys
from contextlib import redirect_stdout
from textwrap import dedent
from unittest.mock import patch

from clinic import cli


class Agent:
    def __init__(self, repo):
        self.repo = repo
        self.prompt = "first"

    def send(self, name, *policy, **fields):
        event = {"hook_event_name": name, "session_id": "s", "cwd": str(self.repo.root), "prompt_id": self.prompt}
        stdin = io.TextIOWrapper(io.BytesIO(json.dumps(event | fields).encode()))
        with patch.object(sys, "stdin", stdin), redirect_stdout(io.StringIO()) as output:
            assert cli.main(["hook", *policy]) == 0
        return json.loads(output.getvalue() or "{}")

    def edit(self, files, **fields):
        """One batch of writes. Returns what the model is told."""
        for name, text in files.items():
            self.send("PreToolUse", tool_name="Write", tool_input={"file_path": str(self.repo.root / name)}, **fields)
            self.repo.write({name: text})
        return context(self.send("PostToolBatch", **fields))

    def shell(self, command):
        self.send("PreToolUse", tool_name="Bash", tool_input={"command": command})
        assert self.repo.run("sh", "-c", dedent(command)).returncode == 0
        return context(self.send("PostToolBatch"))

    def stop(self, **fields):
        return self.send("Stop", **fields)


def context(answer):
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")
