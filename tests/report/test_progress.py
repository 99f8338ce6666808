import os
import select
import sys

from clinic.report.progress import ERASE, progress


def test_it_shows_on_a_terminal_after_the_delay_and_leaves_nothing(monkeypatch):
    screen, terminal = os.openpty()
    monkeypatch.setenv("TERM", "xterm")
    with open(screen, "rb", 0) as shown, open(terminal, "w", encoding="utf-8") as stream:
        monkeypatch.setattr(sys, "stderr", stream)
        with progress(delay=60) as step:
            step("Quick")
        assert not select.select([shown], [], [], 0.05)[0]
        seen = b""
        with progress(delay=0) as step:
            step("Checking \x1b[2Ja.py")
            while rb"Checking \x1b[2Ja.py" not in seen:
                assert select.select([shown], [], [], 30)[0]
                seen += shown.read(4096)
        while select.select([shown], [], [], 0.2)[0]:
            seen += shown.read(4096)
        assert seen.endswith(ERASE.encode())


def test_it_is_silent_in_a_pipe(capfd):
    with progress(delay=0) as step:
        step("Checking")
    assert capfd.readouterr() == ("", "")
