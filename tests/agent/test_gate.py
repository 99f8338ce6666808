import re

import pytest

from clinic.agent.message import LIMIT
from tests import mutants
from tests.agent.events import Agent, context

USES_PATH = "def home():\n    return Path.home()\n"
UNKNOWN = "def total():\n    return subtotal_of_everything()\n"


@pytest.fixture
def agent(repo):
    return Agent(repo.commit({"old.py": "def old():\n    return json.dumps(1)\n"}))


def test_an_edit_is_repaired_and_old_findings_are_left_alone(agent, repo):
    told = agent.edit({"old.py": repo.read("old.py") + "\n\n" + USES_PATH})
    assert told == "clinic fixed old.py: added `from pathlib import Path`"
    assert "from pathlib import Path" in repo.read("old.py") and "import json" not in repo.read("old.py")
    assert agent.stop() == {}


def test_it_is_silent_when_all_is_well(agent, repo):
    assert agent.edit({"a.py": "x = 1\n", "notes.md": "Path"}) == ""
    assert agent.shell("cat old.py") == ""
    assert agent.stop() == {}


def test_an_import_waits_for_the_edit_that_uses_it(agent, repo):
    """claude-code#14524, opencode#11359"""
    assert agent.edit({"a.py": "import os\nimport sys\n"}) == ""
    assert agent.edit({"a.py": repo.read("a.py") + "\nprint(os.sep)\n"}) == ""
    assert "import sys" in repo.read("a.py")
    answer = agent.stop()
    assert repo.read("a.py") == "import os\n\nprint(os.sep)\n"
    assert list(answer) == ["systemMessage"] and "clinic fixed a.py" in answer["systemMessage"]


def test_a_name_that_is_about_to_be_defined_is_not_guessed_at(agent, repo):
    text = "def load_user():\n    return 1\n\n\nprint(load_users())\n"
    assert "a.py:5 F821" in agent.edit({"a.py": text})
    assert repo.read("a.py") == text


def test_a_fix_that_the_agent_keeps_taking_out_stays_out(agent, repo):
    told = [agent.edit({"a.py": USES_PATH}) for _ in range(3)]
    assert ["clinic fixed" in text for text in told] == [True, True, False] and "a.py:2 F821" in told[2]
    assert list(agent.stop()) == ["systemMessage"] and repo.read("a.py") == USES_PATH


def test_a_batch_is_judged_as_a_whole(agent):
    assert agent.edit({"a.py": "from b import f\n\nf()\n", "b.py": "def f():\n    pass\n"}) == ""


def test_a_finding_that_stays_blocks_once_and_has_its_packet_once(agent, repo):
    """claude-code#2956, codex#37937"""
    assert '<file path="a.py">' in agent.edit({"a.py": UNKNOWN})
    assert agent.edit({"a.py": "x = 1\n" + UNKNOWN}) == ""
    agent.edit({"a.py": "x = 1\n"})
    assert agent.edit({"a.py": "x = 1\n" + UNKNOWN}) == ""
    first = agent.stop()
    assert first["decision"] == "block" and "a.py:3 F821" in first["reason"] and "<file" not in first["reason"]
    second = agent.stop()  # Even without stop_hook_active.
    assert list(second) == ["systemMessage"] and "a.py:3 F821" in second["systemMessage"]
    assert agent.stop() == {}
    agent.prompt = "second"
    assert agent.edit({"a.py": "x = 2\n" + UNKNOWN}) == "" and agent.stop() == {}


def test_it_does_not_block_after_another_hook_has_or_when_told_not_to(agent, home):
    agent.edit({"a.py": UNKNOWN})
    assert "decision" not in agent.stop(stop_hook_active=True)
    (home / ".config/clinic").mkdir(parents=True)
    (home / ".config/clinic/config.toml").write_text("[agent]\nblock = false\n")
    agent.edit({"b.py": UNKNOWN})
    assert list(agent.stop()) == ["systemMessage"]


def test_its_own_failure_is_told_to_the_user_once_and_never_blocks(agent, repo):
    """claude-code#2956, codex#37937"""
    agent.edit({"a.py": UNKNOWN})
    repo.write({"clinic.toml": "exclud = []\n"})
    answer = agent.stop()
    assert list(answer) == ["systemMessage"] and "Did you mean `exclude`?" in answer["systemMessage"]
    assert agent.stop() == {}


@pytest.mark.parametrize("stdin", ["", "[]", "{}", '{"hook_event_name": "PreToolUse", "tool_input": 1, "cwd": 2}'])
def test_a_bad_event_exits_0(repo, stdin):
    done = repo.clinic("hook", stdin=stdin)
    assert done.returncode == 0 and "decision" not in done.stdout


def test_what_could_not_be_checked_is_said_once_and_does_not_block(agent):
    assert "tsconfig.json" in agent.edit({"a.ts": "export const a = 1;\n"})
    assert agent.edit({"a.ts": "export const a = 2;\n"}) == ""
    assert agent.stop() == {}


