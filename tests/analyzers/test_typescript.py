import json

import pytest

from clinic.session import open_session
from clinic.workspace.project import open_project
from tests.repo import COMPILER_OPTIONS


def config(**more):
    return {"compilerOptions": COMPILER_OPTIONS | more.pop("options", {}), **more}


def faults(repo, *arguments):
    report = repo.json("scan", *arguments)
    assert (report["exit"], report["findings"]) == (2, [])
    return json.dumps(report["faults"])


@pytest.mark.parametrize("version", [5, 6, 7])
def test_a_solution_with_references_aliases_and_every_kind_of_file(repo, version):
    app = {"jsx": "preserve", "checkJs": True, "allowJs": True, "paths": {"@/*": ["./app/*"]}}
    repo.typescript(version).commit(
        {
            "tsconfig.json": '// A solution.\n{"files": [], "references": [{"path": "./tsconfig.app.json"},],}',
            "tsconfig.app.json": config(options=app, include=["app"]),
            "app/env.d.ts": "declare const VERSION: number;\n",
            "app/a.ts": "\ufeffexport const s = '\u2028';\r\nexport const t = '😀é', a: string = VERSION;".encode(),
            "app/latin.ts": b"/* \xe9\xe9\x80 */ export const b: string = 2;\n",
            "app/view.tsx": "import { a } from '@/a';\nimport '../extra/used';\nexport const n: number = a;\n",
            "app/plain.js": "/** @type {string} */\nexport const s = 1;\n",
            "app/torn.ts": "export const = ;\n",
            "extra/used.ts": "export const u: string = 1;\n",
            "extra/unused.ts": "export const u: string = 1;\n",
            "packages/p/tsconfig.json": config(options={"paths": {"@/*": ["./src/*"]}}, include=["src"]),
            "packages/p/src/one.ts": "export function one(): number { return 1; }\n",
            "packages/p/src/two.ts": "import { one } from '@/one';\nexport const two: number = one();\n",
        }
    )
    report = repo.json("scan")
    places = {(f["file"], f["line"], f["col"]) for f in report["findings"] if f["file"] != "app/torn.ts"}
    assert places == {
        ("app/a.ts", 2, 24),
        ("app/latin.ts", 1, 24),
        ("app/view.tsx", 3, 14),
        ("app/plain.js", 2, 14),
        ("extra/used.ts", 1, 14),
    }
    assert any(finding["kind"] == "syntax" for finding in report["findings"])
    assert "extra/unused.ts" in report["notes"][0]
    repo.write({"packages/p/src/one.ts": "export function one(): string { return ''; }\n"})
    assert repo.found("--since", "HEAD") == ["packages/p/src/two.ts:2 TS2322"]
    assert repo.git("status", "--short") == "M packages/p/src/one.ts"


@pytest.mark.parametrize("version", [5, 7])
def test_the_navigator_answers_about_edits_in_memory(repo, version):
    repo.typescript(version).commit(
        {"src/a.ts": "export function area(side: number) { return { side }; }\n", "src/b.ts": ""}
    )
    text = "import { area } from './a';\nexport const s = '😀' + area(1).side;\n"
    with open_session(open_project([repo.root])) as checker:
        snapshot = checker.workspace.worktree.with_files({"src/b.ts": text.encode()})
        navigator = checker.navigator("src/b.ts")
        assert [(at.path, at.start) for at in navigator.definitions(snapshot, "src/b.ts", text.rindex("area"))] == [
            ("src/a.ts", 16)
        ]
        assert "side: number" in navigator.hover(snapshot, "src/b.ts", text.rindex("side"))
        assert [symbol.name for symbol in navigator.completions(snapshot, "src/b.ts", text.rindex("side"))] == ["side"]
        snapshot = snapshot.with_files({"src/b.ts": b"export const s = area(1);\n"})
        [missing] = checker.check(snapshot).findings
        [[edit]] = navigator.import_fixes(snapshot, missing)
        assert "./a" in edit.text


def test_workspace_packages_resolve_into_the_index(repo):
    repo.typescript().write({"lib/package.json": {"name": "@own/lib"}, "lib/index.ts": "export const one = 1;\n"})
    repo.write({"lib/tsconfig.json": config(), "src/a.ts": "export { one } from '@own/lib';\n"})
    (repo.root / "node_modules/@own").mkdir()
    (repo.root / "node_modules/@own/lib").symlink_to("../../lib")
    repo.commit().write({"src/a.ts": "export { two } from '@own/lib/two';\n"}).git("add", "-A")
    repo.write({"lib/two.ts": "export const two = 2;\n"})
    assert repo.found("--staged") == ["src/a.ts:1 TS2307"]
    repo.git("reset", "-q", "--hard")
    repo.write({"lib/index.ts": "export const other = 1;\n"})
    assert repo.found("--since", "HEAD") == ["src/a.ts:1 TS2305"]


