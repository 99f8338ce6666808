"""The checks that `doctor` makes only on request, since they talk to models or start Claude Code."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib.request import ProxyHandler, build_opener

from clinic.agent.probe import probe
from clinic.doctor.checks import Line
from clinic.ledger.store import Ledger
from clinic.model.config import Provider, providers
from clinic.model.gateway import Gateway
from clinic.model.reply import INSTRUCTIONS, SCHEMA
from clinic.model.request import Answer, Request
from clinic.model.rungs import Rung
from clinic.report.words import counted, money, shortened
from clinic.settings import user_config_path
from clinic.workspace.project import Project

MOST_FREE = 8  # Models tried for each provider: free tiers allow few requests a day.
# A made-up repair, so that a probe sends nothing of the user's.
CODE = "def total(prices):\n    subtotal = sum(prices)\n    return round(subtotl, 2)"
PROMPT = f"""\
<problems>
ruff F821: Undefined name `subtotl`
  in cart.py: return round(subtotl, 2)
</problems>
<file path="cart.py">
{CODE}
</file>"""
CURES = {
    "key refused": "Check the key.",
    "no credit": "Add credit to the account.",
    "not found": "Check the model's name in your config.",
    "unreachable": "Start the server, or check its address in your config.",
    "timeout": "Raise `timeout` under [model] in your config, or choose a faster model.",
    "budget": "Raise `budget` under [model] in your config.",
    "demoted": "It or its provider has just failed; try again in five minutes.",
}


class Trial(NamedTuple):
    line: Line
    seconds: float = 0
    cost: float | None = None


def ladder(project: Project) -> Iterator[Line]:
    gateway = Gateway(project, Ledger(project))
    gateway.require_key()
    for rung in gateway.ladder.models():
        yield _try(gateway, rung).line


def _try(gateway: Gateway, rung: Rung) -> Trial:
    """One at a time, or models on one machine would time each other."""
    if rung.provider.lacks_key:
        return Trial(Line("gap", "probe", f"{rung} was not asked", f"Set {rung.provider.key_env}."))
    [answer] = gateway.ask([Request(rung, INSTRUCTIONS, PROMPT, SCHEMA, cached=False)], "doctor")
    if not (answer.call and answer.replied):
        detail = ": ".join(filter(None, [f"{rung} gave no answer", answer.status, answer.detail]))
        return Trial(Line("gap", "probe", detail, CURES.get(answer.status, "Try again later.")))
    seconds, cost = answer.call.seconds, answer.call.cost
    said = f"{rung} answered in {seconds:.1f} s for {'an unknown price' if cost is None else money(cost)}"
    if _is_right(answer):
        return Trial(Line("ok", "probe", f"{said}, with the right fix"), seconds, cost)
    why = answer.detail or "its edit does not repair a simple typo"
    return Trial(Line("gap", "probe", f"{said}, but {why}", "Choose a stronger model."), seconds, cost)


def _is_right(answer: Answer) -> bool:
    code = CODE + "\n"
    for edit in answer.data.get("edits", ()):
        if edit["path"] != "cart.py" or code.count(edit["old"]) != 1:
            return False
        code = code.replace(edit["old"], edit["new"])
    return code.rstrip() == CODE.replace("subtotl", "subtotal")


def free(project: Project) -> Iterator[Line]:
    """Those that repair the sample and are billed nothing, fastest first; then the others."""
    gateway = Gateway(project, Ledger(project))
    trials: list[tuple[Rung, Trial]] = []
    for provider in providers(gateway.config).values():
        if provider.name == "anthropic":
            continue
        try:
            names = _free_models(provider)
        except (OSError, HTTPException, ValueError, LookupError, TypeError, AttributeError) as error:
            yield Line("off", "free", f"{provider.name} gave no list of models: {shortened(str(error), 100)}")
            continue
        tried = [] if provider.lacks_key else names[:MOST_FREE]
        if untried := names[len(tried) :]:
            cure = f"Set {provider.key_env} to try them." if provider.lacks_key else ""
            listed = shortened(", ".join(untried), 300)
            yield Line("off", "free", f"{provider.name} has {counted(len(untried), 'untried model')}: {listed}", cure)
        rungs = (Rung(replace(provider, free=True), name, "") for name in tried)
        trials += [(rung, _try(gateway, rung)) for rung in rungs]
    good = sorted(
        (pair for pair in trials if pair[1].line.status == "ok" and not pair[1].cost), key=lambda p: p[1].seconds
    )
    for rank, (rung, trial) in enumerate(good, 1):
        use = f'To try it first, put local = "{rung}" under [model] in {user_config_path()}.' * (rank == 1)
        warning = "; its provider may keep what it is sent" * rung.third_party_free
        yield Line("ok", f"free {rank}", trial.line.detail + warning, use)
    for rung, trial in trials:
        if (rung, trial) not in good:
            yield Line("off", "free", trial.line.detail + "; it is not free" * bool(trial.cost))
    if not good:
        yield Line("off", "free", "no free model passed", "Start Ollama or llama.cpp, or set OPENROUTER_API_KEY.")


def _free_models(provider: Provider) -> list[str]:
    """The list is public, so no key goes with the request."""
    opener = build_opener(*([ProxyHandler({})] if provider.on_this_machine else []))
    with opener.open(f"{provider.url.rstrip('/')}/v1/models", timeout=15) as response:
        listed = json.load(response)["data"] or []
    return [model["id"] for model in listed if _costs_nothing(provider, model)]


def _costs_nothing(provider: Provider, model: dict[str, Any]) -> bool:
    """A name that ends in `:free` proves nothing: every listed charge must be 0. A router lists -1."""
    if not (pricing := model.get("pricing")):
        return provider.free and not model["id"].endswith("cloud")  # Ollama relays those to a paid service.
    writes_text = (model.get("architecture") or {}).get("output_modalities", ["text"]) == ["text"]
    current = (model.get("expiration_date") or "9999") >= date.today().isoformat()
    charges = (value for value in pricing.values() if value)
    return writes_text and current and all(isinstance(value, str) and float(value) == 0 for value in charges)


def routing(project: Project) -> Iterator[Line]:
    for policy, found in probe(project.root).items():
        yield Line("ok" if found.ok else "gap", f"{policy} routing", found.detail, "" if found.ok else found.cure)
