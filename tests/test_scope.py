"""Which findings belong to a change, in the states that real repositories get into."""

import shutil
import sys

import pytest

from tests.repo import COMPILER_OPTIONS, Repo

CLEAN = "def greet():\n    return 'hi'\n"
BROKEN = "def greet():\n    return nope\n"


def test_staged_judges_the_index_and_not_the_work_tree(repo):
    repo.commit({"a.py": CLEAN, "b.py": CLEAN})
    repo.write({"a.py": BROKEN}).git("add", "a.py")
    repo.write({"a.py": CLEAN, "b.py": BROKEN})
    repo.git("config", "color.diff", "always")
    repo.git("config", "diff.external", "false")
    before = repo.state()
    assert repo.found("--staged") == ["a.py:2 F821"]
    assert repo.state() == before
    assert repo.git("stash", "list") == ""


def test_imported_files_come_from_the_index_too(repo):
    repo.typescript().commit({"lib.py": "one = 1\n", "src/lib.ts": "export const one = 1;\n"})
    repo.write({"use.py": "from lib import two\n\nprint(two)\n", "src/use.ts": "export { two } from './lib';\n"})
    repo.git("add", "-A")
    repo.write({"lib.py": "two = 2\n", "src/lib.ts": "export const two = 2;\n"})
    assert repo.found("--staged") == ["src/use.ts:1 TS2305", "use.py:1 missing-module-attribute"]
    assert repo.found() == []


def test_a_file_that_was_imported_but_never_added_is_caught(repo):
    repo.typescript().commit({"src/main.ts": "export {};\n"})
    repo.write({"use.py": "import helper\n\nprint(helper)\n", "src/main.ts": "export * from './helper';\n"})
    repo.git("add", "-A")
    repo.write({"helper.py": "", "src/helper.ts": "export const one = 1;\n"})
    expected = ["src/main.ts:1 TS2307", "use.py:1 missing-import"]
    assert repo.found("--staged") == expected
    repo.git("add", "--intent-to-add", ".")
    assert repo.found("--staged") == expected
    repo.git("add", "-A")
    assert repo.found("--staged") == []


def test_an_editable_install_does_not_hide_a_forgotten_file(repo):
    repo.run(sys.executable, "-m", "venv", "--without-pip", ".venv")
    next(repo.root.glob(".venv/lib/*/site-packages")).joinpath("own.pth").write_text(str(repo.root / "lib"))
    repo.commit({"lib/shop/__init__.py": ""})
    repo.write({"run.py": "from shop.cart import total\n\nprint(total)\n"}).git("add", "-A")
    repo.write({"lib/shop/cart.py": "total = 1\n"})
    assert repo.found() == []
    assert repo.found("--staged") == ["run.py:1 missing-import"]


def test_a_change_answers_for_old_lines_and_other_files(repo):
    repo.typescript().commit(
        {
            "a.py": "import json\n\nprint(json, old)\n",
            "src/lib.ts": "export function f(n: number) { return n; }\n",
            "src/again.ts": "export * from './lib';\n",
            "src/use.ts": "import { f } from './again';\nf(1);\nexport const old: string = 1;\n",
        }
    )
    repo.write(
        {"a.py": "import json\n" + repo.read("a.py"), "src/lib.ts": "export function f(n: string) { return n; }\n"}
    )
    assert repo.found("--since", "HEAD") == ["a.py:2 F811", "src/use.ts:2 TS2345"]


def test_moved_lines_and_renamed_files_make_nothing_new(repo):
    body = "".join(f"value{n} = {n}\n" for n in range(8))
    repo.commit(
        {"a.py": body + "print(nope)\n", "b.py": BROKEN + body, "c.py": "def late():\n    return gone\n" + body}
    )
    repo.git("mv", "a.py", "renamed.py")
    repo.write({"renamed.py": body + "print(nope, 1)\n", "b.py": body + BROKEN, "c.py": body})
    repo.write({"d.py": "def late():\n    return gone\n"})
    assert repo.found("--since", "HEAD") == []
    assert repo.found("--since", "HEAD", "d.py") == []
    repo.write({"b.py": body + BROKEN + "print(nope)\n"}).git("add", "-A")
    assert repo.found("--staged") == ["b.py:11 F821"]


def test_an_old_finding_does_not_excuse_the_same_one_elsewhere(repo):
    middle = "".join(f"value{n} = {n}\n" for n in range(5))
    repo.commit({"a.py": "print(nope)\n" + middle})
    repo.write({"a.py": "print(1)\n" + middle + "total = nope + 1\n"})
    assert repo.found("--since", "HEAD") == ["a.py:7 F821"]


