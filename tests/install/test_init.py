import json
import os
import stat
import sys

import pytest
from ruamel.yaml import YAML

from clinic import cli
from clinic.install import githook, precommit, workflow
from clinic.install.origin import Origin
from clinic.workspace.project import open_project
from tests import claude_code, tools

CONFIG = ".pre-commit-config.yaml"
BROKEN = "def home():\n    return Path.home()\n"
USUAL = """\
# Hooks, with a café.
ci: {skip: [slow]}  # Too slow.
exclude: &fixtures ^tests/data/
repos:   # In order.
  # Formatting.
  - repo: https://example.com/format
    rev: "v1.0"   # Frozen.
    hooks:
      - &format
        id: format
        exclude: *fixtures

      - <<: *format
        args: [ --check ]
fail_fast: yes
"""
LAYOUTS = {
    "usual": USUAL,
    "windows": "\ufeff" + USUAL.replace("\n", "\r\n"),
    "wide": "---\nrepos:\n-   repo: meta\n    hooks:\n    -   id: identity\n...",
    "bare dash": "repos: &all\n  -\n    repo: meta\n    hooks: [{id: identity}]",
    "empty list": "repos: []  # None yet.\nfail_fast: true",
    "no value": "repos:",
    "no key": "# Nothing yet.",
    "flow": '{"repos": [\n  {"repo": "meta", "hooks": [{"id": "identity"}]}\n]}\n',
}


@pytest.fixture
def clinic(repo, monkeypatch, capsys):
    """The command line, in this process. It gives the status and all that was printed."""
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("PATH", f"{tools.BIN}{os.pathsep}{os.environ['PATH']}")
    return lambda *arguments: (cli.main(arguments), "".join(capsys.readouterr()))


def everything(*roots):
    paths = (path for root in roots for path in root.rglob("*") if not {"clinic", ".cache"} & {*path.parts[-5:-1]})
    own = (path for path in paths if path.name not in ("clinic", ".cache"))
    return {path: (path.is_file() and path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) for path in own}


