import json
import re

import pytest

from clinic.errors import ClinicError
from clinic.ledger.entries import Call
from clinic.ledger.store import Ledger
from clinic.workspace.project import open_project
from tests.model.lanes import CHEAP_ONLY, configure, run_lane
from tests.model_server import KEY, SCANNER_CACHE, ModelServer, Reply, edits, failure, knowing

HAIKU, SONNET, OPUS = "claude-haiku-5-5", "claude-sonnet-5-6", "claude-opus-5-6"
BROKEN = "export const label = (count: number): string => count;\n"
RIGHT = edits(("src/a.ts", "=> count", "=> String(count)"))
CHEAT = edits(("src/a.ts", "=> count", "=> count as any"))
OTHER = {"src/b.ts": "export const yes = (flag: boolean): number => flag;\n"}
OTHER_FIX = ("src/b.ts", "=> flag", "=> Number(flag)")


@pytest.fixture
def project(repo):
    return repo.typescript().write({"src/a.ts": BROKEN})


def ask(repo, answer, **options):
    with ModelServer(answer) as server:
        result = run_lane(repo.root, server.env, **options)
    result.server, result.requests = server, server.requests
    result.rungs = [(seen.model, seen.effort) for seen in server.requests]
    return result


def unrelated(count):
    """Files whose findings share nothing, and the answer that fixes them."""
    files = {f"src/f{n}.ts": f"export const f = (v: {n}): '{n}' => v;\n" for n in range(count)}
    return files, knowing(*((f"src/f{n}.ts", "=> v", "=> `${v}`") for n in range(count)))


def test_a_rejected_fix_climbs_with_the_reason_and_is_never_bought_again(project):
    def answer(seen):
        return RIGHT if seen.model == OPUS else CHEAT

    first = ask(project, answer)
    assert first.rungs == [(HAIKU, "medium"), (HAIKU, "high"), (SONNET, "medium"), (OPUS, "high")]
    assert "rejected" not in first.requests[0].prompt
    assert all("rejected: it adds a cast" in seen.prompt for seen in first.requests[1:])
    assert [(call.verified, call.escalated) for call in first.calls] == [
        (False, False),
        (False, False),
        (False, True),
        (True, True),
    ]
    assert Ledger(open_project([project.root])).read(Call) == first.calls
    assert not any("tools" in seen.body for seen in first.requests)
    project.write({"src/a.ts": "// Moved down.\n" * 40 + BROKEN})
    again = ask(project, answer, budget=0)
    assert (again.requests, again.calls, again.left) == ([], [], [])


def test_a_strong_model_that_declines_ends_the_climb(project):
    assert [model for model, _ in ask(project, lambda seen: edits()).rungs] == [HAIKU, HAIKU, SONNET]


def test_where_each_kind_of_work_starts(repo):
    long = "".join(f"  total += {n} * total;\n" for n in range(1500))
    repo.typescript().write(
        {
            "src/name.ts": "export const a = missing;\n",
            "src/type.ts": BROKEN,
            "src/auth/session.ts": OTHER["src/b.ts"],
            "src/shape.ts": "interface I { a(): void }\nexport class C implements I {}\n",
            "src/long.ts": f"export function f(total: number): boolean {{\n{long}  return total;\n}}\n",
        }
    )
    preview = run_lane(repo.root, SCANNER_CACHE, dry_run=True).preview
    starts = {path: rung for rung, path in re.findall(r"(?s)=== Request \d of 5: (\S+),.*?  in src/(\S+):", preview)}
    assert starts == {
        "name.ts": f"{HAIKU}@low",
        "type.ts": f"{HAIKU}@medium",
        "auth/session.ts": f"{SONNET}@medium",
        "shape.ts": f"{SONNET}@medium",
        "long.ts": f"{SONNET}@medium",
    }


@pytest.mark.parametrize(("wins", "start"), [(0, SONNET), (6, HAIKU)])
def test_the_record_moves_the_start_only_where_that_is_cheaper(project, wins, start):
    ledger = Ledger(open_project([project.root]))
    for n in range(20):
        ledger.judge(ledger.add(Call(purpose="ab", model=HAIKU, effort="medium", rule="TS2322")), n < wins)
    assert [model for model, _ in ask(project, lambda seen: RIGHT).rungs] == [start]


def test_a_dry_run_shows_exactly_what_is_then_sent(project):
    dry = ask(project, lambda seen: RIGHT, dry_run=True)
    assert dry.requests == []
    [seen] = ask(project, lambda seen: RIGHT).requests
    assert f"--- system\n{seen.body['system']}\n--- user\n{seen.prompt}\n" in dry.preview
    assert re.search(r"estimated at \$0\.000\d+", dry.preview)


