"""The workflow that runs the GitHub Action."""

import re
from importlib.resources import files

from clinic import REPOSITORY
from clinic.errors import ClinicError
from clinic.install.origin import origin
from clinic.install.plan import Plan

PATH = ".github/workflows/clinic.yml"
VENV = "python3 -m venv .venv && .venv/bin/pip install"
# For each language, the first file that the project has says how its dependencies are installed.
INSTALLERS = (
    {
        "pnpm-lock.yaml": "corepack enable && pnpm install --frozen-lockfile",
        "yarn.lock": "corepack enable && yarn install --frozen-lockfile",
        "bun.lock": "npx bun install --frozen-lockfile",
        "package-lock.json": "npm ci",
        "package.json": "npm install --no-package-lock",
    },
    {
        "uv.lock": "pipx run uv sync --locked",
        "poetry.lock": "POETRY_VIRTUALENVS_IN_PROJECT=true pipx run poetry install",
        "requirements.txt": f"{VENV} -r requirements.txt",
        "setup.py": f"{VENV} -e .",
    },
)


def existing(plan: Plan) -> bool:
    own = re.escape(origin().on_github or REPOSITORY)
    runs_clinic = re.compile(rf"^[^#\n]*(uses: *['\"]?({own}|[\w.-]+/clinic)@|\bclinic ci\b)", re.MULTILINE)
    workflows = (plan.project.root / PATH).parent.glob("*.y*ml")
    return any(runs_clinic.search(path.read_text("latin-1")) for path in workflows if path.is_file())


def add(plan: Plan) -> None:
    if existing(plan):
        return
    if plan.text(PATH):
        raise ClinicError(f"{PATH} exists and does not run clinic", "Rename it, then run `clinic init workflow`.")
    text, source = files("clinic.github").joinpath("workflow.yml").read_text("utf-8"), origin()
    if source.on_github and source.commit:
        text = re.sub(rf"{re.escape(REPOSITORY)}@.*", f"{source.on_github}@{source.commit}", text)
    else:
        plan.notes.append(f"Before you push {PATH}, replace {REPOSITORY} with the repository that you got clinic from.")
    steps = "".join(f"      - run: {command}\n" for command in _installing(plan))
    plan.append(PATH, re.sub(r"# Install your project's dependencies.*\n", lambda found: found[0] + steps, text))


def _installing(plan: Plan) -> list[str]:
    root = plan.project.root
    node, python = (next((own[name] for name in own if (root / name).is_file()), "") for own in INSTALLERS)
    packaged = re.search(r"^\[project\]", plan.text("pyproject.toml"), re.MULTILINE)
    return list(filter(None, [node, python or (f"{VENV} -e ." if packaged else "")]))
