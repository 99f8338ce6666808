"""Draw docs/receipt-comment.png from a real run, with stand-ins for GitHub and the model. It needs chromium.

python -m tests.github.picture
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests import tools
from tests.conftest import isolate
from tests.github import shop
from tests.github.actions import World
from tests.github.hub import Hub
from tests.github.test_formats import as_html
from tests.model_server import ModelServer, knowing

RATES = "def vat(region):\n    return {'eu': 20, 'uk': 20}[destination]\n"
SHIPPING = "def postage(parcel):\n    return carrier_quote(parcel)\n"
PAGE = """<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="{style}">
<body style="margin: 12px; font: 14px Arial"><div style="border: 1px solid #d1d9e0; border-radius: 6px">
<div style="padding: 10px 16px; background: #f6f8fa; border-bottom: 1px solid #d1d9e0">
<b>github-actions</b> commented</div>
<div class="markdown-body" style="padding: 16px; font: 14px/1.5 Arial, 'Noto Color Emoji'">{comment}</div></div>"""


def comment(root):
    with Hub(root / "hub") as hub, ModelServer(knowing(("rates.py", "[destination]", "[region]"))) as server:
        world = World(root, hub)
        shop.open_pull_request(world, shop.FIXABLE | {"rates.py": RATES, "shipping.py": SHIPPING})
        world.action(world.pull_request(env=server.env), model="true")
        return hub.receipt


def draw(text, root, picture, height):
    style = tools.npm("github-markdown-css@5.9.0") / "github-markdown-css/github-markdown-light.css"
    (root / "page.html").write_text(PAGE.format(style=style.as_uri(), comment=as_html([text])[0]))
    quiet = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
    size = [f"--window-size=900,{height}", "--force-device-scale-factor=1.5", "--hide-scrollbars"]
    sandbox = ["--no-sandbox"] * (os.geteuid() == 0)
    files = [f"--user-data-dir={root / 'browser'}", f"--screenshot={picture}", (root / "page.html").as_uri()]
    subprocess.run(["chromium", "--headless", *quiet.split(), *size, *sandbox, *files], check=True, timeout=200)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        isolate(patch, Path(folder))
        text = comment(Path(folder))
        sys.stdout.write(text)
        text = re.sub(
            r"<details>(?=<summary>\d+ verified)", "<details open>", text.replace("<details open>", "<details>")
        )
        draw(text, Path(folder), tools.CHECKOUT / "docs/receipt-comment.png", 804)
