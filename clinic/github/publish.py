"""The end of a run: the pull request, the log, the job summary, the files, the outputs and the exit status."""

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from clinic.errors import ClinicError
from clinic.github.receipt import Receipt
from clinic.github.result import Result, as_patch
from clinic.github.runner import Runner, add_summary, set_outputs
from clinic.ledger.store import Ledger
from clinic.report.digest import Digest, Found, read
from clinic.report.github import annotations, command
from clinic.report.markdown import headline
from clinic.report.sarif import sarif
from clinic.workspace.project import Project, open_project

FAILING: dict[str, Callable[[Found], bool]] = {
    "any": lambda found: True,
    "error": lambda found: found.severity == "error",
    "unfixable": lambda found: found.status == "left",
    "never": lambda found: False,
}


def publish_shard(runner: Runner, result: Result, mode: str, fail_on: str, output: Path) -> int:
    """The merging job posts. A shard still fails for its own findings, in case nobody waits for that job."""
    receipt = Receipt(runner, result, [])
    print(f"clinic: {' · '.join(headline(receipt.report))}")
    _leave(receipt, output, upload=True)
    return _status(receipt.report, "unfixable" if mode == "commit" and fail_on == "any" else fail_on)


def publish(runner: Runner, result: Result, mode: str, fail_on: str, output: Path) -> int:
    """Trouble with posting never changes the verdict, except in a run that has no other job."""
    receipt = Receipt(runner, result, [] if mode == "check" else result.changes)
    number, posted = result.pull if runner.relays else runner.pull, True
    if number is not None:
        from clinic.github.post import Post

        project = checkout_at(result.folder)
        try:
            Post(receipt, number, mode, project.git if project else None).run()
        except ClinicError as error:
            posted = False
            if runner.read_only:
                receipt.notes.append(
                    "The token of a fork's or Dependabot's run cannot comment, so this is the receipt."
                )
            else:
                trouble = f"The receipt was not posted: {error.message}. {error.cure}"
                print(command("error" if runner.relays else "warning", trouble, title="clinic"))
        if receipt.pushed and project:
            run = min(result.spent)
            Ledger(project).add_all(replace(credit, run=run) for credit in result.credits.values())
    _leave(receipt, output, upload=not runner.relays and (not posted or receipt.needs_artifact))
    if runner.relays:
        return 0 if posted else 2
    sys.stdout.write(annotations(receipt.report))
    return _status(receipt.report, fail_on)


def checkout_at(folder: str) -> Project | None:
    """A merging job needs no checkout."""
    with suppress(ClinicError):
        return project if (project := open_project([folder])).git else None
    return None


def _leave(receipt: Receipt, output: Path, upload: bool) -> None:
    result, report = receipt.result, read(receipt.result.report)
    files = {
        "report": ("report.json", (json.dumps(result.report, indent=2) + "\n").encode()),
        "sarif": ("clinic.sarif", sarif(report).encode()),
        "patch": ("fixes.patch", as_patch(result.changes)),
    }
    for name, data in files.values():
        (output / name).write_bytes(data)
    add_summary(receipt.text())
    bill = report.eob
    set_outputs(
        {
            "findings": len(report.findings),
            "left": bill.left,
            "offered": 0 if bill.applied else bill.fixes,
            "fixed": bill.fixes if bill.applied else 0,
            "faults": len(report.faults),
            "calls": sum(spend.count for model, spend in bill.by_model.items() if model != "local"),
            "spend": f"{bill.spend:.6f}",
            "net": f"{bill.saved:.6f}",
            "commit": receipt.pushed,
            "upload": output if upload else "",
            **{key: output / name for key, (name, _) in files.items()},
        }
    )


def _status(report: Digest, fail_on: str) -> int:
    if report.faults and fail_on != "never":
        return 2
    return int(any(map(FAILING[fail_on], report.standing)))