def test_a_change_of_settings_is_judged_everywhere(repo):
    repo.commit({"a.py": "import os, sys\n\nprint(os, sys)\n", "ruff.toml": "lint.select = ['F']\n"})
    repo.write({"ruff.toml": "lint.select = ['E401']\n"}).git("add", "-A")
    repo.write({"ruff.toml": "lint.select = ['F']\n"})
    assert repo.found("--staged") == ["a.py:1 E401"]


def test_since_uses_the_merge_base_and_untracked_files(repo):
    repo.commit({"old.py": BROKEN}).git("switch", "-qc", "topic")
    repo.commit({"a.py": "print(first)\n"}).git("switch", "-q", "main")
    repo.commit({"old.py": CLEAN}).git("switch", "-q", "topic")
    repo.write({"b.py": "print(second)\n"})
    assert repo.found("--since", "main") == ["a.py:1 F821", "b.py:1 F821"]
    assert "no commit named" in repo.clinic("scan", "--since", "absent").stderr


def test_a_shallow_clone_names_the_cure(repo, tmp_path):
    repo.commit({"a.py": CLEAN}).git("branch", "topic")
    repo.commit({"b.py": CLEAN})
    repo.git("clone", "-q", "--depth=1", "--no-single-branch", repo.root.as_uri(), str(tmp_path / "shallow"))
    done = repo.clinic("scan", "--since", "origin/topic", cwd="../shallow")
    assert (done.returncode, "fetch-depth: 0" in done.stderr) == (2, True)


def test_odd_names_before_the_first_commit_from_a_subfolder(repo):
    names = ["KO é.py", "-dash.py", "sub/[id].py", "sub/new\nline.py", "sub/.hidden/a.py"]
    repo.write(dict.fromkeys(names, "print(nope)\n''.uper()\n")).git("add", "-A")
    expected = sorted(f"{name}:{fault}" for name in names for fault in ("1 F821", "2 missing-attribute"))
    assert repo.found("--staged", cwd="sub") == expected
    assert repo.found("../KO é.py", cwd="sub") == ["KO é.py:1 F821", "KO é.py:2 missing-attribute"]


def test_outside_git_and_from_elsewhere(tmp_path, repo):
    plain = Repo(tmp_path / "plain", git=False).write({"ruff.toml": "", "pkg/a.py": "print(f'a', nope)\n"})
    assert repo.found("../plain/pkg") == ["pkg/a.py:1 F541", "pkg/a.py:1 F821"]
    assert plain.clinic("fix").returncode == 1
    assert {path.name: data for path, data in plain.state().items()} == {
        "ruff.toml": b"",
        "a.py": b"print('a', nope)\n",
    }
    assert plain.clinic("scan", "--staged").returncode == 2


def test_a_temporary_index_is_read_in_a_linked_work_tree_and_nowhere_else(repo, tmp_path):
    repo.commit({"a.py": CLEAN}).git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = Repo(tmp_path / "linked", git=False).write({"a.py": BROKEN})
    own = repo.root / ".git/worktrees/linked"
    shutil.copy(own / "index", own / "next-index-1.lock")
    env = {"GIT_INDEX_FILE": str(own / "next-index-1.lock"), "GIT_DIR": str(own)}
    linked.run("git", "add", "a.py", env=env)
    assert linked.found("--staged", env=env) == ["a.py:2 F821"]
    assert linked.found("--staged") == []
    assert linked.found("--staged", str(repo.root), env=env) == []


def test_a_merge_is_not_blamed_for_either_parent(repo):
    repo.commit({"a.py": "x = 1\n"}).git("switch", "-qc", "topic")
    repo.commit({"theirs.py": BROKEN, "a.py": "x = 2\n"}).git("switch", "-q", "main")
    repo.commit({"a.py": "x = 3\n"}).run("git", "merge", "topic")
    assert "a.py has a merge conflict" in repo.clinic("scan", "--staged").stderr
    repo.write({"a.py": "x = merged\n"}).git("add", "-A")
    assert repo.found("--staged") == ["a.py:1 F821"]


