"""The verifier against real analyzers, with proposals written by hand."""

from contextlib import contextmanager

from clinic import scope
from clinic.fixers.lane import LocalLane
from clinic.records import Edit, Fix
from clinic.session import open_session
from clinic.verify.repair import Repair
from clinic.workspace.project import open_project


@contextmanager
def repairing(repo):
    with open_session(open_project([repo.root])) as checker:
        yield Repair(checker, scope.whole(checker.workspace), LocalLane(checker).tidy)


def propose(repair, path, old, new, *, line=None, answers=None):
    """Replace `old` to answer the finding in `answers`, or else the first one in the file or on its line."""
    finding = next(f for f in repair.open if f.path == (answers or path) and line in (None, f.line))
    source = repair.snapshot.source(path)
    start = source.text.index(old, source.offset(line or 1))
    return Fix((finding,), (Edit(path, start, start + len(old), new),), "test", "a proposal")


def test_forty_good_fixes_take_one_round(repo):
    repo.typescript().write({f"src/a{n}.ts": "export const a: number = '1';\n" for n in range(40)})
    with repairing(repo) as repair:
        assert repair.attempt([propose(repair, f"src/a{n}.ts", "'1'", "1") for n in range(40)]) == []
        assert (repair.open, repair.rounds) == ([], 2)


def test_bad_fixes_are_picked_out_from_among_good_ones(repo):
    text = "".join(f"export const a{n}: number = '{n}';\n" for n in range(8))
    repo.typescript().write({"src/a.ts": text, "src/b.ts": text})
    bad = {("src/a.ts", 2): "nope", ("src/a.ts", 5): "true", ("src/b.ts", 1): "(1", ("src/b.ts", 6): "\n'6'"}
    with repairing(repo) as repair:
        places = [(path, n) for path in ("src/a.ts", "src/b.ts") for n in range(8)]
        fixes = {at: propose(repair, at[0], f"'{at[1]}'", bad.get(at, str(at[1])), line=at[1] + 1) for at in places}
        rejected = repair.attempt(list(fixes.values()))
        assert {one.fix for one in rejected} == {fixes[at] for at in bad}
        assert [(finding.path, finding.line - 1) for finding in repair.open] == list(bad)


def test_a_fix_that_breaks_a_file_far_away_is_rejected(repo):
    files = {f"src/{name}.ts": f"export const {name}: number = '1';\n" for name in "abc"}
    files["src/all.ts"] = "".join(f"export * from './{name}';\n" for name in "abc")
    files["src/use.ts"] = "import { b } from './all';\nexport const n: number = b;\nexport const s: string = 1;\n"
    repo.typescript().write(files)
    with repairing(repo) as repair:
        fixes = [propose(repair, f"src/{name}.ts", "number", "string") for name in "abc"]
        [rejected] = repair.attempt([*fixes, propose(repair, "src/use.ts", "= 1", "= '1'")])
        assert (rejected.fix, "src/use.ts:2" in rejected.reason) == (fixes[1], True)
        assert [finding.path for finding in repair.open] == ["src/b.ts"]


def test_two_fixes_that_are_only_wrong_together(repo):
    repo.write(
        {"a.py": "import os\nimport os\n\nprint(os, f'a', f'b')\n", "ruff.toml": "lint.select = ['F541', 'F821']"}
    )
    with repairing(repo) as repair:
        text = repair.snapshot.text("a.py")
        fixes = [
            Fix(
                (finding,),
                (Edit("a.py", at, at + 10, ""), Edit("a.py", finding.start, finding.start + 1, "")),
                "test",
                "",
            )
            for finding, at in zip(repair.open, (0, text.index("import", 1)), strict=True)
        ]
        assert len(repair.attempt(fixes)) == 1
        assert repair.snapshot.text("a.py").count("import os") == 1


def test_what_a_syntax_error_or_an_unresolved_import_hid_is_reported_and_not_blamed(repo):
    repo.typescript().write(
        {
            "a.py": "def f(:\n    unused = 1\n    return nope\n",
            "src/lib.ts": "export const one = 1;\n",
            "src/a.ts": "import { one } from './lob';\nexport const s: string = one;\n",
        }
    )
    with repairing(repo) as repair:
        assert repair.attempt([propose(repair, "a.py", "(:", "():"), propose(repair, "src/a.ts", "lob", "lib")]) == []
        assert sorted((f.kind, f.line) for f in repair.open) == [("type", 2), ("undefined-name", 3), ("unused", 2)]


def test_a_fix_is_judged_after_its_follow_ups(repo):
    repo.write({"a.py": "a = 'b'\nprint(f'{b}')\n", "ruff.toml": "lint.select = ['F']"})
    with repairing(repo) as repair:
        assert repair.attempt([propose(repair, "a.py", "{b}", "b")]) == []
        assert repair.snapshot.text("a.py") == "a = 'b'\nprint('b')\n"
        assert [one.follow_up for one in repair.applied] == [False, True]


def test_a_fix_that_changes_no_byte_counts_for_nothing(repo):
    with repairing(repo.write({"a.py": "print(nope)\n"})) as repair:
        [rejected] = repair.attempt([propose(repair, "a.py", "nope", "nope")])
        assert (rejected.reason, repair.applied) == ("it changes nothing", [])


def test_a_finding_beyond_the_edits_reach_is_not_taken_to_be_gone(repo):
    with repairing(repo.write({"a.py": "print(nope)\n", "b.py": "x = 1\n"})) as repair:
        [rejected] = repair.attempt([propose(repair, "b.py", "x = 1", "x = nope = 1", answers="a.py")])
        assert "still reported" in rejected.reason


def test_a_generated_file_is_not_edited(repo):
    repo.write(
        {"made.py": "# AUTOGENERATED! DO NOT EDIT!\nimport os\n", "own.py": "# An id is generated.\nimport os\n"}
    )
    assert repo.json("fix")["written"] == ["own.py"]


def test_a_fix_is_tried_again_once_its_leftover_import_can_be_removed(repo):
    code = "from typing import Optional\nimport sys\n\nname: Optional[str] = str(Path(sys.prefix))\n"
    repo.commit({"ruff.toml": "target-version = 'py311'\nlint.select = ['F', 'I', 'UP']", "a.py": code})
    assert repo.clinic("fix").returncode == 0
    assert repo.read("a.py") == "import sys\nfrom pathlib import Path\n\nname: str | None = str(Path(sys.prefix))\n"
