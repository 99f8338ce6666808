import json

from tests.model_server import ModelServer, Reply, edits, failure

RIGHT = edits(("cart.py", "subtotl", "subtotal"))


class Catalogued(ModelServer):
    """It also answers GET, from `listings`."""

    def _handler(self):
        server = self

        class Handler(super()._handler()):
            def do_GET(self):
                self.send_response(200 if self.path in server.listings else 404)
                self.end_headers()
                self.wfile.write(json.dumps(server.listings.get(self.path)).encode())

        return Handler


def lines(report, status):
    return [f"{one['subject']}: {one['detail']} {one['cure']}" for one in report["checks"] if one["status"] == status]


def test_it_names_what_is_in_use_and_the_cure_for_each_gap(repo):
    repo.write({"a.py": "x = 1\n", "clinic.toml": 'disable = ["pyrefly"]\n'})
    done = repo.clinic("doctor")
    expected = ["ruff 0.", "disable: pyrefly", "Python 3.", "genai-prices", "starter rule", "clinic init hook"]
    assert done.returncode == 0 and [text for text in expected if text not in done.stdout] == []
    entry = "repos: [{repo: local, hooks: [{id: clinic}]}]"
    report = repo.write({"a.ts": "export {};\n", ".pre-commit-config.yaml": entry}).json("doctor")
    compiler, hook = lines(report, "gap")
    assert report["exit"] == 2 and "npx tsc --init" in compiler and "install`" in hook


def test_a_probe_tells_a_right_answer_from_a_wrong_one_and_from_none(repo):
    answers = {"haiku": edits(("cart.py", "subtotl", "0")), "sonnet": RIGHT, "opus": failure(404)}
    repo.write({"a.py": "private_name = 1\n"})
    with ModelServer(lambda seen: answers[seen.model.split("-")[1]]) as server:
        assert repo.json("doctor", env=server.env)["exit"] == 0 and not server.requests
        report = repo.json("doctor", "--probe", env=server.env)
    wrong, missing = lines(report, "gap")
    assert "haiku" in wrong and "does not repair" in wrong and "opus" in missing and "not found" in missing
    assert "sonnet-5-6@medium answered in" in lines(report, "ok")[-1]
    assert not any("private_name" in seen.raw for seen in server.requests)


def test_free_models_are_those_that_are_billed_nothing_and_work(repo, home):
    def listed(id, **prices):
        return {"id": id, "pricing": {"prompt": "0", "completion": "0"} | prices}

    names = ["a/slow:free", "a/quick", "a/weak:free", "a/billed:free"]
    catalogue = [*map(listed, names), listed("a/fee:free", request="0.01"), listed("a/router", prompt="-1")]
    answers = {
        "a/slow:free": Reply(RIGHT, delay=1),
        "a/quick": RIGHT,
        "a/weak:free": "Sure! Just fix the typo.",
        "a/billed:free": Reply(RIGHT, usage={"input_tokens": 9, "output_tokens": 9, "cost": 0.002}),
    }
    with Catalogued(lambda seen: answers[seen.model]) as server:
        server.listings = {
            "/openrouter/v1/models": {"data": catalogue},
            "/ollama/v1/models": {"data": [{"id": "big:cloud"}]},
        }
        tables = (
            f'[model.providers.{name}]\nurl = "{server.url}/{name}"\n' for name in ("openrouter", "ollama", "llamacpp")
        )
        (home / ".config/clinic").mkdir(parents=True)
        (home / ".config/clinic/config.toml").write_text("".join(tables))
        report = repo.write({"a.py": "x = 1\n"}).json("doctor", "--free", env=server.env | {"OPENROUTER_API_KEY": "k"})
    first, second = lines(report, "ok")[-2:]
    assert first.startswith("free 1: openrouter:a/quick ") and second.startswith("free 2: openrouter:a/slow:free ")
    assert [seen.model for seen in server.requests] == names
    silent, weak, billed = lines(report, "off")[-3:]
    assert "llamacpp gave no list" in silent and "not the JSON" in weak and "$0.0020" in billed and "not free" in billed
