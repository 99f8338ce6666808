"""For the fuzz tests of files that hold one JSON record a line."""

import json

from tests import mutants

PIECES = [*'{}[]":,\\\r\0é', "\ufeff", "\\ud800", "\\u001b[2J", "e999", "9" * 30, "NaN"]


def damaged(lines, count):
    """About `count` lines, changed as values or as text."""
    values = mutants.documents([json.loads(line) for line in lines], count * 3 // 4)
    return [*(json.dumps(value, separators=(",", ":")) for value in values), *mutants.texts(lines, PIECES, count // 4)]


def strict_json(text):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)
