"""An audit as data, which is its JSON report, and as text made from that data."""

import json
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from clinic.audit.context import OFTEN, tiers_of
from clinic.audit.logs.protocol import Request
from clinic.audit.logs.reading import Log
from clinic.audit.shadow import ASSUMPTIONS, Shadow
from clinic.audit.spend import LARGE, NOT_WORTH, UNLOGGED, Audit, Sum
from clinic.ledger.prices import Prices
from clinic.ledger.rates import charge
from clinic.ledger.store import summarise
from clinic.report.terminal import Paint, table
from clinic.report.words import counted, dollars, money, priced, printable, shortened, token_counts

Data = dict[str, Any]

SHOWN = 8  # Rows of a list in the text report. JSON has them all.
VERDICTS = {
    "not worth installing": f"under {NOT_WORTH:.0%} of this spend is eliminable",
    "worth trying": f"between {NOT_WORTH:.0%} and {LARGE:.0%} of this spend is eliminable",
    "clearly large": f"over {LARGE:.0%} of this spend is eliminable",
    "unknown": "none of these calls has a cost that is known",
}


class Explained:
    """An audit's watcher, which keeps a row for each call."""

    def __init__(self, prices: Prices) -> None:
        self.rows: list[Data] = []
        self._prices = prices
        self._summarise = lru_cache(4096)(summarise)

    def __call__(self, log: Log, batch: list[Request]) -> None:
        for request in batch:
            tiers = tiers_of(request, self._prices)
            row = {
                "log": log.title,
                "line": request.line,
                "model": request.model,
                "cost": dollars(charge(tiers, request.usage)) if tiers else None,
                "bucket": request.why.bucket,
                "why": request.why.text,
                "estimated": request.why.estimated,
                "summary": self._summarise(request.label),
            }
            self.rows.append(row)


def as_data(audit: Audit, shadow: Shadow | None, explained: Explained | None) -> Data:
    total, guessed, models = audit.sum(), audit.sum(lambda model, why: why.estimated), audit.by_model()
    readers = Counter(reader for log in audit.logs if log.used for reader in log.readers)
    data: Data = {
        "version": "1",
        "calls": total.calls,
        "spend": dollars(total.cost),
        "unpriced": total.unpriced,
        "unpricedModels": [model for model, part in models.items() if part.unpriced],
        "tokens": token_counts(total.usage),
        "byBucket": {name: _part(part) for name, part in audit.by_bucket().items()},
        "byModel": {name: _part(part) for name, part in models.items()},
        "eliminableFraction": audit.eliminable_share(),
        "projectedSpend": dollars(total.projected),
        "projectedSaved": dollars(total.cost - total.projected),
        "routedTo": audit.cheap,
        "verdict": audit.verdict(),
        "estimated": bool(guessed.calls),
        "estimatedCalls": guessed.calls,
        "unlogged": dollars(audit.sum(lambda model, why: why is UNLOGGED).cost),
        "claudeCodeTotal": dollars(audit.own_total()),
        "rereads": [
            {"file": path, "log": log, "reads": reads, "repeatedTokens": tokens, "cost": dollars(cost)}
            for path, log, reads, tokens, cost in sorted(audit.rereads, key=lambda reread: -reread.cost)
        ],
        "formats": {reader.name: files for reader, files in readers.items()},
        "caveats": [reader.caveat for reader in readers if reader.caveat],
        "duplicates": audit.duplicates,
        "unreadable": sum(log.unreadable for log in audit.logs if log.used),
        "unreadableLines": [
            {"log": log.title, "line": line, "reason": summarise(reason)}
            for log in audit.logs
            for line, reason in (log.problems if log.used else ())
        ],
        "skipped": [{"log": log.title, "reason": summarise(log.why_unused)} for log in audit.logs if not log.used],
        "prices": audit.prices.source,
    }
    if shadow:
        data["shadow"] = {policy: _replay(shadow, policy) for policy in shadow.replays}
        if not shadow.conversations:
            data["caveats"].append("Only transcripts show what a policy costs, or what effort and capping would save.")
    return data | ({"explain": explained.rows} if explained else {})


