"""Kill `clinic fix` at random moments, and check that no work is lost and no fix is left half made.

    python -m benchmarks.kills [KILLS [SEED]]

Only a model's fix can span files, so half of the runs ask the tests' stand-in. It needs Linux or macOS.
"""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from itertools import cycle
from pathlib import Path

from benchmarks.speed_projects import BIN, commit, sh, start_repository
from clinic.workspace.files import locked
from tests.model_server import ModelServer, knowing

FILLER = "# café\r\n" * 8
MINE = b"  # mine"
# Each file's text, with the old and the new words of its fix. Neither half of a pair works without the other.
FILES = {f"alone{n}.py": (f"print({{}})\r\n{FILLER}", "f'a'", "'a'") for n in range(8)}
PAIRS = [(f"a_defines{n}.py", f"z_calls{n}.py") for n in range(6)]
for n, (defines, calls) in enumerate(PAIRS):
    FILES[defines] = (f"def scale{n}({{}}):\r\n    return 1\r\n{FILLER}", "size: int", "size: int, factor: int")
    FILES[calls] = (
        f"from {defines[:-3]} import scale{n}\r\n\r\nprint(scale{n}({{}}))\r\n{FILLER}",
        "2, by=3",
        "2, factor=3",
    )
STATES = {
    name: {text.format(old).encode(): "old", text.format(new).encode(): "new"}
    for name, (text, old, new) in FILES.items()
}
SETTINGS = {"ruff.toml": "lint.select = ['F']", "clinic.toml": "verify.command = 'sleep 0.02'", "pyrefly.toml": ""}
# A run that asks a model leaves the worker and goes on in the client, since the worker holds no key.
SETUPS = [
    ("fix", "no worker"),
    ("fix", "client"),
    ("fix", "worker"),
    ("fix", "both"),
    ("fix --model", "no worker"),
    ("fix --model", "no worker"),
    ("fix --model", "client"),
    ("fix --model", "both"),
]


class Bench:
    def __init__(self, scratch, model, dice):
        self.root, self.scratch, self.dice = scratch / "project", scratch, dice
        self.env = {"PATH": os.environ["PATH"], "HOME": str(scratch), "XDG_RUNTIME_DIR": str(scratch), **model.env}
        self.journal = self.root / ".git/clinic/journal.json"
        self.root.mkdir()
        for name, (text, old, _) in FILES.items():
            (self.root / name).write_bytes(text.format(old).encode())
        for name, text in SETTINGS.items():
            (self.root / name).write_text(text)
        start_repository(self.root)
        self.seconds = {}
        for command in ("fix --model", "fix", "fix --model"):
            self.reset()
            started = time.perf_counter()
            self.start(command, "no worker").wait()
            self.seconds[command] = time.perf_counter() - started
        assert set(self.states().values()) == {"new"}, "an undisturbed run must fix every file"

    def reset(self):
        sh(self.root, "git", "reset", "-q", "--hard", "published")

    def start(self, command, victim):
        env = self.env | {"CLINIC_WORKER": "0" if victim == "no worker" else "1"}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen([BIN / "clinic", *command.split()], cwd=self.root, env=env, **quiet)

    def states(self):
        """Raises KeyError for a file that is neither wholly old nor wholly new."""
        return {name: STATES[name][(self.root / name).read_bytes().replace(MINE, b"")] for name in FILES}

    def kill_workers(self):
        for file in self.scratch.glob("clinic-*/*.pid"):
            with suppress(ProcessLookupError, FileNotFoundError, ValueError):
                os.kill(int(file.read_text()), signal.SIGKILL)
                file.unlink()

    def interrupt(self, command, victim):
        """A quarter of the kills land anywhere, and the rest just after a chosen file is written.

        Gives the files' states at the kill, or None where the run ended first.
        """
        child = self.start(command, victim)
        if self.dice.random() < 0.25:
            time.sleep(self.dice.uniform(0, self.seconds[command]))
        else:
            name = self.dice.choice([name for name in FILES if "model" in command or name.startswith("alone")])
            while STATES[name][(self.root / name).read_bytes()] == "old" and child.poll() is None:
                time.sleep(0.001)
        running = child.poll() is None
        if victim in ("worker", "both"):
            self.kill_workers()
        if victim != "worker":
            child.kill()
        states = self.states()
        child.wait()
        with locked(self.journal.with_name("lock")):  # A worker that lost its client takes its own write back.
            self.states()
        return states if running else None

    def meddle(self):
        """What the user does before the next run, and the file that they edit."""
        action = self.dice.choice(["does nothing", "edits elsewhere in a file", "edits a fixed line", "commits"])
        name = self.dice.choice([name for name, state in self.states().items() if state == "new"] or list(FILES))
        if action == "commits":
            commit(self.root)
        if not action.startswith("edits"):
            return action, None
        lines = (self.root / name).read_bytes().split(b"\r\n")
        lines[-2 if "elsewhere" in action else 2 * name.startswith("z_")] += MINE
        (self.root / name).write_bytes(b"\r\n".join(lines))
        return action, name

    def follow(self, victim, edited):
        command = "undo" if self.journal.exists() and self.dice.random() < 0.3 else "fix"
        assert self.start(command, victim).wait() in (0, 1), f"`clinic {command}` failed"
        states = self.states()
        assert not edited or (self.root / edited).read_bytes().count(MINE) == 1, "an edit was lost"
        assert all(states[one] == states[other] for one, other in PAIRS), f"a fix is half made: {states}"
        assert command == "undo" or all(states[name] == "new" for name in FILES if name.startswith("alone"))
        assert not self.journal.exists() and set(os.listdir(self.root)) == {*FILES, *SETTINGS, ".git", ".gitignore"}


def main(kills=200, seed=0):
    tally, setups = Counter(), cycle(SETUPS)
    answer = knowing(*((name, *FILES[name][1:]) for pair in PAIRS for name in pair))
    with tempfile.TemporaryDirectory() as scratch, ModelServer(answer) as model:
        bench = Bench(Path(scratch), model, random.Random(seed))
        try:
            while tally["kills"] < kills:
                command, victim = next(setups)
                bench.reset()
                if not (states := bench.interrupt(command, victim)):
                    continue
                action, edited = bench.meddle()
                bench.follow(victim, edited)
                due = {state for name, state in states.items() if "model" in command or name.startswith("alone")}
                written = "some" if len(due) == 2 else "all" if "new" in due else "none"
                tally.update(["kills", f"killed: {command}, {victim}", f"written: {written}", f"the user {action}"])
                tally["a fix was split by the kill"] += any(states[one] != states[other] for one, other in PAIRS)
                print(tally["kills"], command, victim, written, action, sep=", ", file=sys.stderr)
        finally:
            bench.kill_workers()
    print("Nothing was lost, and no fix was left half made.")
    for label, count in sorted(tally.items()):
        print(f"{count:5}  {label}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
