import json
import sys

from clinic.workspace.project import open_project
from clinic.workspace.workspace import Workspace
from tests import tools

FAULTY = """
    import asyncio
    import json
    from typing import List

    try:
        import optional_extra
    except ImportError:
        optional_extra = None


    class Cart:
        def total(self, *, tax: int = 0) -> List[int]:
            return "a type error that nobody asked about"


    async def main():
        asyncio.sleep(1)
        print("😀é", nope, Cart().totl(), json.lods, Cart().total(taxx=1), optional_extra.run())
"""


def test_a_project_that_chose_nothing_hears_only_of_real_faults_and_once(repo):
    repo.write({"a.py": FAULTY})
    found = [(f["line"], f["col"], f["kind"]) for f in repo.json("scan")["findings"]]
    assert found == [
        (17, 5, "missing-await"),
        (18, 17, "undefined-name"),
        (18, 23, "missing-member"),
        (18, 38, "missing-member"),
        (18, 62, "unknown-keyword"),
    ]


def test_the_projects_own_settings_decide(repo):
    settings = "[tool.ruff]\nfix = true\nexclude = ['gen']\nlint.select = ['UP006']\n"
    settings += "[tool.pyrefly]\nproject-excludes = ['gen']\n"
    repo.write(
        {"pyproject.toml": settings, "gen/a.py": "print(nope)\n", "a.py": "from typing import List\nx: List[int] = 1\n"}
    )
    before = repo.state()
    assert repo.found() == ["a.py:2 UP006", "a.py:2 bad-assignment"]
    assert repo.state() == before


def test_a_named_file_stays_excluded(repo):
    repo.write({"ruff.toml": "exclude = ['gen']\n", "gen/a.py": "print(nope)\n"})
    report = repo.json("scan", "gen/a.py")
    assert (report["exit"], report["findings"]) == (0, [])
    assert "gen/a.py" in report["notes"][0]


def test_the_projects_own_ruff_and_packages_are_used(repo):
    (repo.root / ".venv").symlink_to(tools.pypi("ruff==0.12.0", "six==1.17.0"))
    repo.write({"ruff.toml": "required-version = '==0.12.0'\n", "a.py": "import six\n\nprint(six, nope)\n"})
    assert repo.found() == ["a.py:3 F821"]


def test_missing_dependencies_are_a_fault_and_other_fixes_still_apply(repo):
    repo.run(sys.executable, "-m", "venv", "--without-pip", ".venv")
    repo.write(
        {
            "ruff.toml": "lint.select = ['F']",
            "requirements.txt": "PyYAML>=6\n",
            "a.py": "import yaml\n\nprint(yaml, f'a')\n",
        }
    )
    report = repo.json("fix")
    assert report["exit"] == 2
    assert "depends on yaml" in report["faults"][0]["message"]
    assert [finding["rule"] for finding in report["findings"]] == ["F541"]
    assert "print(yaml, 'a')" in repo.read("a.py")


def test_broken_ruff_settings_are_a_fault(repo):
    repo.write({"ruff.toml": "lint.select = ['NOPE']\n", "a.py": "x = 1\n"})
    report = repo.json("scan")
    assert (report["exit"], "NOPE" in report["faults"][0]["message"]) == (2, True)


def test_notebooks_are_checked_by_cell(repo):
    code = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": ["# T"]},
        code | {"source": ["x = 1\n", "print(nope)"]},
    ]
    repo.write({"n.ipynb": {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}})
    [finding] = repo.json("scan")["findings"]
    assert (finding["cell"], finding["line"], finding["lane"]) == (2, 2, "manual")


def test_files_past_the_limits_are_named_and_the_rest_checked(repo):
    files = {
        "big.py": b"x = 1\n" * 900_000,
        "deep.py": "x = " + "[" * 5000 + "]" * 5000,
        "wide.py": "x = 1".encode("utf-16"),
    }
    report = repo.write(files | {"a.py": "print(nope)\n"}).json("scan")
    assert (report["exit"], len(report["findings"])) == (2, 1)
    assert all(cause in json.dumps(report["faults"]) for cause in ("big.py is larger", "deep.py nests", "UTF-16"))