def test_messages_do_not_depend_on_the_checkout(repo):
    repo.typescript().write(
        {"node_modules/bare/index.js": "", "src/a.ts": "import bare from 'bare';\nbare();\n"}
    ).commit()
    repo.write({"src/b.ts": "const global = 1;\n"}).git("add", "-A")
    assert repo.found("--staged") == []
    [finding] = repo.json("scan", "src/a.ts")["findings"]
    assert "'node_modules/bare/index.js'" in finding["message"]


def test_components_are_named_as_not_covered(repo):
    repo.typescript().write(
        {"src/App.vue": "<template/>", "src/a.ts": "import App from './App.vue';\nexport { App };\n"}
    )
    report = repo.json("scan")
    assert (report["exit"], report["notes"]) == (0, ["Not covered: src/App.vue."])


def test_set_up_faults_are_never_clean_and_never_findings(repo):
    repo.write({"src/a.ts": "import { x } from 'left-pad';\nexport const y = x;\n", "ok.py": "x = 1\n"})
    assert "no tsconfig.json" in faults(repo)
    repo.write({"tsconfig.json": config()})
    assert "npm install" in faults(repo)
    repo.typescript().write({"package.json": {"dependencies": {"left-pad": "1"}}})
    assert "left-pad is in package.json but not in node_modules" in faults(repo)
    for broken, cause in [
        ('{"compilerOptions": ', "not valid JSON"),
        (config(include=["nothing"]), "covers no file"),
        (config(options={"strictt": True}), "strictt"),
        (config(extends="./absent.json"), "absent.json"),
        ({"files": [], "references": [{"path": "./absent"}]}, "absent/tsconfig.json"),
    ]:
        repo.write({"tsconfig.json": broken})
        assert cause in faults(repo, "src", "ok.py")


def test_tsserver_reports_a_broken_config(repo):
    repo.typescript(5, strictt=True).write({"src/a.ts": "export {};\n"})
    assert "strictt" in faults(repo)


@pytest.mark.parametrize(
    ("script", "cause"), [("throw Error('boom')", "boom"), ("setInterval(() => {}, 99)", "no answer")]
)
def test_a_server_that_crashes_or_hangs(repo, script, cause):
    repo.write(
        {
            "node_modules/typescript/package.json": {"version": "5.9.3"},
            "node_modules/typescript/lib/tsserver.js": script,
        }
    )
    repo.write(
        {"tsconfig.json": config(), "a.ts": "export {};\n", "clinic.toml": f"timeout = {1 if cause != 'boom' else 60}"}
    )
    assert cause in faults(repo)


def test_twenty_thousand_errors_all_arrive(repo):
    repo.typescript().write(
        {f"src/a{n}.ts": "export {};\n" + "(1 as number) satisfies string;\n" * 1000 for n in range(20)}
    )
    with open_session(open_project([repo.root])) as checker:
        assert len(checker.check(checker.workspace.worktree).findings) == 20_000


@pytest.mark.parametrize("version", [5, 7])
def test_a_file_is_judged_by_every_project_beside_its_own_and_by_one_that_imports_it(repo, version):
    repo.typescript(version).write(
        {
            "web/tsconfig.json": {"files": [], "references": [{"path": "./app.json"}, {"path": "./node.json"}]},
            "web/app.json": config(options={"lib": ["es2022", "dom"]}, include=["src"]),
            "web/node.json": config(include=["server"]),
            "web/src/size.ts": "export const size = window.length;\n",
            "web/server/main.ts": "export * from '../src/size';\nexport * from '../../ui/index';\n",
            "ui/index.ts": "export const ui = nope;\n",
            "src/a.ts": "export {};\n",
        }
    )
    assert repo.found("ui", "web/src") == ["ui/index.ts:1 TS2304", "web/src/size.ts:1 TS2304"]


def test_a_missing_global_type_is_found_when_one_file_is_checked(repo):
    options = COMPILER_OPTIONS | {"lib": ["es2022"]}
    files = {f"src/m{n}.ts": "export {};\n" for n in range(40)}
    repo.typescript(7).commit(files | {"tsconfig.json": {"compilerOptions": options}, "src/m7.ts": "export { no };\n"})
    assert repo.found() == ["src/m7.ts:1 TS2304"]
    repo.write({"src/m0.ts": "using file = null;\nexport {};\n"}).git("add", "-A")
    assert "Disposable" in repo.clinic("scan", "--staged").stdout


def test_an_example_that_is_not_installed_stops_only_a_change_to_itself(repo):
    files = {"package.json": {"dependencies": {"left-pad": "1"}}, "tsconfig.json": config()}
    files["src/a.ts"] = "export { x } from 'left-pad';\n"
    repo.typescript().commit({"src/a.ts": "export {};\n"} | {f"examples/one/{name}": files[name] for name in files})
    report = repo.write({"package.json": {"name": "renamed"}}).json("scan", "--since", "HEAD")
    assert report["exit"] == 0
    assert "not installed: examples/one/src/a.ts" in report["notes"][0]
    repo.write({"examples/one/src/a.ts": files["src/a.ts"] + "nope;\n"})
    report = repo.json("scan", "--since", "HEAD")
    assert report["exit"] == 2 and "examples/one/package.json" in report["faults"][0]["cure"]