def test_many_findings_stay_under_the_limit_and_hold_no_secret(agent):
    secret = "ghp_" + "a1B2c3D4" * 5
    told = agent.edit({"a.py": f'print(nope, "{secret}")\n' + "".join(f"print(zq_{n}_qz)\n" for n in range(300))})
    assert len(told) <= LIMIT and "and 292 more" in told and "<file" in told and secret not in told


def test_an_edit_by_the_shell_counts_but_the_users_own_does_not(agent, repo):
    repo.write({"mine.py": "import os\n" + USES_PATH})
    assert "clinic fixed sub/a.py" in agent.shell(f"mkdir sub && cd sub && cat > a.py <<'END'\n{USES_PATH}END\n")
    assert agent.stop() == {}
    assert repo.read("mine.py") == "import os\n" + USES_PATH


def test_a_deleted_file_shows_in_its_importers_and_a_restored_one_is_not_new(agent, repo):
    repo.commit({"pkg/__init__.py": "", "pkg/a.py": "from .b import f\n\nf()\n", "pkg/b.py": "def f():\n    pass\n"})
    assert "pkg/a.py:1" in agent.shell("rm pkg/b.py")
    repo.write({"old.py": "x = 1\n"})
    assert agent.shell("git checkout -q -- old.py pkg/b.py") == ""
    assert agent.stop() == {} and repo.git("status", "--short") == ""


def test_files_elsewhere_or_ignored_are_not_touched(agent, repo):
    assert agent.edit({"../elsewhere.py": USES_PATH, ".venv/a.py": USES_PATH}) == ""
    assert repo.read("../elsewhere.py") == repo.read(".venv/a.py") == USES_PATH


def test_the_end_of_a_turn_waits_for_subagents_and_skips_an_interrupted_turn(agent, repo):
    agent.edit({"a.py": "import os\n"}, agent_id="sub")
    assert agent.stop(background_tasks=[{"type": "subagent"}]) == {} and repo.read("a.py") == "import os\n"
    agent.prompt = "notification"
    assert "clinic fixed a.py" in agent.stop()["systemMessage"]
    agent.edit({"b.py": "import os\n", "c.py": "import os\n"})
    agent.prompt = "a question"
    assert agent.stop() == {}
    repo.write({"c.py": "import sys\n"})
    agent.prompt = "go on"
    agent.edit({"d.py": "x = 1\n"})
    agent.stop()
    assert "import" not in repo.read("b.py") and repo.read("c.py") == "import sys\n"


def test_a_call_that_the_user_refused_does_not_claim_their_own_edit(agent, repo):
    agent.send("PreToolUse", tool_name="Write", tool_input={"file_path": "a.py"})
    repo.write({"a.py": USES_PATH})
    agent.prompt = "I did it myself"
    assert agent.shell("ls") == "" and repo.read("a.py") == USES_PATH


def test_fixes_that_need_the_projects_tests_wait_for_the_end(agent, repo):
    repo.commit({"clinic.toml": '[verify]\ncommand = "echo ran >> runs"\n'})
    assert agent.edit({"a.py": USES_PATH}) == "" and not (repo.root / "runs").exists()
    assert "clinic fixed a.py" in agent.stop()["systemMessage"] and repo.read("runs") == "ran\n"


@pytest.mark.parametrize("told", [True, False])
def test_post_tool_use_alone_is_enough(agent, repo, told):
    before = "# é\ndef old():\n    return json.dumps(1)\n"
    repo.write({"é.py": ("\ufeff" + before + USES_PATH).replace("\n", "\r\n").encode()})
    call = {"tool_name": "Edit", "tool_input": {"file_path": "é.py", "old_string": "", "new_string": USES_PATH}}
    assert "clinic fixed é.py" in context(
        agent.send("PostToolUse", **call, tool_response={"originalFile": before} if told else {})
    )
    assert "import Path\r\n" in repo.read("é.py") and "import json" not in repo.read("é.py")
    assert repo.clinic("undo").returncode == 0 and "import" not in repo.read("é.py")


def test_fuzz_events(agent, repo):
    """A field of the wrong type is refused at once, and spoils nothing for the events that follow."""
    edit = {"file_path": "none.py", "old_string": "a", "new_string": "b"}
    calls = {"Edit": edit, "Bash": {"command": "cd 'a b' && sed -i s/a/b/ *.py"}}
    calls["Agent"] = {"subagent_type": "clinic-model:scoped", "prompt": "Read old.py"}
    events = [{"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": own} for tool, own in calls.items()]
    events += [{"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": edit, "tool_response": {}}]
    events += [{"hook_event_name": "UserPromptSubmit", "prompt": "Go"}, {"hook_event_name": "PostToolBatch"}]
    events += [{"hook_event_name": "Stop", "background_tasks": [{"type": "shell"}], "transcript_path": "none.jsonl"}]
    common = {"cwd": str(repo.root), "prompt_id": "p", "agent_id": "", "agent_type": "", "session_id": "s"}
    for number, event in enumerate(mutants.documents([event | common for event in events], 100)):
        answer = agent.send(event.get("hook_event_name"), *[[], [], ["model"], ["effort"]][number % 4], **event)
        assert not re.search("(Type|Attribute|Key|Index)Error", str(answer)) and "decision" not in answer, event
    assert "clinic fixed a.py" in agent.edit({"a.py": USES_PATH})
