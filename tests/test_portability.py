"""What one supported Python gets wrong, and so no test on another would show."""

import re

from tests.tools import CHECKOUT


def test_no_pattern_repeats_a_group_possessively():
    """Before 3.11.5, as on Debian 12, `(?:a|bc)*+` keeps the `b` of a failed last try. `(?>(?:a|bc)*)` is right."""
    files = (CHECKOUT / "clinic").rglob("*.py")
    assert [file for file in files if re.search(r"(?<!\\)[)}][*+?]\+", file.read_text("utf-8"))] == []
