import json
import random
import sys
from dataclasses import replace
from textwrap import dedent

import jsonschema
import pytest

from clinic.ledger.entries import Call
from clinic.ledger.usage import Usage
from clinic.model.advice import Advice
from clinic.records import Applied, Doubt, Edit, Fault, Fix, Rejected
from clinic.report.changes import changes
from clinic.report.formats import render
from clinic.report.report import make_report
from clinic.report.words import money
from clinic.source import splice
from tests.report.outcomes import Scene
from tests.tools import CHECKOUT

CART = 'def total(items):\n\tprint(f"sum", "合計", os.sep)\n\treturn os.name, prise(items), tax\n'
SCHEMA = json.loads((CHECKOUT / "docs/report.schema.json").read_text())


def closed(schema):
    """Users must allow members that they do not know. This test must not, or the schema could fall behind."""
    if isinstance(schema, dict):
        return {key: closed(value) for key, value in schema.items()} | (
            {"additionalProperties": False} if "required" in schema else {}
        )
    return schema


@pytest.fixture
def report(tmp_path):
    scene = Scene(tmp_path, {"cart.py": CART, "till.py": "n: int = '1'\n"})
    first, second = scene.finding("cart.py", "os"), scene.finding("cart.py", "os", after=45)
    scene.fixed([first, second], Edit("cart.py", 0, 0, "import os\n"))
    plain = scene.finding("cart.py", 'f"sum"', "f-string without any placeholders", "F541")
    scene.fixed([plain], scene.edit("cart.py", 'f"sum"', '"sum"'), by="safe-fix", reason="ruff's own", native=True)
    scene.fixed([], scene.edit("cart.py", "items):", "items) :"), reason="formatted", follow_up=True)
    scene.left(scene.finding("cart.py", "prise"), 1, doubt=Doubt("Two names are as near.", ("price", "prize")))
    scene.left(
        scene.finding("cart.py", "tax", "No such name"),
        1,
        doubt=Doubt("It may be unfinished.", manual=True),
        uncovered=True,
    )
    wrong = scene.finding("till.py", "'1'", "Not an int\n  because it is text", "bad-assignment")
    scene.fixed([wrong], scene.edit("till.py", "'1'", "1"), by="claude-haiku-5-5", reason="", lane="model")
    refused = Rejected(Fix((scene.items[3].finding,), (), "spelling", ""), "it adds a finding")
    fault = Fault("tsc", "typescript is not installed", "Run `npm install`.", ("a.ts",))
    call = Call(purpose="fix", model="claude-haiku-5-5", usage=Usage(1000, 200), cost=0.0002, verified=True)
    calls = [call, replace(call, verified=False), replace(call, verified=None, status="refused")]
    advice = {"f3": Advice("mechanical", "claude-haiku-5-5", "low", "prise(items)", 2, 0.0001, "Fix prise.", 1)}
    return make_report(scene.outcome(rejected=[refused], faults=[fault], notes=["b.py was left alone."]), calls, advice)


def test_text_shows_every_fate(report):
    assert render("text", report) == dedent(f"""\
        cart.py
          2:8  error  f-string without any placeholders  ruff F541
              2 │     print(f"sum", "合計", os.sep)
                │           ^^^^^^
                ✓ fixed locally: ruff's own
              2 -     print(f"sum", "合計", os.sep)
              2 +     print("sum", "合計", os.sep)

          2:22  error  Undefined name  ruff F821
              2 │     print(f"sum", "合計", os.sep)
                │                           ^^
                ✓ fixed locally: it is the only one
              1 + import os

          3:9  error  Undefined name  ruff F821
              3 │     return os.name, prise(items), tax
                │            ^^
                ✓ fixed along with 2:22

          4:18  error  Undefined name  ruff F821
              4 │     return os.name, prise(items), tax
                │                     ^^^^^
                → left for a model: mechanical, claude-haiku-5-5, about $0.0001
                · Two names are as near.
                  1. price
                  2. prize
                ✗ a fix by spelling was rejected: it adds a finding

          4:32  error  No such name  ruff F821
              4 │     return os.name, prise(items), tax
                │                                   ^^^
                · another fault was hiding this
                ! left for you
                · It may be unfinished.

                ✓ also: formatted
              1 - def total(items):
              1 + def total(items) :

        till.py
          1:10  error  Not an int  ruff bad-assignment
                · because it is text
              1 │ n: int = '1'
                │          ^^^
                ✓ fixed by claude-haiku-5-5
              1 - n: int = '1'
              1 + n: int = 1

        ✗ Could not check (tsc): typescript is not installed
          Unchecked: a.ts
          Cure: Run `npm install`.
        Note: b.py was left alone.

        Receipt for the project (2 files, 0.4 s)
          Fixed locally                3  verified, for $0
            the analyzer's own         1  its --fix makes these, so they earn nothing
          Fixed by a model             1  verified
          Left                         1
          Left for you                 1  only a person can decide
          Baseline               $0.0019  estimate: 2 files, each sent whole to claude-opus-5-6
          Spent                  $0.0006  measured, 3 calls
            claude-haiku-5-5     $0.0006  3 calls (1 rejected, 1 refused), 3,000 tokens in, 600 out
          Net                   +$0.0013
          Prices: {report.receipt.prices}
        """)


