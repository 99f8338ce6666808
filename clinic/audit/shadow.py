"""What a policy would have saved and cost on past conversations. Each is replayed alone, so nets do not add up."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from clinic.audit.buckets import guess
from clinic.audit.context import Context, tiers_of
from clinic.audit.logs.protocol import Request, Step
from clinic.audit.logs.reading import Log
from clinic.capping import cap
from clinic.ledger.prices import Prices
from clinic.ledger.rates import Tiers, charge, rates_for
from clinic.ledger.usage import Usage, estimate_tokens
from clinic.model.rungs import tier

# In tokens.
STANDING = {"gate": 45, "model": 240, "effort": 185}  # What a policy tells the agent once in a conversation.
REMINDER = 23  # Of the effort policy, in each turn.
SKILL_CALL = 40  # To choose an effort. It travels with the turn's first tool calls.
FIX_NOTE = 150
EXTRA_REPLY = 100
SMALL_CONTEXT = 30_000
TRIVIAL = 3  # Work of fewer tool calls is not handed over.

THINKING_SAVED = 0.5
REFETCHED = 0.2

ASSUMPTIONS = {
    "gate": "The local lane fixes every eliminable finding. A turn that ends with findings open gets one more request.",
    "model": f"Light turns go to the cheap model, or the mid one past {SMALL_CONTEXT:,} tokens, which gets them right."
    " It starts with no cache, and the hand-over takes two requests.",
    "effort": f"Low effort saves {THINKING_SAVED:.0%} of a light turn's logged thinking, after its first request.",
    "cap": f"Long command output is cut as `clinic cap` cuts it, and {REFETCHED:.0%} of it is fetched again whole.",
}


@dataclass
class Replay:
    """Dollars, but for the two counts."""

    affected: int = 0
    saved: float = 0.0
    extra_requests: float = 0.0
    extra: float = 0.0
    lost_cache: float = 0.0
    injected: float = 0.0

    @property
    def net(self) -> float:
        return self.saved - self.extra - self.lost_cache - self.injected

    def repeat(self, past: Past, times: float = 1) -> None:
        """Pay for more requests on the context that `past` had."""
        usage = past.request.usage
        context = Usage(cache_read=usage.prompt) if usage.prompt > usage.input else Usage(usage.input)
        self.extra_requests += times
        self.extra += times * charge(past.tiers, context._replace(output=EXTRA_REPLY))


class Past(NamedTuple):
    request: Request
    step: Step
    tiers: Tiers

    def output_cost(self, tokens: float) -> float:
        return tokens * rates_for(self.tiers, self.request.usage)[1]


class Shadow:
    """An audit's watcher."""

    def __init__(self, prices: Prices, policies: Sequence[str]) -> None:
        self.prices = prices
        self.replays = {policy: Replay() for policy in policies}
        self.conversations = 0
        self._cheap, self._mid = (prices.tiers(tier(name, prices)) for name in ("cheap", "mid"))
        self._threads: dict[str, list[Past]] = defaultdict(list)

    def __call__(self, log: Log, batch: list[Request]) -> None:
        for request in batch:
            if not (tiers := tiers_of(request, self.prices)):
                continue
            if request.step:
                self._threads[request.step.thread].append(Past(request, request.step, tiers))
            elif request.why.bucket == "eliminable" and (replay := self.replays.get("gate")):
                replay.affected += 1
                replay.saved += charge(tiers, request.usage)
            elif request.why.bucket == "routable" and (replay := self.replays.get("model")):
                _move([(request.usage, tiers)], self._cheap, replay)
        if not batch:
            for thread in self._threads.values():
                for policy, replay in self.replays.items():
                    {"gate": _gate, "model": self._model, "effort": _effort, "cap": _cap}[policy](thread, replay)
            self.conversations += len(self._threads)
            self._threads.clear()

    def _model(self, thread: list[Past], replay: Replay) -> None:
        if not thread[0].step.subagent:
            replay.injected += _carried(thread, lambda past: STANDING["model"] * (past is thread[0]))
        for turn in filter(_is_light, _turns(thread)):
            if sum(len(past.step.actions) for past in turn) < TRIVIAL and not turn[0].step.subagent:
                continue
            target = self._cheap if turn[0].request.usage.prompt <= SMALL_CONTEXT else self._mid
            moved = _move([(past.request.usage, past.tiers) for past in turn], target, replay)
            if moved and not turn[0].step.subagent:
                replay.repeat(turn[0], 2)


