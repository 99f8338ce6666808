"""What the client and the worker say to each other: a tag, a length and that many bytes."""

# The `socket` module costs several times what the whole client does to import.
from _socket import socket

REQUEST, OUT, ERR, PULSE, DONE, DECLINED, OUTDATED = b"Q", b"O", b"E", b"P", b"D", b"N", b"R"
PULSE_SECONDS = 0.5


def send(connection: socket, tag: bytes, data: bytes = b"") -> None:
    connection.sendall(tag + len(data).to_bytes(4, "big") + data)


def receive(connection: socket) -> tuple[bytes, bytes]:
    head = _exactly(connection, 5)
    return head[:1], _exactly(connection, int.from_bytes(head[1:], "big"))


def _exactly(connection: socket, size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        if not (part := connection.recv(min(size - len(data), 1 << 20))):
            raise ConnectionError("the other end has gone")
        data += part
    return bytes(data)
