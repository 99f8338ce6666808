"""A scripted model on loopback, against which the real Claude Code can run for nothing.

A script maps words of a conversation's first prompt to the model's replies in that conversation, so a subagent has
its own entry. Past its last reply, the model says "Done.".
"""

import json
import threading
import uuid
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, Self

from clinic.ledger.usage import estimate_tokens

Json = dict[str, Any]


def tool(name: str, /, **arguments: object) -> Json:
    return {"type": "tool_use", "name": name, "input": arguments}


def reply(*blocks: str | Json, usage: Json | None = None) -> Json:
    """Blocks are text or `tool(...)`. `usage` overrides fields of the count that the server works out."""
    content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
    return {"content": content, "usage": usage or {}}


def opening(request: Json) -> str:
    return json.dumps(next(one for one in request["messages"] if one["role"] == "user"), ensure_ascii=False)


class ScriptedModel(ThreadingTCPServer):
    """Not an HTTPServer, which looks up its own name, and on macOS can wait half a minute for it."""

    daemon_threads = True

    def __init__(self, script: dict[str, list[Json]]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        url = f"http://127.0.0.1:{self.server_address[1]}"
        self.environment = {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": url}
        self.requests: list[Json] = []
        self._script = script
        self._cached: dict[tuple[str, str], int] = {}

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def answer(self, request: Json) -> Iterator[Json]:
        """Usage follows the request's size. What this model saw of this conversation is read from the cache."""
        self.requests.append(request)
        name = next((words for words in self._script if words in opening(request)), "")
        answered = sum(message["role"] == "assistant" for message in request["messages"])
        chosen = [*self._script.get(name, [])[answered:], reply("Done.")][0]
        prompt = estimate_tokens(len(json.dumps([request.get(part) for part in ("tools", "system", "messages")])))
        read = min(self._cached.get((name, request["model"]), 0), prompt)
        self._cached[name, request["model"]] = prompt
        usage = {
            "input_tokens": 3,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": prompt - read,
            "output_tokens": estimate_tokens(len(json.dumps(chosen["content"]))),
        }
        return _events(request["model"], chosen["content"], usage | chosen["usage"])


class _Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.partition("?")[0] != "/v1/messages":
            self.send_error(404)
            return
        stream = "".join(f"event: {one['type']}\ndata: {json.dumps(one)}\n\n" for one in self.server.answer(request))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("request-id", f"req_{uuid.uuid4().hex}")
        self.end_headers()
        self.wfile.write(stream.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def _events(model: str, content: list[Json], usage: Json) -> Iterator[Json]:
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": model, "content": []}
    yield {"type": "message_start", "message": {**message, "stop_reason": None, "usage": usage | {"output_tokens": 1}}}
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
