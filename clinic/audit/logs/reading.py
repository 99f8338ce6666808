"""From the paths that a user names to the requests in them. Each line's format is found from the line."""

import codecs
import json
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from clinic.audit.logs.api import Api, BareUsage
from clinic.audit.logs.claude import ClaudeCode
from clinic.audit.logs.codex import Codex
from clinic.audit.logs.effort_router import EffortRouter
from clinic.audit.logs.protocol import Reader, Request
from clinic.audit.logs.token_clinic import TokenClinic
from clinic.audit.logs.tokenwise import TokenWise
from clinic.errors import ClinicError
from clinic.ledger.files import STDIN, files_in, opened

# The first to recognise a line reads it.
READERS: tuple[type[Reader], ...] = (TokenClinic, TokenWise, EffortRouter, Codex, ClaudeCode, Api, BareUsage)
LONGEST_LINE = 64 << 20
NAMED_LINES = 20
CURE = "A log is UTF-8 with one JSON object a line. `clinic audit --help` names the formats."


@dataclass
class Log:
    """One file. Its other fields are filled as `requests` is read."""

    name: str
    named: bool  # By the user, not found in a folder.
    readers: dict[type[Reader], Reader] = field(default_factory=dict)
    unreadable: int = 0
    problems: list[tuple[int, str]] = field(default_factory=list)  # The first few, with their lines.
    used: bool = False

    @property
    def title(self) -> str:
        return "standard input" if self.name == STDIN else self.name

    @property
    def why_unused(self) -> str:
        if self.problems:
            return "line {}: {}".format(*self.problems[0])
        return "it records no request to a model" if self.readers else "it is empty"

    def requests(self) -> Iterator[Request]:
        reader, number = Reader(), 0
        decode: Callable[[bytes], Any] = _nothing
        with opened(self.name) as file:
            lines = iter(partial(file.readline, LONGEST_LINE), b"")
            try:
                if refusal := _refusal(file.peek(64)):
                    self._problem(1, refusal)
                for number, line in enumerate(() if refusal else lines, 1):
                    try:
                        request = reader.take(decode(line), number)
                    except ValueError, RecursionError:
                        reader, request = self._odd_line(reader, line, number)
                        decode = DECODERS.get(type(reader), _nothing)
                    if request:
                        self.used = True
                        yield request
            except (EOFError, OSError, zlib.error) as error:
                self._problem(number + 1, f"the rest of the file is damaged ({error})")
        for reader in self.readers.values():
            for request in reader.finish():
                self.used = True
                yield request
        if self.named and not self.used:
            raise ClinicError(f"{self.title} has no usable line: {self.why_unused}", CURE)

    def _odd_line(self, reader: Reader, line: bytes, number: int) -> tuple[Reader, Request | None]:
        """A line that the reader in use cannot take: a blank, a heading, another format's, or a bad one."""
        try:
            if not (text := line.decode("utf-8-sig", "replace").strip()):
                return reader, None
            if not isinstance(record := json.loads(text), dict):
                raise ValueError("it is not a JSON object")
            if record.keys() >= {"v", "type", "id", "at"}:
                raise ValueError("it is a record of clinic's own ledger, which `clinic report` reads")
            if not (kind := next((kind for kind in READERS if kind.recognises(record)), None)):
                raise ValueError(f"no known log has the keys {ascii(list(record)[:6])[:200]}")
            reader = self.readers.get(kind) or self.readers.setdefault(kind, kind())
            try:
                shaped: Any = DECODERS[kind](_plain(record))
            except msgspec.DecodeError:
                if reader.excuses(record):
                    return reader, None
                raise
            return reader, reader.take(shaped, number)
        except json.JSONDecodeError as error:
            self._problem(number, _not_json(line, error))
        except RecursionError:
            self._problem(number, "it is nested too deeply")
        except ValueError as error:
            self._problem(number, str(error).replace("`$.", "`"))
        return reader, None

    def _problem(self, line: int, reason: str) -> None:
        self.unreadable += 1
        if len(self.problems) < NAMED_LINES:
            self.problems.append((line, reason))


DECODERS: dict[type[Reader], Callable[[bytes], Any]] = {
    reader: msgspec.json.Decoder(reader.shape, strict=False).decode for reader in READERS
}


def _nothing(line: bytes) -> Any:
    raise ValueError


def _plain(record: dict[str, Any]) -> bytes:
    """JSON as msgspec accepts it. JavaScript writes half an emoji where it cuts a string, and Python writes NaN."""
    text = json.dumps(record, ensure_ascii=False).encode(errors="replace")
    return msgspec.json.encode(json.loads(text, parse_constant=str))


def _refusal(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "it is saved as UTF-16"
    if start.removeprefix(codecs.BOM_UTF8).lstrip().startswith((b"[\n", b"[\r", b"[{", b"[ ")):
        return "it is one JSON array; `jq -c '.[]'` makes a line of each item"
    return ""


def _not_json(line: bytes, error: json.JSONDecodeError) -> str:
    if len(line) == LONGEST_LINE:
        return f"it is longer than {LONGEST_LINE >> 20} MB"
    if b"}\r{" in line:
        return "its lines end with a carriage return alone"
    if line.strip() == b"{":
        return "its JSON is spread over several lines; `jq -c .` puts each object on one"
    if error.doc[: error.pos + 1].rstrip("]} ").endswith(","):
        return f"it has a comma with nothing after it, near column {error.colno}"
    return f"it is not JSON ({error.msg.removesuffix(' at').lower()} at column {error.colno})"


def find_logs(paths: Sequence[str | Path]) -> list[Log]:
    """Each file once. A Claude Code transcript brings the transcripts of its subagents with it."""
    logs: dict[str, Log] = {}
    for given in map(str, paths):
        subagents = Path(given.removesuffix(".gz").removesuffix(".jsonl"), "subagents")
        beside = files_in(subagents) if given != STDIN and subagents.is_dir() and Path(given).is_file() else []
        for name in [*files_in(given), *beside]:
            logs.setdefault(name if name == STDIN else str(Path(name).resolve()), Log(name, named=name == given))
    return list(logs.values())


def transcript(path: Path) -> Iterator[Request]:
    """The requests of a session and its subagents. A transcript that has none yet is no error."""
    for log in find_logs([path]) if path.is_file() else ():
        log.named = False
        yield from log.requests()