@pytest.mark.parametrize(
    ("env", "config", "message"),
    [
        ({"OPENROUTER_API_KEY": "another"}, "", "ANTHROPIC_API_KEY is not set"),
        ({"ANTHROPIC_API_KEY": "“quoted”"}, "", "a character that no key has"),
        ({}, '[model]\nlocal = "ollama:x"\n[model.providers.ollama]\nurl = "localhost:1"', "no http://"),
        ({}, '[model]\nlocal = "olama:x"', "unknown provider `olama`"),
        ({}, '[model.providers.work]\nkey-env = "WORK_LLM"', "the name of a key"),
    ],
)
def test_without_a_usable_provider_it_stops_at_once(repo, env, config, message):
    configure(config)
    with pytest.raises(ClinicError, match=message):
        run_lane(repo.root, env)


def test_one_cause_behind_many_files_is_asked_once(repo):
    use = "import { total } from './sum';\nexport const a%d = total([%d]);\n"
    repo.typescript().write({f"src/use{n}.ts": use % (n, n) for n in range(30)})
    repo.write(
        {"src/sum.ts": "export function total(values: number[], start: number) {\n  return values.length + start;\n}\n"}
    )
    result = ask(repo, knowing(("src/sum.ts", "start: number", "start = 0")))
    assert (len(result.found), len(result.requests), result.left) == (30, 1, [])


def test_fifty_of_a_shape_take_four_requests_even_with_nothing_learned(repo):
    repo.typescript().write({f"src/f{n}.ts": BROKEN for n in range(50)})
    result = ask(repo, knowing(*((f"src/f{n}.ts", "=> count", "=> String(count)") for n in range(50))))
    assert (len(result.requests[0].files), len(result.requests), result.left) == (5, 4, [])


def test_a_file_travels_together_and_keeps_the_part_that_was_answered(project):
    configure(CHEAP_ONLY)
    project.write({"src/a.ts": BROKEN + OTHER["src/b.ts"]})
    result = ask(project, knowing(("src/a.ts", "=> count", "=> String(count)")))
    assert result.requests[0].prompt.count("TS2322") == 2
    assert [finding.line for finding in result.left] == [2]
    assert [call.verified for call in result.calls] == [True, False]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (edits(("../../package.json", "type", "x")), "outside the packet"),
        (edits(("tsconfig.json", '"strict": true', '"strict": false')), "outside the packet"),
        (edits(("src/a.ts", "far = 1", "far = 2")), "outside the packet"),
        (edits(("src/a.ts", "count", "n")), "more than one place"),
        (edits(("src/a.ts", "", "x")), "more than one place"),
        (edits(("src/a.ts", "=> count", "=> String(count) /* \u202e */")), "invisible"),
    ],
)
def test_a_reply_reaches_only_what_it_was_shown(project, reply, reason):
    configure(CHEAP_ONLY)
    project.write({"src/a.ts": BROKEN + "export const near = 1;\nexport const far = 1;\n"})
    result = ask(project, lambda seen: reply)
    assert len(result.left) == 1
    assert reason in result.rejected[0].reason


