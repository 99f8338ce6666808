import io
import random
import re
import subprocess

import pytest

from clinic.github.result import FixedFile, as_patch
from clinic.github.suggestions import plan
from tests import mutants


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
        [FixedFile(name, head[name], fixed[name]) for name in head if head[name] != fixed[name]], patches, [], 9999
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
    change, patches = FixedFile("a.py", b"a\nb\n", b"a\nc\n"), {"a.py": "@@ -0,0 +1,2 @@"}
    (first,) = plan([change], patches, [], 30).new
    again = plan([change], patches, [{"body": f"{first.marker}\r\n", "line": line}], 30)
    assert (again.new, again.standing, again.rest) == ([], [], [change])


def test_a_line_with_a_secret_is_not_suggested():
    line = b'password = "hunter2-and-more"; %b\n'
    assert not plan([FixedFile("a.py", line % b"a", line % b"b")], {"a.py": "@@ -0,0 +1 @@"}, [], 30).new


def test_fuzz_bytes_against_git_apply(repo):
    """Every suggestion can be taken as GitHub takes it, and the patch then gives the rest."""
    pieces = [
        "\r\n",
        "\r",
        "\n",
        "\ufeff",
        "\udcff",
        "\f",
        "\u2028",
        "```",
        "\\ No newline\n",
        "-- a\n",
        "@@ -1 +1 @@\n",
    ]
    made = mutants.texts(["".join(f"line{n} = {n}\n" for n in range(14))], pieces, 300)
    pairs = ([text.encode(errors="surrogateescape") for text in pair] for pair in zip(made, made, strict=True))
    changes = [FixedFile(f"f{n}.py", old, new) for n, (old, new) in enumerate(pairs) if old != new]
    whole = {one.path: f"@@ -0,0 +1,{len(io.BytesIO(one.before).readlines())} @@" for one in changes}
    planned, files = plan(changes, whole, [], 10**6), {one.path: io.BytesIO(one.before).readlines() for one in changes}
    for one in reversed(planned.new):
        files[one.path][one.lines.start : one.lines.stop] = [one.new.encode()]
    repo.write({path: b"".join(lines) for path, lines in files.items()})
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=as_patch(planned.rest), cwd=repo.root, check=True)
    assert planned.new and [one for one in changes if (repo.root / one.path).read_bytes() != one.after] == []
