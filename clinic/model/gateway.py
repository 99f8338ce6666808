"""The one way out to a model: through the secret scan, the cache, the budget and the ledger."""

import asyncio
import json
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from clinic.errors import ClinicError
from clinic.ledger.entries import Call
from clinic.ledger.prices import Prices
from clinic.ledger.store import Ledger
from clinic.ledger.usage import Usage
from clinic.model import account
from clinic.model.config import ModelConfig, model_config
from clinic.model.guard import Guard, Masked, Withheld
from clinic.model.ladder import Ladder
from clinic.model.request import Answer, Request, json_in
from clinic.model.rungs import CHEAP_AGAIN, Rung
from clinic.redaction import redact
from clinic.workspace import files
from clinic.workspace.project import Project

if TYPE_CHECKING:
    from anthropic import AsyncAnthropic

    from clinic.model.client import Response

MAX_TOKENS = {"": 4096, "low": 4096, "medium": 8192}  # Thinking counts against it.
MOST_TOKENS, FEWEST_TOKENS = 16_000, 1024
DEMOTION = 300  # Seconds.
MONTH = 30 * 86400
LONGEST_WAIT = 5
WHOLE_PROVIDER = ("key refused", "no credit", "unreachable")
OPTIONAL = {"effort": ("effort", "output_config"), "format": ("format", "schema", "output_config")}


