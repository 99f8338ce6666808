"""A runner for action.yml. Its shell steps really run; the steps that use GitHub's own actions copy folders.

Starting Python takes most of a step's time. So unless a job asks for `processes`, a step's `$PYTHON` only writes down
its arguments, and clinic gets them in the test's own process, with the step's folder and environment.
"""

import base64
import contextlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

from ruamel.yaml import YAML

from clinic import cli
from tests.github.hub import NAME, NUMBER, TOKEN
from tests.repo import Repo
from tests.tools import CHECKOUT, INSTALL_ENV

ACTION = YAML(typ="safe").load(CHECKOUT / "action.yml")
STEPS = ACTION["runs"]["steps"]
INSTALLING = STEPS[: [step.get("id") for step in STEPS].index("fetch")]
NOTE_ARGUMENTS = 'note_arguments() { printf "%s\\0" "$@" > "$RUNNER_TEMP/arguments"; }\n'
OPERATORS = {"&&": " and ", "||": " or ", "!": " not ", "cancelled()": "False"}


def evaluate(expression, context):
    def python(match):
        if match[0] in OPERATORS or match[0][0] in "'!":
            return OPERATORS.get(match[0], match[0])
        value = context
        for key in match[0].split("."):
            value = value.get(key, "") if value else ""
        return repr(value)

    return eval(re.sub(r"'[^']*'|&&|\|\||!=?|cancelled\(\)|[a-z][\w.-]*", python, expression).strip())


def expand(value, context):
    return re.sub(r"\$\{\{(.*?)\}\}", lambda match: str(evaluate(match[1], context)), str(value))


@dataclass
class Run:
    """One job."""

    checkout: Path
    temp: Path
    env: dict
    event: dict
    status: int = 0
    log: str = ""
    summary: str = ""
    steps: dict = field(default_factory=dict)
    outputs: dict = field(default_factory=dict)

    @property
    def report(self):
        return json.loads(Path(self.outputs["report"]).read_bytes())


