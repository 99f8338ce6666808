"""The worker: runs the same commands as the command line, in a process that keeps the analyzers' servers alive."""

import gc
import io
import marshal
import os
import select
import signal
import socket
import sys
import sysconfig
import threading
import time
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from clinic import cli, session
from clinic.worker import wire
from clinic.workspace.files import installation, stamp

IDLE_SECONDS = 900
MOST_REQUESTS = 2000  # It remembers every version of every file that it has seen.


class Call:
    """One client. It gets a pulse while it waits; if it goes away, its run is interrupted like any other."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.running = self.ended = False
        self._lock = threading.Lock()

    def send(self, tag: bytes, data: bytes = b"") -> None:
        with self._lock, suppress(OSError):
            wire.send(self.connection, tag, data)

    def attend(self, calls: SimpleQueue[tuple[Call, Any]]) -> None:
        with self.connection, suppress(OSError):
            calls.put((self, marshal.loads(wire.receive(self.connection)[1])))
            while not select.select([self.connection], [], [], wire.PULSE_SECONDS)[0]:
                self.send(wire.PULSE)
            self.ended = True
            if self.running:
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


class Stream(io.RawIOBase):
    def __init__(self, call: Call, tag: bytes, terminal: bool) -> None:
        self._call, self._tag, self._terminal = call, tag, terminal

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._terminal

    def write(self, data: Any) -> int:
        self._call.send(self._tag, bytes(data))
        return len(data)


def _run(call: Call, request: Any) -> tuple[bytes, int]:
    argv, cwd, env, mask, stdin, terminals = request
    for name in os.environ.keys() - env.keys():
        del os.environ[name]
    os.environ.update({name: value for name, value in env.items() if os.environ.get(name) != value})
    os.umask(mask)
    os.chdir(cwd)
    sys.stdin = io.TextIOWrapper(io.BytesIO(stdin), "utf-8")
    sys.stdout = io.TextIOWrapper(io.BufferedWriter(Stream(call, wire.OUT, terminals[0])), "utf-8")
    sys.stderr = io.TextIOWrapper(io.BufferedWriter(Stream(call, wire.ERR, terminals[1])), "utf-8", line_buffering=True)
    try:
        call.running = True
        return wire.DONE, 130 if call.ended else cli.main(argv)
    except SystemExit as stop:
        return wire.DONE, stop.code if isinstance(stop.code, int) else 2
    except session.NeedsKeys:
        return wire.DECLINED, 0
    finally:
        call.running = False
        sys.stdout.flush()
        sys.stderr.flush()
        os.chdir("/")


def _accept(listener: socket.socket, calls: SimpleQueue[tuple[Call, Any]]) -> None:
    while True:
        threading.Thread(target=Call(listener.accept()[0]).attend, args=(calls,), daemon=True).start()


def _build() -> object:
    """clinic's own code, and the versions of the packages installed beside it."""
    return installation(), {name for name in os.listdir(sysconfig.get_path("purelib")) if name.endswith(".dist-info")}


def serve(address: Path, listener: socket.socket) -> None:
    calls: SimpleQueue[tuple[Call, Any]] = SimpleQueue()
    threading.Thread(target=_accept, args=(listener, calls), daemon=True).start()
    session.keeper = keeper = session.Keeper()
    own, build, served, last = stamp(address), _build(), 0, time.monotonic()

    def retire() -> None:
        if stamp(address) == own:
            address.with_suffix(".pid").unlink(missing_ok=True)
            address.unlink()

    try:
        while time.monotonic() - last < IDLE_SECONDS:
            try:
                call, request = calls.get(timeout=2)
            except Empty:
                if stamp(address) != own or not keeper.rest():
                    return
                gc.collect()
                continue
            if served >= MOST_REQUESTS or (served and _build() != build):
                retire()
                call.send(wire.OUTDATED)
                return
            tag, status = _run(call, request)
            call.send(tag, bytes([status]))
            served, last = served + 1, time.monotonic()
    finally:
        retire()
        keeper.drop()
