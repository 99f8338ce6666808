"""How far an edit is followed. `test_checker.py` shows that it is never too little; this, that it stops."""

import pytest

from clinic.code.reach import affected
from clinic.workspace.project import open_project
from clinic.workspace.workspace import Workspace

FILES = {
    "tsconfig.json": '{"include": ["*.ts"]}',
    "other/tsconfig.json": "{}",
    "other/apart.ts": "export {};\n",
    "lib.ts": "const own = 1;\nconst seen = 1;\nexport function f(): number { return own; }\nexport { seen };\n",
    "use.ts": "import { f } from './lib.js';\nexport const n = f() + mentioned;\n",
    "whole.ts": "import * as lib from './lib';\nexport { lib };\n",
    "far.ts": "export * from './use';\n",
    "apart.ts": "export {};\n",
    "lib.py": "class A:\n    def f(self) -> int:\n        return 1\n\n    def g(self) -> None:\n        self.x = 2\n",
    "use.py": "from lib import A, mentioned\n",
    "apart.py": "import os\n",
}
TS_IMPORTERS = {"use.ts", "whole.ts", "far.ts"}


@pytest.mark.parametrize(
    ("path", "old", "new", "reached"),
    [
        ("lib.ts", "return own", "// A note.\nreturn 2", set()),
        ("lib.ts", "own = 1", "own = 2", set()),
        ("lib.ts", "seen = 1", "seen = ''", TS_IMPORTERS),
        ("lib.ts", "const own", "export const fresh = 1;\nconst own", {"whole.ts"}),
        ("lib.ts", "const own", "export const mentioned = 1;\nconst own", TS_IMPORTERS),
        ("lib.ts", "const own", "declare global { var x: 1 }\nconst own", TS_IMPORTERS | {"apart.ts"}),
        ("lib.py", "return 1", "return 2", set()),
        ("lib.py", "self.x", "self.y", {"use.py"}),
        ("lib.py", "class A", "fresh = 1\nclass A", set()),
        ("lib.py", "class A", "mentioned = 1\nclass A", {"use.py"}),
    ],
)
def test_an_edit_reaches_only_what_can_see_it(repo, path, old, new, reached):
    workspace = Workspace(open_project([repo.write(FILES).root]))
    edited = workspace.worktree.with_files({path: FILES[path].replace(old, new).encode()})
    found = affected(workspace, workspace.worktree.files, edited, "python" if ".py" in path else "typescript")
    assert found - {path, ".gitignore"} == reached