FAULTS = {
    "rate limit": failure(429),
    "overloaded": failure(529),
    "no credit": failure(402),
    "timeout": Reply(RIGHT, delay=30),
    "refused": Reply("", stop="refusal"),
    "truncated": Reply(json.dumps(RIGHT), stop="max_tokens"),
    "invalid": Reply({"edits": [{"path": "src/a.ts", "old": 1}]}),
    "error": Reply(body={"error": {"message": "Provider disconnected"}}),
    "error in HTML": Reply(body="<html>Bad gateway</html>", headers={"content-type": "text/html"}),
    "error by redirect": Reply(status=307, body="", headers={"location": "/elsewhere"}),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_recorded_and_costs_no_other_fix(project, fault):
    configure("[model]\ntimeout = 0.7\nparallel = 1\n" if fault == "timeout" else "[model]\nparallel = 1\n")
    project.write({"src/0.ts": OTHER["src/b.ts"]})
    result = ask(
        project, lambda seen: FAULTS[fault] if "src/a.ts" in seen.files else edits(("src/0.ts", *OTHER_FIX[1:]))
    )
    assert [finding.path for finding in result.left] == ["src/a.ts"]
    assert len(result.calls) == len(result.requests) <= 7
    assert {call.status for call in result.calls[1:]} == {fault.split(" in ")[0].split(" by ")[0]}
    assert all(call.cost for call in result.calls) == (fault in ("refused", "truncated", "invalid"))
    may_be_billed = fault in ("timeout", "error", "error in HTML")
    assert (result.calls[1].cost is None) == may_be_billed


def test_a_rung_that_fails_is_demoted_for_the_next_run_too(project):
    with ModelServer(lambda seen: failure(529) if seen.model == HAIKU else knowing(OTHER_FIX)(seen)) as server:
        run_lane(project.root, server.env)
        before = len(server.requests)
        project.write({"src/a.ts": "export {};\n", **OTHER})
        result = run_lane(project.root, server.env)
    assert [seen.model for seen in server.requests[before:]] == [SONNET]
    assert "passed over" in result.notes


def test_a_model_that_refuses_effort_is_sent_none(project):
    configure('[model]\ncheap = "claude-haiku-4-5"\nmid = "claude-new"\n')

    def answer(seen):
        if seen.effort:
            return failure(400, "output_config.effort: This model does not support the effort parameter")
        return RIGHT if seen.model == "claude-new" else CHEAT

    result = ask(project, answer)
    assert result.rungs == [*[("claude-haiku-4-5", None)] * 2, ("claude-new", "medium"), ("claude-new", None)]
    assert "format" in result.requests[-1].body["output_config"]
    assert result.calls[-1].cost is None
    assert not result.left


def test_each_key_goes_only_to_its_own_provider(project):
    chatty = f"<think>{json.dumps(CHEAT)}</think> Here you are:\n```json\n{json.dumps(RIGHT)}\n```"
    paid = Reply(CHEAT, usage={"input_tokens": 5, "output_tokens": 5, "cost": 0.0123})
    with (
        ModelServer(lambda _: CHEAT) as local,
        ModelServer(lambda _: paid) as router,
        ModelServer(lambda _: chatty) as own,
    ):
        configure(
            '[model]\nlocal = "ollama:qwen3:8b"\ncheap = "openrouter:anthropic/claude-haiku-5.5"\n'
            f'[model.providers.ollama]\nurl = "{local.url}"\n[model.providers.openrouter]\nurl = "{router.url}"\n'
        )
        more = {"OPENROUTER_API_KEY": "router-key", "ANTHROPIC_CUSTOM_HEADERS": "X-Gateway: private"}
        result = run_lane(project.root, own.env | more)
    sent = [
        {(s.headers["authorization"], s.headers.get("x-gateway")) for s in one.requests} for one in (local, router, own)
    ]
    assert sent == [{("Bearer none", None)}, {("Bearer router-key", None)}, {(f"Bearer {KEY}", "private")}]
    assert local.requests[0].model == "qwen3:8b"
    assert [call.cost for call in result.calls[:3]] == [0, 0.0123, 0.0123]
    assert not result.left


def dear(answer):
    """Every reply uses all the tokens that it may."""
    return lambda seen: Reply(
        answer(seen), usage={"input_tokens": 400, "output_tokens": seen.body["max_tokens"]}, delay=0.1
    )


def test_the_budget_holds_while_requests_run_in_parallel(repo):
    files, answer = unrelated(12)
    result = ask(repo.typescript().write(files), dear(answer), budget=0.02)
    assert result.server.most_at_once > 1
    assert 0.016 < sum(call.cost for call in result.calls) <= 0.02
    assert len(result.left) == 12 - len(result.calls)
    assert "budget of $0.02 a run" in result.notes


def test_the_daily_budget_spans_runs_and_a_repository_can_only_lower_it(repo):
    configure("[model]\ndaily-budget = 0.01\n")
    files, answer = unrelated(6)
    repo.typescript().write({**files, "clinic.toml": "[model]\nbudget = 0.005\ndaily-budget = 100\n"})
    spent = [sum(call.cost for call in ask(repo, dear(answer), budget=5).calls) for _ in range(3)]
    assert all(0 < one <= 0.005 + 1e-9 for one in spent[:2])
    assert sum(spent) <= 0.01 + 1e-9


def test_past_four_fifths_of_the_budget_only_the_cheapest_rung_is_used(project):
    result = ask(project, lambda seen: Reply(CHEAT, usage={"input_tokens": 0, "output_tokens": 410_000}))
    assert [model for model, _ in result.rungs] == [HAIKU, HAIKU]
    assert "only the cheapest rung" in result.notes


def test_the_deadline_ends_the_run(repo):
    configure("[model]\ndeadline = 0.7\nparallel = 2\n")
    files, _ = unrelated(5)
    result = ask(repo.typescript().write(files), lambda seen: Reply(delay=30))
    assert [call.status for call in result.calls] == ["timeout"] * 2
    assert "deadline" in result.notes


def test_an_answer_that_may_have_been_billed_keeps_its_share_of_the_budget(project):
    result = ask(project, lambda seen: FAULTS["error in HTML"], budget=0.05)
    assert OPUS not in dict(result.rungs)
    assert "80%" in result.notes or "no room" in result.notes


def test_a_provider_that_is_not_there_costs_nothing(project):
    with ModelServer() as server:
        pass
    assert [(call.status, call.cost) for call in run_lane(project.root, server.env).calls] == [("unreachable", 0)]
