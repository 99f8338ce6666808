"""The real Claude Code, run against a scripted model in a network namespace that holds only loopback.

A script maps words of a conversation's first prompt to the model's replies in that conversation, so a subagent has
its own entry. Past its last reply, the model says "Done.".

    session = claude_code.run(repo.root, home, "Add a cart", {"Add a cart": [reply(tool("Write", ...)), reply("Ok")]})
"""

import json
import os
import shutil
import subprocess
import sys
import threading
import uuid
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests import tools

PACKAGE = "@anthropic-ai/claude-code@2.1.358"
OPTIONS = ("--output-format", "json", "--permission-mode", "acceptEdits")
ALLOWED = "Bash,Read,Write,Edit,Skill,Agent"


def tool(name, /, **arguments):
    return {"type": "tool_use", "name": name, "input": arguments}


def reply(*blocks, usage=None):
    """Blocks are text or `tool(...)`. `usage` overrides fields of the count that the server works out."""
    content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
    return {"content": content, "usage": usage or {}}


@dataclass
class Session:
    result: dict  # Claude Code's own: total_cost_usd, usage, modelUsage, num_turns, result, session_id.
    requests: list  # The bodies that the model was sent, in order.
    transcript: Path


def isolated(command, cwd, home, env=None, stdin=""):
    """Run with no network but loopback, and with no variable but PATH, a scratch HOME and TMPDIR, and `env`."""
    if sys.platform != "linux" or not (shutil.which("unshare") and shutil.which("ip")):
        pytest.skip("isolating Claude Code needs Linux, with unshare and ip")
    enter = ["unshare", "-n" if os.geteuid() == 0 else "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    if subprocess.run([*enter, "true"], capture_output=True).returncode:
        pytest.skip("this machine does not allow a network namespace, which isolating Claude Code needs")
    (home / "tmp").mkdir(parents=True, exist_ok=True)
    clean = {
        "PATH": f"{tools.BIN}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(home),
        "TMPDIR": str(home / "tmp"),
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLINIC_WORKER": "0",
    }
    options = {"capture_output": True, "text": True, "timeout": 300}
    return subprocess.run([*enter, *command], cwd=cwd, env=clean | (env or {}), input=stdin, **options)


def executable():
    return min((tools.npm(PACKAGE) / "@anthropic-ai").glob("claude-code-*/claude"))


def run(cwd, home, prompt, script, *arguments, env=None):
    """One `claude -p` session. `arguments` are added to its command line, such as `--plugin-dir` or `--resume`."""
    command = [executable(), "-p", prompt, *OPTIONS, "--allowedTools", ALLOWED, *arguments]
    job = json.dumps({"command": list(map(str, command)), "script": script})
    start = f"import sys; sys.path.insert(0, {str(tools.CHECKOUT)!r}); import {__name__} as own; own.serve()"
    done = isolated([sys.executable, "-P", "-c", start], cwd, home, env, job)
    assert done.returncode == 0, done.stdout + done.stderr
    answer = json.loads(done.stdout)
    [transcript] = home.glob(f".claude/projects/*/{answer['result']['session_id']}.jsonl")
    return Session(answer["result"], answer["requests"], transcript)


def serve():
    """Inside the namespace: start the model, run Claude Code against it, and print what both saw."""
    job = json.load(sys.stdin)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    server.script, server.requests, server.cached = job["script"], [], {}
    threading.Thread(target=server.serve_forever, daemon=True).start()
    env = os.environ | {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_port}"}
    done = subprocess.run(job["command"], env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(done.stdout or done.returncode)
    json.dump({"result": json.loads(done.stdout), "requests": server.requests}, sys.stdout)


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.partition("?")[0] != "/v1/messages":
            return self.send_error(404)
        self.server.requests.append(request)
        opening = json.dumps(next(m for m in request["messages"] if m["role"] == "user"), ensure_ascii=False)
        name = next((words for words in self.server.script if words in opening), None)
        answered = sum(message["role"] == "assistant" for message in request["messages"])
        chosen = [*self.server.script.get(name, [])[answered:], reply("Done.")][0]
        usage = self.count(name, request, chosen["content"]) | chosen["usage"]
        stream = "".join(
            f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"
            for event in events(request["model"], chosen["content"], usage)
        )
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("request-id", f"req_{uuid.uuid4().hex}")
        self.end_headers()
        return self.wfile.write(stream.encode())

    def count(self, name, request, content):
        """Four characters make a token. What this model saw of this conversation is read from the cache."""
        prompt = len(json.dumps([request.get(part) for part in ("tools", "system", "messages")])) // 4
        read = min(self.server.cached.get((name, request["model"]), 0), prompt)
        self.server.cached[name, request["model"]] = prompt
        return {
            "input_tokens": 3,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": prompt - read,
            "output_tokens": len(json.dumps(content)) // 4,
        }

    def log_message(self, *_):
        pass


def events(model, content, usage):
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": model, "content": []}
    yield {"type": "message_start", "message": message | {"stop_reason": None, "usage": usage | {"output_tokens": 1}}}
    for index, block in enumerate(content):
        if block["type"] == "tool_use":
            start = block | {"id": f"toolu_{uuid.uuid4().hex}", "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        else:
            start, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = "tool_use" if any(block["type"] == "tool_use" for block in content) else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": stop, "stop_sequence": None}, "usage": usage}
    yield {"type": "message_stop"}
