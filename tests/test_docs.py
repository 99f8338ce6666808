"""The manual's commands run, and its links lead somewhere."""

import re
import shlex

import pytest

from tests.tools import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md")), CHECKOUT / "rules/README.md"]


def commands(page):
    blocks = re.findall(r"^```(?:sh|console)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [
        shlex.split(line, comments=True)
        for block in blocks
        for line in re.findall(r"^(?:\$ )?clinic (.*)", block, re.M)
    ]


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_the_commands_that_a_page_shows_run(repo, home, page):
    """There is no key here, so one that needs a model must stop and say so."""
    repo.commit({"src/app.py": "x = 1\n", "cart.py": "y = 2\n"})
    if "ci-ledgers" in page.read_text():
        repo.write({"cart.py": "import json\n"}).clinic("fix")
        repo.write({"ci-ledgers/ledger.ndjson": repo.read(".git/clinic/ledger.ndjson")})
    (logs := home / ".claude/projects").mkdir(parents=True)
    (logs / "log.jsonl").write_text('{"model": "claude-opus-5-6", "inputTokens": 9, "outputTokens": 9}\n')
    for words in commands(page):
        words = [word.replace("pytest", "echo").replace("~", str(home)) for word in words]
        done = repo.clinic(*words, stdin="y\n")
        assert done.returncode == 0 or re.search("ANTHROPIC_API_KEY|Claude Code", done.stderr), (
            words,
            done.stderr,
        )


def test_links_lead_to_a_file_and_a_heading():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
            assert not anchor or anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], (
                page.name,
                anchor,
            )