def test_json_follows_its_schema_and_adds_up(report):
    data = json.loads(render("json", report))
    jsonschema.validate(data, closed(SCHEMA))
    assert [(f["lane"], f["status"], f["line"]) for f in data["findings"]] == [
        *[("local", "fixed", 2)] * 2,
        ("local", "fixed", 3),
        ("model", "left", 4),
        ("manual", "left", 4),
        ("model", "fixed", 1),
    ]
    escalated = {"id": "f3", "file": "cart.py", "line": 4, "recommendedModel": "claude-haiku-5-5"}
    assert data["advice"] == {"autoApply": ["f2", "f0", "f1"], "escalate": [escalated]}
    assert data["packets"] == [{"id": 1, "findings": ["f3"], "text": "Fix prise."}]
    eob = data["eob"]
    assert (eob["total"], eob["fixedLocally"], eob["escalated"], eob["manual"], eob["estimated"]) == (6, 3, 2, 1, False)
    assert eob["saved"] == pytest.approx(eob["naiveCost"] - 0.0006)


def test_a_read_only_run_offers_and_keeps_the_old_lines(report):
    offered = make_report(replace(report.outcome, written=[], read_only=True))
    text, data = render("text", offered), json.loads(render("json", offered))
    assert "✓ fixed" not in text
    assert "Estimated receipt" in text
    assert {(f["status"], f["line"]) for f in data["findings"] if f["id"] in ("f1", "f3")} == {
        ("offered", 3),
        ("left", 3),
    }
    assert (data["eob"]["estimated"], data["eob"]["applied"]) == (True, False)


def test_only_a_whole_check_is_called_clean(tmp_path):
    scene = Scene(tmp_path, {"a.py": ""})
    assert render("text", make_report(scene.outcome())) == "✓ No findings in the project (1 file, 0.4 s)\n"
    assert render("text", make_report(scene.outcome(checked=0))) == "Nothing to check in the project.\n"
    faulty = render("text", make_report(scene.outcome(faults=[Fault("tsc", "it crashed", "")])))
    assert "No findings" not in faulty
    assert "incomplete" in faulty
    jsonschema.validate(json.loads(render("json", make_report(scene.outcome()))), closed(SCHEMA))


def test_a_clean_run_loads_nothing_heavy(repo):
    repo.commit({"a.py": "print(1)\n"})
    # However slow the machine, the check must not count as long: a long one imports ahead on purpose.
    scan = "from clinic import cli, pipeline; pipeline.LONG_CHECK = 300; cli.main(['scan'])"
    done = repo.run(sys.executable, "-P", "-X", "importtime", "-c", scan)
    assert done.stdout.startswith("✓ No findings")
    for module in ("genai_prices", "msgspec", "jinja2", "clinic.ledger.store", "clinic.redaction"):
        assert module not in done.stderr


@pytest.mark.parametrize("format", ["text", "json"])
def test_secrets_and_controls_stay_out(tmp_path, format):
    body = "Zm9vYmFyYmF6cXV4" * 3
    pem = f'KEY = """-----BEGIN RSA PRIVATE KEY-----\n{body}\n-----END RSA PRIVATE KEY-----"""\n'
    path = "a\x1b[2J.py"
    scene = Scene(tmp_path, {path: pem + 'password = "tr0ub4dor-3"; nope  # \x1b]0;x\x07 \x9b \u202e\n'})
    scene.left(scene.finding(path, body, "Line too long"), doubt=Doubt("\x1b[1m", ("\r",)))
    named = scene.finding(path, "nope", "'tr0ub4dor-3' \x1b[31m")
    scene.fixed([named], scene.edit(path, "nope", "\x08"), reason="\x1b[0m")
    shown = render(format, make_report(scene.outcome(notes=["\x1bc"], faults=[Fault("\x1b", "\x1b", "\x1b", (path,))])))
    assert body not in shown
    assert "tr0ub4dor" not in shown
    assert shown.replace("\n", "").isprintable()


def test_source_text_cannot_command_githubs_runner(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    scene = Scene(tmp_path, {"::error::a.py": "nope  ##[error]\n"})
    scene.left(scene.finding("::error::a.py", "nope"))
    text, data = (render(format, make_report(scene.outcome())) for format in ("text", "json"))
    assert "##[" not in text + data
    assert not text.startswith("::")
    assert json.loads(data)["findings"][0]["context"]["snippet"] == "nope  ##[error]"


def test_a_minified_line_is_cut_around_the_finding(tmp_path):
    scene = Scene(tmp_path, {"a.js": "a();" * 5000 + "nope();" + "b();" * 5000})
    scene.fixed([scene.finding("a.js", "nope")], scene.edit("a.js", "nope", "hope"))
    _, _, source, marker, _, removed, added, *_ = render("text", make_report(scene.outcome())).split("\n")
    assert source.index("nope") == marker.index("^^^^")
    assert "hope" in added
    assert max(map(len, (source, removed, added))) < 140


def test_colour_is_for_terminals_that_want_it(report, monkeypatch):
    assert "\x1b[" not in render("text", report)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[32m" in render("text", report)
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[" not in render("text", report)


def test_changes_rebuild_the_edited_text():
    chance = random.Random(3)
    for _ in range(2000):
        text = "".join(chance.choices("ab\n", k=chance.randrange(14))) + "\n"
        cuts = sorted(chance.choices(range(len(text)), k=4))
        edits = [Edit("f", *cuts[n : n + 2], "".join(chance.choices("c\n", k=chance.randrange(3)))) for n in (0, 2)]
        lines = text.splitlines()
        for change in reversed(changes(Applied(Fix((), tuple(edits), "", ""), {"f": text}))):
            assert lines[change.line - 1 :][: len(change.removed)] == change.removed
            lines[change.line - 1 : change.line - 1 + len(change.removed)] = change.added
        assert lines == splice(text, edits).splitlines()


def test_no_amount_rounds_to_nothing_or_loses_its_sign():
    shown = [money(amount, signed=True) for amount in (0, -1e-12, -0.00003, 0.000098, 0.04123, 1234.5)]
    assert shown == ["$0", "$0", "-$0.00003", "+$0.0001", "+$0.0412", "+$1,234.50"]
