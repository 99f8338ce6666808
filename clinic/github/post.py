"""Everything that is written to a pull request: the commit or the suggestions, then the one comment."""

from collections.abc import Callable
from functools import partial

from clinic.errors import ClinicError
from clinic.github import remote, suggestions
from clinic.github.api import Data, Head, Pull, Refused, persist
from clinic.github.receipt import Receipt
from clinic.github.result import folder_key
from clinic.github.tally import Tally
from clinic.report.markdown import headline
from clinic.workspace.git import Git

COMMENT_BYTES = 65_000  # GitHub takes 65,536 characters.
REVIEW = "clinic verified these fixes together. Its comment on this pull request has any that lie outside the diff."


class Post:
    def __init__(self, receipt: Receipt, number: int, mode: str, checkout: Git | None) -> None:
        self.receipt, self.mode, self.checkout = receipt, mode, checkout
        self.runner = receipt.runner
        self.pull = Pull(self.runner, number)
        self.marker = f"<!-- clinic:{folder_key(receipt.result.folder)} -->"
        self.standing: list[suggestions.Suggestion] = []

    def run(self) -> None:
        receipt, head = self.receipt, persist(self.pull.head)
        if self.runner.relays:
            self._require_origin(head)
            receipt.notes.append("This comes from the pull request's own run, so read a fix before you apply it.")
        if head.commit != receipt.result.head:
            receipt.notes.append("The branch moved during this run, so the next run's receipt replaces this one.")
            if receipt.report.eob.spend and not self.runner.relays:
                persist(self._record_spend)
            return
        if receipt.rest and self.mode == "commit":
            self._push(head)
        if head.open and self.mode != "check":
            if receipt.rest:
                self._attempt(self._suggest, "The suggestions went into the patch")
            if not receipt.report.faults:  # Or a fix may only have gone unchecked.
                self._attempt(self._withdraw, "Earlier suggestions may no longer hold, and were not withdrawn")
        try:
            persist(self._comment)
        except Refused as refusal:
            if refusal.status != 422:
                raise
            persist(partial(self._comment, brief=True))

    def _attempt(self, action: Callable[[], None], otherwise: str) -> None:
        """The receipt is still worth posting where a review is refused."""
        try:
            persist(action)
        except Refused as refusal:
            if refusal.status in (401, 429):
                raise
            self.receipt.notes.append(f"{otherwise}, as {refusal.message}.")

    def _require_origin(self, head: Head) -> None:
        """The artifact names a pull request, but only the event can vouch for it."""
        field = self.runner.field
        named = self.receipt.result.head, head.repository, head.branch, "pull_request"
        keys = "head_sha", "head_repository.full_name", "head_branch", "event"
        if named != tuple(field(f"workflow_run.{key}") for key in keys):
            raise ClinicError("the artifact is not for the pull request that its run checked")

    def _push(self, head: Head) -> None:
        receipt, report = self.receipt, self.receipt.report
        try:
            if self.runner.relays or head.repository.lower() != self.runner.repository.lower():
                raise ClinicError("clinic pushes only from a run on one of this repository's own branches")
            if report.faults or not head.open:
                raise ClinicError("the check is incomplete" if report.faults else "the pull request is closed")
            why = f"Fixed locally: {report.eob.fixed_locally}. Fixed by a model: {report.eob.fixed_by_model}."
            receipt.mark_pushed(
                remote.push_fixes(self.runner, self.checkout, head.commit, head.branch, receipt.rest, why)
            )
        except ClinicError as error:
            cure = " Pushing needs `contents: write`." if "403" in error.message else ""
            receipt.notes.append(f"The fixes are offered, not pushed.{cure} Cause: {error.message}")

    def _suggest(self) -> None:
        result, patches, posted = self.receipt.result, self.pull.patches(), self._posted()
        # If the new ones are refused, the patch must still leave out those that already stand.
        self._follow(suggestions.plan(result.changes, patches, posted, 0))
        plan = suggestions.plan(result.changes, patches, posted, suggestions.MOST - len(self.standing))
        if plan.new:
            report = self.receipt.report
            self.pull.review(result.head, REVIEW, [one.as_comment(report, self.marker) for one in plan.new])
        self._follow(plan)

    def _follow(self, plan: suggestions.Plan) -> None:
        self.standing = plan.standing + plan.new
        self.receipt.rest, self.receipt.suggested = plan.rest, len(self.standing)

    def _withdraw(self) -> None:
        """A push elsewhere in a file can make a suggestion wrong, and GitHub would go on offering it."""
        for id, body in suggestions.withdrawals(self._posted(), self.standing):
            self.pull.edit_review_comment(id, body)

    def _posted(self) -> list[Data]:
        posted = self.pull.review_comments(suggestions.MARKER)
        return [one for one in posted if one["body"].splitlines()[1:2] == [self.marker]]

    def _comment(self, brief: bool = False) -> None:
        receipt, result, report = self.receipt, self.receipt.result, self.receipt.report
        earlier = next(iter(self.pull.comments(self.marker)), None)
        if not (earlier or report.findings or report.faults or report.eob.spend):
            return
        tally = Tally.of(earlier["body"] if earlier else "")
        tally.add_spend(result, report)
        tally.add_fixes(result, report, lambda path: self.pull.file(path, result.head))
        receipt.total = tally.total
        hidden = f"{self.marker}\n{tally.line}\n\n"
        self.pull.write_comment(
            hidden + receipt.text(0 if brief else COMMENT_BYTES - len(hidden), brief=brief), earlier
        )

    def _record_spend(self) -> None:
        """A stale run leaves the receipt alone, but what it paid still counts."""
        earlier = next(iter(self.pull.comments(self.marker)), None)
        tally = Tally.of(earlier["body"] if earlier else "")
        tally.add_spend(self.receipt.result, self.receipt.report)
        stale = f"**clinic:** the branch moved during a run ({headline(self.receipt.report)[-2]})."
        shown = earlier["body"].replace("\r\n", "\n").partition("\n\n")[2] if earlier else stale
        self.pull.write_comment(f"{self.marker}\n{tally.line}\n\n{shown}", earlier)
