"""Runs the model lane in this process, without the local lane, so that every finding reaches it."""

import os
from types import SimpleNamespace
from unittest.mock import patch

from clinic import scope
from clinic.model.lane import ModelLane
from clinic.session import open_session
from clinic.settings import user_config_path
from clinic.verify.repair import Repair
from clinic.workspace.project import open_project

PYTHON = {
    "pyproject.toml": """
        [tool.ruff.lint]
        select = ["E4", "E7", "E9", "F", "B"]

        [tool.pyrefly]
        project-includes = ["src"]
        """
}
CHEAP_ONLY = '[model]\nmid = ""\ntop = ""\n'


def configure(text):
    user_config_path().parent.mkdir(parents=True, exist_ok=True)
    user_config_path().write_text(text)


def run_lane(root, env, **options):
    project = open_project([root])
    with patch.dict(os.environ, env), open_session(project) as checker:
        lane = ModelLane(project, **options)
        repair = Repair(checker, scope.whole(checker.workspace), lambda snapshot, findings: [])
        found = repair.open
        assert not repair.survey.faults
        lane.run(repair)
    return SimpleNamespace(
        found=found,
        left=repair.open,
        text=repair.snapshot.text,
        rejected=repair.rejected,
        calls=lane.calls,
        notes="\n".join(lane.notes),
        preview=lane.preview,
    )
