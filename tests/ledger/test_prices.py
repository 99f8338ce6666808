import json
import random
import sys
import threading
from datetime import UTC, datetime
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import genai_prices
import pytest

from clinic.ledger.prices import Prices
from clinic.ledger.usage import Usage
from tests.model.lanes import configure

MODELS = ("claude-haiku-5-5", "claude-opus-5-6", "claude-opus-4-6", "claude-sonnet-4-6", "gpt-5.5", "gemini-2.5-pro")


def test_rate_cards_agree_with_genai_prices():
    chance, prices = random.Random(5), Prices()
    for _ in range(300):
        model, day = chance.choice(MODELS), chance.choice(("2026-03-12", "2026-03-13", "2026-12-30"))
        variant, context = chance.choice((("", None), ("batch", {"processing": "batch"}), ("fast", {"speed": "fast"})))
        usage = Usage(*(chance.choice((0, 1, 50_000, 100_000, chance.randrange(150_000))) for _ in range(5)))
        theirs = genai_prices.Usage(
            input_tokens=usage.prompt,
            output_tokens=usage.output,
            cache_read_tokens=usage.cache_read,
            cache_write_tokens=usage.cache_write + usage.cache_write_1h,
            cache_write_1h_tokens=usage.cache_write_1h,
        )
        moment = datetime.fromisoformat(day).replace(tzinfo=UTC)
        expected = genai_prices.calc_price(theirs, model, genai_request_timestamp=moment, price_context=context)
        assert prices.cost(usage, model, "", day, variant) == pytest.approx(float(expected.total_price), abs=1e-12)


@pytest.mark.parametrize("name", ["Claude-Opus-5-6", "claude-opus-5-6[1m]", "opus-5-6", "anthropic/claude-opus-5.6"])
def test_names_as_logs_write_them(name):
    assert Prices().cost(Usage(10, 50, 1000, 100, 200), name) == pytest.approx(0.00334)


@pytest.mark.parametrize("name", ["", "sonnet", "<synthetic>", "claude-opus-99"])
def test_an_unknown_model_has_no_price(name):
    assert Prices().cost(Usage(1, 1), name) is None


def test_rates_are_loaded_once_a_machine(repo):
    code = "import sys, clinic.ledger.prices as p; p.Prices().tiers('opus-5-6'); print('genai_prices' in sys.modules)"
    assert [repo.run(sys.executable, "-c", code).stdout for _ in range(2)] == ["True\n", "False\n"]


def test_the_users_own_price_wins_and_is_named():
    configure('[prices.models."claude-opus-5-6"]\ninput = 1\noutput = 2\ncache-read = 0.5\n')
    prices = Prices()
    assert prices.cost(Usage(*[1_000_000] * 5), "claude-opus-5-6") == pytest.approx(5.5)
    assert prices.source.endswith("; your own for claude-opus-5-6")


def test_a_refresh_lasts_and_a_failed_one_changes_nothing(repo):
    model = {"id": "novel", "match": {"equals": "novel"}, "prices": {"input_mtok": 3, "output_mtok": 7}}
    provider = {"id": "new", "name": "New", "api_pattern": "x", "model_match": {"equals": "novel"}, "models": [model]}
    repo.write({"prices": json.dumps([provider]), "log": {"model": "novel", "inputTokens": 10**6, "outputTokens": 0}})
    assert repo.json("audit", "log")["unpriced"] == 1
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=repo.root)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for name, status in ("prices", 0), ("missing", 2):
            configure(f'[prices]\nurl = "http://127.0.0.1:{server.server_port}/{name}"\n')
            assert repo.clinic("audit", "--refresh-prices").returncode == status
        server.shutdown()
    report = repo.json("audit", "log")
    assert (report["spend"], "refreshed" in report["prices"]) == (3, True)
