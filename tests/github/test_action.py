"""The whole action, from a shallow checkout to the pull request."""

import json
import re
import sys

from tests.github import shop
from tests.github.hub import TOKEN
from tests.model_server import KEY, ModelServer, knowing
from tests.repo import Repo


def fixed_by_hand(world):
    """The tree that `clinic fix` leaves on the pull request's branch."""
    world.author.clinic("fix", "--since", "main")
    world.author.git("add", "-A")
    tree = world.author.git("write-tree")
    world.author.git("reset", "-q", "--hard")
    return tree


def test_the_suggestions_and_the_patch_equal_clinic_fix_and_count_once_applied(world):
    awkward = {
        "windows é.py": b"import sys\r\n\r\nNAME = 'caf\xc3\xa9'\r\n",
        "unended.py": b"total_price = 1\nprint(totla_price)",
        "fence.py": 'long_name = 1\nprint(lnog_name, "````")\n',
        "fresh.py": "def size():\n    return math.pi\n",
    }
    shop.open_pull_request(world, shop.FIXABLE | awkward)
    wanted, hub = fixed_by_hand(world), world.hub
    run = world.action(world.pull_request(), install=True)
    assert (run.status, run.outputs["left"], run.outputs["offered"]) == (1, "0", "8")
    assert {one["path"] for one in hub.review_comments} == {"cart.py", "stock.py", "fence.py", "fresh.py"}
    assert not Repo(run.checkout, git=False).git("status", "--porcelain")

    world.take_suggestions()
    world.push("topic")
    cached = world.action(world.pull_request(), install=True)
    assert ("install" in run.steps, "install" in cached.steps) == (True, False)
    assert "so far: 5 fixes applied" in hub.receipt
    world.take_patch()
    world.push("topic")
    assert hub.git("rev-parse", "topic^{tree}") == wanted

    clean = world.action(world.pull_request())
    assert (clean.status, len(hub.review_comments)) == (0, 4)
    assert "**clinic: clean" in hub.receipt
    assert f"so far: 8 fixes applied, estimated net +${float(run.outputs['net']):.4f}" in hub.receipt


def test_a_suggestion_that_a_later_push_made_wrong_is_withdrawn_and_not_posted_again(world):
    unused, hub = "import sys\nLOW = 3\n", world.hub
    shop.open_pull_request(world, {"stock.py": unused}, later={})
    world.action(world.pull_request())
    (comment,) = hub.review_comments
    others = dict(comment, id=2, body=comment["body"].replace("clinic:root", "clinic:another-folder"))
    hub.review_comments.append(others)

    world.push("topic", {"stock.py": f"{unused}print(sys.argv)\n"})
    assert world.action(world.pull_request()).status == 0
    assert hub.placed(comment)["line"]
    assert ("```suggestion" in comment["body"], "```suggestion" in others["body"]) == (False, True)

    world.push("topic", {"stock.py": unused})
    world.action(world.pull_request())
    assert (len(hub.review_comments), "-import sys" in hub.receipt) == (2, True)


def test_typescript_is_checked_with_the_checkouts_own_compiler(world):
    world.author.typescript()
    base = {"src/tax.ts": "export const taxRate = 0.2;\n", "src/cart.ts": "export const limit = 5;\n"}
    total = {"src/total.ts": "export function total(net: number): number {\n  return net * taxRate;\n}\n"}
    shop.open_pull_request(world, total, base, {"src/later.ts": "export const later = 1;\n"})
    wanted, job = fixed_by_hand(world), world.pull_request()
    Repo(job.checkout, git=False).link_packages(world.author.root / "node_modules")
    assert world.action(job).outputs["offered"] == "1"
    world.take_suggestions()
    world.push("topic")
    assert world.hub.git("rev-parse", "topic^{tree}") == wanted


def test_a_clean_pull_request_gets_no_comment(world):
    shop.open_pull_request(world, {"stock.py": "LOW = 3\n"})
    run = world.action(world.pull_request())
    assert (run.status, world.hub.writes, world.artifacts.exists()) == (0, [], False)
    assert "clean" in run.summary