def test_sparse_checkouts_submodules_and_hidden_edits(repo, tmp_path):
    inner = Repo(tmp_path / "inner").commit({"__init__.py": "value = nope\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(inner.root), "vendor")
    repo.commit({"far/b.py": BROKEN, "near/a.py": CLEAN, "use.py": "from vendor import value\n\nprint(value)\n"})
    repo.git("sparse-checkout", "set", "near")
    repo.write({"use.py": repo.read("use.py") + "print(value, 2)\n"}).git("add", "use.py")
    repo.write({"untracked.py": ""})
    assert repo.found("--staged") == []
    repo.git("update-index", "--assume-unchanged", "near/a.py")
    repo.write({"near/a.py": BROKEN})
    assert repo.found() == ["near/a.py:2 F821"]


def test_a_break_that_comes_from_a_moved_submodule_is_new(repo, tmp_path):
    inner = Repo(tmp_path / "inner").commit({"__init__.py": "value = 1\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(inner.root), "vendor")
    repo.commit({"use.py": "from vendor import value\n\nprint(value)\n", "old.py": BROKEN})
    inner.commit({"__init__.py": "other = 1\n"})
    repo.git("-C", "vendor", "pull", "-q")
    assert repo.found("--since", "HEAD") == ["use.py:1 missing-module-attribute"]
    repo.git("add", "vendor")
    assert repo.found("--staged") == ["use.py:1 missing-module-attribute"]


def test_a_break_that_comes_from_a_rebuilt_package_is_new(repo):
    def library(name):
        return {"lib/index.ts": f"export const {name} = 1;\n", "lib/dist/index.d.ts": f"export const {name}: 1;\n"}

    repo.typescript(7).write(library("one") | {".gitignore": "node_modules\ndist\n"})
    (repo.root / "app/node_modules").mkdir(parents=True)
    (repo.root / "app/node_modules/lib").symlink_to("../../lib")
    repo.commit(
        {
            "tsconfig.json": {"compilerOptions": COMPILER_OPTIONS, "include": ["app", "lib/*.ts"]},
            "lib/package.json": {"name": "lib", "types": "dist/index.d.ts"},
            "app/package.json": {"name": "app"},
            "app/use.ts": "export { one } from 'lib';\n",
            "app/old.ts": "export const n: string = 1;\n",
        }
    )
    repo.write(library("unit")).git("add", "-A")
    assert repo.found("--staged") == ["app/use.ts:1 TS2305"]


def test_an_old_finding_stays_old_where_a_built_package_is_read_through_a_reference(repo):
    options = COMPILER_OPTIONS | {"composite": True, "noEmit": False, "outDir": "dist", "rootDir": "src"}
    project = {"compilerOptions": options, "include": ["src"]}
    repo.typescript(7).write({".gitignore": "node_modules\ndist\n"})
    (repo.root / "node_modules/lib").symlink_to("../lib")
    repo.commit(
        {
            "tsconfig.json": {"files": [], "references": [{"path": "app"}]},
            "lib/package.json": {"name": "lib", "types": "dist/index.d.ts"},
            "lib/tsconfig.json": project,
            "lib/src/index.ts": "export const one: number = 1;\n",
            "app/package.json": {"name": "app"},
            "app/tsconfig.json": project | {"references": [{"path": "../lib"}]},
            "app/src/use.ts": "import { one } from 'lib';\nexport const a: number = one, old: string = 1;\n",
        }
    )
    built = {"lib/dist/index.d.ts": "export declare const one: string;\n"}
    repo.write(built | {"lib/src/index.ts": "export const one: string = '1';\n"}).git("add", "-A")
    assert repo.found("--staged") == ["app/src/use.ts:2 TS2322"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("package.json", '{"dependencies": {"other": "^1.0.0", "lib": "^VERSION"}}'),
        ("package-lock.json", '{"packages": {\n"node_modules/lib": {\n  "version": "VERSION"}}}'),
        ("pnpm-lock.yaml", "packages:\n  lib@VERSION:\n    resolution: {}\n"),
        ("yarn.lock", 'lib@^1.0.0:\n  version "VERSION"\n'),
        ("pyproject.toml", '[project]\ndependencies = ["Lib[extra] >= VERSION"]\n'),
        ("uv.lock", '[[package]]\nname = "lib"\nversion = "VERSION"\n'),
    ],
)
def test_a_break_that_comes_from_an_upgrade_is_new(repo, path, text):
    if path.endswith(("toml", "uv.lock")):
        repo.run(sys.executable, "-m", "venv", "--without-pip", ".venv")
        repo.write({next(repo.root.glob(".venv/lib/*/site-packages")) / "lib.py": "kept = 1\n"})
        repo.write({"use.py": "from lib import gone\n\nprint(gone)\nprint('old'.uper())\n"})
    else:
        repo.typescript(7).write({"node_modules/lib/index.d.ts": "export const kept: 1;\n"})
        repo.write({"src/use.ts": "import { gone } from 'lib';\nexport const old: string = 1;\ngone;\n"})
    repo.commit({path: text.replace("VERSION", "1.0.0"), ".gitignore": "node_modules\n.venv\n"})
    repo.write({path: text.replace("VERSION", "2.0.0")})
    assert [found.partition(" ")[0][-2:] for found in repo.found("--since", "HEAD")] == [":1"]


def test_shards_split_projects_and_miss_nothing(repo):
    repo.commit(
        {f"{name}/{file}": text for name in "abc" for file, text in (("pyproject.toml", ""), (f"{name}.py", BROKEN))}
    )
    shards = [repo.found("--shard", f"{index}/2") for index in (1, 2)]
    assert all(shards)
    assert sorted(shards[0] + shards[1]) == repo.found()


def test_nothing_to_check_is_not_a_pass(repo):
    repo.commit({"notes.md": "text"})
    assert repo.clinic("scan").returncode == 2
    assert "does not exist" in repo.clinic("scan", "absent.py").stderr
    repo.write({"notes.md": "more"}).git("add", "-A")
    assert repo.clinic("scan", "--staged").returncode == 0


def test_a_change_is_followed_through_globals_generated_code_and_aliases(repo):
    repo.typescript(paths={"@lib": ["./lib"]}).commit(
        {
            ".gitignore": "node_modules\n*gen*\n",
            "src/user.ts": "export interface User { name: string }\n",
            "src/env.d.ts": "import type { User } from './user';\ndeclare global { var me: User }\n",
            "src/by_global.ts": "export const name = me.name;\n",
            "src/route.ts": "export const route = { name: 1 };\n",
            "src/tree.gen.ts": "export { route } from './route';\n",
            "src/by_output.ts": "import { route } from './tree.gen';\nexport const n = route.name;\n",
            "lib/package.json": {"types": "code/main.ts"},
            "lib/code/main.ts": "export const name = 1;\n",
            "src/by_alias.ts": "export { name } from '@lib';\n",
            "base.py": "name = 1\n",
            "gen.py": "from base import *\n",
            "use.py": "from gen import name  # noqa: F401\n",
        }
    )
    for path, expected in [
        ("src/user.ts", "src/by_global.ts:1 TS2339"),
        ("src/route.ts", "src/by_output.ts:2 TS2339"),
        ("lib/code/main.ts", "src/by_alias.ts:1 TS2305"),
        ("base.py", "use.py:1 missing-module-attribute"),
    ]:
        assert repo.write({path: repo.read(path).replace("name", "title")}).found("--since", "HEAD") == [expected]
        repo.git("checkout", ".")


def test_services_with_the_same_package_name_are_kept_apart(repo):
    files = {"pyproject.toml": "", "app/__init__.py": "", "app/db.py": "close = NAME = 1\n"}
    files["app/main.py"] = "from app.db import NAME, close\n\nprint(NAME, close)\n"
    repo.commit(
        {f"{name}/{path}": text.replace("NAME", name) for name in ("api", "web") for path, text in files.items()}
    )
    repo.write({"web/app/db.py": "web = 1\n"})
    assert repo.found() == ["web/app/main.py:1 missing-module-attribute"]


def test_an_import_inside_a_function_is_not_optional_once_the_change_breaks_it(repo):
    lazy = "def f():\n    import NAME\n    return NAME\n"
    repo.commit({"helper.py": "x = 1\n", "a.py": lazy.replace("NAME", "helper"), "b.py": lazy.replace("NAME", "extra")})
    repo.write({"b.py": "import extra\ndef f():\n    return extra\n"}).git("rm", "-q", "helper.py")
    assert repo.found("--since", "HEAD") == ["a.py:2 missing-import", "b.py:1 missing-import"]


def test_a_path_that_the_system_finds_under_another_spelling_is_checked(repo):
    """A hard link that git ignores stands in for a file system that ignores case and the form of accents."""
    repo.commit({".gitignore": "CAF*\n"}).write({"café.py": BROKEN}).git("add", "-A")
    if not (other := repo.root / "CAFE\u0301.py").exists():
        other.hardlink_to(repo.root / "café.py")
    assert repo.found("--staged", other.name) == ["café.py:2 F821"]
