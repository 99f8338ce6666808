"""Where this copy of clinic came from, so that a hook or a workflow can name the same one."""

import json
import re
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from clinic.errors import ClinicError
from clinic.workspace.git import Git


class Origin(NamedTuple):
    url: str = ""
    commit: str = ""
    checkout: bool = False  # It was installed from a folder, which may hold more than `url` does.

    @property
    def on_github(self) -> str:
        """OWNER/NAME, or nothing."""
        found = re.search(r"[/@]github\.com[:/]([\w.-]+/[\w.-]+?)(\.git)?/?$", self.url)
        return found[1] if found else ""


def origin() -> Origin:
    with suppress(metadata.PackageNotFoundError, ClinicError, ValueError, LookupError):
        record = json.loads(metadata.distribution("clinic-gate").read_text("direct_url.json") or "")
        if "vcs_info" in record:
            return Origin(record["url"], record["vcs_info"]["commit_id"])
        folder = Path(url2pathname(urlsplit(record["url"]).path)).resolve()
        if "dir_info" in record and (git := Git.find(folder)) and git.root == folder:
            return Origin(git.text("remote", "get-url", "origin"), git.commit("origin/HEAD") or "", checkout=True)
    return Origin()
