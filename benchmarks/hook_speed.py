"""How long the plugin's hooks hold up an agent, with a warm worker. It edits FILE, and puts it back.

python -m benchmarks.hook_speed FILE
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from tests.tools import BIN

RUNS = 15
EDITS = {
    ".py": {"a clean edit": "\n\nvalue_{} = 1\n", "an edit that lacks an import": "\n\nvalue_{} = Fraction(1)\n"},
    ".ts": {"a clean edit": "export const value{} = 1;\n", "a type error": "export const value{}: string = 1;\n"},
}


def hook(file, name, **fields):
    event = {"hook_event_name": name, "session_id": str(os.getpid()), "cwd": str(file.parent), **fields}
    started = time.perf_counter()
    done = subprocess.run(
        [BIN / "clinic", "hook"],
        input=json.dumps(event).encode(),
        cwd=file.parent,
        env=os.environ | {"CLINIC_WORKER": "1"},
        stdout=subprocess.PIPE,
    )
    return (time.perf_counter() - started) * 1000, done.stdout


def edit(file, original, added):
    file.write_bytes(original)
    before, _ = hook(file, "PreToolUse", tool_name="Edit", tool_input={"file_path": str(file)})
    file.write_bytes(original + added)
    after, said = hook(file, "PostToolBatch")
    return before, after, hook(file, "PostToolBatch")[0], said


if __name__ == "__main__":
    file = Path(sys.argv[1]).resolve()
    original = file.read_bytes()
    try:
        for name, text in EDITS[file.suffix].items():
            *times, said = zip(*(edit(file, original, text.format(n).encode()) for n in range(RUNS)), strict=True)
            assert all(said) if "clean" not in name else not any(said[1:]), said
            before, after, idle = (median(own[2:]) for own in times)
            print(f"{name}: {before:.0f} ms before it, {after:.0f} ms after it; a batch without edits {idle:.0f} ms")
    finally:
        file.write_bytes(original)
