"""The real Claude Code, run against a scripted model in a network namespace that holds only loopback.

session = claude_code.run(repo.root, home, "Add a cart", {"Add a cart": [reply(tool("Write", ...)), reply("Ok")]})
"""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from clinic.agent.loopback import ScriptedModel, reply, tool  # noqa: F401 - scripts are written with these
from tests import tools

PACKAGE = "@anthropic-ai/claude-code@2.1.361"
OPTIONS = ("--output-format", "json", "--permission-mode", "acceptEdits")
ALLOWED = "Bash,Read,Write,Edit,Skill,Agent"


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
    with ScriptedModel(job["script"]) as server:
        env = os.environ | server.environment
        done = subprocess.run(job["command"], env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(done.stdout or done.returncode)
    json.dump({"result": json.loads(done.stdout), "requests": server.requests}, sys.stdout)
