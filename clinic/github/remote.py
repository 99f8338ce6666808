"""Fetching and pushing. These git processes alone get the token, in their environment and with hooks off."""

import base64
import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from clinic.errors import ClinicError
from clinic.github.result import FixedFile
from clinic.github.runner import Runner
from clinic.workspace.git import Git

TRAILER = "Clinic-Fixes"
BOT = {"NAME": "github-actions[bot]", "EMAIL": "41898282+github-actions[bot]@users.noreply.github.com"}
SETTINGS = (
    ("core.hooksPath", os.devnull),
    ("core.fsmonitor", "false"),
    ("maintenance.auto", "false"),
    ("http.lowSpeedLimit", "1"),
    ("http.lowSpeedTime", "120"),
)


def fetch(runner: Runner, git: Git, *arguments: str) -> None:
    git.run("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", *arguments, env=_environment(runner))


def fetch_contents(runner: Runner, git: Git, one: str, other: str) -> None:
    """A sparse or filtered checkout fetches files when they are read, by which time there is no token."""
    git.run("diff-tree", "-r", "--numstat", "--no-ext-diff", "--no-textconv", one, other, env=_environment(runner))


def push_fixes(
    runner: Runner, checkout: Git | None, head: str, branch: str, changes: Sequence[FixedFile], why: str
) -> str:
    """Push one commit on top of `head`, and return its id.

    It is made in a fresh repository, since the pull request's code has had the run of the checkout's git settings.
    """
    url = runner.url
    with suppress(ClinicError):
        url = checkout.text("remote", "get-url", "origin") if checkout else url
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        git = Git(Path(folder), Path(folder, ".git"), Path(folder, ".git"))
        git.run("init", "--quiet", "--template=")
        fetch(runner, git, "--depth=1", "--", url, head)
        if f"\n{TRAILER}: ".encode() in git.run("cat-file", "commit", head):
            raise ClinicError("the last commit is clinic's own, and it never makes two in a row")
        commit = _commit(git, head, changes, f"Apply clinic's verified fixes\n\n{why}\n\n{TRAILER}: {head}\n")
        git.run("push", "--quiet", "--", url, f"{commit}:refs/heads/{branch}", env=_environment(runner))
    return commit


def _commit(git: Git, head: str, changes: Sequence[FixedFile], message: str) -> str:
    listed = (entry.partition("\t") for entry in git.entries("ls-tree", "-r", head))
    files = {path: about.split() for about, _, path in listed if about.startswith("100")}
    known = [change for change in changes if change.path in files]
    if git.blobs([files[change.path][2] for change in known]) != [change.before for change in changes]:
        raise ClinicError("the fixes were made for other files than the branch holds")
    entries = []
    for change in changes:
        blob = git.run("hash-object", "-w", "--stdin", stdin=change.after).decode().strip()
        entries.append(os.fsencode(f"{files[change.path][0]} {blob}\t{change.path}\0"))
    git.run("read-tree", head, env=_settings(SETTINGS))
    git.run("update-index", "-z", "--index-info", stdin=b"".join(entries), env=_settings(SETTINGS))
    identity = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in BOT.items()}
    commit = git.run("commit-tree", git.text("write-tree"), "-p", head, stdin=message.encode(), env=identity)
    return commit.decode().strip()


def _environment(runner: Runner) -> dict[str, str]:
    """The header goes only to the runner's own server. The empty one first clears any that the checkout left."""
    header, secret = f"http.{runner.server}/.extraheader", base64.b64encode(f"x-access-token:{runner.token}".encode())
    access = [("credential.helper", ""), (header, ""), (header, f"Authorization: Basic {secret.decode()}")]
    return _settings([*SETTINGS, *(access if runner.token else ())])


def _settings(settings: Sequence[tuple[str, str]]) -> dict[str, str]:
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for number, (key, value) in enumerate(settings, first):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables
