"""The plugins, in the real Claude Code against a scripted model."""

import json
import os

import pytest

from clinic.agent import accounting, claude, routing
from clinic.agent.loopback import opening, reply, tool
from clinic.ledger.entries import Call, Credit, Injection, Turn
from clinic.ledger.store import Ledger
from clinic.workspace.project import open_project
from tests import claude_code

PLUGINS = claude.marketplace() / "plugin"
PRICE = "export function price(cents: number): number {\n  return cents / 100;\n}\n"
CART = 'export function total(): number {\n  return price("12");\n}\n'


def loading(*names):
    return [word for name in names for word in ("--plugin-dir", PLUGINS / name)]


def write(repo, name, text):
    return tool("Write", file_path=str(repo.root / name), content=text)


def said(request):
    return json.dumps(request["messages"])


def tokens(request):
    return len(json.dumps([request[part] for part in ("tools", "system", "messages")])) / 4


@pytest.mark.parametrize("folder", [PLUGINS.parent, *sorted(PLUGINS.glob("clinic*"))], ids=lambda path: path.name)
def test_they_validate(folder, home):
    done = claude_code.isolated([claude_code.executable(), "plugin", "validate", "--strict", folder], home, home)
    assert done.returncode == 0, done.stdout


def test_the_import_is_repaired_before_the_next_request_which_carries_the_packet(repo, home):
    repo.typescript().commit({"src/price.ts": PRICE})
    script = {"Add a cart": [reply(write(repo, "src/cart.ts", CART)), reply("Finished"), reply("It stays")]}
    session = claude_code.run(repo.root, home, "Add a cart", script, *loading("clinic"))
    _, after_edit, after_block = map(said, session.requests)  # The finding stays, and there is no loop.
    assert repo.read("src/cart.ts").startswith('import { price } from "./price')
    assert "clinic fixed src/cart.ts" in after_edit and "TS2304" not in after_edit
    assert "TS2345" in after_edit and "<problems>" in after_edit and "price(cents: number)" in after_edit
    assert "this turn introduced" in after_block and after_block.count("<problems>") == 1

    ledger = Ledger(open_project([repo.root]))
    [turn], [extra], [credit] = ledger.read(Turn), ledger.read(Call), ledger.read(Credit)
    assert turn.cost == pytest.approx(session.result["total_cost_usd"])
    assert (turn.requests, turn.effort, turn.model) == (3, "medium", session.requests[0]["model"])
    assert (extra.purpose, extra.summary) == ("agent", "after a block")
    assert {turn.session, credit.session} == {session.result["session_id"]}
    injected = {one.event: one for one in ledger.read(Injection)}
    assert injected.keys() == {"skill list", "PostToolBatch", "Stop block"} and all(i.cost for i in injected.values())

    # A second turn adds its own records, and pays again for the text that the first one left in the context.
    earlier, resumed = len(ledger.read(Injection)), ["--resume", session.result["session_id"]]
    second = claude_code.run(repo.root, home, "/clinic:report", {}, *loading("clinic"), *resumed)
    assert "top tier" in said(second.requests[0]).replace("-", " ")
    assert len(ledger.read(Turn)) == 2 and len(ledger.read(Call)) == 1
    later = ledger.read(Injection)[earlier:]
    assert len(later) == 3 and all(one.cost and not one.tokens for one in later)


def test_a_clean_task_costs_under_300_tokens_more_and_no_request(repo, home):
    script = {"Add": [reply(write(repo, "a.py", "x = 1\n"))]}
    bare = claude_code.run(repo.commit().root, home, "Add", script).requests
    (repo.root / "a.py").unlink()
    gated = claude_code.run(repo.root, home, "Add", script, *loading("clinic")).requests
    assert len(bare) == len(gated) == 2
    assert 0 < tokens(gated[-1]) - tokens(bare[-1]) <= accounting.LISTED < 300


def test_without_clinic_on_path_the_agent_goes_on(repo, home):
    path = os.pathsep.join(folder for folder in os.get_exec_path() if not os.path.exists(f"{folder}/clinic"))
    script = {"Add": [reply(write(repo, "a.py", "print(nope)\n"))]}
    session = claude_code.run(repo.root, home, "Add", script, *loading("clinic", "clinic-effort"), env={"PATH": path})
    assert len(session.requests) == 2 and session.result["result"] == "Done."
    assert "clinic is not on PATH" in session.transcript.read_text()


def test_requests_show_the_routed_model_and_effort(repo, home):
    def agent(tier, prompt):
        return reply(tool("Agent", subagent_type=f"clinic-model:{tier}", description="Work", prompt=prompt))

    script = {
        "Plan it": [reply(tool("Skill", skill="clinic-effort:low")), agent("scoped", "MIDDLE")],
        "MIDDLE": [agent("synthesis", "REFUSED"), agent("mechanical", "ROTE")],
        "ROTE": [reply(write(repo, "a.py", "print(Path())\n"))],
    }
    session = claude_code.run(repo.commit().root, home, "Plan it", script, *loading(*sorted(os.listdir(PLUGINS))))
    sent = [(request["model"].split("-")[1], request["output_config"]["effort"]) for request in session.requests]
    main, scoped, rote = ("opus", "low"), ("sonnet", "medium"), ("haiku", "low")
    assert sent == [("opus", "medium"), main, scoped, scoped, rote, rote, scoped, main]
    assert all(text in said(session.requests[0]) for text in (*routing.STANDING.values(), routing.REMINDER))
    cheapest = [request for request in session.requests if "ROTE" in opening(request)]
    assert "Agent" not in [one["name"] for one in cheapest[0]["tools"]] and "clinic fixed a.py" in said(cheapest[1])

    ledger = Ledger(open_project([repo.root]))
    assert {turn.tier: turn.requests for turn in ledger.read(Turn)} == {"low": 3, "scoped": 3, "mechanical": 2}
    assert sum(turn.cost for turn in ledger.read(Turn)) == pytest.approx(session.result["total_cost_usd"])
    assert {call.summary for call in ledger.read(Call)} == {"choosing an effort", "handing over", "reporting back"}