def _part(part: Sum) -> Data:
    amounts = {"spend": dollars(part.cost), "projected": dollars(part.projected)}
    return {"count": part.calls, **amounts, "unpriced": part.unpriced, "tokens": token_counts(part.usage)}


def _replay(shadow: Shadow, policy: str) -> Data:
    replay = shadow.replays[policy]
    return {
        "requests": replay.affected,
        "saved": dollars(replay.saved),
        "extraRequests": round(replay.extra_requests, 1),
        "extraRequestCost": dollars(replay.extra),
        "lostCache": dollars(replay.lost_cache),
        "injected": dollars(replay.injected),
        "net": dollars(replay.net),
        "assumes": ASSUMPTIONS[policy],
    }


def as_json(data: Data) -> str:
    return json.dumps(data, indent=None if "explain" in data else 2) + "\n"


def as_text(data: Data) -> str:
    paint = Paint()
    parts = (_explanations, _spend, _buckets, _rereads, _shadow, _remarks)
    return "\n\n".join(filter(None, ("\n".join(part(data, paint)) for part in parts))) + "\n"


def _explanations(data: Data, paint: Paint) -> Iterator[str]:
    log = None
    for row in data.get("explain", ()):
        if row["log"] != log:
            yield paint("bold", printable(log := row["log"]))
        cost = "unpriced" if row["cost"] is None else money(row["cost"])
        why = row["why"] + (" (estimated)" if row["estimated"] else "")
        summary = paint("dim", printable(row["summary"]))
        yield f"{row['line']:>7}  {row['bucket']:<10} {cost:>9}  {why}  {summary}".rstrip()


def _spend(data: Data, paint: Paint) -> Iterator[str]:
    sources = ", ".join(f"{name}, {counted(files, 'file')}" for name, files in data["formats"].items())
    heading = f"{counted(data['calls'], 'call')} cost {priced(data['spend'], data['unpriced'])}"
    yield f"{paint('bold', heading)} {paint('dim', f'({sources})')}"
    rows = [["Model", "Calls", "Input", "Cache read", "Cache write", "Output", "Spend"]]
    for model, part in list(data["byModel"].items())[: 3 * SHOWN]:
        tokens = part["tokens"]
        written = tokens["cacheWrite"] + tokens["cacheWrite1h"]
        counts = (f"{n:,}" for n in (part["count"], tokens["input"], tokens["cacheRead"], written, tokens["output"]))
        rows.append([shortened(printable(model), 40), *counts, priced(part["spend"], part["unpriced"])])
    yield from table(paint, rows, "<>>>>>>")
    yield from _more(len(data["byModel"]) - 3 * SHOWN, paint)


def _buckets(data: Data, paint: Paint) -> Iterator[str]:
    fates = {"eliminable": "fixed locally", "routable": f"if {data['routedTo']} can do them", "essential": "unchanged"}
    rows = [["Bucket", "Calls", "Spend", "Share", "Under clinic", ""]]
    for name, part in data["byBucket"].items():
        has_share = data["spend"] and (part["spend"] or not part["unpriced"])
        share = f"{part['spend'] / data['spend']:.1%}" if has_share else ""
        spend = priced(part["spend"], part["unpriced"])
        projected = priced(part["projected"], 0 if name == "eliminable" else part["unpriced"])
        rows.append([name, f"{part['count']:,}", spend, share, projected, paint("dim", printable(fates[name]))])
    yield from table(paint, rows, "<>>>>")
    yield ""
    if data["spend"]:
        saved = f"{money(data['projectedSaved'])} less at best"
        projected = priced(data["projectedSpend"], data["unpriced"])
        yield f"Projected spend under clinic: {projected}, {saved}. This is an estimate."
    known = f"{data['calls'] - data['unpriced']:,} of {counted(data['calls'], 'call')}"
    basis = f", going by the {known} with a price" if data["unpriced"] and data["spend"] else ""
    yield f"{paint('bold', 'Verdict: ' + data['verdict'])}; {VERDICTS[data['verdict']]}{basis}."


