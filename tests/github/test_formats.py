"""The markdown, github and sarif formats, read by GitHub's own Markdown parser and the SARIF schema."""

import json
import random
import re
import subprocess
from html import unescape

import jsonschema
import pytest

from clinic.report.digest import read
from clinic.report.github import annotations
from clinic.report.markdown import Setting, markdown
from clinic.report.sarif import sarif
from tests import tools
from tests.github import shop
from tests.repo import Repo

PIECES = [
    *("@octocat", "#12", "GH-3", "deadbeef1", "www.example.com", "https://example.com", "a@example.com", ":tada:"),
    *("</details>", "<img src=x>", "<!--", "[a](b)", "![a](b)", "&commat;x", "**", "_", "~~", "$x$", "# ", "1. "),
    *("`", "``", "```", "'", '"', "(", ")", "|", "\\", " ", " ", "\n", "\n\n", "\r", "\u2028", "\udcff", "word"),
    *("\n::error::x", "##[error]x", "%0A", ",", "::"),
]
PARSE = """
import json, sys, cmarkgfm
unsafe = cmarkgfm.Options.CMARK_OPT_UNSAFE
print(json.dumps([cmarkgfm.github_flavored_markdown_to_html(text, unsafe) for text in json.load(sys.stdin)]))
"""


def as_html(texts):
    python = tools.pypi("cmarkgfm==2025.10.22") / "bin/python"
    return json.loads(subprocess.check_output([python, "-c", PARSE], input=json.dumps(texts), text=True))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("formats"))
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None, "source": ["print(nowhere)"]}
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return repo.write(shop.BASE | shop.FIXABLE | {"a b,é.py": "print(absent)\n", "book.ipynb": notebook})


@pytest.fixture(scope="module")
def data(project):
    return project.json("scan")


def filled(data, text):
    """The report with `text()` in every place that a repository or a model can write to."""
    words = {
        "file": text(),
        "rule": text(),
        "source": text(),
        "message": text(),
        "note": text(),
        "candidates": [text()],
    }
    spend = {"count": 1, "cost": 0.5}
    return read(
        data
        | {
            "scope": text(),
            "prices": text(),
            "notes": [text()],
            "findings": [found | words for found in data["findings"]],
            "fixes": [fix | {"by": text(), "reason": text()} for fix in data["fixes"]],
            "faults": [{"source": text(), "message": text(), "cure": text(), "files": []}],
            "rejected": [{"by": text(), "reason": text(), "findings": [{"file": text(), "rule": text(), "line": 1}]}],
            "eob": data["eob"] | {"byModel": {text(): spend}, "baseline": {"model": text(), "files": 1}},
        }
    )


@pytest.fixture(scope="module")
def awkward(data):
    rng = random.Random(7)
    return [
        filled(data, lambda: "".join(rng.choices(PIECES, k=rng.randrange(1, 9))) + rng.choice(["x", " x", "`x"]))
        for _ in range(150)
    ]


def test_text_stays_text_in_markdown(data, awkward):
    plain, *pages = as_html([markdown(report, Setting()) for report in [filled(data, lambda: "word"), *awkward]])

    def outside_code(page):
        return re.sub(r"<code>[^<]*</code>", "", page)

    for page in map(outside_code, pages):
        assert re.findall(r"<[^>]*>", page) == re.findall(r"<[^>]*>", outside_code(plain))
        assert not re.search(r"@|#\d|\bGH-\d|\bdeadbeef1\b|:tada:|\$x", unescape(page))


def test_rules_that_fired_are_listed(data):
    found = next(found for found in data["findings"] if found["fix"] is not None)
    findings = [found, found | {"source": "ast-grep", "rule": "no-print", "fix": None}]
    fixes = [fix | {"lane": "rule", "by": "use-path"} for fix in data["fixes"]]
    text = markdown(read(data | {"findings": findings, "fixes": fixes}), Setting())
    assert "| `no-print` | 1 | 0 |\n| `use-path` | 0 | 1 |" in text


def test_text_stays_text_in_the_log(awkward):
    for report in awkward:
        *commands, last = re.split(r"[\r\n]", annotations(report).removesuffix("\n"))
        assert len(commands) == len(report.findings) + 2
        assert all(re.match(r"::(error|notice) \w+=[^:,]*(,\w+=[^:,]*)*::", line) for line in commands)
        assert "##[" not in "".join(commands)
        assert last.startswith("clinic: the check is incomplete")


def test_sarif_passes_its_schema(project, awkward):
    package = tools.npm("@microsoft/jest-sarif@1.0.0-beta.0") / "@microsoft/jest-sarif"
    schema = json.loads((package / "lib/schemas/sarif-2.1.0-rtm.5.json").read_bytes())
    log = json.loads(project.clinic("scan", "--format", "sarif").stdout)
    for one in (log, json.loads(sarif(awkward[0]))):
        jsonschema.validate(one, schema)
    files = {
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in log["runs"][0]["results"]
    }
    assert files == {"a%20b%2C%C3%A9.py", "book.ipynb", "cart.py", "old.py", "stock.py"}


def test_annotations_name_the_place_and_put_what_is_left_first(data):
    lines = annotations(read(data)).split("\n")
    assert lines[0].startswith("::error title=ruff F821,file=a b%2Cé.py,line=1,col=7,")
    assert "file=book.ipynb::book.ipynb, cell 1:1" in lines[1]
    assert "clinic has a verified fix" in lines[3]
