import re
import signal
import subprocess
import sys
import time
from pathlib import Path

from clinic.capping import cap

NOISE = "".join(f"tests/test_errors.py::test_fails_{n} PASSED [ 10%]\n✓ throws an error {n}\n" for n in range(500))
FAILURES = [
    "FAILED tests/test_a.py::test_b - assert 1 == 2",
    "E       KeyError: 'x'",
    "src/a.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.",
    "src/a.py:3:1: F401 `os` imported but unused",
    "--- FAIL: TestCart (0.00s)",
    "thread 'main' panicked at src/main.rs:2:5:",
    "not ok 7 - adds",
    "  ✕ adds (3 ms)",
    "npm ERR! code 1",
    "make: *** [all] Error 2",
    "Traceback (most recent call last):",
    "ZeroDivisionError: division by zero",
]


def capped(repo, code):
    command = [sys.executable, "-P", "-m", "clinic", "cap", "--", sys.executable, "-c", f"import os, sys; {code}"]
    return subprocess.Popen(command, cwd=repo.root, stdout=subprocess.PIPE)


def test_every_failure_survives_and_the_noise_does_not():
    text = "first\n" + "".join(f"{NOISE}\x1b[31m{line}\x1b[0m\r\n" for line in FAILURES) + NOISE + "last\n"
    lines = cap(text).splitlines()
    assert [line for line in lines if line in FAILURES] == FAILURES
    assert (lines[0], lines[-1]) == ("first", "last") and len(lines) == 60 + 2 * len(FAILURES) + 1
    gaps = [int(count.replace(",", "")) for count in re.findall(r"\[… ([\d,]+) lines?\]", cap(text))]
    assert sum(gaps) + len(lines) - len(gaps) == text.count("\n")


def test_a_long_line_is_cut_around_its_failure():
    short = cap("x" * 50_000 + " error: here " + "y" * 50_000)
    assert "error: here" in short and len(short) < 500


def test_short_output_and_the_status_pass_unchanged(repo, home):
    child = capped(repo, r"os.write(1, b'\xff\r\n'); os.write(2, b'\x1b[1mno break'); sys.exit(7)")
    assert child.communicate()[0] == b"\xff\r\n\x1b[1mno break" and child.returncode == 7
    assert not list(home.rglob("*.log"))


def test_long_output_is_saved_whole_even_when_the_command_is_stopped(repo):
    child = capped(repo, r"os.write(1, b'\xe9\n' * 9000); open('ready', 'w'); import time; time.sleep(60)")
    while not (repo.root / "ready").exists():
        time.sleep(0.02)
    child.terminate()
    output = child.communicate()[0]
    saved = Path(re.search(rb"output is in (.*)\]\n$", output)[1].decode())
    assert child.returncode == 128 + signal.SIGTERM and len(output) < 400
    assert saved.read_bytes() == b"\xe9\n" * 9000 and not saved.stat().st_mode & 0o077


def test_a_missing_command(repo):
    assert repo.clinic("cap", "--", "no-such-program").returncode == 127
    assert repo.clinic("cap").returncode == 2
