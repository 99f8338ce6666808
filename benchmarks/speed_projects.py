"""The projects that `speed.py` measures: published packages turned into git repositories, and generated ones."""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

BIN = Path(sys.executable).parent
OPTIONS = {"strict": True, "noEmit": True, "skipLibCheck": True, "target": "es2022", "lib": ["esnext", "dom"]}
OPTIONS |= {"module": "esnext", "moduleResolution": "bundler", "types": ["node"]}
RUFF = (
    '[project]\nname = "subject"\nrequires-python = ">=3.11"\n[tool.ruff.lint]\nselect = ["E9", "F63", "F7", "F82"]\n'
)


@dataclass(frozen=True)
class Subject:
    package: str
    leaf: str
    hub: str  # A file that much of the project imports.
    compiler: str = ""  # Empty for Python.
    needs: tuple[str, ...] = ()


SUBJECTS = {
    "immer": Subject("immer@10.1.3", "src/plugins/mapset.ts", "src/utils/common.ts", "7.1.2"),
    "rxjs": Subject(
        "rxjs@7.8.2", "src/internal/operators/pairwise.ts", "src/internal/Observable.ts", "5.9.3", ("tslib",)
    ),
    "zod": Subject("zod@4.6.7", "src/v4/locales/fr.ts", "src/v4/core/util.ts", "7.1.2"),
    "effect": Subject(
        "effect@3.22.6", "src/Trie.ts", "src/Function.ts", "7.1.2", ("fast-check@3", "@standard-schema/spec")
    ),
    "click": Subject("click==8.3.0", "click/testing.py", "click/utils.py"),
    "aiohttp": Subject("aiohttp==3.14.5", "aiohttp/test_utils.py", "aiohttp/helpers.py"),
    "django": Subject("django==5.2.20", "django/contrib/humanize/apps.py", "django/utils/functional.py"),
}


def sh(root, *command):
    return subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout


def commit(root):
    sh(root, "git", "add", "-A")
    identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
    sh(root, "git", *identity, "commit", "-qm", "Change", "--allow-empty", "--no-verify")


def start_repository(root):
    (root / ".gitignore").write_text("node_modules/\n.venv/\n*.so\n__pycache__/\n.ruff_cache/\n")
    sh(root, "git", "init", "-q")
    commit(root)
    sh(root, "git", "tag", "published")


def prepare(folder, name):
    """The project as published, with its own analyzers' settings."""
    root, subject = folder / name, SUBJECTS[name]
    if not (root / ".git").exists():
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir(parents=True)
        (_from_npm if subject.compiler else _from_pypi)(root, name, subject)
        start_repository(root)
    sh(root, "git", "reset", "-q", "--hard", "published")
    sh(root, "git", "clean", "-qfd")
    return root


def _from_npm(root, name, subject):
    (root / "package.json").write_text('{"type": "module"}')
    packages = (subject.package, f"typescript@{subject.compiler}", "@types/node@26", *subject.needs)
    sh(root, "npm", "install", "--ignore-scripts", "--no-save", *packages)
    left_out = shutil.ignore_patterns("tests", "benchmarks", "*.json")
    shutil.copytree(root / "node_modules" / name / "src", root / "src", ignore=left_out)
    shutil.rmtree(root / "node_modules" / name)
    (root / "tsconfig.json").write_text(json.dumps({"compilerOptions": OPTIONS, "include": ["src"]}))


def _from_pypi(root, name, subject):
    sh(root, BIN / "uv", "venv", "-q", "-p", sys.executable)
    sh(root, BIN / "uv", "pip", "install", "-q", "-p", ".venv", "--link-mode=copy", subject.package)
    shutil.move(next(root.glob(f".venv/lib/*/site-packages/{name}")), root)
    (root / "pyproject.toml").write_text(RUFF)


def generated(folder, files, faults):
    """A Python package in which each module imports an earlier one, and the first `faults` lack an import."""
    root = folder / f"generated-{files}-{faults}"
    shutil.rmtree(root, ignore_errors=True)
    (root / "pkg").mkdir(parents=True)
    for n in range(files):
        head = f"from pkg.m{n // 2} import f{n // 2}_0\n" if n else "f0_0 = len\n"
        body = "".join(f"\n\ndef f{n}_{k}(x: str) -> int:\n    return f{n // 2}_0(x) + {k}\n" for k in range(not n, 12))
        (root / f"pkg/m{n}.py").write_text(head + body + "\n\nprint(json.dumps(1))\n" * (n < faults))
    (root / "pkg/__init__.py").touch()
    start_repository(root)
    return root
