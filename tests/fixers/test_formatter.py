import pytest

from clinic.fixers.formatter import formatting
from clinic.fixers.protocol import Context
from clinic.workspace.project import open_project
from clinic.workspace.workspace import Workspace
from tests import tools

RUFF = {"ruff.toml": "line-length = 30\n[format]\nquote-style = 'double'\n"}


def formatted(repo, files):
    """`files` maps a path to its text before and after a fix. Returns each as the formatter leaves it."""
    repo.write({path: before.encode() for path, (before, _) in files.items()})
    workspace = Workspace(open_project([repo.root]))
    fixed = workspace.worktree.with_files({path: after.encode() for path, (_, after) in files.items()})
    fixes = formatting(Context(workspace, fixed, {}, lambda _: None), workspace.worktree)
    assert not any(fix.findings for fix in fixes)
    result = fixed.apply(edit for fix in fixes for edit in fix.edits)
    return {path: result.read(path).decode() for path in files}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("a=1\nb=2\nc=3\n", "a=1\nb='x'\nc=3\n", 'a=1\nb = "x"\nc=3\n'),
        ("\ufeffa='é'\r\nb=2\r\n", "\ufeffa='é'\r\nb=3\r\n", "\ufeffa='é'\r\nb = 3\r\n"),
        (
            "a=1\nf(x)\nc=3\n",
            "a=1\nfunction(argument_one, argument_two)\nc=3\n",
            "a=1\nfunction(\n    argument_one, argument_two\n)\nc=3\n",
        ),
        ("def f():\n    pass\n", "import os\ndef f():\n    pass\n", "import os\n\n\ndef f():\n    pass\n"),
        ("import os\n\n\nx=1\n", "\n\nx=1\n", "x=1\n"),
        ("if a:\n  b()\n  c()\n", "if a:\n  b()\n  d()\n", "if a:\n  b()\n  d()\n"),
        ("x = 1\n", "x = (\n", "x = (\n"),
    ],
    ids=["neighbours", "CRLF and BOM", "wrapped", "blank lines", "a removal", "one line's indent", "broken"],
)
def test_only_edited_lines_change(repo, before, after, expected):
    assert formatted(repo.write(RUFF), {"a.py": (before, after)}) == {"a.py": expected}


def test_nothing_changes_where_no_formatter_was_chosen(repo):
    files = {"a.py": ("x = 1\n", "x=2\n"), "a.ts": ("x = 1;\n", "x=2\n")}
    repo.link_packages(tools.npm("prettier@3.10.3"))
    assert formatted(repo, files) == {"a.py": "x=2\n", "a.ts": "x=2\n"}


def test_lint_settings_choose_ruff_only_for_a_file_that_followed_it(repo):
    repo.write({"ruff.toml": "exclude = ['made.py']\n"})
    files = {"a.py": ("x = 1\n", "x=2\n"), "b.py": ("x=1\n", "x=2\n"), "made.py": ("x = 1\n", "x=2\n")}
    assert formatted(repo, files) == {"a.py": "x = 2\n", "b.py": "x=2\n", "made.py": "x=2\n"}


def test_black(repo):
    (repo.root / ".venv").symlink_to(tools.pypi("black==26.12.0"))
    repo.write({"pyproject.toml": "[tool.ruff]\n[tool.black]\nskip-string-normalization = true\nexclude = 'made'\n"})
    files = {"a.py": ("y=1\nx=1\n", "y=1\nx='a'\n"), "made/b.py": ("x = 1\n", "x=2\n")}
    assert formatted(repo, files) == {"a.py": "y=1\nx = 'a'\n", "made/b.py": "x=2\n"}


@pytest.mark.parametrize(
    ("package", "settings"),
    [
        ("prettier@3.10.3", {".prettierrc": {"singleQuote": True}, ".prettierignore": "made\n"}),
        (
            "@biomejs/biome@2.6.13",
            {
                "biome.json": {
                    "files": {"includes": ["**", "!made"]},
                    "javascript": {"formatter": {"quoteStyle": "single"}},
                }
            },
        ),
    ],
    ids=["Prettier", "Biome"],
)
def test_scripts(repo, package, settings):
    repo.write(settings).link_packages(tools.npm(package))
    files = {"src/a.ts": ("let y=1\n", 'import {x} from "./é"\nlet y=1\n'), "made/b.ts": ("x = 1;\n", "x=2\n")}
    assert formatted(repo, files) == {"src/a.ts": "import { x } from './é';\nlet y=1\n", "made/b.ts": "x=2\n"}
