"""One pull request, through GitHub's REST API."""

import base64
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any
from urllib.parse import quote

from github import Auth, Github, GithubException, RateLimitExceededException

from clinic.errors import ClinicError
from clinic.github.runner import Runner

Data = dict[str, Any]

TRIES = 3
LONGEST_WAIT = 65  # Seconds. A secondary rate limit asks for 60.
ACTIONS = "github-actions[bot]"
CURES = {
    401: "Check the `token` input.",
    403: "Give the job `pull-requests: write`.",
    404: "Give the job `pull-requests: write`.",
    429: "Run the job again later.",
}


class Refused(ClinicError):
    """`status` is 429 for any rate limit, and 0 where no answer came."""

    def __init__(self, status: int, said: str) -> None:
        answer = f"GitHub answered {status}" if status else "GitHub did not answer"
        super().__init__(f"{answer} ({said})", CURES.get(status, ""))
        self.status = status


def persist[T](action: Callable[[], T]) -> T:
    """GitHub can store a write and still answer 502, so `action` must look at what is there before it writes."""
    tries = 0
    while True:
        tries += 1
        try:
            return action()
        except GithubException as error:
            said = error.data.get("message") if isinstance(error.data, dict) else None
            limit = _limit(error)
            refusal = Refused(error.status if limit is None else 429, str(said or "no message"))
            wait = tries if error.status >= 500 else limit
        except (OSError, ValueError) as error:
            refusal, wait = Refused(0, type(error).__name__), tries
        if wait is None or wait > LONGEST_WAIT or tries == TRIES:
            raise refusal
        time.sleep(wait)


def _limit(error: GithubException) -> float | None:
    """How long a rate limit lasts, if that is what the error is."""
    headers = {name.lower(): value for name, value in (error.headers or {}).items()}
    if error.status in (403, 429):
        if headers.get("retry-after", "").isdecimal():
            return int(headers["retry-after"])
        if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
            return max(int(headers["x-ratelimit-reset"]) - time.time(), 0) + 1
    return 60 if error.status == 429 or isinstance(error, RateLimitExceededException) else None


@dataclass(frozen=True)
class Head:
    commit: str
    branch: str
    repository: str
    open: bool


class Pull:
    """Its methods make one attempt each: call them inside `persist`."""

    def __init__(self, runner: Runner, number: int) -> None:
        if not runner.token:
            raise ClinicError("GITHUB_TOKEN is not set", "Pass the job's token to the step.")
        # PyGithub's own retries would send a POST again, and sleep through any rate limit.
        self._github = Github(
            auth=Auth.Token(runner.token),
            base_url=runner.api,
            timeout=30,
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
        )
        self._repository = f"/repos/{runner.repository}"
        self._pull, self._issue = (f"{self._repository}/{kind}/{number}" for kind in ("pulls", "issues"))

    def head(self) -> Head:
        pull = self._ask("GET", self._pull)
        head = pull["head"]
        return Head(head["sha"], head["ref"], (head.get("repo") or {}).get("full_name", ""), pull["state"] == "open")

    def patches(self) -> dict[str, str]:
        """Each changed file's diff. GitHub leaves out a very large one."""
        return {file["filename"]: file.get("patch") or "" for file in self._list(f"{self._pull}/files")}

    def file(self, path: str, commit: str) -> bytes | None:
        try:
            found = self._ask("GET", f"{self._repository}/contents/{quote(path)}", parameters={"ref": commit})
        except GithubException as error:
            if error.status == 404:
                return None
            raise
        return base64.b64decode(found.get("content") or "") or None if isinstance(found, dict) else None

    def comments(self, marker: str) -> list[Data]:
        return self._own(f"{self._issue}/comments", marker)

    def review_comments(self, marker: str) -> list[Data]:
        return self._own(f"{self._pull}/comments", marker)

    def write_comment(self, body: str, earlier: Data | None) -> None:
        if not earlier:
            self._ask("POST", f"{self._issue}/comments", input={"body": body})
        elif earlier["body"].strip() != body.strip():
            self._ask("PATCH", f"{self._repository}/issues/comments/{earlier['id']}", input={"body": body})

    def review(self, commit: str, body: str, comments: Sequence[Data]) -> None:
        review = {"commit_id": commit, "body": body, "event": "COMMENT", "comments": comments}
        self._ask("POST", f"{self._pull}/reviews", input=review)

    def edit_review_comment(self, id: int, body: str) -> None:
        self._ask("PATCH", f"{self._repository}/pulls/comments/{id}", input={"body": body})

    def _own(self, path: str, marker: str) -> list[Data]:
        """Anyone can copy a marker, so the author must match too."""
        marked = [one for one in self._list(path) if (one.get("body") or "").startswith(marker) and one.get("user")]
        return [one for one in marked if one["user"]["login"] == self._login]

    @cached_property
    def _login(self) -> str:
        """`/user` answers only a person's token. For an app's, GraphQL knows the name."""
        try:
            return str(self._ask("GET", "/user")["login"])
        except GithubException as error:
            if error.status not in (403, 404) or _limit(error) is not None:
                raise
        try:
            viewer = self._github.requester.graphql_query("query { viewer { login } }", {})[1]["data"]["viewer"]
        except GithubException as error:
            if error.status >= 500 or _limit(error) is not None:
                raise
            return ACTIONS
        return f"{viewer['login'].removesuffix('[bot]')}[bot]"

    def _list(self, path: str) -> list[Data]:
        found: list[Data] = []
        for page in count(1):
            headers, items = self._request("GET", path, parameters={"per_page": 100, "page": page})
            found += items
            if 'rel="next"' not in headers.get("link", ""):
                break
        return found

    def _ask(self, verb: str, path: str, **request: Any) -> Any:
        return self._request(verb, path, **request)[1]

    def _request(self, verb: str, path: str, **request: Any) -> tuple[Data, Any]:
        return self._github.requester.requestJsonAndCheck(verb, path, **request)