def from_git_url(monkeypatch, url="https://github.com/someone/fork.git"):
    for module in ("precommit", "workflow", "parts"):
        monkeypatch.setattr(f"clinic.install.{module}.origin", lambda: Origin(url, "1234e5"))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_config_gains_one_entry_and_undo_restores_every_byte(repo, clinic, layout):
    before = repo.write({CONFIG: LAYOUTS[layout].encode()}).read(CONFIG)
    assert clinic("init", "--yes")[0] == 0
    after = repo.read(CONFIG)
    old, new = (YAML(typ="safe").load(text) or {} for text in (before, after))
    assert new == old | {"repos": [{"repo": "local", "hooks": [precommit.LOCAL]}, *(old.get("repos") or ())]}
    remaining = iter(after)
    assert all(character in remaining for character in before.replace("[]", "").replace(":   #", ":#"))
    assert after.count("\r\n") in (0, after.count("\n"))
    assert "already set up" in clinic("init", "--yes")[1]
    assert clinic("undo")[0] == 0 and repo.read(CONFIG) == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"repos: [", "not valid YAML"),
        (b"- repo: meta", "needs `repos`"),
        (b"all: &all [{repo: meta}]\nrepos: *all", "id: clinic"),
        ("repos: []".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_config_that_it_cannot_edit_stays_and_the_rest_is_done(repo, clinic, content, cause):
    status, output = repo.write({CONFIG: content, "AGENTS.md": ""}) and clinic("init", "--yes")
    assert status == 2 and cause in output
    assert (repo.root / CONFIG).read_bytes() == content and "clinic fix" in repo.read("AGENTS.md")


def test_it_detects_every_part_and_only_yes_writes(repo, clinic, monkeypatch):
    from_git_url(monkeypatch)
    repo.write({".github/CODEOWNERS": "", "CLAUDE.md": "", "AGENTS.md": b"# Ours\r\nBe kind", "uv.lock": ""})
    before = everything(repo.root)
    assert "+++ .github/workflows/clinic.yml" in clinic("init", "--dry-run")[1]
    assert "In AGENTS.md, add after line 2:" in clinic("init", "--manual")[1]
    assert repo.clinic("init", stdin="n\n").returncode == 1 and repo.clinic("init").returncode == 2
    assert everything(repo.root) == before
    assert clinic("init", "--yes")[0] == 0
    steps = YAML(typ="safe").load(repo.read(workflow.PATH))["jobs"]["clinic"]["steps"]
    assert steps[1:] == [{"run": "pipx run uv sync --locked"}, {"uses": "someone/fork@1234e5"}]
    assert repo.read("AGENTS.md").startswith("# Ours\r\nBe kind\r\n\r\n<!-- clinic -->\r\n")
    assert ".claude" not in repo.git("status", "--short")
    assert "already set up" in clinic("init", "--yes")[1]
    assert clinic("undo")[0] == 0 and everything(repo.root) == before
    assert clinic("undo") == (2, "clinic: there is no fix or init to take back\n")


def test_a_git_url_is_named_in_the_config(repo, clinic, monkeypatch):
    from_git_url(monkeypatch, "ssh://git@example.com:2222/clinic.git")
    assert "does not call the hook runner yet" in clinic("init", "pre-commit", "--yes")[1]
    [entry] = YAML(typ="safe").load(repo.read(CONFIG))["repos"]
    assert entry == {"repo": "ssh://git@example.com:2222/clinic.git", "rev": "1234e5", "hooks": [{"id": "clinic"}]}


@pytest.mark.parametrize("runner", ["git", "git with a script", "husky", "pre-commit"])
def test_the_first_commit_is_repaired(repo, clinic, runner):
    script = {"git with a script": ".git/hooks/pre-commit", "husky": ".husky/pre-commit"}.get(runner)
    if runner == "husky":
        repo.write({".husky/_/pre-commit": "#!/bin/sh\nsh -e .husky/pre-commit\n", script: "touch .git/ran\n"})
        (repo.root / ".husky/_/pre-commit").chmod(0o755)
        repo.git("config", "core.hooksPath", ".husky/_")
    elif script:
        repo.write({script: "#!/usr/bin/env bash\nexec touch .git/ran\n"})
        (repo.root / script).chmod(0o750)
    elif runner == "pre-commit":
        repo.write({CONFIG: "repos: []\n"}).run("pre-commit", "install")
    assert repo.clinic("init", stdin="y\n").returncode == 0
    repo.commit().write({"a.py": BROKEN}).git("add", "a.py")
    assert repo.run("git", "commit", "-m", "Add").returncode == 1
    repo.git("commit", "-am", "Add")
    assert "import Path" in repo.git("show", "HEAD:a.py") and (repo.root / ".git/ran").exists() == bool(script)


def test_hooks_that_are_not_its_to_edit_get_an_instruction(repo, clinic, home):
    repo.write({".git/hooks/pre-commit": "#!/usr/bin/env python3\n"})
    assert "not a shell script" in clinic("init", "--yes")[1]
    repo.git("config", "core.hooksPath", str(home / "hooks"))
    assert "serves other repositories" in clinic("init", "--yes")[1] and not (home / "hooks").exists()
    assert "does not edit lefthook.yml" in (repo.write({"lefthook.yml": ""}) and clinic("init", "--yes")[1])


def test_undo_takes_the_later_first_and_keeps_later_edits(repo, clinic):
    clinic("init", "agents", "--yes")
    repo.write({"a.py": BROKEN, "b.py": BROKEN}).clinic("fix")
    fixed = repo.read("a.py")
    repo.write({"b.py": fixed + "x = 1\n"})
    status, output = clinic("undo")
    assert status == 2 and "b.py changed after the last fix" in output and repo.read("a.py") == fixed
    repo.write({"b.py": BROKEN})
    assert clinic("undo", "--dry-run")[0] == 0 and repo.read("a.py") == fixed
    assert clinic("undo") == (0, "Took back the last fix.\n  restored  a.py\n") and repo.read("a.py") == BROKEN
    assert clinic("undo", "fix")[0] == 2
    assert clinic("undo") == (0, "Took back the last init.\n  removed   AGENTS.md\n")


def test_token_clinics_routing_and_rules_are_converted(repo, clinic, home):
    def rule(pattern):
        cases = {"positive": ["alert(x)"], "negative": ["let y = 1"]}
        return {"language": "TypeScript", "message": "No", "rule": {"pattern": pattern}, "fixtures": cases}

    config = home / ".config/clinic/config.toml"
    config.parent.mkdir(parents=True)
    config.write_text(own := '[model]  # Mine.\ntop = "claude-opus-5-5"\n')
    routing = {"mechanical": "claude-haiku-4-5", "semantic": "openai/gpt-4o", "architectural": "claude-opus-4-8"}
    files = {"routing": routing, "rules/no-alert": rule("alert($A)"), "rules/all": rule("$F($A)"), "rules/torn": "{"}
    repo.typescript().write({f".tokenclinic/{name}.json": content for name, content in files.items()})
    repo.write({"src/a.ts": "declare function alert(n: number): void;\nalert(1);\nexport {};\n"})
    status, output = clinic("init", "tokenclinic", "--yes")
    assert status == 2 and "torn.json was not converted" in output and "all goes to quarantine" in output
    assert config.read_text() == own.replace("top", 'cheap = "claude-haiku-4-5"\nmid = "openrouter:openai/gpt-4o"\ntop')
    assert [finding["rule"] for finding in repo.json("scan")["findings"]] == ["no-alert"]
    assert "Nothing was changed" in clinic("init", "tokenclinic", "--yes")[1]
    assert clinic("undo")[0] == 0 and config.read_text() == own and not (repo.root / ".clinic").exists()


def test_routing_is_installed_only_where_claude_code_honours_it(repo, home):
    def init(part, **env):
        env["PATH"] = os.pathsep.join(map(str, [claude_code.executable().parent, tools.BIN, os.environ["PATH"]]))
        return claude_code.isolated([sys.executable, "-m", "clinic", "init", part, "-y"], repo.root, home, env)

    refused = init("effort-routing", CLAUDE_CODE_EFFORT_LEVEL="high")
    assert refused.returncode == 2 and "Unset CLAUDE_CODE_EFFORT_LEVEL" in refused.stderr
    assert not (repo.root / ".claude").exists()
    repo.write({".claude/settings.local.json": '{\n\t"theme": "é"\n}'})
    assert init("model-routing").returncode == 0
    assert repo.read(".claude/settings.local.json").startswith('{\n\t"theme": "é",\n')
    (home / ".claude.json").write_text(json.dumps({"projects": {str(repo.root): {"hasTrustDialogAccepted": True}}}))
    loaded = json.dumps(claude_code.run(repo.root, home, "Hello", {}).requests[0])
    assert "clinic:preflight" in loaded and "clinic-model:mechanical" in loaded and "clinic-effort" not in loaded


def test_a_hook_whose_clinic_has_moved_is_a_gap_that_init_mends(repo, clinic):
    clinic("init", "--yes")
    written = repo.read(hook := ".git/hooks/pre-commit")
    repo.write({hook: "#!/bin/sh\n'/old place/bin/clinic' fix --staged || exit\n"})
    assert "is gone" in githook.installed(open_project())[1]
    assert clinic("init", "--yes")[0] == 0 and repo.read(hook) == written
    (repo.root / hook).chmod(0o644)
    assert "chmod +x" in githook.installed(open_project())[1]
