"""Time `clinic audit` on made-up logs, and take its peak memory.

python benchmarks/audit_speed.py [--lines 1000000] [FORMAT...]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import count, islice
from pathlib import Path

MODELS = ("claude-opus-5-6", "claude-sonnet-5-6", "claude-haiku-5-5")
TASKS = ("add missing import in module", "why does this crash for user", "write tests for handler", "design step")


def token_clinic(chance):
    """Every task is different, and half of the lines have no category."""
    for n in count():
        tokens = {"inputTokens": chance.randrange(500, 90_000), "outputTokens": chance.randrange(2000)}
        category = {"category": chance.choice(("lint", "docs", "debug"))} if n % 2 else {}
        yield {"model": chance.choice(MODELS), **tokens, "task": f"{chance.choice(TASKS)} {n}", **category}


def usage(chance):
    return {
        "input_tokens": chance.randrange(50),
        "output_tokens": chance.randrange(2000),
        "cache_read_input_tokens": chance.randrange(150_000),
        "cache_creation_input_tokens": 900,
        "cache_creation": {"ephemeral_5m_input_tokens": 300, "ephemeral_1h_input_tokens": 600},
    }


def anthropic(chance):
    """Every line has an id of its own, which must be remembered."""
    for n in count():
        yield {"id": f"msg_{n:024}", "model": chance.choice(MODELS), "usage": usage(chance)}


def claude_code(chance):
    """For each request, the six lines that Claude Code writes: two of its own, two of reply, a result and a note."""
    for n in count():
        common = {"sessionId": f"session-{n // 200}", "timestamp": f"2026-12-{n // 9000 % 28 + 1:02}T10:00:00.000Z"}
        common |= {"uuid": f"{n:036}", "cwd": "/home/user/project", "version": "2.1.358", "isSidechain": False}
        path = f"/home/user/project/src/module_{chance.randrange(300)}.py"
        name, arguments, output = chance.choice(
            [
                ("Read", {"file_path": path}, "1\timport os\n" * 40),
                ("Bash", {"command": "ruff check"}, f"{path}:1:7: F821 Undefined name `os`\nFound 1 error."),
                ("Edit", {"file_path": path, "old_string": "a = 1", "new_string": "import os\na = 1"}, "Updated."),
            ]
        )
        message = {"id": f"msg_{n:024}", "model": MODELS[0], "role": "assistant", "usage": usage(chance)}
        yield {"type": "api-request", "params": {"model": MODELS[0], "betas": ["some-beta-2026-01-01"] * 12}, **common}
        yield {"type": "tools-used", "tools": [name], "sessionId": common["sessionId"]}
        for block in (
            {"type": "text", "text": "Next."},
            {"type": "tool_use", "id": f"t{n}", "name": name, "input": arguments},
        ):
            yield {"type": "assistant", "message": message | {"content": [block]}, **common}
        result = {"type": "tool_result", "tool_use_id": f"t{n}", "content": output}
        yield {"type": "user", "message": {"role": "user", "content": [result]}, "toolUseResult": output, **common}
        yield {"type": "attachment", "attachment": {"type": "date", "text": "2026-12-01"}, **common}


def claude_replies(chance):
    """The worst case for a transcript: every line is a request of its own."""
    for n in count():
        message = {"id": f"msg_{n:024}", "model": MODELS[0], "usage": usage(chance), "content": []}
        yield {"type": "assistant", "message": message, "sessionId": "one", "timestamp": "2026-12-30T10:00:00.000Z"}


def measure(path):
    started = time.perf_counter()
    child = subprocess.Popen([sys.executable, "-m", "clinic", "audit", "--json", path], stdout=subprocess.PIPE)
    report = json.load(child.stdout)
    _, _, used = os.wait4(child.pid, 0)
    megabytes = used.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))
    return report, time.perf_counter() - started, used.ru_utime + used.ru_stime, megabytes


def main():
    formats = {make.__name__.replace("_", "-"): make for make in (token_clinic, anthropic, claude_code, claude_replies)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", metavar="FORMAT", help=", ".join(formats))
    parser.add_argument("--lines", type=int, default=1_000_000)
    options = parser.parse_args()
    for name in options.formats or formats:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "log.jsonl")
            with path.open("w") as log:
                log.writelines(
                    json.dumps(line) + "\n" for line in islice(formats[name](random.Random(1)), options.lines)
                )
            report, wall, cpu, megabytes = measure(path)
            size = f"{options.lines:,} lines, {path.stat().st_size >> 20:,} MB, {report['calls']:,} calls"
            print(f"{name}: {size}: {wall:.1f} s, {cpu:.1f} s of CPU, {megabytes:.0f} MB at the peak", flush=True)


if __name__ == "__main__":
    main()
