"""A child process that answers in `Content-Length` frames: an LSP server, TypeScript 7's API, or tsserver."""

import json
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any, cast

from clinic import process
from clinic.errors import ClinicError

Json = Any


class Refused(ClinicError):
    """The server answered a request with an error, and is still usable."""


class Server:
    """Speaks JSON-RPC. `answer` replies to the server's own requests."""

    def __init__(
        self,
        name: str,
        command: process.Command,
        cwd: Path,
        timeout: float,
        answer: Callable[[str, Json], Json] = lambda method, params: None,
        env: Mapping[str, str] = {},
    ) -> None:
        self.name, self._timeout, self._answer = name, timeout, answer
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        pipe, env = subprocess.PIPE, {**process.child_environment(), **env}
        try:
            self._child = subprocess.Popen(command, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=self._log)
        except OSError as error:
            raise process.unstarted(command, error) from None
        self._ids = count(1)
        self._replies: SimpleQueue[Json] = SimpleQueue()
        self._outgoing: SimpleQueue[bytes] = SimpleQueue()
        for work in (self._read, self._write):  # Neither a full pipe nor a stuck server may block the caller.
            threading.Thread(target=work, daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    def notify(self, method: str, params: Json) -> None:
        self._outgoing.put(self._encode(None, method, params))

    def ask(self, method: str, params: Json) -> Json:
        return self.ask_all([(method, params)])[0]

    def ask_all(self, requests: Iterable[tuple[str, Json]]) -> list[Json]:
        """Send every request before waiting for the first answer."""
        sent = {next(self._ids): request for request in requests}
        if sent:
            self._outgoing.put(b"".join(self._encode(id, *request) for id, request in sent.items()))
        replies: dict[int, Json] = {}
        while len(replies) < len(sent):
            message = self._next_reply()
            if (id := self._reply_to(message)) in sent:
                replies[id] = message
        return [self._result(replies[id]) for id in sent]

    def close(self) -> None:
        self._child.kill()
        self._child.wait()
        self._outgoing.put(b"")

    def _next_reply(self) -> Json:
        try:
            message = self._replies.get(timeout=self._timeout)
        except Empty:
            self.close()
            raise process.hung(self.name, self._timeout) from None
        if message is None:
            self._replies.put(None)
            self.close()
            self._log.seek(0)
            raise process.crashed(self.name, self._log.read())
        return message

    def _encode(self, id: int | None, method: str, params: Json) -> bytes:
        return _frame({"method": method, "params": params} | ({"id": id} if id else {}))

    def _reply_to(self, message: Json) -> Any:
        return None if "method" in message else message.get("id")

    def _result(self, message: Json) -> Json:
        if error := message.get("error"):
            raise self._refusal(error["message"])
        return message.get("result")

    def _refusal(self, said: str) -> Refused:
        failure = process.crashed(self.name, said.strip().partition("\n")[0].encode())
        return Refused(failure.message, failure.cure)

    def _write(self) -> None:
        with suppress(OSError), cast(IO[bytes], self._child.stdin) as stream:
            while data := self._outgoing.get():
                stream.write(data)
                stream.flush()

    def _read(self) -> None:
        with suppress(ValueError), cast(IO[bytes], self._child.stdout) as stream:
            size = 0
            for line in stream:
                if line.lower().startswith(b"content-length:"):
                    size = int(line[15:])
                elif size and not line.strip():
                    self._receive(json.loads(stream.read(size)))
                    size = 0
        self._replies.put(None)

    def _receive(self, message: Json) -> None:
        if self._reply_to(message) is not None:
            self._replies.put(message)
        elif "id" in message:
            result = self._answer(message["method"], message.get("params"))
            self._outgoing.put(_frame({"id": message["id"], "result": result}))


def _frame(message: Json) -> bytes:
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
