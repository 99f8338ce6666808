"""Finding the base in a clone one commit deep, from a remote that wants the token."""

import pytest

from clinic.errors import ClinicError
from clinic.github.base import find_span
from clinic.github.runner import Runner
from clinic.workspace.git import Git
from tests.github.hub import TOKEN
from tests.repo import Repo

ZEROS = "0" * 40


@pytest.fixture
def commits(world):
    """`topic` leaves `main` at `fork`, and each has two commits after it."""
    names = {"root": world.push("main", {"a": "0"}), "fork": world.push("main", {"a": "1"})}
    names |= {f"main{n}": world.push("main", {"b": str(n)}) for n in (1, 2)}
    names["topic1"] = world.push("topic", {"c": "1"}, names["fork"])
    return names | {"topic2": world.push("topic", {"c": "2"})}


@pytest.fixture
def span(monkeypatch):
    def find(job, token=TOKEN):
        for name, value in (job.env | {"GITHUB_TOKEN": token}).items():
            monkeypatch.setenv(name, value)
        return find_span(Runner.find(), Git.find(job.checkout))

    return find


def test_a_merge_is_compared_with_its_first_parent_and_once_fetched_needs_no_token(world, commits, span):
    job = world.pull_request()
    hook = job.checkout / ".git/hooks/reference-transaction"
    hook.write_text("#!/bin/sh\ntouch hook-ran\n")
    hook.chmod(0o755)
    found = span(job)
    assert (found.base, found.head) == (commits["main2"], commits["topic2"])
    assert span(job, token="") == found
    assert "extraheader" not in (job.checkout / ".git/config").read_text()
    assert not (job.checkout / "hook-ran").exists()


def test_a_checkout_of_the_head_is_deepened_to_the_merge_base(world, commits, span):
    job = world.pull_request(head_only=True)
    assert span(job).base == span(job, token="").base == commits["fork"]


def test_a_filtered_checkout_gets_the_contents_that_it_lacks(world, commits, span):
    world.push("topic", {"a": "2"})
    clone = Repo((job := world.pull_request()).checkout, git=False)
    clone.git("config", "remote.origin.promisor", "true")
    clone.git("config", "remote.origin.partialclonefilter", "blob:none")
    assert clone.git("show", f"{span(job).base}:a") == "1"


def test_credentials_that_the_checkout_left_are_not_sent_twice(world, commits, span):
    job = world.pull_request()
    Repo(job.checkout, git=False).git("config", f"http.{world.hub.url}/.extraheader", "Authorization: Basic b2xk")
    assert span(job).base == commits["main2"]


def test_a_base_that_cannot_be_fetched_names_the_cure(world, commits, span):
    with pytest.raises(ClinicError) as raised:
        span(world.pull_request(), token="")
    assert "fetch-depth: 0" in raised.value.cure


def test_a_checkout_of_another_commit_is_refused(world, commits, span):
    with pytest.raises(ClinicError, match="not the commit that started this run"):
        span(world.job("pull_request", world.pull_request().event, commits["main2"], {"GITHUB_SHA": ZEROS}))


def test_a_merge_of_an_earlier_head_is_refused(world, commits, span):
    job = world.pull_request()
    job.event["pull_request"]["head"]["sha"] = world.push("topic", {"c": "3"})
    with pytest.raises(ClinicError, match="not a merge of this pull request's head"):
        span(world.job("pull_request", job.event, job.env["GITHUB_SHA"]))


def test_merge_groups_and_pushes(world, commits, span):
    group = {"merge_group": {"base_sha": commits["fork"], "head_sha": commits["topic2"]}}
    assert span(world.job("merge_group", group, commits["topic2"])).base == commits["fork"]

    def push(branch, before, after, **more):
        event = {"ref": f"refs/heads/{branch}", "before": commits.get(before, before), "after": commits[after], **more}
        return span(world.job("push", event, commits[after])).base

    assert push("main", "fork", "main2") == commits["fork"]
    assert push("topic", ZEROS, "topic2") == commits["fork"]
    assert push("topic", "e" * 40, "topic2", forced=True) == commits["fork"]
    assert push("main", ZEROS, "main2") is None
    with pytest.raises(ClinicError, match="eeeeeee is not in this clone"):
        push("main", "e" * 40, "main2", forced=True)


def test_pull_request_target_is_refused(world, span):
    with pytest.raises(ClinicError, match="write token"):
        span(world.job("pull_request_target", {}))
