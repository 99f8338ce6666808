"""Each file in `cases/` holds many small cases, and all of a project's cases are fixed in one run.

`## title` starts a case and `== path` one of its files. A line that starts with `-` is there only before the fix, and
one with `+` only after it. `? text` must be in the note or the candidates of a finding that is left in that file, and
`! text` says that too, of one that no model is offered. A file with neither must end up clean.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from clinic import pipeline, scope
from clinic.session import open_session
from clinic.workspace.project import open_project
from tests import tools
from tests.analyzers.external.test_linters import use
from tests.repo import Repo

LOOSE = {"types": ["node"], "noImplicitOverride": True, "checkJs": True, "allowJs": True, "jsx": "preserve"}
LOOSE |= {"paths": {"@/*": ["./src/*"]}}
STRICT = {"types": ["node"], "module": "nodenext", "moduleResolution": "nodenext", "verbatimModuleSyntax": True}
PROJECTS = {
    "loose": (LOOSE, ["imports", "names", "awaits", "types", "unused", "idioms"]),
    "strict": (STRICT, ["verbatim"]),
}
RUNS = ["loose-7", "strict-7", "loose-5", "strict-6"]
PACKAGES = {
    "node_modules/ident/package.json": {"name": "ident", "version": "1.0.0", "types": "index.d.ts"},
    "node_modules/ident/index.d.ts": "export type ID = string;\nexport declare function makeIdent(): ID;\n",
    "node_modules/pure/package.json": {"name": "pure", "version": "1.0.0", "types": "index.d.ts", "sideEffects": False},
    "node_modules/pure/index.d.ts": "export declare const purity: number;\n",
    "node_modules/untyped/package.json": {"name": "untyped", "version": "1.0.0", "main": "index.js"},
    "node_modules/untyped/index.js": "exports.thing = 1;\n",
    "package.json": {"type": "module", "dependencies": {"ident": "1", "pure": "1", "untyped": "1"}},
}


@dataclass
class File:
    before: str = ""
    after: str = ""
    notes: list = field(default_factory=list)


def read_cases(name):
    cases = {}
    for block in re.split(r"(?m)^## ", (Path(__file__).parent / "cases" / f"{name}.txt").read_text("utf-8"))[1:]:
        title, *parts = re.split(r"(?m)^== ", block)
        files = cases[f"{name}: {title.strip()}"] = {}
        for part in parts:
            path, *lines = part.rstrip("\n").split("\n")
            file = files[f"src/{path}"] = File()
            for mark, rest in ((line[:1], line[2:]) for line in lines):
                if mark in ("?", "!"):
                    file.notes.append((mark, rest))
                    continue
                file.before += f"{rest}\n" * (mark != "+")
                file.after += f"{rest}\n" * (mark != "-")
    return cases


CASES = {
    project: {title: files for name in names for title, files in read_cases(name).items()}
    for project, (_, names) in PROJECTS.items()
}
EVERY_CASE = [(run, title) for run in RUNS for title in CASES[run.partition("-")[0]]]


def build(root, project, version):
    repo = Repo(root).typescript(version, **PROJECTS[project][0])
    repo.link_packages(tools.npm("@types/node@26"))
    files = {path: file.before.encode() for case in CASES[project].values() for path, file in case.items()}
    return repo.write(PACKAGES).commit(files)


@pytest.fixture(scope="module")
def runs():
    return {}


@pytest.mark.parametrize(("run", "title"), EVERY_CASE)
def test_case(runs, tmp_path, run, title):
    project, version = run.split("-")
    if run not in runs:
        runs[run] = None
        repo = build(tmp_path, project, int(version))
        runs[run] = repo, repo.json("fix")
    assert runs[run], "the run failed in an earlier case"
    repo, report = runs[run]
    for path, file in CASES[project][title].items():
        left = [finding for finding in report["findings"] if finding["file"] == path and finding["status"] != "fixed"]
        said = [(f["lane"], f"{f['rule']} {f['message']} {f['note']} {' '.join(f['candidates'])}") for f in left]
        assert repo.read(path) == file.after, said
        assert bool(left) == bool(file.notes), said
        for mark, note in file.notes:
            assert any(note in text and (lane == "manual") == (mark == "!") for lane, text in said), said


def test_a_second_run_changes_nothing(tmp_path):
    repo = build(tmp_path, "strict", 7)
    first = repo.json("fix")
    assert not first["faults"]
    assert all(fix["reason"] and not fix["native"] for fix in first["fixes"])
    assert repo.json("fix")["written"] == []


def test_crlf_a_bom_and_wide_characters_stay(repo):
    before = (
        '\ufeffimport {\n  a,\n  b,\n} from "./lib";\nconst title = "😀é";\nexport const n = ["😀", b, c, tilte];\n'
    )
    after = before.replace("  a,\n  b,\n", "  b,\n  c,\n").replace("tilte", "title")
    repo.typescript().write({"src/lib.ts": "export const a = 1, b = 2;\nexport const c = 3;\n"})
    repo.commit({"src/use.ts": before.replace("\n", "\r\n").encode()})
    assert repo.json("fix")["exit"] == 0
    assert repo.read("src/use.ts") == after.replace("\n", "\r\n")


def test_missing_types_for_node_name_the_cure(repo):
    repo.typescript().commit({"src/a.ts": 'import { join } from "node:path";\nexport const p = join(process.cwd());\n'})
    findings = repo.json("scan")["findings"]
    assert len(findings) == 2
    assert all(f["lane"] == "manual" and "npm install --save-dev @types/node" in f["note"] for f in findings)


def test_an_import_that_only_a_linter_calls_unused(repo):
    used_in_comment = 'import { Shape } from "./lib.js";\n/** @type {Shape} */\nexport let shape;\n'
    use(repo, "eslint").write({"eslint.config.mjs": "export default [{rules: {'no-unused-vars': 'error'}}];"})
    repo.write({"lib.js": "export class Shape {}\nexport const one = 1;\n", "typed.js": used_in_comment})
    repo.commit({"plain.js": 'import { one, Shape } from "./lib.js";\nexport const two = one + 1;\n'})
    repo.json("fix")
    assert repo.read("plain.js") == 'import { one } from "./lib.js";\nexport const two = one + 1;\n'
    assert repo.read("typed.js") == used_in_comment


def test_between_an_agents_edits_nothing_is_removed_or_renamed(repo, monkeypatch):
    kept = {
        "src/a.ts": 'import { total } from "./lib";\nexport {};\n',
        "src/b.ts": "export const f = (count: 1) => cuont;\n",
    }
    repo.typescript().commit(
        {"src/lib.ts": "export const total = 1;\n", "src/c.ts": "export const n = total;\n", **kept}
    )
    monkeypatch.chdir(repo.root)
    with open_session(open_project([]), writing=True) as checker:
        pipeline.run(checker, scope.whole(checker.workspace), write=True, in_progress=True)
    assert {path: repo.read(path) for path in kept} == kept
    assert repo.read("src/c.ts").startswith('import { total } from "./lib";\n')


def test_old_findings_beside_a_new_one_stay(repo):
    lib = "export const a = 1, b = 2, c = 3;\nexport const first = 4;\nexport const second = 5;\n"
    old = {"src/unused.ts": 'import { a, b, c } from "./lib";\nexport const n = b + c;\n'}
    repo.typescript().commit({"src/lib.ts": lib, "src/missing.ts": "export const m = first;\n", **old})
    repo.write({"src/unused.ts": old["src/unused.ts"].replace("b + c", "c")})
    repo.write({"src/missing.ts": "export const m = first;\nexport const k = second;\n"})
    assert repo.json("fix", "--since", "HEAD")["exit"] == 0
    assert repo.read("src/unused.ts").startswith("import { a, c } from")
    assert repo.read("src/missing.ts").startswith("import { second } from")