class Gateway:
    """One for each run. `budget` replaces the user's own for the run; the repository can still lower it."""

    def __init__(self, project: Project, ledger: Ledger, budget: float | None = None) -> None:
        self.config = config = model_config()
        self.ledger = ledger
        self.prices = Prices()
        self.ladder = Ladder(config, self.prices, ledger)
        limits = project.settings.model
        per_run = min(x for x in (config.budget if budget is None else budget, limits.budget) if x is not None)
        per_day = min((x for x in (config.daily_budget, limits.daily_budget) if x is not None), default=None)
        self.budget = account.Budget(ledger, per_run, per_day)
        self.calls: list[Call] = []
        self._notes: dict[str, None] = {}
        self._replies = project.state / "replies-1"
        self._seconds = config.deadline
        self._marks = account.marks()
        self._dearest: dict[str, float] = {}
        self._down = {name for rung in self.ladder.models() if (name := _name(rung)) in self._marks}
        if not any(map(self._alive, self.ladder.models())):
            self._down.clear()

    @property
    def notes(self) -> list[str]:
        return list(self._notes)

    def note(self, text: str) -> None:
        self._notes[text] = None

    def require_key(self, rungs: Sequence[Rung] = ()) -> None:
        """Stop unless one of the rungs, or else of the ladder's, can be used."""
        rungs = rungs or self.ladder.models()
        missing = " or ".join(dict.fromkeys(rung.provider.key_env for rung in rungs if rung.provider.lacks_key))
        if all(rung.provider.lacks_key for rung in rungs):
            cure = f"Set {missing}, or name another provider's models under [model] in your clinic config."
            raise ClinicError(f"models were asked for, but {missing} is not set", cure)
        for rung in rungs:
            rung.provider.check()
        if missing:
            self.note(f"Rungs that need {missing}, which is not set, were left out.")

    def usable(self, rungs: Sequence[Rung], keyless: bool = False) -> list[Rung]:
        """Those that have a key, have not just failed, and suit what is left of the budget."""
        alive = [rung for rung in rungs if self._alive(rung)] or list(rungs if keyless else ())
        for rung in rungs:
            if _name(rung) in self._down & self._marks:
                self.note(f"{rung.model} failed in the last {DEMOTION // 60} minutes, and was passed over.")
        if all(map(self._cheapest, alive)) or not self.budget.nearly_spent:
            return alive
        self.note(f"Past 80% of the budget of {self.budget}, only the cheapest rung was used.")
        return list(filter(self._cheapest, alive))

    def _alive(self, rung: Rung) -> bool:
        return not rung.provider.lacks_key and self._down.isdisjoint((_name(rung), rung.provider.name))

    def _cheapest(self, rung: Rung) -> bool:
        first = next((other for other in self.ladder.models() if not other.free), rung)
        return rung.free or rung.step <= CHEAP_AGAIN or rung.model == first.model

    def has(self, request: Request) -> bool:
        """Whether the reply has been bought before."""
        return request.cached and self._path(request).is_file()

    def _path(self, request: Request) -> Path:
        return self._replies / f"{request.key}.json"

    @cached_property
    def _guard(self) -> Guard:
        return Guard()

    def masked(self, request: Request) -> Masked:
        """The system prompt and the message, as they would leave. Raises `Withheld`."""
        texts = [request.system, "\n".join(filter(None, [request.prompt, request.feedback]))]
        return self._guard.mask(texts, request.sources, request.rung.third_party_free)

    def judge(self, answer: Answer, verified: bool, reason: str = "") -> None:
        """Record whether the reply stood."""
        if answer.call:
            judged = self.ledger.judge(answer.call, verified, redact(reason, answer.secrets))
            self.calls[self.calls.index(answer.call)] = judged

    def ask(
        self, requests: Sequence[Request], purpose: Literal["fix", "learn", "ab", "doctor"] = "fix"
    ) -> list[Answer]:
        """In parallel. A fault of the provider's is an answer like any other."""
        requests = [replace(request, about={"purpose": purpose, **request.about}) for request in requests]
        self._guard  # noqa: B018 - if the scanner cannot start, the run stops here
        if not all(map(self.has, requests)):
            import_module("clinic.model.client")  # It takes seconds, which are not the deadline's.
        return asyncio.run(self._ask_all(requests))

    async def _ask_all(self, requests: Sequence[Request]) -> list[Answer]:
        self._slots = asyncio.Semaphore(max(self.config.parallel, 1))
        self._clients: dict[str, AsyncAnthropic] = {}
        self._flying = 0
        self._until = time.monotonic() + self._seconds
        async with AsyncExitStack() as self._open:
            answers = await asyncio.gather(*map(self._ask, requests))
        self._seconds = self._until - time.monotonic()
        return answers

    async def _ask(self, request: Request) -> Answer:
        try:
            masked = self.masked(request)
        except Withheld as reason:
            self.note(f"A request was withheld, since masking could not make it safe: {reason}.")
            return Answer("withheld", detail=str(reason))
        if self.has(request):
            with suppress(OSError, ValueError, LookupError):
                stored = json.loads(self._path(request).read_bytes())
                self.note(f"Replies bought earlier were used again. To ask anew, delete {self._replies}.")
                return _answer(stored["status"], stored["text"], request, masked)
        async with self._slots:
            answer, wait = await self._buy(request, masked)
            if wait is not None and wait <= LONGEST_WAIT:
                await asyncio.sleep(wait)
                again, _ = await self._buy(request, masked)
                answer = again if again.call else answer
            if answer.call and not answer.replied:
                self._demote(request.rung, answer)
        return answer

    async def _buy(self, request: Request, masked: Masked) -> tuple[Answer, float | None]:
        """The answer, and after how many seconds a second try may do better."""
        from clinic.model import client

        rung = request.rung
        if rung.provider.name not in self._clients:
            self._clients[rung.provider.name] = await self._open.enter_async_context(client.connect(rung.provider))
        grant = await self._admit(request, masked)
        if isinstance(grant, Answer):
            return grant, None
        ticket, reserved, max_tokens = grant
        if masked.categories:
            self.note(f"Masked before sending: {', '.join(sorted(masked.categories))}.")
        body = self.body(request, masked) | {"max_tokens": max_tokens}
        started, response = time.monotonic(), client.Response("interrupted")
        self._flying += 1
        try:
            seconds = min(self.config.timeout, self._until - started)
            response = await client.send(self._clients[rung.provider.name], body, seconds)
        finally:
            self._flying -= 1
            answer = _answer(response.status, response.text, request, masked)
            call = self._record(request, body, response, answer.status, time.monotonic() - started)
            unknown = reserved if response.accepted else 0  # It may have been billed in full.
            spent = (call.cost or self._ceiling(rung, call.usage)) if response.usage else unknown
            self._dearest[rung.model] = max(self._dearest.get(rung.model, 0), spent if response.usage else 0)
            self.budget.settle(ticket, spent)
        starved = answer.status == "truncated" and max_tokens < MAX_TOKENS.get(rung.effort, MOST_TOKENS)
        if answer.replied and not starved:
            with files.locked(self._replies / "lock"):
                files.replace(
                    self._path(request), json.dumps({"status": response.status, "text": response.text}).encode()
                )
        return replace(answer, call=call), 0 if self._dropped(rung, body, answer) else response.retry_after

    async def _admit(self, request: Request, masked: Masked) -> tuple[int, float, int] | Answer:
        """A budget's ticket, the sum set aside and the tokens that it buys; or why the request stays at home."""
        rung = request.rung
        prompt = sum(len(text.encode(errors="replace")) for text in masked.texts) // 2 + 500  # An upper bound.
        wanted = MAX_TOKENS.get(rung.effort, MOST_TOKENS)
        least, most = (self._ceiling(rung, Usage(prompt, tokens)) for tokens in (FEWEST_TOKENS, wanted))
        seen = self._dearest.get(rung.model, 0)
        while self._until - time.monotonic() > 0.05:
            if not self._alive(rung):
                return Answer("demoted")
            if not self._cheapest(rung) and self.budget.nearly_spent:
                break
            # While others are in flight, waiting for their unused share beats asking with fewer tokens.
            floor = max(most if self._flying else least, self._dearest.get(rung.model, seen))
            if grant := self.budget.reserve(floor, max(most, floor)) if most else (0, 0.0):
                share = min((grant[1] - least) / (most - least), 1) if most > least else 1
                return *grant, int(FEWEST_TOKENS + share * (wanted - FEWEST_TOKENS))
            if not self._flying:
                break
            await asyncio.sleep(0.05)
        else:
            self.note(f"The deadline of {self.config.deadline:g} s passed before every request was sent.")
            return Answer("deadline")
        self.note(f"The budget of {self.budget} left no room for a request to {rung.model}.")
        return Answer("budget")

    def _ceiling(self, rung: Rung, usage: Usage) -> float:
        """A model with no known price is held to the budget at the price of the default top rung."""
        cost = rung.cost(usage, self.prices)
        if cost is None:
            self.note(f"{rung.model} has no known price, so the budget counts it as {ModelConfig.top}.")
            return self.prices.cost(usage, ModelConfig.top) or 0
        return cost

    def body(self, request: Request, masked: Masked) -> dict[str, Any]:
        rung = request.rung
        wanted = {"effort": rung.effort, "format": {"type": "json_schema", "schema": request.schema}}
        output = {name: value for name, value in wanted.items() if value and f"{_name(rung)} {name}" not in self._marks}
        system, message = masked.texts
        body = {"model": rung.model, "system": system, "messages": [{"role": "user", "content": message}]}
        return body | ({"output_config": output} if output else {})

    def _dropped(self, rung: Rung, body: dict[str, Any], answer: Answer) -> bool:
        """Remember an option that the model refuses."""
        sent = body.get("output_config", {}) if answer.status == "bad request" else {}
        said = answer.detail.lower().replace("output_config.", "")
        refused = [f"{_name(rung)} {name}" for name in sent if any(word in said for word in OPTIONAL[name])]
        for name in refused:
            self._marks.add(name)
            account.mark(name, MONTH)
        return bool(refused)

    def _record(self, request: Request, body: dict[str, Any], response: Response, status: str, took: float) -> Call:
        rung, usage = request.rung, response.usage or Usage()
        cost = rung.cost(usage, self.prices) if response.cost is None else response.cost
        if not response.usage:
            cost = None if response.accepted and not rung.free else 0.0
        effort = body.get("output_config", {}).get("effort", "")
        what = {"model": rung.model, "provider": rung.provider.name, "effort": effort, "status": status}
        self.calls.append(self.ledger.add(Call(usage=usage, cost=cost, seconds=round(took, 3), **what | request.about)))
        return self.calls[-1]

    def _demote(self, rung: Rung, answer: Answer) -> None:
        self.note(f"{rung.model}: {answer.status} ({answer.detail}).")
        if answer.status in WHOLE_PROVIDER:
            self._down.add(rung.provider.name)
        elif answer.status != "bad request":  # Which may be the fault of this one request.
            self._down.add(_name(rung))
            if self._until > time.monotonic():
                account.mark(_name(rung), DEMOTION)


def _name(rung: Rung) -> str:
    return f"{rung.provider.name} {rung.provider.url.rpartition('@')[2]} {rung.model}"


def _answer(status: str, text: str, request: Request, masked: Masked) -> Answer:
    if status == "ok":
        data = json_in(text, request.schema)
        try:
            if data is not None:
                return Answer("ok", masked.restore(data), secrets=masked.secrets)
        except ValueError as error:
            return Answer("invalid", detail=str(error))
    if status in ("ok", "invalid"):
        return Answer("invalid", detail="the reply is not the JSON that was asked for")
    if status in ("refused", "truncated"):
        return Answer(status, detail=f"the reply was {status}")
    said = redact(text, filter(None, [request.rung.provider.key]))
    return Answer(status, detail="".join(filter(str.isprintable, " ".join(said.split())))[:200].rstrip("."))
