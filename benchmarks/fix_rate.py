"""How many mistakes `clinic fix` repairs in published packages, and how many of its changes are wrong.

    python -m benchmarks.fix_rate [PACKAGE…] [--seeds N] [--show]

Each file that starts clean gets one mistake. The published file is the right answer.
"""

import argparse
import difflib
import posixpath
import random
import re
import shutil
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.fix_rate_faults import IMPORTS, MAKERS, File, assignment_lost
from clinic.code import syntax
from clinic.fixers.python.outline import scan
from clinic.records import Edit
from clinic.source import splice
from tests import tools
from tests.repo import Repo

PYPI = {"httpx": "httpx[cli,http2,socks]==0.28.1", "starlette": "starlette[full]==0.47.3", "jinja2": "jinja2==3.1.6"}
NPM = {"immer": "immer@10.1.3", "@tanstack/table-core": "@tanstack/table-core@8.21.3"}
OUTCOMES = ("restored", "other module", "declined", "unnoticed", "wrong")


def install(name, folder):
    """A repository of the package's source, and the environment to run clinic in."""
    repo, env = Repo(folder / "project"), {"CLINIC_WORKER": "0", "XDG_CACHE_HOME": str(folder / "cache")}
    if name in PYPI:
        environment = tools.pypi(PYPI[name])
        shutil.copytree(next(environment.glob(f"**/site-packages/{name}")), repo.root / name)
        return repo.commit(), env | {"VIRTUAL_ENV": str(environment)}
    packages = tools.npm(NPM[name], "@types/node@26")
    shutil.copytree(packages / name / "src", repo.root / "src")
    repo.typescript(lib=["esnext", "dom"], types=["node"], noUnusedLocals=True).link_packages(packages)
    return repo.commit(), env


def make_mistakes(repo, paths, dice):
    """The kinds take turns, so that a rare one is not crowded out."""
    made, waiting = {}, dice.sample(MAKERS, len(MAKERS))
    for path in dice.sample(paths, len(paths)):
        file = File(path, repo.read(path), dice)
        for maker in waiting:
            texts = [text for edit in maker(file) if (text := splice(file.text, [edit])) != file.text]
            if texts:
                made[path] = maker, file.text, dice.choice(texts)
                repo.write({path: made[path][2].encode()})
                waiting = [*(other for other in waiting if other is not maker), maker]
                break
    return made


def essence(path, text):
    """The code without its imports and spacing, and the module that each imported name comes from."""
    statements = syntax.parse(path, text).find_all(any=[{"kind": kind} for kind in IMPORTS[: 1 + path.endswith(".py")]])
    code = "".join(splice(text, [Edit(path, *syntax.span(node), "") for node in statements]).split())
    if path.endswith(".py"):
        return code, {one.bound: _absolute(path, one.module) for one in scan(text).imports}
    sources = ((node, node.field("source").text()[1:-1]) for node in statements if node.field("source"))
    return code, {
        name.text(): posixpath.normpath(f"{path}/../{re.sub(r'(/index)?([.][jt]s)?$', '', source)}")
        for node, source in sources
        for name in node.find_all(kind="identifier")
    }


def _absolute(path, module):
    name = module.lstrip(".")
    level = len(module) - len(name)
    return ".".join([*path.split("/")[:-level], name]).strip(".")


def outcome(path, published, broken, now, noticed):
    if now == broken:
        return "declined" if noticed else "unnoticed"
    (code, imports), (wanted_code, wanted) = essence(path, now), essence(path, published)
    if code != wanted_code or imports.keys() != wanted.keys():
        return "wrong"
    return "restored" if imports == wanted else "other module"


def measure(name, seeds, table, show):
    with tempfile.TemporaryDirectory() as folder:
        repo, env = install(name, Path(folder))
        unclean = {finding["file"] for finding in repo.json("scan", env=env)["findings"]}
        paths = sorted({*repo.git("ls-files", "*.py", "*.ts", ":!*.d.ts", ":!*/__init__.py").split("\n")} - unclean)
        for seed in seeds:
            made = make_mistakes(repo, paths, random.Random(f"{name} {seed}"))
            repo.git("commit", "-qam", "Break")  # So that the last commit does not hold the answers.
            noticed = {finding["file"] for finding in repo.json("fix", *made, env=env)["findings"]}
            for path, (maker, published, broken) in made.items():
                result = outcome(path, published, broken, repo.read(path), path in noticed)
                table["Python" if name in PYPI else "TypeScript"][maker][result] += 1
                if show and result not in (("declined", "unnoticed") if maker is assignment_lost else ("restored",)):
                    lines = difflib.unified_diff(published.split("\n"), repo.read(path).split("\n"), n=0, lineterm="")
                    print(f"{result}: {maker.__name__} in {name} {path}, seed {seed}", *list(lines)[3:9], sep="\n    ")
            repo.git("reset", "-q", "--hard", "HEAD~")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("packages", nargs="*", metavar="PACKAGE", help=", ".join([*PYPI, *NPM]))
    parser.add_argument("--seeds", type=int, default=3, help="how many times to break each package")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="print each miss")
    options = parser.parse_args()
    if unknown := set(options.packages) - {*PYPI, *NPM}:
        parser.error(f"unknown package {min(unknown)}")
    table = defaultdict(lambda: {maker: Counter() for maker in MAKERS})
    for name in options.packages or [*PYPI, *NPM]:
        measure(name, range(options.first_seed, options.first_seed + options.seeds), table, options.show)
    for language, rows in table.items():
        print(f"\n{language:20}", *(f"{name:>12}" for name in OUTCOMES))
        for maker, row in rows.items():
            print(f"{maker.__name__.replace('_', ' '):20}", *(f"{row[name]:12}" for name in OUTCOMES))
        every = sum(rows.values(), Counter())
        fixable = every - rows[assignment_lost]
        reported = fixable.total() - fixable["unnoticed"]
        changes = every["restored"] + every["other module"] + every["wrong"]
        print(
            f"Restored {fixable['restored']} of {reported} reported mistakes; {fixable['unnoticed']} went unreported."
        )
        print(f"Wrong: {every['wrong']} of {changes} changes.")


if __name__ == "__main__":
    main()
