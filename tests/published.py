"""This repository as users get it: by a git URL."""

from tests.repo import Repo
from tests.tools import CHECKOUT


def publish(folder):
    """A repository that holds the checkout as it is now, uncommitted edits included. Returns its URL and commit."""
    copy = Repo(folder)
    copy.git(f"--work-tree={CHECKOUT}", "add", "-A")
    copy.git("commit", "-q", "-m", "Publish")
    return (folder / ".git").as_uri(), copy.git("rev-parse", "HEAD")
