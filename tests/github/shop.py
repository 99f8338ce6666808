"""A project, and a pull request that adds faults to it while main moves on."""

CART = '''\
"""Carts."""

import json
from decimal import Decimal


def load(text):
    return json.loads(text)


def count(items):
    return len(items)


def subtotal(items):
    return sum(Decimal(item["price"]) for item in items)
'''
ADDED = """

def with_tax(items):
    amount_due = subtotal(items)
    return amonut_due * Decimal("1.2")


def pages(items):
    return math.ceil(count(items) / 20)
"""
OLD_FAULT = "def legacy():\n    return never_defined\n"
BASE = {
    "pyproject.toml": '[project]\nname = "shop"\n[tool.ruff.lint]\nselect = ["F"]\n',
    "cart.py": CART,
    "old.py": OLD_FAULT,
}
FIXABLE = {"cart.py": CART + ADDED, "stock.py": "import sys\n\nLOW = 3\n"}
UNFIXABLE = {"rates.py": "def rate():\n    return lookup_regional_rate()\n"}
# Two more lines above the pull request's, so that the merge commit and the head number them differently.
MAIN_MOVED = {"cart.py": CART.replace("def count(items):\n", 'def count(items):\n    """How many."""\n\n')}


def open_pull_request(world, files=FIXABLE | UNFIXABLE, base=BASE, later=MAIN_MOVED):
    start = world.push("main", base)
    if later:
        world.push("main", later)
    return world.push("topic", files, start)
