"""Hands a command to the project's worker, starting one if need be. Every import here is paid on every run."""

import _socket
import marshal
import os
import sys
import zlib

from clinic.keys import is_secret
from clinic.worker import wire

COMMANDS = ("scan", "fix", "hook")
PATIENCE = 5  # Seconds without a pulse after which the worker counts as stuck.
SIGKILL = 9


def is_wanted(argv: list[str]) -> bool:
    switch = os.environ.get("CLINIC_WORKER") or ("0" if os.environ.get("CI") else "1")
    return bool(argv) and argv[0] in COMMANDS and switch == "1" and sys.platform != "win32"


def run(argv: list[str], stdin: bytes) -> int | None:
    """The command's exit status, or None where the caller must run it itself."""
    try:
        if address := _address(argv):
            for _ in range(2):
                tag, data = _converse(address, argv, stdin)
                if tag != wire.OUTDATED:
                    return data[0] if tag == wire.DONE else None
    except OSError:
        pass
    return None


def _address(argv: list[str]) -> str | None:
    """A socket for this work tree and this installation, in a folder that only this user can enter."""
    root = os.path.abspath(next((word for word in argv[1:] if os.path.exists(word)), "."))
    while not os.path.exists(f"{root}/.git"):
        if root == (root := os.path.dirname(root)):
            return None
    folder = f"{os.environ.get('XDG_RUNTIME_DIR') or os.environ.get('TMPDIR') or '/tmp'}/clinic-{os.getuid()}"
    os.makedirs(folder, 0o700, exist_ok=True)
    status = os.lstat(folder)
    if status.st_uid != os.getuid() or status.st_mode & 0o77:
        return None
    identity = os.fsencode(f"{root}\0{sys.prefix}\0{__file__}\0{os.environ.get('HOME')}")
    return f"{folder}/{zlib.crc32(identity):08x}{zlib.adler32(identity):08x}"


def _converse(address: str, argv: list[str], stdin: bytes) -> tuple[bytes, bytes]:
    env = {name: value for name, value in os.environ.items() if not is_secret(name)}
    connection = _socket.socket(_socket.AF_UNIX)
    connection.settimeout(PATIENCE)
    try:
        if connection.connect_ex(address):
            _start(address, env)
            connection.connect(address)
        terminals = os.isatty(1), os.isatty(2)
        if terminals[1]:
            env.setdefault("COLUMNS", str(os.get_terminal_size(2).columns or 80))
        os.umask(mask := os.umask(0))
        wire.send(connection, wire.REQUEST, marshal.dumps((argv, os.getcwd(), env, mask, stdin, terminals)))
        output = b""  # Held back, so that a run that is cut short and repeated prints one report.
        while True:
            tag, data = wire.receive(connection)
            if tag == wire.OUT:
                output += data
            elif tag == wire.ERR:
                _print(2, data)
            elif tag != wire.PULSE:
                _print(1, output)
                return tag, data
    except TimeoutError:
        with open(f"{address}.pid") as pid:
            os.kill(int(pid.read()), SIGKILL)
        raise
    finally:
        connection.close()


def _print(descriptor: int, data: bytes) -> None:
    try:
        while data:
            data = data[os.write(descriptor, data) :]
    except OSError:
        sys.exit(2)


def _start(address: str, env: dict[str, str]) -> None:
    """The socket listens before the worker exists, so the request simply waits in it."""
    listener = _socket.socket(_socket.AF_UNIX)
    try:
        if os.path.lexists(address):
            os.unlink(address)
        listener.bind(address)
        listener.listen(16)
        streams = [(os.POSIX_SPAWN_OPEN, descriptor, os.devnull, os.O_RDWR, 0) for descriptor in (1, 2)]
        actions = [(os.POSIX_SPAWN_DUP2, listener.fileno(), 0), *streams]
        command = [sys.executable, "-P", "-m", "clinic.worker", address]
        pid = os.posix_spawn(sys.executable, command, env, file_actions=actions)
        with open(f"{address}.pid", "w") as record:
            record.write(str(pid))
    finally:
        listener.close()
