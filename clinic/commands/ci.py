"""Gate a pull request, merge group or push in GitHub Actions, offer the fixes, and post the receipt.

It reads GITHUB_TOKEN and the runner's own variables. The action runs the three stages as separate steps, so that
no token is anywhere near the one that runs the pull request's tools.

examples:
  clinic ci                          fetch the base, check, post
  clinic ci --mode commit --model    push the fixes, those of models too
  clinic ci --shard 2/4              one share of a monorepo
  clinic ci --merge results/         one receipt from the shards' results
"""

import argparse
import os
import posixpath
import tempfile
from contextlib import suppress
from pathlib import Path

from clinic.commands.shared import dollars, shard
from clinic.errors import ClinicError
from clinic.github import result
from clinic.github.merge import merge
from clinic.github.publish import FAILING, checkout_at, publish, publish_shard
from clinic.github.runner import Runner, set_outputs
from clinic.learn.store import EXAMPLES
from clinic.model.config import ModelConfig
from clinic.report.github import command

# What a later run may restore. It is all data: no program, and no cached finding that could pass for a clean one.
KEPT = ("ledger.ndjson", EXAMPLES, "replies-1")


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--directory", default=".", metavar="FOLDER", help="only the findings in this folder of a checkout")
    modes = "check only reports fixes, suggest offers them, commit pushes them (default: suggest)"
    add("--mode", choices=("check", "suggest", "commit"), default="suggest", help=modes)
    add("--fail-on", choices=FAILING, default="any", help="which new findings fail the job (default: any)")
    add("--model", action="store_true", help="send what the local lane leaves to models")
    budget = "the most that models may cost, over all shards (default: %(default).2f)"
    add("--budget", type=dollars, default=ModelConfig.budget, metavar="DOLLARS", help=budget)
    output = "where to put the report, SARIF, patch and result (default: in RUNNER_TEMP)"
    add("--output", type=Path, metavar="FOLDER", help=output)
    add("--stage", choices=("fetch", "check", "post"), help="run only this stage")
    part = parser.add_mutually_exclusive_group().add_argument
    part("--shard", type=shard, metavar="I/N", help="check one share of the projects, and post nothing")
    part("--merge", type=Path, metavar="FOLDER", help="check nothing, and post the results found in this folder")


def run(options: argparse.Namespace) -> int:
    try:
        return _run(Runner.find(), options)
    except ClinicError as error:
        if not os.environ.get("GITHUB_EVENT_NAME"):
            raise
        print(command("error", f"{error.message}\n{error.cure}", title="clinic"))
        return 2


def _run(runner: Runner, options: argparse.Namespace) -> int:
    folder = posixpath.normpath(options.directory.replace("\\", "/"))
    name = f"clinic-{result.folder_key(folder)}" + ("-{}-of-{}".format(*options.shard) if options.shard else "")
    output = options.output or Path(os.environ.get("RUNNER_TEMP") or tempfile.mkdtemp(), name)
    if options.merge:
        return _merge(runner, options, folder, name, output)
    if runner.relays:
        raise ClinicError("a workflow_run job may post results, but never checks code", "Set `merge: true`.")
    if options.stage == "fetch":
        _fetch(runner, folder, name)
        return 0
    if options.stage != "post":
        from clinic.github.check import Check, Job

        result.save(Check(runner, Job(folder, options.shard, options.budget if options.model else None)).run(), output)
    if options.stage == "check":
        return 0
    set_outputs({"artifact": name})
    checked = result.load(output / result.NAME)
    if options.shard:
        status = publish_shard(runner, checked, options.mode, options.fail_on, output)
    else:
        status = publish(runner, merge([checked]), options.mode, options.fail_on, output)
    if (project := checkout_at(folder)) and any((project.state / kept).exists() for kept in KEPT):
        set_outputs({"keep": project.state})
    return status


def _fetch(runner: Runner, folder: str, name: str) -> None:
    """A failure here is met again by the check, which puts it on the receipt."""
    from clinic.github.base import find_span
    from clinic.github.check import open_checkout

    with suppress(ClinicError):
        project, git = open_checkout(folder)
        set_outputs({"name": name, "state": "\n".join(str(project.state / kept) for kept in KEPT)})
        try:
            find_span(runner, git)
        except ClinicError as error:
            print(command("warning", error.message, title="clinic"))


def _merge(runner: Runner, options: argparse.Namespace, folder: str, name: str, output: Path) -> int:
    results = [one for one in map(result.load, sorted(options.merge.rglob(result.NAME))) if one.folder == folder]
    if not results and runner.relays:
        print("clinic: that run left no result to post")
        return 0
    if not results:
        raise ClinicError("no shard left a result", "Make this job need the shards, with the same working-directory.")
    set_outputs({"artifact": f"{name}-merged"})
    output.mkdir(parents=True, exist_ok=True)
    return publish(runner, merge(results), options.mode, options.fail_on, output)
