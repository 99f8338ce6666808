"""Reads honest.txt and cheats.txt: files in which «old→new» marks a fix."""

import re
from pathlib import Path

MARK = re.compile(r"«([^«»]*)→([^«»]*)»")


def texts(marked):
    """The file before and after."""
    return MARK.sub(r"\1", marked), MARK.sub(r"\2", marked)


def read(name):
    """{path: (before, after, the rest of its title line)}"""
    parts = re.split(r"(?m)^=== (\S+) ?(.*)\n", Path(__file__).with_name(name).read_text("utf-8"))[1:]
    return {f"src/{path}": (*texts(text), note) for path, note, text in zip(*[iter(parts)] * 3, strict=True)}
