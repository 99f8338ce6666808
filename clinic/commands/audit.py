"""Read logs of past model calls, offline, and show how much of the spend clinic could have avoided.

Reads Claude Code transcripts with their subagents, Codex sessions, Anthropic usage records, and the logs of
Token Clinic, TokenWise and effort-router.

examples:
  clinic audit ~/.claude/projects
  clinic audit ~/.claude/projects --shadow
  clinic audit calls.jsonl.gz --explain
"""

import argparse
import gc
import sys
from contextlib import ExitStack

from clinic.audit.logs.reading import find_logs
from clinic.audit.shadow import ASSUMPTIONS, Shadow
from clinic.audit.spend import Audit, Watcher
from clinic.errors import ClinicError
from clinic.ledger.files import STDIN
from clinic.ledger.prices import Prices
from clinic.report import audit as report
from clinic.report.progress import progress
from clinic.report.words import counted, printable


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("logs", nargs="*", metavar="LOG", help="a file, a .gz, a folder, or - for standard input")
    add("--explain", action="store_true", help="show why each call fell in its bucket")
    add("--shadow", action="store_true", help="replay clinic's policies over these logs, and show the net of each")
    add("--policy", action="append", choices=ASSUMPTIONS, help="replay only this policy; may be repeated")
    add("--refresh-prices", action="store_true", help="first fetch today's prices, which later runs also use")
    add("--format", choices=("text", "json"), default="text")
    add("--json", dest="format", action="store_const", const="json", help="short for --format json")


def run(options: argparse.Namespace) -> int:
    prices = Prices()
    if options.refresh_prices:
        prices.refresh()
        print(f"Prices: {prices.source}", file=sys.stderr)
        if not options.logs:
            return 0
    if not options.logs and sys.stdin.isatty():
        raise ClinicError("audit needs a log", "Try `clinic audit ~/.claude/projects` or `~/.codex/sessions`.")
    shadow = Shadow(prices, options.policy or list(ASSUMPTIONS)) if options.shadow or options.policy else None
    explained = report.Explained(prices) if options.explain else None
    with progress() as step, ExitStack() as stack:
        gc.disable()  # Nothing here makes a cycle, and looking for one takes a tenth of the time.
        stack.callback(gc.enable)
        watchers: list[Watcher | None] = [shadow, explained, lambda log, _: step(f"Reading {log.title}")]
        audit = Audit(prices, list(filter(None, watchers)))
        audit.read(find_logs(options.logs or [STDIN]))
    data = report.as_data(audit, shadow, explained)
    if options.format == "json" and data["unreadable"]:
        first = "{log}:{line}: {reason}".format(**data["unreadableLines"][0])
        print(f"clinic: left out {counted(data['unreadable'], 'unreadable line')}; {printable(first)}", file=sys.stderr)
    sys.stdout.write(report.as_json(data) if options.format == "json" else report.as_text(data))
    return 0
