"""Whatever a user's config holds, `init` adds its part and changes nothing else, or it says why it cannot."""

import json
import tomllib

import pytest
import yaml

from clinic.agent import claude
from clinic.errors import ClinicError
from clinic.install import agents, githook, precommit, tokenclinic
from clinic.install.origin import Origin
from clinic.install.plan import Plan
from clinic.settings import user_config_path
from clinic.workspace.project import open_project
from tests import mutants
from tests.install.test_init import CONFIG, LAYOUTS

ANYWHERE = ["\n", "\r\n", "\t", " ", "#", '"', "'", "é", "😀", "\u2028", "\x85", "[", "]", "{", "}", ",", "\\"]


@pytest.fixture
def edits(repo):
    """Each input that the step changes, with what it becomes. A second run must then change nothing."""
    project = open_project([repo.root])

    def run(step, path, inputs):
        found = []
        for text in inputs:
            repo.write({path: text.encode()})
            try:
                step(plan := Plan(project))
            except ClinicError:
                continue
            if path in plan.changes:
                found.append((text, plan.changes[path].new.decode()))
                repo.write({path: plan.changes[path].new})
                step(again := Plan(project))
                assert path not in again.changes, text
        assert len(found) > 10
        return found

    return run


def test_fuzz_pre_commit_config_against_the_parser_that_pre_commit_uses(edits, monkeypatch):
    monkeypatch.setattr(precommit, "origin", Origin)
    pieces = [*ANYWHERE, "- ", ": ", "? ", "|", ">", "&a ", "*a", "!!int ", "!x ", "---\n", "...\n", "repos:\n", "~"]
    pieces += ["2020-13-45", "0x_", ".nan", "<<: ", "%YAML 1.3\n"]
    for old, new in edits(precommit.add_entry, CONFIG, mutants.texts([*LAYOUTS.values()], pieces, 80)):
        try:
            before = yaml.load(old, yaml.CSafeLoader) or {}
        except yaml.YAMLError, ValueError:
            continue
        repos = [{"repo": "local", "hooks": [precommit.LOCAL]}, *(before.get("repos") or ())]
        assert yaml.load(new, yaml.CSafeLoader) == before | {"repos": repos}, old


def test_fuzz_claude_codes_settings(edits, repo):
    source = {"source": {"source": "directory", "path": "gone"}}
    settings = {"env": {"A": "é"}, "enabledPlugins": {"other@x": True}, "extraKnownMarketplaces": {"clinic": source}}
    repo.write({".gitignore": ".claude"})
    inputs = [*map(json.dumps, mutants.documents([settings], 40))]
    inputs += mutants.texts([json.dumps(settings, indent="\t")], [*ANYWHERE, "\ufeff", "1e999", "//"], 40)
    for old, new in edits(agents.plugin, claude.OWN_SETTINGS, inputs):
        before, after = json.loads(old.lstrip("\ufeff").strip() or "{}"), json.loads(new.encode())
        assert after["enabledPlugins"].pop("clinic@clinic") and after["extraKnownMarketplaces"].pop("clinic")
        before.setdefault("extraKnownMarketplaces", {}).pop("clinic", None)
        assert after == {"enabledPlugins": {}} | before, old


def test_fuzz_git_hooks(edits, repo):
    path = ".git/hooks/pre-commit"
    scripts = ["#!/bin/sh\nset -e\nexec npm test\n", "#!/usr/bin/env bash\nif a; then\n  b\nfi", "npx lint-staged\n"]
    scripts += ["#!/bin/sh", "#!/usr/bin/env python3", "#!/home/sh/node\nrun()\n"]
    (repo.write({path: ""}).root / path).chmod(0o755)
    for old, new in edits(githook.commit_hook, path, mutants.texts(scripts, [*ANYWHERE, "<<A\n", "#!", "exit\n"], 40)):
        lines = new.replace("\r\n", "\n").split("\n")
        assert new.startswith("#!") == (old.startswith("#!") or not old), old
        assert lines.pop(new.startswith("#!")).endswith("clinic fix --staged || exit"), old
        assert "\n".join(lines).rstrip() == (old or "#!/bin/sh").replace("\r\n", "\n").rstrip()
        assert not lines[0].endswith(("python3", "node")) or not new.startswith("#!"), old


def test_fuzz_the_users_config_for_token_clinics_routing(edits, repo):
    configs = [
        '[model]  # Mine.\ntop = "a"\n\n[agent]\nblock = false\n',
        'model.top = "a"\n',
        'note = """\n[model]\n"""',
    ]
    inputs = mutants.texts(configs, [*ANYWHERE, "[model.x]\n", "[[model]]\n", '["model"]\n', "model = 1\n"], 100)
    step = lambda plan: tokenclinic.set_models(plan, {"mechanical": "b"})  # noqa: E731
    for old, new in edits(step, user_config_path().as_posix(), inputs):
        before = tomllib.loads(old)
        assert tomllib.loads(new) == before | {"model": before.get("model", {}) | {"cheap": "b"}}, old