def _move(requests: list[tuple[Usage, Tiers]], target: Tiers, replay: Replay) -> bool:
    """Run consecutive requests on another model, if its rates are lower."""
    saved = sum(charge(tiers, usage) - charge(target, usage) for usage, tiers in requests)
    if saved <= 0:
        return False
    first = requests[0][0]
    replay.affected += len(requests)
    replay.saved += saved
    replay.lost_cache += charge(target, first.cold) - charge(target, first)
    return True


def _gate(thread: list[Past], replay: Replay) -> None:
    def told(past: Past) -> int:
        return STANDING["gate"] * (past is thread[0]) + FIX_NOTE * (past.request.why.bucket == "eliminable")

    replay.injected += _carried(thread, told)
    for request, _, tiers in thread:
        if request.why.bucket == "eliminable":
            replay.affected += 1
            replay.saved += charge(tiers, request.usage)
            # What it wrote to the cache falls to the next request.
            unwritten = request.usage._replace(cache_write=0, cache_write_1h=0)
            replay.lost_cache += charge(tiers, request.usage) - charge(tiers, unwritten)
    for *_, last in _turns(thread):
        if last.step.unanswered:
            replay.repeat(last)


def _effort(thread: list[Past], replay: Replay) -> None:
    if thread[0].step.subagent:
        return

    def told(past: Past) -> int:
        each_turn = REMINDER + SKILL_CALL * bool(past.step.actions)
        return STANDING["effort"] * (past is thread[0]) + each_turn * (past.step.prompt is not None)

    replay.injected += _carried(thread, told)
    for turn in _turns(thread):
        replay.injected += turn[0].output_cost(SKILL_CALL * bool(turn[0].step.actions))
        for past in turn[1:] if _is_light(turn) else ():
            if past.step.effort != "low":
                replay.affected += 1
                replay.saved += past.output_cost(min(past.step.thinking, past.request.usage.output) * THINKING_SAVED)


def _cap(thread: list[Past], replay: Replay) -> None:
    def cut(past: Past) -> int:
        sizes = [len(result.output) - len(cap(result.output)) for result in past.step.results if result.output]
        if shortened := [size for size in sizes if size > 0]:
            replay.affected += 1
            replay.repeat(past, REFETCHED * len(shortened))
        return estimate_tokens(sum(shortened))

    saved = _carried(thread, cut)
    replay.saved += saved
    replay.extra += saved * REFETCHED


def _carried(thread: list[Past], tokens: Callable[[Past], int]) -> float:
    """The cost of so many more tokens before each request."""
    context = Context()
    for past in thread:
        context.advance(past.request, past.tiers)
        context.add("", tokens(past))
    return context.costs()[""]


def _turns(thread: list[Past]) -> Iterator[list[Past]]:
    starts = [n for n, past in enumerate(thread) if n == 0 or past.step.prompt is not None]
    return (thread[start:end] for start, end in zip(starts, [*starts[1:], len(thread)], strict=True))


def _is_light(turn: list[Past]) -> bool:
    """Routine by its prompt, or by all that it did. A turn that used no tool is not worth handing over."""
    acted = [past.step for past in turn if past.step.actions]
    routine = guess(turn[0].step.prompt or "").bucket != "essential"
    return bool(acted) and (routine or all(step.light for step in acted))
