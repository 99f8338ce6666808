"""A scratch project that tests drive as a user would."""

import json
import os
import subprocess
import sys
from textwrap import dedent

from tests import tools

COMPILER_OPTIONS = {
    "strict": True,
    "noEmit": True,
    "noUnusedLocals": True,
    "skipLibCheck": True,
    "target": "es2022",
    "module": "esnext",
    "moduleResolution": "bundler",
    "lib": ["es2022"],
    "types": [],
}


class Repo:
    def __init__(self, root, git=True):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        if git:
            self.git("init", "-q", "-b", "main")
            self.write({".gitignore": "node_modules\n.venv\n__pycache__\n"})

    def write(self, files):
        """Text is dedented, bytes are written as they are, and a dict becomes JSON."""
        for name, content in files.items():
            if isinstance(content, dict):
                content = json.dumps(content)
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
        return self

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def git(self, *arguments):
        done = self.run("git", *arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self, files=None):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--no-verify", "--allow-empty", "-m", "Change")
        return self

    def typescript(self, version=7, **options):
        """Install a compiler and a tsconfig that covers `src`. Version 7 starts ten times faster than 5 and 6."""
        self.link_packages(tools.npm(tools.TYPESCRIPT[version]))
        tsconfig = {"compilerOptions": COMPILER_OPTIONS | options, "include": ["src"]}
        return self.write({"package.json": {"type": "module"}, "tsconfig.json": tsconfig})

    def link_packages(self, installed):
        (self.root / "node_modules").mkdir(exist_ok=True)
        for package in installed.iterdir():
            if not (link := self.root / "node_modules" / package.name).exists():
                link.symlink_to(package)

    def run(self, *command, cwd=".", env=None, stdin=""):
        env = os.environ | (env or {})
        return subprocess.run(
            command, cwd=self.root / cwd, env=env, input=stdin, capture_output=True, text=True, timeout=300
        )

    def clinic(self, *arguments, **options):
        done = self.run(sys.executable, "-P", "-m", "clinic", *arguments, **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def found(self, *arguments, **options):
        """`file:line rule` for each finding that `clinic scan` reports, which must meet no fault."""
        report = self.json("scan", *arguments, **options)
        assert report["exit"] == int(bool(report["findings"])), report
        return sorted(f"{finding['file']}:{finding['line']} {finding['rule']}" for finding in report["findings"])

    def state(self):
        """Every byte of the work tree and the index."""
        files = (
            path for path in self.root.rglob("*") if path.is_file() and not {".git", "node_modules"} & {*path.parts}
        )
        return {path: path.read_bytes() for path in (*files, *self.root.glob(".git/index"))}

    def json(self, *arguments, **options):
        """The JSON report of a command, with its exit status under `exit`."""
        done = self.clinic(*arguments, "--json", **options)
        assert done.stdout, done.stderr
        return json.loads(done.stdout) | {"exit": done.returncode}