def test_commit_mode_pushes_once_and_keeps_the_token_from_the_projects_code(world):
    record = world.root / "seen"
    script = f"import os\nopen({str(record)!r}, 'a').write(repr(os.environ) + open('.git/config').read())\n"
    settings = {"clinic.toml": f"[verify]\ncommand = '{sys.executable} record.py'\n", "record.py": script}
    head, hub = shop.open_pull_request(world, shop.FIXABLE, shop.BASE | settings), world.hub
    wanted, job = fixed_by_hand(world), world.pull_request(env={"GITHUB_TOKEN": TOKEN})
    record.unlink()
    run = world.action(job, processes=True, mode="commit")
    assert (run.status, run.outputs["fixed"], run.outputs["commit"]) == (0, "4", hub.git("rev-parse", "topic"))
    assert hub.git("rev-parse", "topic^", "topic^{tree}").split() == [head, wanted]
    assert "4 fixes applied for $0" in hub.receipt
    assert "so far: 4 fixes applied" in hub.receipt
    assert not hub.review_comments
    assert TOKEN not in record.read_text()
    assert "extraheader" not in record.read_text()
    assert not Repo(run.checkout, git=False).git("status", "--porcelain")

    # Were clinic's own commit ever to leave something fixable, it would not answer with another.
    world.author.write({"more.py": "import sys\n"}).git("add", "-A")
    world.author.git("commit", "-qm", hub.git("log", "-1", "--format=%B", "topic"))
    world.author.git("push", "-qf", str(hub.bare), "topic")
    again = world.action(world.pull_request(), mode="commit")
    assert (again.status, again.outputs["commit"]) == (1, "")
    assert hub.git("rev-parse", "topic") == world.author.git("rev-parse", "HEAD")


def test_a_fix_that_fails_the_projects_own_command_is_not_offered(world):
    shop.open_pull_request(world, shop.FIXABLE, shop.BASE | {"clinic.toml": "[verify]\ncommand = 'exit 1'\n"})
    run = world.action(world.pull_request())
    assert (run.outputs["offered"], world.hub.review_comments) == ("0", [])
    assert "rejected attempt" in world.hub.receipt


def test_a_fix_that_holds_only_in_the_merge_is_not_offered(world):
    """Each side drops one use of an import. Removing it would break the branch as it stands."""
    both = "import json\n\nA = json.dumps(1)\n\n\n\n\nB = json.dumps(2)\n"
    topic, main = ({"uses.py": both.replace(f"json.dumps({n})", "0")} for n in (1, 2))
    shop.open_pull_request(world, topic | {"stock.py": "import sys\n"}, shop.BASE | {"uses.py": both}, main)
    run = world.action(world.pull_request())
    assert {found["file"]: found["status"] for found in run.report["findings"]} == {
        "uses.py": "left",
        "stock.py": "offered",
    }
    assert "only together with the base branch" in world.hub.receipt


def test_a_rules_fix_to_another_language_is_left_for_clinic_fix(world):
    rule = {"id": "no-red", "language": "css", "severity": "error", "message": "Red", "fix": "blue"}
    rule |= {"rule": {"kind": "plain_value", "regex": "^red$"}, "metadata": {"autofix": True}}
    files = {"a.css": "a { color: red; }\n", "stock.py": "import sys\n"}
    shop.open_pull_request(world, files, shop.BASE | {".clinic/rules/no-red.yml": rule}, {})
    run = world.action(world.pull_request())
    assert (run.status, run.outputs["left"], run.outputs["offered"]) == (1, "1", "1")
    assert "neither Python nor TypeScript" in world.hub.receipt


def test_models_spend_within_their_shards_share_of_the_bases_budget_and_a_reply_is_bought_once(world):
    fault = {"rates.py": "def rate(region):\n    return {'eu': 20}[where_it_ships]\n"}
    shop.open_pull_request(world, fault | {"clinic.toml": "[model]\nbudget = 100\n"}, shop.BASE, {})
    with ModelServer(knowing(("rates.py", "[where_it_ships]", "[region]"))) as server:
        env = {name: value for name, value in server.env.items() if value != KEY}
        inputs = {"model": "true", "anthropic_api_key": KEY}
        first = world.action(world.pull_request(env=env), **inputs)
        assert (len(server.requests), first.outputs["calls"], first.outputs["offered"]) == (1, "1", "1")
        assert "1 model fix offered" in world.hub.receipt
        assert "Spend by model" in world.hub.receipt
        assert "edits clinic's own settings" in world.hub.receipt
        assert {file.stem for file in world.artifacts.glob("ledger-clinic-root/*")} == {"ledger", "examples"}

        second = world.action(world.pull_request(env=env), **inputs)
        assert (len(server.requests), second.outputs["spend"], len(world.hub.review_comments)) == (1, "0.000000", 1)
        assert re.search(r"\| 2 \| 0 \| \$0 \| \$0\.0\d+ \| -\$0\.0\d+ \|", world.hub.receipt)

        world.push("main", {"pyproject.toml": shop.BASE["pyproject.toml"] + "[tool.clinic.model]\nbudget = 0.0002\n"})
        world.push("topic", {"rates.py": fault["rates.py"].replace("20", "21")})
        third = world.action(world.pull_request(env=env), shard="1/2", **inputs)
        assert (len(server.requests), third.outputs["left"]) == (1, "1")
        assert any("budget of $0.0001 a run" in note for note in third.report["notes"])