def test_an_attribute_that_the_project_may_add_is_reported_only_when_a_change_removes_it(repo):
    shapes = (
        "class Base:\n    def run(self):\n        return self.step()\n\nclass Job(Base):\n    def step(self): ...\n"
    )
    other = "class Other:\n    def step(self): ...\n"
    repo.commit({"shapes.py": shapes + other, "use.py": "from shapes import Other\n\nOther().step()\n"})
    assert repo.found() == []
    repo.write({"shapes.py": shapes + other.replace("step", "walk")})
    assert repo.found("--since", "HEAD") == ["use.py:3 missing-attribute"]


def test_a_script_imports_its_own_neighbours_and_nothing_above_the_project(repo, tmp_path):
    (tmp_path / "above.py").write_text("")
    for name in ("one", "two"):
        repo.write(
            {f"{name}/util.py": f"{name} = 1\n", f"{name}/run.py": f"from util import {name}\n\nprint({name})\n"}
        )
    repo.write(
        {"pkg/__init__.py": "", "pkg/inner.py": "", "pkg/a.py": "import above\nimport inner\n\nprint(above, inner)\n"}
    )
    assert repo.found() == ["pkg/a.py:1 missing-import", "pkg/a.py:2 missing-import"]


def test_a_folder_that_the_project_puts_on_the_path_is_an_import_root(repo):
    repo.write({"tools/listed/one.py": "", "tools/named/two.py": "", "tools/neither/three.py": ""})
    repo.write(
        {
            "pytest.ini": "[pytest]\npythonpath = tools/listed snippets\n",
            "snippets/__init__.py": "from . import five\n",
            "snippets/four.py": "",
            "snippets/five.py": "import four\n\nprint(four)\n",
            "conftest.py": "import sys\nsys.path.append('tools/named')\n",
        }
    )
    repo.write({"tests/test_a.py": "import one\nimport two\nimport three\n\nprint(one, two, three)\n"})
    assert repo.found() == ["tests/test_a.py:3 missing-import"]


def test_everyday_idioms_are_no_faults_unless_the_project_chose_the_rule(repo):
    view = """
        import inspect
        from pathlib import Path

        def view(path: str, name: str):
            path = Path(path)
            return path.read_text(), name.read_text(), inspect._VAR_KEYWORD
        """
    repo.write(
        {
            "shop/__init__.py": "from .view import view\n",
            "shop/compat.py": "from urllib.parse import quote, unquote\n",
            "shop/prelude.py": "import json\n",
            "shop/use.py": "from .compat import quote\nfrom .prelude import *\n\nprint(quote, json)\n",
            "shop/made.py": "__all__ = ['copy']\nglobals()['copy'] = print\n",
            "shop/view.py": view,
        }
    )
    assert repo.found() == ["shop/compat.py:1 F401", "shop/view.py:6 missing-attribute"]
    repo.write({"ruff.toml": "lint.select = ['F401']\n"})
    assert "shop/__init__.py:1 F401" in repo.found()


def test_local_settings_that_are_imported_only_if_they_exist_are_optional(repo):
    guard = "import os\n\nif os.path.exists('site/local.py'):\n"
    repo.write({"site_/__init__.py": "", "site_/a.py": guard + "    from .local import *\n"})
    assert repo.write({"site_/b.py": guard + "    from site_ import local\n\n    print(local)\n"}).found() == []


def test_a_file_that_overflows_a_tools_stack_is_named_and_the_others_are_checked(repo):
    repo.write({"long.py": "x = " + " + ".join(["1"] * 100_000) + "\n", "a.py": "print(nope)\n", "b.py": ""})
    done = repo.clinic("scan")
    assert done.returncode == 2
    assert "long.py, or a file that it imports, nests too deeply" in done.stdout
    assert "F821" in done.stdout


def test_a_script_that_declares_its_own_dependencies_may_import_them(repo):
    script = '# /// script\n# dependencies = ["asyncpg"]\n# ///\nimport asyncpg\n\nprint(asyncpg)\n'
    assert repo.write({"load.py": script}).found() == []


