"""The shards' results as one. An unsharded run passes through here too, so both come out in the same order."""

import json
from collections.abc import Sequence
from functools import reduce
from typing import Any

from msgspec.structs import replace

from clinic.errors import ClinicError
from clinic.github.result import Result
from clinic.report.words import dollars

Data = dict[str, Any]

LARGEST_OF = ("exitCode", "rounds", "seconds")


def merge(results: Sequence[Result]) -> Result:
    """A shard that is missing makes a fault, so the rest can never pass for the whole."""
    results = sorted(results, key=lambda result: result.shard)
    first = next((result for result in results if result.tested), results[0])
    count, present = first.shard[1], {result.shard[0] for result in results}
    alike = all(
        one.shard[1] == count and one.pull == first.pull and one.tested in ("", first.tested) for one in results
    )
    changes = sorted((change for result in results for change in result.changes), key=lambda change: change.path)
    if not alike or len(present) < len(results) or len({change.path for change in changes}) < len(changes):
        raise ClinicError("these results are not the shards of one run", "Give every shard the same N and commit.")
    try:
        report = _merge_reports([result.report for result in results])
    except LookupError, TypeError, ValueError, ArithmeticError, RecursionError:
        raise ClinicError(
            "the results do not fit together", "Use the same release of the action in every job."
        ) from None
    for index in sorted(set(range(1, count + 1)) - present):
        message, cure = f"shard {index}/{count} left no result", "See why its job failed, and run it again."
        report["faults"].append({"source": "clinic", "message": message, "cure": cure, "files": []})
        report["exitCode"] = 2
    return replace(
        first,
        shard=(1, 1),
        report=report,
        spent={run: amount for result in results for run, amount in result.spent.items()},
        lines={id: line for result in results for id, line in result.lines.items()},
        credits={id: credit for result in results for id, credit in result.credits.items()},
        changes=changes,
    )


def _merge_reports(reports: Sequence[Data]) -> Data:
    total: Data = reduce(_add, reports) | {key: max(report[key] for report in reports) for key in LARGEST_OF}
    pairs = [(found, report["fixes"]) for report in reports for found in report["findings"]]
    pairs.sort(key=lambda pair: (pair[0]["file"], pair[0]["cell"] or 0, pair[0]["line"], pair[0]["col"]))
    fixes = sorted(total["fixes"], key=lambda fix: json.dumps([fix["changes"], fix["by"]]))
    numbers = {id(fix): number for number, fix in enumerate(fixes)}
    places = {found["id"]: place for place, (found, _) in enumerate(pairs)}
    faults: dict[object, Data] = {}
    for fault in total["faults"]:
        key = fault["source"], fault["message"], fault["cure"]
        faults[key] = fault | {"files": sorted({*faults.get(key, fault)["files"], *fault["files"]})}
    return total | {
        "findings": [f | {"fix": None if f["fix"] is None else numbers[id(own[f["fix"]])]} for f, own in pairs],
        "fixes": fixes,
        "advice": {
            "autoApply": sorted(total["advice"]["autoApply"], key=places.__getitem__),
            "escalate": sorted(total["advice"]["escalate"], key=lambda found: places[found["id"]]),
        },
        "rejected": sorted(total["rejected"], key=lambda refused: json.dumps(refused["findings"])),
        "faults": sorted(faults.values(), key=lambda fault: (fault["source"], fault["message"])),
        "notes": sorted(set(total["notes"])),
        "eob": total["eob"] | {"unpriced": sorted(set(total["eob"]["unpriced"]))},
    }


def _add(one: Any, other: Any) -> Any:
    if one is None or other is None:
        return other if one is None else one
    if isinstance(one, dict):
        return {key: _add(one.get(key), other.get(key)) for key in one | other}
    if isinstance(one, bool):
        return one and other
    if isinstance(one, str):
        return one or other
    return dollars(total) if isinstance(total := one + other, float) else total