def test_a_fork_is_gated_calls_no_model_and_leaves_its_result(world):
    shop.open_pull_request(world, shop.UNFIXABLE)
    world.hub.source, world.hub.writable = "stranger/shop", False
    with ModelServer() as server:
        run = world.action(world.pull_request(env=server.env), model="true", mode="commit")
    assert (run.status, server.requests, world.hub.comments) == (1, [], [])
    assert "lookup_regional_rate" in run.summary
    assert "::warning" not in run.log
    assert (world.artifacts / "clinic-root/result.json").exists()


def test_a_run_that_cannot_check_replaces_an_earlier_clean_receipt(world):
    shop.open_pull_request(world, {"clinic.toml": "exclud = []\n"})
    world.hub.add_comment("<!-- clinic:root -->\nclean", world.hub.user)
    run = world.action(world.pull_request())
    assert run.status == 2
    assert "the check is incomplete" in world.hub.receipt
    assert "Did you mean `exclude`?" in world.hub.receipt


def test_5000_findings_fit_githubs_limits_and_keep_their_totals(world):
    files = {f"part{n}.py": "".join(f"assert ({n}, {m})\n" for m in range(100)) for n in range(49)}
    files |= {f"spare{n}.py": "import sys\n" for n in range(100)}
    shop.open_pull_request(world, files, shop.BASE | {"clinic.toml": "disable = ['pyrefly']\n"}, {})
    run = world.action(world.pull_request())
    assert (run.outputs["findings"], len(run.report["findings"]), len(world.hub.review_comments)) == ("5000", 5000, 30)
    assert "4,900 findings left to fix** · 100 fixes offered" in world.hub.receipt
    assert re.search(r"4,\d+ more not shown", world.hub.receipt)
    assert len(run.summary.encode()) < 2**20
    world.take_patch()
    world.take_suggestions()
    assert {world.author.read(f"spare{n}.py") for n in range(100)} == {""}


def test_the_shards_merged_equal_one_run_and_a_missing_one_is_a_fault(world):
    base = {f"{name}/{path}": text for name in ("api", "web") for path, text in shop.BASE.items()}
    files = {f"api/{path}": text for path, text in (shop.FIXABLE | shop.UNFIXABLE).items()}
    shop.open_pull_request(
        world, files | {"web/page.py": "import sys\n\nprint(math.pi, nowhere_to_be_found)\n"}, base, {}
    )
    hub = world.hub

    def seen(run):
        volatile = ("root", "seconds", "rounds")
        text = re.sub(r"<!-- clinic-total.*|/runs/\d+", "", hub.receipt)
        return (
            {key: value for key, value in run.report.items() if key not in volatile},
            text,
            hub.review_comments,
            run.status,
        )

    first = world.action(world.pull_request())
    whole, merge = seen(first), first.env["GITHUB_SHA"]
    hub.reset()
    for index in (1, 2, 3):
        shard = world.action(world.job("pull_request", first.event, merge), shard=f"{index}/3")
        assert {found["file"][:3] for found in shard.report["findings"]} == [{"api"}, {"web"}, set()][index - 1]
    assert not hub.requests
    assert seen(world.action(world.job("pull_request", first.event), merge="true")) == whole

    (world.artifacts / "clinic-root-3-of-3/result.json").unlink()
    partial = world.action(world.job("pull_request", first.event), merge="true")
    assert (partial.status, partial.report["faults"][0]["message"]) == (2, "shard 3/3 left no result")


def test_clinic_ci_alone_does_every_stage_in_one_folder(world):
    shop.open_pull_request(world, {"a $(b)/x.py": "import sys\n", "other.py": "import sys\n"})
    job = world.pull_request(env={"GITHUB_TOKEN": TOKEN})
    done = Repo(job.checkout, git=False).clinic("ci", "--directory", "a $(b)/", "--fail-on", "unfixable", env=job.env)
    assert done.returncode == 0
    assert [one["path"] for one in world.hub.review_comments] == ["a $(b)/x.py"]
    (report,) = job.temp.glob("*/report.json")
    assert json.loads(report.read_bytes())["scope"] == "a $(b) in this pull request"
