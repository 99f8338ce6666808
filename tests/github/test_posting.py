"""One check of one pull request, posted to a GitHub that behaves differently each time."""

import io
import json
import re
import shutil
import time
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from clinic.errors import ClinicError
from clinic.github import suggestions
from clinic.github.merge import merge
from clinic.github.publish import publish
from clinic.github.receipt import Receipt
from clinic.github.result import load
from clinic.github.runner import Runner
from clinic.github.tally import Tally
from clinic.report.digest import read
from tests import mutants
from tests.github import shop
from tests.github.actions import World
from tests.github.hub import BOT, NAME, NUMBER, Hub

COMMENTS = f"POST /repos/{NAME}/issues/{NUMBER}/comments"
REVIEWS = f"POST /repos/{NAME}/pulls/{NUMBER}/reviews"
MARKER = "<!-- clinic:root -->"


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    root = tmp_path_factory.mktemp("posting")
    with Hub(root / "hub") as hub:
        world = World(root, hub)
        shop.open_pull_request(world)
        yield world, world.action(world.pull_request(), only=("fetch", "check"))


@pytest.fixture
def hub(checked):
    checked[0].hub.reset()
    shutil.rmtree(checked[0].artifacts, ignore_errors=True)
    return checked[0].hub


@pytest.fixture
def post(checked, hub):
    return lambda **inputs: checked[0].action(checked[1], only=("post",), **inputs)


def test_the_first_run_posts_one_receipt_and_the_second_adds_nothing(hub, post):
    run = post(processes=True)
    assert run.status == 1
    assert hub.writes == [REVIEWS, COMMENTS]
    assert [run.outputs[name] for name in ("findings", "left", "offered", "fixed", "spend")] == [*"5140", "0.000000"]
    assert float(run.outputs["net"]) > 0
    lead = hub.receipt.split("\n")[3]
    assert re.search(
        r"1 finding left to fix.*4 fixes offered for \$0 · spent \$0 · estimated net \+\$0\.\d+ if applied", lead
    )
    assert lead in run.summary
    assert "never_defined" not in hub.receipt + run.log

    line = (shop.CART + shop.ADDED).split("\n").index('    return amonut_due * Decimal("1.2")') + 1
    assert [(one["path"], one["line"]) for one in hub.review_comments] == [("cart.py", line), ("stock.py", 2)]
    assert f"file=cart.py,line={line}," in run.log
    assert f"/blob/{hub.git('rev-parse', 'topic')}/cart.py#L{line})" in hub.receipt
    assert "+import math\n" in hub.receipt

    post()
    assert hub.writes == [REVIEWS, COMMENTS]


def test_its_comment_is_found_on_a_later_page_and_past_copies_of_its_marker(hub, post):
    others = [{"login": "mallory", "type": "User"}, {"login": "helper[bot]", "type": "Bot"}, None]
    for number in range(230):
        hub.add_comment(f"{MARKER}\ncopy", others[number % 3])
    own = hub.add_comment(f"{MARKER}\r\nan earlier receipt", BOT)
    post(mode="check")
    assert hub.writes == [f"PATCH /repos/{NAME}/issues/comments/{own['id']}"]
    assert "1 finding left" in own["body"]
    assert "git apply" not in own["body"]


@pytest.mark.parametrize("user", [{"login": "ada", "type": "User"}, {"login": "gate[bot]", "type": "Bot"}])
def test_another_token_finds_its_own_comment(hub, post, user):
    hub.user = user
    hub.add_comment(f"{MARKER}\nfrom the default token", BOT)
    own = hub.add_comment(f"{MARKER}\nearlier", user)
    assert post(mode="check", fail_on="never").status == 0
    assert hub.writes == [f"PATCH /repos/{NAME}/issues/comments/{own['id']}"]


def test_403_leaves_the_verdict_and_the_summary(hub, post):
    hub.writable = False
    run = post()
    assert run.status == 1
    assert re.search("::warning .*403.*pull-requests: write", run.log)
    assert '+    return amount_due * Decimal("1.2")' in run.summary


@pytest.mark.parametrize("status", [422, 403])
def test_a_refused_review_moves_the_suggestions_into_the_patch(hub, post, status):
    hub.fail(REVIEWS, status)
    post()
    assert not hub.review_comments
    assert '+    return amount_due * Decimal("1.2")' in hub.receipt
    assert "suggestions** under" not in hub.receipt


def test_422_for_the_comment_posts_the_totals_alone(hub, post):
    hub.fail(COMMENTS, 422)
    post()
    assert "1 finding left" in hub.receipt
    assert "lookup_regional_rate" not in hub.receipt


def test_502_after_a_write_was_stored_makes_no_duplicate(hub, post):
    hub.fail(REVIEWS, 502, stored=True)
    hub.fail(COMMENTS, 502, stored=True)
    run = post()
    assert (len(hub.comments), len(hub.review_comments)) == (1, 2)
    assert "| 1 | 0 | $0 | $0 | $0 |" in hub.receipt
    assert "::warning" not in run.log


def test_a_short_rate_limit_is_waited_out(hub, post):
    hub.fail(COMMENTS, 403, "You have exceeded a secondary rate limit", {"Retry-After": "1"})
    post()
    assert hub.writes == [REVIEWS, COMMENTS, COMMENTS]
    assert hub.receipt


