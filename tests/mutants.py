"""Seeded damage to real inputs. `FUZZ=100 pytest -k fuzz` tries a hundred times as many."""

import copy
import os
import random

SCALE = int(os.environ.get("FUZZ", "1"))
VALUES = [
    None,
    True,
    0,
    -1,
    7,
    10**30,
    0.5,
    1e308,
    "",
    "x",
    "é\n",
    "\0",
    "\ud800",
    "\udcff",
    "../x",
    [],
    [1],
    [{}],
    {},
    {"a": 1},
]


def texts(samples, pieces, count):
    """Samples with characters and lines dropped or repeated, and with some of the pieces put in."""
    dice = random.Random(0)
    for _ in range(count * SCALE):
        text = dice.choice(samples)
        for _ in range(dice.randint(1, 3)):
            parts = text.splitlines(True) if dice.random() < 0.5 else list(text)
            at = dice.randint(0, len(parts))
            span = slice(at, at + dice.choice([0, 1, 1, 3, len(parts)]))
            parts[span] = dice.choice([[], parts[span] * 2, [dice.choice(pieces)], [dice.choice(pieces), *parts[span]]])
            text = "".join(parts)
        yield text


def documents(samples, count):
    """JSON values with a part or two dropped or replaced."""
    dice = random.Random(0)
    for _ in range(count * SCALE):
        document = copy.deepcopy(dice.choice(samples))
        for _ in range(dice.randint(1, 2)):
            if places := list(_places(document)):
                holder, key = dice.choice(places)
                if dice.random() < 0.2:
                    del holder[key]
                else:
                    alike = [value for value in VALUES if type(value) is type(holder[key])]
                    holder[key] = copy.deepcopy(dice.choice(alike if dice.random() < 0.5 else VALUES))
        yield document


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])
