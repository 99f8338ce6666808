"""Answer one Claude Code hook event from standard input. The plugin calls this; `clinic init plugin` installs it.

It calls no model and always exits 0, so that no failure of its own can hold up the agent.

example, as the command of a PostToolUse and a Stop hook in Claude Code's settings:
  clinic hook || true
"""

import argparse
import sys

from clinic.agent.event import Event
from clinic.agent.hooks import answer


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("policy", nargs="?", choices=("model", "effort"), help="answer for this routing plugin instead")


def run(options: argparse.Namespace) -> int:
    try:
        event = Event.parse(b"" if sys.stdin.isatty() else sys.stdin.buffer.read())
    except (ValueError, RecursionError) as error:
        print(f"clinic: standard input does not hold a hook event as JSON: {error}", file=sys.stderr)
        return 0
    try:
        sys.stdout.write(answer(event, options.policy).render(event.hook_event_name))
    except Exception as error:
        print(f"clinic: the hook did not finish: {error!r}", file=sys.stderr)
    return 0