def test_what_only_a_running_program_has_is_no_fault(repo):
    old = """
        import sys
        from http.cookiejar import CookieJar

        if (PY2 := sys.argv) or not PY2: pass
        if PY2:
            text = unicode
        else:
            text = str
        print(long, CookieJar()._cookies, CookieJar().cookie_list)

        def load():
            global json
            import json

        def parse():
            return json.loads("1")

        class Zone:
            def __init__(self, row):
                (self.month,  # January = 1
                 self.day) = row

        class Base:
            def when(self):
                return self.month, self.day, self.year
        """
    repo.write(
        {
            "pkg/__init__.py": "",
            "pkg/old.py": old,
            "pkg/made.py": "def kept(): ...\nglobals()['mode'] = print\n",
            "pkg/run.py": "from made import kept\n\nif __name__ == '__main__':\n    kept()\n",
            "pkg/compat.py": "try:\n    from fractions import gcd\nexcept ImportError:\n    gcd = min\ngcd()\n",
            "examples/screen.py": "import pyte\n\nprint(pyte)\n",
            "orm.py": "class Model: ...\ndef internal(): ...\n",
            "orm-stubs/__init__.pyi": "class Model: ...\n",
            "use.py": "from orm import internal, nothing\nfrom pkg.made import kept, mode\n\n"
            "print(internal, nothing, kept, mode)\n",
        }
    ).commit()
    old_faults = ["pkg/old.py:25 missing-attribute", "pkg/old.py:9 F821", "pkg/old.py:9 missing-attribute"]
    assert repo.found() == [*old_faults, "use.py:1 missing-module-attribute"]
    repo.write({"pkg/made.py": "globals()['mode'] = print\n"})
    assert "use.py:2 missing-module-attribute" in repo.found("--since", "HEAD")


def test_an_environment_that_only_ignores_itself_is_not_taken_for_generated_code(repo):
    repo.commit({"a.py": "", ".gitignore": "made/\n"})
    files = (".venv/pyvenv.cfg", ".venv/lib/site-packages/big.py", "made/b.py")
    repo.write({".venv/.gitignore": "*\n", **dict.fromkeys(files, "")})
    extras = Workspace(open_project([repo.root])).extras
    assert (extras.paths, list(extras.code((".py",)))) == ([".venv", "made"], ["made/b.py"])


def test_real_faults_beside_those_excuses_are_still_reported(repo):
    slips = """
        import asyncio
        import sys

        from made import real_functoin

        def backoff(n):
            if n > 5:
                return [30]
            return [2]

        async def fetch(n): ...

        async def retry(n):
            asyncio.sleep(backoff(n))
            reply = fetch(backoff(n))
            backoff(n).add(reply.get)

        class Loose:
            def __init__(self, name):
                setattr(self, name, real_functoin)

        class Page:
            def show(self):
                print(
                    self.heigth, sep="",
                )
                if sys.version_info >= (3, 9):
                    print(file)
        """
    repo.write({"a.py": slips, "made.py": "def real_function(): ...\nglobals()['x'] = 1\n"})
    repo.write({"pkg/__init__.py": "from . import cli\n", "pkg/utils.py": ""})
    repo.write({"pkg/cli.py": "import utils\n\nif __name__ == '__main__':\n    print(utils)\n"})
    places = sorted(found.partition(" ")[0] for found in repo.found())
    assert places == sorted([*(f"a.py:{line}" for line in (4, 14, 16, 16, 25, 28)), "pkg/cli.py:1"])


def test_the_syntax_of_3_15_is_for_projects_that_need_no_older_python(repo):
    repo.write(
        {"a.py": "print([*row for row in [[1]]])\n", "pyproject.toml": "[project]\nrequires-python = '>=3.12'\n"}
    )
    assert repo.found() == ["a.py:1 invalid-syntax"]
    assert repo.write({"pyproject.toml": "[project]\nrequires-python = '>=3.15'\n"}).found() == []
