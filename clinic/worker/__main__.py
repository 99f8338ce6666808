"""The worker's process. The client hands it a listening socket as its standard input."""

import gc
import os
import signal
import socket
import sys
from pathlib import Path

os.setsid()  # Not through posix_spawn: conda's Python, for one, is built without that option.
inherited = socket.socket(fileno=os.dup(0))
os.dup2(1, 0)
os.closerange(3, inherited.fileno())
os.closerange(inherited.fileno() + 1, 1024)  # A caller may be waiting for a pipe that it passed down to close.
signal.signal(signal.SIGINT, signal.default_int_handler)
gc.set_threshold(50_000)  # Before the imports. A run builds many records and few cycles.

from clinic.worker.server import serve  # noqa: E402

serve(Path(sys.argv[1]), inherited)
