"""A made-up year of ledger records, in which rules slowly take over from models."""

import random
from datetime import UTC, datetime, timedelta

from clinic.ledger.entries import Call, Credit, Injection, Rejection, Run, Turn, stamp
from clinic.ledger.prices import Prices
from clinic.ledger.usage import Usage

RULES = ("F821", "F401", "TS2304", "TS2322", "TS2345", "TS2339", "TS6133", "missing-attribute")
RUNGS = (("claude-haiku-5-5", "low"), ("claude-sonnet-5-6", "medium"), ("claude-opus-5-6", "high"))


def year(runs_a_day=2):
    chance, prices, now = random.Random(7), Prices(), datetime.now(UTC)
    for age in range(365, 0, -1):
        for number in range(chance.randint(0, 2 * runs_a_day)):
            moment = now - timedelta(age, minutes=-number)
            common = {"at": stamp(moment), "run": f"{age}-{number}", "session": f"session-{age // 7}"}
            for rule in chance.choices(RULES, k=chance.randint(1, 6)):
                lane = chance.choices(("local", "rule", "model", "native"), (5, 3 - age / 125, age / 100 + 0.5, 2))[0]
                if lane == "model":
                    yield from _climb(chance, prices, rule, common)
                baseline = 0 if lane == "native" else chance.uniform(0.002, 0.02)
                yield Credit(lane=lane, by="imports", rule=rule, path="src/a.py", baseline=baseline, **common)
            if chance.random() < 0.1:
                yield Rejection(lane="local", by="spelling", rule="F821", reason="it adds a finding", **common)
            model, effort = chance.choice(RUNGS)
            usage = Usage(20, chance.randint(100, 9000), 200_000, 9000)
            tier = chance.choice((effort, effort, ""))
            yield Turn(model=model, effort=effort, tier=tier, usage=usage, cost=prices.cost(usage, model), **common)
            yield Injection(event="PostToolUse", tokens=80, cost=0.0004, **common)
            yield Run(id=common["run"], command="fix", baseline_model="claude-opus-5-6", **common)


def _climb(chance, prices, rule, common):
    for attempt, (model, effort) in enumerate(RUNGS, 1):
        usage = Usage(chance.randint(600, 2000), chance.randint(100, 900))
        verified = attempt == 3 or chance.random() < (0.2 if (rule, attempt) == ("TS2345", 1) else 0.8)
        reason = "" if verified else chance.choice(("it only silences the analyzer", "the finding is still there"))
        outcome = {"verified": verified, "reason": reason, "attempt": attempt, "escalated": attempt > 1}
        cost = prices.cost(usage, model)
        yield Call(purpose="fix", model=model, effort=effort, usage=usage, cost=cost, rule=rule, **outcome, **common)
        if verified:
            return
