"""The remote end of the Messages API, on loopback. Token counts are a quarter of the characters.

    with ModelServer(lambda seen: edits(("a.py", "old", "new"))) as server:
        repo.clinic("fix", "--model", env=server.env)
    assert server.requests[0].model == "claude-haiku-5-5"

`answer` returns a dict (sent as the reply's JSON text), a str (sent as its text) or a `Reply`.
"""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.tools import TOOLS

KEY = "stand-in-key"
MARGINS = sorted(((up, down) for up in range(8) for down in range(8)), key=sum)
# The secret scanner takes seconds to compile its rules, and would do so again for every scratch HOME.
SCANNER_CACHE = {"KF_RULE_CACHE_DIR": str(TOOLS.resolve() / "kingfisher")}


@dataclass
class Seen:
    raw: str
    headers: dict  # By lower-case name.

    @property
    def body(self):
        return json.loads(self.raw)

    @property
    def model(self):
        return self.body["model"]

    @property
    def effort(self):
        return self.body.get("output_config", {}).get("effort")

    @property
    def prompt(self):
        return self.body["messages"][0]["content"]

    @property
    def files(self):
        """What the packet shows of each file."""
        return dict(re.findall(r'^<file path="(.*?)">\n(.*?)\n</file>$', self.prompt, re.DOTALL | re.MULTILINE))


@dataclass
class Reply:
    text: str | dict = ""
    stop: str = "end_turn"
    usage: dict | None = None
    status: int = 200
    body: str | dict | None = None  # In place of a message.
    headers: dict = field(default_factory=dict)
    delay: float = 0


def edits(*changes):
    return {"edits": [{"path": path, "old": old, "new": new} for path, old, new in changes]}


def knowing(*changes):
    """An `answer` that gives those of the (path, old, new) edits whose code the request shows."""
    return lambda seen: edits(*(change for change in changes if change[1] in seen.files.get(change[0], "")))


def rewriting(files):
    """An `answer` that turns each file's old text into its new one, given {path: (old, new)}, as far as it is shown."""

    def answer(seen):
        found = [quoted(path, *files[path], shown) for path, shown in seen.files.items() if path in files]
        return edits(*(change for changes in found for change in changes if change))

    return answer


def quoted(path, old, new, shown):
    """Each changed run of lines as an edit that matches one place in `shown`, or None where it is not shown."""
    before, after, shown = old.splitlines(True), new.splitlines(True), shown + "\n"
    for tag, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if tag != "equal":
            wider = (("".join(before[max(a - up, 0) : a]), "".join(before[b : b + down])) for up, down in MARGINS)
            pairs = (("".join([top, *before[a:b], end]), "".join([top, *after[c:d], end])) for top, end in wider)
            yield next(((path, x, y) for x, y in pairs if x.strip() and shown.count(x) == 1), None)


def failure(status, message="It went wrong", **more):
    body = {"type": "error", "error": {"type": "api_error", "message": message}}
    return Reply(status=status, body=body, **{"headers": {"retry-after": "0"}} | more)


class ModelServer:
    def __init__(self, answer=lambda seen: edits()):
        self.answer = answer
        self.requests = []
        self.most_at_once = 0
        self._now = 0
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.env = {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": KEY, **SCANNER_CACHE}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def _respond(self, seen):
        with self._lock:
            self.requests.append(seen)
            self._now += 1
            self.most_at_once = max(self.most_at_once, self._now)
            reply = self.answer(seen)
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        self._closing.wait(reply.delay)
        with self._lock:
            self._now -= 1
        body = _message(seen, reply) if reply.body is None else reply.body
        return reply, (body if isinstance(body, str) else json.dumps(body)).encode()

    def _handler(self):
        respond = self._respond

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                raw = self.rfile.read(int(self.headers["content-length"])).decode()
                reply, body = respond(Seen(raw, {name.lower(): value for name, value in self.headers.items()}))
                with suppress(ConnectionError):
                    self.send_response(reply.status)
                    for name, value in {"content-type": "application/json", **reply.headers}.items():
                        self.send_header(name, value)
                    self.send_header("content-length", str(len(body)))
                    self.end_headers()
                    self.wfile.write(body)

            def log_message(self, *_):
                pass

        return Handler


def _message(seen, reply):
    text = reply.text if isinstance(reply.text, str) else json.dumps(reply.text)
    asked = seen.body["system"] + seen.prompt + json.dumps(seen.body.get("output_config", {}).get("format", ""))
    return {
        "id": "msg_stand_in",
        "type": "message",
        "role": "assistant",
        "model": seen.model,
        "content": [{"type": "thinking", "thinking": "", "signature": ""}, {"type": "text", "text": text}],
        "stop_reason": reply.stop,
        "usage": reply.usage or {"input_tokens": len(asked) // 4 + 1, "output_tokens": len(text) // 4 + 1},
    }
