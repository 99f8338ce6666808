"""Summarise the ledger: what clinic fixed, what it spent, and the net. Without a period, the last run.

examples:
  clinic report --week
  clinic report --all --html ledger.html
  clinic report --since 2027-01-01 . ci-ledgers/     this project's ledger, merged with those in a folder
"""

import argparse
import json
import sys
import zlib
from collections.abc import Sequence
from pathlib import Path

from clinic.errors import ClinicError
from clinic.ledger import periods
from clinic.ledger.entries import Entry
from clinic.ledger.files import files_in, opened
from clinic.ledger.prices import Prices
from clinic.ledger.store import History, Ledger, merge
from clinic.report.ledger import csv, text
from clinic.report.ledger.data import Data, as_data
from clinic.report.ledger.tables import notes
from clinic.report.words import printable
from clinic.workspace.project import MARKERS, open_project, user_cache


def arguments(parser: argparse.ArgumentParser) -> None:
    what = "a project, a ledger or a folder of ledgers, merged without double counting (default: this project)"
    parser.add_argument("ledgers", nargs="*", metavar="LEDGER", help=what)
    period = parser.add_mutually_exclusive_group().add_argument
    period("--session", nargs="?", const="", metavar="ID", help="an agent's session, by default the latest")
    period("--week", dest="since", action="store_const", const="7d", help="the last seven days")
    period("--since", metavar="WHEN", help="from a date such as 2027-01-31, or for a span such as 30d or 4w")
    period("--all", action="store_true", help="everything")
    output = parser.add_mutually_exclusive_group().add_argument
    output("--format", choices=("text", "json", "csv", "html"), default="text")
    output("--json", dest="format", action="store_const", const="json", help="the report as data")
    output("--csv", dest="format", action="store_const", const="csv", help="a row for each record, and the total")
    output("--html", nargs="?", const="", metavar="FILE", help="one self-contained page with charts")


def run(options: argparse.Namespace) -> int:
    if options.html and not options.html.lower().endswith((".html", ".htm")):
        raise ClinicError(f"--html would write over {options.html}", "Give it a name that ends in .html.")
    whole = _read(options.ledgers)
    period = _period(whole.entries, options)
    data = as_data(period, whole, Prices())
    if options.html is not None or options.format == "html":
        _page(data, options.html)
    elif options.format == "csv":
        sys.stdout.write(csv.render(period.entries, data["prices"]))
        for note in notes(data):
            print(f"clinic: {printable(note)}", file=sys.stderr)
    else:
        sys.stdout.write(json.dumps(data, indent=2) + "\n" if options.format == "json" else text.render(data))
    return 0


def _read(paths: Sequence[str]) -> History:
    lines: list[bytes] = []
    for path in paths or ["."]:
        if not paths or any(Path(path, marker).exists() for marker in (".git", *MARKERS)):
            lines += Ledger(open_project([path])).data().splitlines()
            continue
        found = [line for name in files_in(path) for line in _lines(name)]
        if not any(merge([line]).entries or merge([line]).newer for line in found):
            raise ClinicError(
                f"{path} holds no record of a clinic ledger", "For another tool's log, use `clinic audit`."
            )
        lines += found
    return merge(lines)


def _lines(name: str) -> list[bytes]:
    with opened(name) as file:
        try:
            return file.read().splitlines()
        except (EOFError, zlib.error) as error:
            raise ClinicError(f"{name} is damaged: {error}", "Copy it again.") from None


def _period(entries: list[Entry], options: argparse.Namespace) -> periods.Period:
    if options.all:
        return periods.Period("all time", entries)
    if options.since is not None:
        return periods.since(entries, options.since)
    return periods.last_run(entries) if options.session is None else periods.session(entries, options.session)


def _page(data: Data, name: str | None) -> None:
    from clinic.report.ledger.html import render

    if not name and not sys.stdout.isatty():
        sys.stdout.write(render(data) + "\n")
        return
    path = Path(name or user_cache() / "report.html").resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(render(data) + "\n", encoding="utf-8")
    print(f"Wrote {path.as_uri()}")
