import random
import re
import subprocess

import pytest

from clinic.github.result import Change, as_patch
from clinic.github.suggestions import plan


def edited(lines, chance, rng):
    result = []
    for line in lines:
        new = rng.choice(["\n", "pass\n", f"x{rng.randrange(99)} = 1\n"])
        result += rng.choice([[], [new], [new, line], [line, new]]) if rng.random() < chance else [line]
    return result


def test_suggestions_and_patch_give_every_fix_and_the_patch_spoils_no_suggestion(repo):
    rng, base, head, fixed = random.Random(5), {}, {}, {}
    for number in range(150):
        name, end = f"f{number}.py", rng.choice(["", "", "", "last"])
        lines = [rng.choice(["\n", f"line{n} = {n}\n", f"line{n} = {n}\n"]) for n in range(rng.randrange(1, 40))]
        changed = edited(lines, 0.15, rng)
        versions = ("".join(some) + end for some in (lines, changed, edited(changed, 0.12, rng)))
        base[name], head[name], fixed[name] = (text.encode() for text in versions)
    repo.commit(base).commit(head)
    patches = dict(re.findall(r"(?ms)^\+\+\+ b/(\S+)\n(.*?)(?=^diff --git|\Z)", repo.git("diff", "HEAD^")))
    planned = plan(
        [Change(name, head[name], fixed[name]) for name in head if head[name] != fixed[name]], patches, [], 9999
    )
    assert len(planned.new) > 50 < len(planned.rest)

    def take_patch():
        subprocess.run(["git", "apply", "--whitespace=nowarn"], input=as_patch(planned.rest), cwd=repo.root, check=True)

    for one in reversed(planned.new):
        lines = repo.read(one.path).splitlines(True)
        lines[one.lines.start : one.lines.stop] = [one.new]
        repo.write({one.path: "".join(lines).encode()})
    take_patch()
    assert {name: repo.read(name).encode() for name in fixed} == fixed

    repo.write(head)
    take_patch()
    assert all(one.old in repo.read(one.path) for one in planned.new)


@pytest.mark.parametrize("line", [None, 9])
def test_a_suggestion_that_went_out_of_date_or_astray_is_not_posted_again(line):
    change, patches = Change("a.py", b"a\nb\n", b"a\nc\n"), {"a.py": "@@ -0,0 +1,2 @@"}
    (first,) = plan([change], patches, [], 30).new
    again = plan([change], patches, [{"body": f"{first.marker}\r\n", "line": line}], 30)
    assert (again.new, again.standing, again.rest) == ([], [], [change])


def test_a_line_with_a_secret_is_not_suggested():
    line = b'password = "hunter2-and-more"; %b\n'
    assert not plan([Change("a.py", line % b"a", line % b"b")], {"a.py": "@@ -0,0 +1 @@"}, [], 30).new
