"""Which commit a run checks, and against which. A base is fetched or refused, never guessed."""

import os
import re
from dataclasses import dataclass

from clinic.errors import ClinicError
from clinic.github import remote
from clinic.github.runner import Runner
from clinic.workspace.git import Git

DEEPEN = "Give the job `contents: read`, or check out with `fetch-depth: 0`."
DEFAULT_BRANCH = "refs/clinic/default-branch"


@dataclass(frozen=True)
class Span:
    label: str
    tested: str  # What is checked out. For a pull request that is usually its merge with the base branch.
    head: str  # What its author sees, and where fixes go.
    base: str | None  # None where every finding counts.


def find_span(runner: Runner, git: Git) -> Span:
    """Whatever it has to fetch stays in the clone, so a second call needs no token."""
    if not (tested := git.commit("HEAD")):
        raise ClinicError("the checkout has no commit", "Run actions/checkout before clinic.")
    span = History(runner, git).span(tested)
    if git.text("config", "--default=false", "remote.origin.promisor") == "true":
        for other in filter(None, (span.base, span.head)):
            remote.fetch_contents(runner, git, other, tested)
    return span


def _expect(tested: str, *wanted: str | None) -> None:
    if tested not in wanted:
        cure = "Leave `ref` out of actions/checkout, and make no commit before clinic runs."
        raise ClinicError(f"the checkout is at {tested[:7]}, which is not the commit that started this run", cure)


@dataclass(frozen=True)
class History:
    runner: Runner
    git: Git

    def span(self, tested: str) -> Span:
        runner = self.runner
        if runner.pull is not None:
            return self.pull_request(tested)
        if runner.event == "merge_group":
            _expect(tested, runner.field("merge_group.head_sha"))
            return Span("the merge group", tested, tested, self.commit(runner.field("merge_group.base_sha")))
        if runner.event == "push":
            return Span("the push", tested, tested, self.before_push(tested))
        return Span("the project", tested, tested, None)

    def pull_request(self, tested: str) -> Span:
        head, label = self.runner.field("pull_request.head.sha"), "this pull request"
        if tested == head:
            return Span(label, tested, head, self.fork_point(self.runner.field("pull_request.base.sha"), tested))
        # A shallow clone hides the parents from everything but the commit's own text. The event's base can trail them.
        header = self.git.text("cat-file", "commit", tested).partition("\n\n")[0]
        parents = re.findall(r"^parent (\w+)$", header, re.MULTILINE)
        if parents[1:] != [head]:
            _expect(tested, os.environ.get("GITHUB_SHA"))
            # The verdict is pinned to the event's head, so it must not come from a merge of another one.
            cure = "Push again, or give actions/checkout `ref: ${{ github.event.pull_request.head.sha }}`."
            raise ClinicError(f"GitHub's commit {tested[:7]} is not a merge of this pull request's head", cure)
        return Span(label, tested, self.commit(head), self.commit(parents[0]))

    def before_push(self, tested: str) -> str | None:
        field = self.runner.field
        if field("deleted"):
            return tested
        _expect(tested, field("after"), os.environ.get("GITHUB_SHA"))  # An annotated tag's `after` is no commit.
        created, default = set(field("before") or "") == {"0"}, f"refs/heads/{field('repository.default_branch')}"
        if field("ref") != default and (created or field("forced")):
            if not self.git.commit(DEFAULT_BRANCH):
                self._fetch("the default branch", "--unshallow", f"{default}:{DEFAULT_BRANCH}", tested)
            return self.fork_point(self.git.commit(DEFAULT_BRANCH), tested)
        return None if created else self.commit(field("before"))

    def commit(self, id: object) -> str:
        if not (isinstance(id, str) and re.fullmatch("[0-9a-f]{40,64}", id)):
            raise ClinicError(f"the {self.runner.event} event names no commit to compare with")
        if not self.git.commit(id):
            self._fetch(f"commit {id[:7]}", "--depth=1", id)
        return id

    def fork_point(self, other: object, tested: str) -> str:
        """With part of the history missing, `merge-base` can name a commit that is too old."""
        other = self.commit(other)
        if self._shallow():
            self._fetch("the branch's history", "--unshallow", other, tested)
        return self.git.merge_base(other, tested)

    def _shallow(self) -> bool:
        return self.git.text("rev-parse", "--is-shallow-repository") == "true"

    def _fetch(self, what: str, depth: str, *wanted: str) -> None:
        try:
            remote.fetch(self.runner, self.git, *[depth] * self._shallow(), "origin", *wanted)
        except ClinicError as error:
            raise ClinicError(f"{what} is not in this clone, and {error.message}", DEEPEN) from None
