"""How far an edit is followed. `test_checker.py` shows that it is never too little; this, that it stops."""

import pytest

from clinic.code.reach import affected
from clinic.workspace.project import open_project
from clinic.workspace.workspace import Workspace

FILES = {
    "tsconfig.json": '{"include": ["*.ts"]}',
    "other/tsconfig.json": "{}",
    "other/apart.ts": "export {};\n",
    "lib.ts": """const own = 1;
const seen = 1;
export function f(): number { return own; }
export function g() { return 1; }
export const odd: {
  <A>(a: A): B<A>
  <A>(a: A, b: A): B<A>
} = 0
export { seen };
export default 10;
""",
    "use.ts": "import { f, g as h } from './lib.js';\nexport const n = h() + mentioned, m: number = f();\n",
    "far.ts": "import { n } from './use';\nexport function typed(): number { return n; }\n",
    "farther.ts": "import { typed } from './far';\nexport const t = typed();\n",
    "dotted.ts": "import * as lib from './lib';\n// All of lib is here.\nlib.seen;\n",
    "barrel.ts": "export * as inner from './lib';\nexport { default as ten } from './lib';\n",
    "whole.ts": "import { inner } from './barrel';\nObject.keys(inner);\n",
    "default.ts": "import { ten } from './barrel';\nexport const eleven = ten + 1;\n",
    "apart.ts": "import './look.css';\n",
    "lib.py": """import os
class A:
    def f(self) -> int:
        return 1
    def g(self) -> None:
        self.x = 2
    def add(self) -> None:
        self.n += 4
items = []
def h():
    return 3
size = len(items)
""",
    "use.py": "from lib import A, mentioned\nb = A()\n",
    "far.py": "from use import b\n",
    "star.py": "from lib import *\n",
    "dotted.py": "import lib\nlib.h()\nlib.items\n",
    "whole.py": "import lib as module\nprint(module)\n",
    "apart.py": "import os\n",
}
TS_WHOLE, PY_WHOLE = {"barrel.ts", "whole.ts"}, {"star.py", "whole.py"}
TS_ALL = {path for path in FILES if path.endswith(".ts") and "/" not in path} - {"lib.ts"}


@pytest.mark.parametrize(
    ("path", "old", "new", "reached"),
    [
        ("lib.ts", "return own", "// A note.\nreturn 2", set()),
        ("lib.ts", "export function f", "/** @deprecated */\nexport function f", TS_ALL - {"apart.ts"}),
        ("look.css", "", "", {"apart.ts"}),
        ("notes.txt", "", "", set()),
        ("lib.ts", "own = 1", "own = 2", set()),
        ("lib.ts", "return 1", "return ''", {"use.ts", "far.ts", *TS_WHOLE}),
        ("lib.ts", "default 10", "default ''", {"default.ts", *TS_WHOLE}),
        ("lib.ts", "export function g", "export const fresh = 1;\nexport function g", TS_WHOLE),
        (
            "lib.ts",
            "export function g",
            "export const mentioned = 1;\nexport function g",
            {"use.ts", "far.ts", *TS_WHOLE},
        ),
        ("lib.ts", "b: A", "b: 1", TS_ALL - {"apart.ts"}),
        ("lib.ts", "const own", "declare global { var x: 1 }\nconst own", TS_ALL),
        ("lib.py", "return 1", "return 2", set()),
        ("lib.py", "self.x", "self.y", {"use.py", "far.py", *PY_WHOLE}),
        ("lib.py", "+= 4", "+= 4.5", {"use.py", "far.py", *PY_WHOLE}),
        ("lib.py", "return 3", "return ''", {"dotted.py", *PY_WHOLE}),
        ("lib.py", "len(items)", "items.append(1)", {"dotted.py", *PY_WHOLE}),
        ("lib.py", "class A", "fresh = 1\nclass A", {"star.py"}),
        ("lib.py", "class A", "mentioned = 1\nclass A", {"use.py", "star.py"}),
        ("lib.py", "import os", "", {"use.py", "far.py", "dotted.py", *PY_WHOLE}),
    ],
)
def test_an_edit_reaches_only_what_can_see_it(repo, path, old, new, reached):
    workspace = Workspace(open_project([repo.write(FILES).root]))
    edited = workspace.worktree.with_files({path: FILES.get(path, "").replace(old, new).encode()})
    found = affected(workspace, workspace.worktree.files, edited, "python" if ".py" in path else "typescript")
    assert found - {path, ".gitignore"} == reached