def test_a_long_rate_limit_is_not(hub, post):
    limit = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 3000)}
    hub.fail("GET .*", 403, "API rate limit exceeded", limit)
    run = post()
    assert len(hub.requests) == 1
    assert re.search("::warning .*rate limit.*again later", run.log)
    assert (run.status, "1 finding left" in run.summary) == (1, True)


def test_nothing_is_written_once_the_head_has_moved(hub, post):
    hub.moved, head = "f" * 40, hub.git("rev-parse", "topic")
    run = post(mode="commit")
    assert (hub.writes, hub.git("rev-parse", "topic")) == ([], head)
    assert "The branch moved" in run.summary


def test_a_run_whose_head_moved_still_counts_what_it_spent(checked, hub, post):
    file = checked[1].temp / "clinic-root/result.json"
    kept, result = file.read_bytes(), json.loads(file.read_bytes())
    result["report"]["eob"]["spend"] = 0.25
    file.write_text(json.dumps(result | {"spent": {"a" * 16: 0.25}}))
    hub.moved = "f" * 40
    post()
    file.write_bytes(kept)
    assert "the branch moved during a run (spent $0.2500)" in hub.receipt
    hub.moved = None
    post(mode="check")
    assert "($0.2500 spent over all runs)" in hub.receipt


def test_a_refused_push_falls_back_to_suggestions(hub, post):
    hub.pushable = False
    run = post(mode="commit")
    assert (run.outputs["fixed"], len(hub.review_comments)) == ("0", 2)
    assert "contents: write" in hub.receipt


@pytest.fixture
def relay(checked, hub):
    """A fork's run is refused and uploads its result. Then the `workflow_run` job runs, on what `alter` left of it."""
    world, first = checked
    hub.source, result = "stranger/shop", json.loads((first.temp / "clinic-root/result.json").read_bytes())

    def run(alter=lambda result: None, **origin):
        alter(result)
        (world.artifacts / "clinic-root").mkdir(parents=True)
        (world.artifacts / "clinic-root/result.json").write_text(json.dumps(result))
        head = {
            "head_sha": hub.git("rev-parse", "topic"),
            "head_branch": "topic",
            "head_repository": {"full_name": hub.source},
        }
        event = {"workflow_run": {"id": 5, "event": "pull_request", **head, **origin}}
        return world.action(world.job("workflow_run", event), merge="true", mode="commit")

    return run


def test_workflow_run_posts_a_forks_result_as_text_and_never_pushes(hub, relay):
    head = hub.git("rev-parse", "topic")
    run = relay(lambda result: result["report"]["notes"].append("hello @octocat\n</details><img>"))
    assert (run.status, hub.writes, hub.git("rev-parse", "topic")) == (0, [REVIEWS, COMMENTS], head)
    assert "hello `@octocat` `</details><img>`" in hub.receipt


@pytest.mark.parametrize("origin", [{"head_sha": "e" * 40}, {"head_repository": {"full_name": "other/shop"}}])
def test_workflow_run_refuses_a_result_for_another_pull_request(hub, relay, origin):
    run = relay(**origin)
    assert (run.status, hub.writes) == (2, [])
    assert "not for the pull request" in run.log


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("version", 2),
        ("head", "main)[x]("),
        ("pull", "7/../8"),
        ("changes.0.path", "../cart.py"),
        ("changes.0.path", ".git/hooks/x.py"),
        ("changes.0.path", ".github/workflows/ci.yml"),
        ("report.eob.saved", float("nan")),
        ("report.findings.0.fix", 99),
        ("report.findings.0.line", "1"),
        ("report.advice", None),
    ],
)
def test_a_malformed_result_is_refused(checked, tmp_path, path, value):
    node = result = json.loads(Path(checked[1].temp, "clinic-root/result.json").read_bytes())
    *above, last = path.split(".")
    for key in above:
        node = node[int(key) if key.isdigit() else key]
    node[last] = value
    (tmp_path / "result.json").write_text(json.dumps(result))
    with pytest.raises(ClinicError):
        merge([load(tmp_path / "result.json")])


def test_fuzz_results(checked, tmp_path, monkeypatch):
    """A damaged result is refused or published, and one shard never passes for two."""
    first = json.loads(Path(checked[1].temp, "clinic-root/result.json").read_bytes()) | {"shard": [1, 2]}
    (tmp_path / "other.json").write_text(json.dumps(first | {"shard": [2, 2], "changes": []}))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    runner, other = Runner("push", {}, NAME, "", "", ""), load(tmp_path / "other.json")
    for number, damaged in enumerate(mutants.documents([first], 40)):
        (tmp_path / "result.json").write_text(json.dumps(damaged))
        try:
            result = merge([load(tmp_path / "result.json"), *[other] * (number % 2)])
        except ClinicError:
            continue
        with redirect_stdout(io.StringIO()):
            assert publish(runner, result, "suggest", "any", tmp_path) in ((1, 2) if number % 2 else (2,)), damaged
        receipt, tally = Receipt(runner, result, result.changes), Tally()
        receipt.mark_pushed("a" * 40)
        for report in (read(result.report), receipt.report):
            tally.add_spend(result, report)
            tally.add_fixes(result, report, lambda path: b"")
            assert Tally.of(f"{MARKER}\n{tally.line}") == tally
        for one in suggestions.plan(result.changes, dict.fromkeys(shop.FIXABLE, "@@ -0,0 +1,99 @@"), [], 30).new:
            one.as_comment(receipt.report, MARKER)["body"].encode()