def _rereads(data: Data, paint: Paint) -> Iterator[str]:
    if rereads := data["rereads"]:
        cost = money(sum(row["cost"] for row in rereads))
        yield paint("bold", f"Files read {OFTEN} or more times in one conversation: the repeats cost about {cost}")
        rows = [
            [f"{r['reads']:,}", f"{r['repeatedTokens']:,}", money(r["cost"]), printable(r["file"])] for r in rereads
        ]
        yield from table(paint, [["Reads", "Repeated tokens", "Cost", "File"], *rows[:SHOWN]], ">>>")
        yield from _more(len(rows) - SHOWN, paint)


def _shadow(data: Data, paint: Paint) -> Iterator[str]:
    if shadow := data.get("shadow"):
        yield paint("bold", "Each policy, replayed alone over these logs (estimates)")
        rows = [["Policy", "Requests", "Saved", "Extra requests", "Lost cache", "Injected", "Net", ""]]
        for policy, row in shadow.items():
            costs = [money(-row[name]) for name in ("extraRequestCost", "lostCache", "injected")]
            word = paint("red", "loses money") if row["net"] < 0 else paint("green", "pays") if row["net"] else ""
            rows.append([policy, f"{row['requests']:,}", money(row["saved"]), *costs, money(row["net"], True), word])
        yield from table(paint, rows, "<>>>>>>")
        yield from (paint("dim", f"  {policy}: {row['assumes']}") for policy, row in shadow.items())


def _remarks(data: Data, paint: Paint) -> Iterator[str]:
    def note(text: str) -> str:
        return f"{paint('yellow', 'Note:')} {printable(text)}"

    if data["unpriced"]:
        names = shortened(", ".join(data["unpricedModels"]), 300)
        yield note(f"the spend leaves out {counted(data['unpriced'], 'call')} with no known price: {names}.")
        yield "  Try --refresh-prices, or set a price under [prices.models] in your own config."
    if data["estimated"]:
        yield note(f"the bucket is estimated for {counted(data['estimatedCalls'], 'call')}. --explain shows which.")
    if data["unreadable"]:
        yield note(f"{counted(data['unreadable'], 'unreadable line')} left out:")
        shown = data["unreadableLines"][:SHOWN]
        yield from (printable(f"  {row['log']}:{row['line']}: {row['reason']}") for row in shown)
        yield from _more(data["unreadable"] - len(shown), paint)
    if data["skipped"]:
        yield note(f"{counted(len(data['skipped']), 'file')} with no usable line left out:")
        yield from (printable(f"  {row['log']}: {row['reason']}") for row in data["skipped"][:SHOWN])
        yield from _more(len(data["skipped"]) - SHOWN, paint)
    yield from map(note, data["caveats"])
    if data["unlogged"]:
        unlogged = money(data["unlogged"])
        yield note(f"the spend includes {unlogged} that Claude Code counted but wrote no line for, such as compaction.")
    if (own := data["claudeCodeTotal"]) is not None:
        if abs(own - data["spend"]) < 0.0001:
            yield paint("dim", "Claude Code's own total for these sessions agrees.")
        else:
            yield note(f"Claude Code's own total for these sessions, at its own prices, is {money(own)}.")
    yield paint("dim", f"Prices: {printable(data['prices'])}; as on the day of each call, where the log has it.")


def _more(hidden: int, paint: Paint) -> Iterator[str]:
    if hidden > 0:
        yield paint("dim", f"  and {hidden:,} more")
