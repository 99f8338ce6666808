"""Long command output, cut to its head, every failure line and its tail."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

SHORT = 8000  # Characters that pass unchanged.
HEAD, TAIL, DETAIL = 20, 40, 2  # Lines. Detail follows a failure, and counts only where it is indented under it.
WIDTH = 400

COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
FAILURE = re.compile(
    r"(?i:(?<![\w/.-])(errors?|fail(s|ed|ing|ures?)?|fatal|panic(ked)?|exception|traceback|assert(ion)?|abort(ed)?"
    r"|segmentation fault|timed out|denied|not found|no such file|undefined reference|killed)(?![\w/-]|\.\w))"
    r"|[a-z](Error|Exception)\b|ERR!|[✗✘✕✖×●❌]|^\s*not ok\b|^E\s|^\s*(Expected|Received)\b"
    r"|^\s*File \".+\", line \d|^\S+\.\w+[:(]\d+[:,)]"
)
SUCCESS = re.compile(r"^\s*([✓✔√]|ok\b|(--- )?PASS\b)|\b(PASSED|XFAIL|SKIPPED)(\s+\[ *\d+%\])?$|\.\.\. ok$")


def cap(text: str) -> str:
    return text if len(text) <= SHORT else min(text, "".join(_cut(text.removesuffix("\n").split("\n"))), key=len)


def cap_file(path: Path) -> bytes:
    """`cap`, for saved output of any size and encoding."""
    with path.open(encoding="utf-8", errors="surrogateescape", newline="\n") as file:
        if len(text := file.read(SHORT + 1)) > SHORT:
            file.seek(0)
            text = "".join(_cut(file))
    data = text.encode(errors="surrogateescape")
    return data if len(data) < path.stat().st_size else path.read_bytes()


def _cut(lines: Iterable[str]) -> Iterator[str]:
    tail: deque[tuple[str, bool]] = deque()
    skipped = 0
    for number, entry in enumerate(_judged(lines)):
        tail.append(entry)
        if number < HEAD or len(tail) > TAIL:
            line, wanted = tail.popleft()
            if number < HEAD or wanted:
                yield _gap(skipped) + line
                skipped = 0
            else:
                skipped += 1
    yield _gap(skipped)
    yield from (line for line, _ in tail)


def _judged(lines: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Each line as a terminal would leave it, and whether it tells of a failure for the first time."""
    seen: set[str] = set()
    detail = depth = 0
    for raw in lines:
        line = COLOUR.sub("", raw).rstrip().rpartition("\r")[2]
        failure, indent = FAILURE.search(line), len(line) - len(line.lstrip())
        if failure and line not in seen and not SUCCESS.search(line):
            seen.add(line)
            wanted, detail, depth = True, DETAIL, indent
        else:
            wanted = detail > 0 and indent > depth and not SUCCESS.search(line)
            detail = detail - 1 if wanted else 0
        start = max(failure.end() - WIDTH // 2, 0) if failure and len(line) > WIDTH else 0
        yield f"{'…' * bool(start)}{line[start : start + WIDTH]}{'…' * (len(line) > start + WIDTH)}\n", wanted


def _gap(lines: int) -> str:
    return f"[… {lines:,} {'line' if lines == 1 else 'lines'}]\n" if lines else ""
