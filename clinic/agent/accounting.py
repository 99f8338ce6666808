"""A session's real usage, from its transcript, and the part of it that clinic caused."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from clinic.agent.event import Event
from clinic.agent.memory import Injected, Memory
from clinic.agent.routing import EFFORTS, TIERS, tier_of
from clinic.audit.context import Context, tiers_of
from clinic.audit.logs.protocol import Request, Step
from clinic.audit.logs.reading import transcript
from clinic.ledger.entries import Call, Entry, Injection, Turn
from clinic.ledger.prices import Prices
from clinic.ledger.store import Ledger
from clinic.ledger.usage import total_usage
from clinic.workspace.project import open_project

LISTED = 45  # Tokens in which Claude Code lists the plugin's skill, in every conversation.


class Asked(NamedTuple):
    request: Request
    step: Step
    cost: float | None


def record(event: Event, memory: Memory) -> None:
    """Add what the ledger does not have yet. A turn that has grown replaces its earlier record."""
    prices = Prices()
    threads: dict[str, list[Asked]] = defaultdict(list)
    for request in transcript(Path(event.transcript_path)):
        if step := request.step:
            cost = prices.cost(request.usage, request.model, day=request.at[:10], variant=request.variant)
            threads[step.thread.partition("/")[2]].append(Asked(request, step, cost))
    entries: list[Entry] = []
    found: list[Turn | Call] = [*_turns(threads), *_caused(threads, memory.injected)]
    for entry in found:
        if memory.billed.get(entry.id) != [entry.usage.tokens]:
            memory.billed[entry.id] = [entry.usage.tokens]
            entries.append(entry)
    entries += _injections(threads, memory, prices)
    Ledger(open_project([event.cwd]), event.session_id).add_all(entries)


def _tier(step: Step) -> str:
    return tier_of(step.agent) or ("" if step.subagent else tier_of(step.skill))


def _turns(threads: dict[str, list[Asked]]) -> Iterator[Turn]:
    turns = defaultdict(list)
    for agent, thread in threads.items():
        for asked in thread:
            turns[agent, asked.step.turn, asked.request.model].append(asked)
    for own in turns.values():
        first, last = own[0], own[-1]
        yield Turn(
            id=f"turn-{first.request.id}",
            at=first.request.at,
            model=first.request.model,
            usage=total_usage(asked.request.usage for asked in own),
            cost=None if first.cost is None else sum(asked.cost or 0 for asked in own),
            effort=last.step.effort,
            tier=next(filter(None, (_tier(asked.step) for asked in reversed(own))), ""),
            requests=len(own),
            summary=(first.step.prompt or "")[:2000],
        )


def _caused(threads: dict[str, list[Asked]], injected: Sequence[Injected]) -> Iterator[Call]:
    """Requests that would not have been made without clinic."""
    handed = {thread[0].step.turn for thread in threads.values() if _tier(thread[0].step) in TIERS}
    blocks = [one.at for one in injected if one.event == "Stop block"]
    for thread in threads.values():
        why = {thread[-1].request.id: "reporting back"} if _tier(thread[0].step) in TIERS else {}
        for (earlier, step, _), (request, following, _) in pairwise(thread):
            did = set(earlier.label.split("; "))
            if did == {"Skill"} and _tier(following) in EFFORTS and _tier(following) != _tier(step):
                why[earlier.id] = "choosing an effort"
            elif did <= {"Agent", "Skill"} and step.turn in handed:
                why[earlier.id] = "handing over"
            blocked = why.get(earlier.id) == "after a block" or any(earlier.at <= at < request.at for at in blocks)
            if blocked and following.prompt is None and not step.subagent:
                why[request.id] = "after a block"
        for request, step, cost in thread:
            if reason := why.get(request.id):
                yield Call(
                    id=request.id,
                    at=request.at,
                    purpose="agent",
                    model=request.model,
                    usage=request.usage,
                    cost=cost,
                    effort=step.effort,
                    findings=0,
                    summary=reason,
                )


def _injections(threads: dict[str, list[Asked]], memory: Memory, prices: Prices) -> Iterator[Injection]:
    """Text costs money in every later request too, so each turn records what it has added to the sum."""
    tokens, costs, model = Counter[str](), defaultdict[str, float](float), ""
    for agent, thread in threads.items():
        waiting = [Injected("", agent, "skill list", LISTED), *(one for one in memory.injected if one.agent == agent)]
        context, model = Context(), model or thread[-1].request.model
        for request, _, _ in thread:
            context.advance(request, tiers_of(request, prices))
            while waiting and waiting[0].at < request.at:
                entering = waiting.pop(0)
                context.add(entering.event, entering.tokens)
                tokens[entering.event] += entering.tokens
        for event, cost in context.costs().items():
            costs[event] += cost
    for event, cost in costs.items():
        counted, paid = memory.billed.get(event, [0, 0])
        if tokens[event] > counted or cost > paid + 1e-12:
            memory.billed[event] = [tokens[event], cost]
            added = max(cost - paid, 0) if prices.tiers(model) else None
            yield Injection(event=event, tokens=max(tokens[event] - int(counted), 0), cost=added, model=model)