class World:
    """An author's clone, the hub that it pushes to, and the jobs that those pushes start."""

    def __init__(self, root, hub):
        self.root, self.hub, self.jobs = root, hub, 0
        self.author = Repo(root / "author")
        self.artifacts, self.cache = root / "artifacts", root / "cache"
        self.installs = {}  # The folder that was cached under each key.

    def push(self, branch, files=None, start=None):
        self.author.git("checkout", "-q", "-B", branch, *filter(None, [start or self._tip(branch)]))
        self.author.commit(files)
        self.author.git("push", "-q", "-f", str(self.hub.bare), branch)
        return self.author.git("rev-parse", "HEAD")

    def _tip(self, branch):
        return branch if self.author.git("branch", "--list", branch) else None

    def pull_request(self, head_only=False, **more):
        """The event for `topic` into `main`, checked out as GitHub's own merge of the two."""
        git = self.hub.git
        head, tree = git("rev-parse", "topic"), git("merge-tree", "--write-tree", "main", "topic")
        merge = git("commit-tree", tree, "-p", "main", "-p", "topic", "-m", "Merge")
        git("update-ref", f"refs/pull/{NUMBER}/merge", merge)
        pull = {
            "number": NUMBER,
            "head": {"sha": head, "ref": "topic", "repo": {"full_name": self.hub.source}},
            "base": {"sha": git("merge-base", "main", "topic"), "ref": "main"},
        }
        return self.job("pull_request", {"pull_request": pull}, head if head_only else merge, **more)

    def job(self, name, event, commit=None, env=None):
        """With a commit, the checkout that actions/checkout makes: one commit deep, with no credentials left."""
        self.jobs += 1
        checkout, temp = self.root / f"job{self.jobs}" / "shop", self.root / f"job{self.jobs}" / "temp"
        temp.mkdir(parents=True)
        clone = Repo(checkout, git=False)
        if commit:
            header = "Authorization: Basic " + base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
            clone.git("init", "-q")
            clone.git("remote", "add", "origin", f"{self.hub.url}/{NAME}")
            clone.git("-c", f"http.extraheader={header}", "fetch", "-q", "--depth=1", "origin", commit)
            clone.git("checkout", "-q", "--detach", commit)
        event = {"repository": {"default_branch": "main"}} | event
        (temp / "event.json").write_text(json.dumps(event))
        variables = {
            "CI": "true",
            "GITHUB_ACTIONS": "true",
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(temp / "event.json"),
            "GITHUB_REPOSITORY": NAME,
            "GITHUB_SERVER_URL": self.hub.url,
            "GITHUB_API_URL": f"{self.hub.url}/api/v3",
            "GITHUB_SHA": commit or "",
            "GITHUB_RUN_ID": str(self.jobs),
            "GITHUB_OUTPUT": str(temp / "output"),
            "GITHUB_STEP_SUMMARY": str(temp / "summary"),
            "RUNNER_TEMP": str(temp),
            "RUNNER_OS": "Linux",
            "XDG_CACHE_HOME": str(self.root / "user-cache"),
        }
        return Run(checkout, temp, variables | (env or {}), event)

    def action(self, run, only=None, install=False, processes=False, **inputs):
        """Unless it is to `install`, it uses the clinic under test. `only` names the steps to run."""
        github = {"token": TOKEN, "action_path": str(CHECKOUT), "event": run.event, "run_id": run.env["GITHUB_RUN_ID"]}
        context = {"github": github, "runner": {"temp": str(run.temp)}, "steps": run.steps, "env": run.env}
        given = {name.replace("_", "-"): value for name, value in inputs.items()}
        assert given.keys() <= ACTION["inputs"].keys()
        context["inputs"] = {name: expand(one["default"], context) for name, one in ACTION["inputs"].items()} | given
        run.steps["python"] = {"outputs": {"python-path": sys.executable}}
        run.steps["venv"] = {"outputs": {"python": sys.executable if processes else "note_arguments"}}
        run.status, run.log = 0, ""
        for step in STEPS:
            condition = step.get("if", "1").strip("${} ")
            skipped = (only and step.get("id") not in only) or (step in INSTALLING and not install)
            if not skipped and (not run.status or "cancelled()" in condition) and evaluate(condition, context):
                self._shell(run, step, context) if "run" in step else self._uses(step, context)
        summary = Path(run.env["GITHUB_STEP_SUMMARY"])
        run.summary = summary.read_text() if summary.exists() else ""
        run.outputs = {name: expand(output["value"], context) for name, output in ACTION["outputs"].items()}
        assert "Traceback" not in run.log and TOKEN not in run.log, run.log
        assert not self.hub.problems
        return run

    def _shell(self, run, step, context):
        output = Path(run.env["GITHUB_OUTPUT"])
        output.write_text("")
        Path(run.env["GITHUB_STEP_SUMMARY"]).write_text("")
        outer = INSTALL_ENV if step["id"] == "install" else os.environ
        env = {**outer, **run.env, **{name: expand(value, context) for name, value in step["env"].items()}}
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", NOTE_ARGUMENTS + step["run"]],
            cwd=expand(step.get("working-directory", run.checkout), context),
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=500,
        )
        run.status, run.log = done.returncode, run.log + done.stdout
        if env["PYTHON"] == "note_arguments" and not run.status:
            self._clinic(run, env)
        pairs = re.findall(r"(?m)^(\w+)(?:=(.*)|<<(\w+)\n((?s:.*?))\n\3)$", output.read_text())
        run.steps[step["id"]] = {"outputs": {name: line or lines for name, line, _, lines in pairs}}

    def _clinic(self, run, env):
        arguments, log = (run.temp / "arguments").read_text().split("\0")[:-1], io.StringIO()
        assert arguments[:3] == ["-I", "-m", "clinic"]
        with (
            mock.patch.dict(os.environ, env, clear=True),
            contextlib.chdir(run.checkout),
            contextlib.redirect_stdout(log),
            contextlib.redirect_stderr(log),
        ):
            run.status = cli.main(arguments[3:])
        run.log += log.getvalue()

    def _uses(self, step, context):
        name, given = (
            step["uses"].partition("@")[0],
            {key: expand(value, context) for key, value in step["with"].items()},
        )
        if name == "actions/upload-artifact":
            shutil.rmtree(target := self.artifacts / given["name"], ignore_errors=True)
            folder, _, pattern = given["path"].partition("/*")
            target.mkdir(parents=True)
            for file in Path(folder).glob(f"*{pattern}"):
                shutil.copy(file, target)
        elif name == "actions/download-artifact":
            for artifact in self.artifacts.glob(given["pattern"]):
                shutil.copytree(artifact, Path(given["path"], artifact.name))
        elif name.startswith("actions/cache/") and step in INSTALLING:
            if name.endswith("save"):
                self.installs[given["key"]] = given["path"]
            elif given["key"] in self.installs:
                Path(given["path"]).symlink_to(self.installs[given["key"]])
                context["steps"][step["id"]] = {"outputs": {"cache-hit": "true"}}
        elif name.startswith("actions/cache/"):
            for path in map(Path, given["path"].split("\n")):
                kept = self.cache / given["key"].partition("-state-")[0] / path.name
                source, target = (path, kept) if name.endswith("save") else (kept, path)
                if source.exists():
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copytree(source, target, dirs_exist_ok=True) if source.is_dir() else shutil.copy(
                        source, target
                    )

    def take_suggestions(self):
        """What "Commit suggestions" does, in the author's clone."""
        live = [one for one in map(self.hub.placed, self.hub.review_comments) if one["line"] and "```" in one["body"]]
        for comment in sorted(live, key=lambda comment: -comment["line"]):
            file = self.author.root / comment["path"]
            lines = re.findall(rb"[^\n]*\n|[^\n]+", file.read_bytes())
            text = re.search(r"(?ms)^(`{3,})suggestion\n(.*?)^\1$", comment["body"])[2]
            lines[comment["start_line"] - 1 : comment["line"]] = [text.encode()]
            file.write_bytes(b"".join(lines))

    def take_patch(self):
        """Paste the comment's command into a shell."""
        if found := re.search(r"(?ms)^(`{3,})(?:diff|sh)\n(.*?)^\1$", self.hub.receipt):
            done = self.author.run("bash", "-e", stdin=found[2])
            assert done.returncode == 0, done.stderr
