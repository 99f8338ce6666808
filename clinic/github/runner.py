"""What a GitHub Actions runner tells a step, and what the step tells it back."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clinic.errors import ClinicError


@dataclass(frozen=True)
class Runner:
    event: str
    payload: dict[str, Any]
    repository: str  # OWNER/NAME.
    server: str
    api: str
    token: str

    @classmethod
    def find(cls) -> Runner:
        get = os.environ.get
        for name in ("GITHUB_EVENT_NAME", "GITHUB_EVENT_PATH", "GITHUB_REPOSITORY"):
            if not get(name):
                cure = "Outside GitHub Actions, run `clinic scan --since main`."
                raise ClinicError(f"`clinic ci` needs a runner's variables, and {name} is not set", cure)
        if get("GITHUB_EVENT_NAME") == "pull_request_target":
            message = "pull_request_target would run a stranger's code beside a write token and your secrets"
            raise ClinicError(message, "Use `on: pull_request`, and the `workflow_run` recipe for forks.")
        try:
            payload = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
        except ValueError as error:
            raise ClinicError(f"the file at GITHUB_EVENT_PATH is not JSON: {error}") from None
        return cls(
            event=os.environ["GITHUB_EVENT_NAME"],
            payload=payload,
            repository=os.environ["GITHUB_REPOSITORY"],
            server=(get("GITHUB_SERVER_URL") or "https://github.com").rstrip("/"),
            api=(get("GITHUB_API_URL") or "https://api.github.com").rstrip("/"),
            token=get("GITHUB_TOKEN", "").strip(),
        )

    def field(self, path: str) -> Any:
        """A value of the event by its dotted path, or None."""
        value: Any = self.payload
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    @property
    def pull(self) -> int | None:
        number: int | None = self.field("pull_request.number")
        return number

    @property
    def from_fork(self) -> bool:
        """Also where the fork has since been deleted."""
        source = self.field("pull_request.head.repo.full_name") or ""
        return self.pull is not None and source.lower() != self.repository.lower()

    @property
    def read_only(self) -> bool:
        """Whether GitHub usually withholds write access and secrets from this run."""
        return self.from_fork or os.environ.get("GITHUB_ACTOR") == "dependabot[bot]"

    @property
    def relays(self) -> bool:
        """Whether this run posts for another, whose artifact a stranger may have written."""
        return self.event == "workflow_run"

    @property
    def url(self) -> str:
        return f"{self.server}/{self.repository}"

    @property
    def run_url(self) -> str:
        run = self.field("workflow_run.id") if self.relays else os.environ.get("GITHUB_RUN_ID")
        return f"{self.url}/actions/runs/{run}" if run else ""


def set_outputs(values: Mapping[str, object]) -> None:
    end = os.urandom(16).hex()
    texts = {name: str(value) for name, value in values.items()}
    lines = (f"{name}<<{end}\n{text}\n{end}\n" if "\n" in text else f"{name}={text}\n" for name, text in texts.items())
    _append("GITHUB_OUTPUT", "".join(lines))


def add_summary(text: str) -> None:
    _append("GITHUB_STEP_SUMMARY", text)


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with open(path, "ab") as file:
            file.write(text.encode())
