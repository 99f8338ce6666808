"""What the model lane sends and spends, against a stand-in that knows the right edit. No real model is asked.

Run it at the root of a git project whose analyzers are set up. It changes no file there.

    python benchmarks/model_cost.py --inject 40 src    break clean files with type errors
    python benchmarks/model_cost.py --right DIR src    the files are broken already, and DIR holds the right ones

The stand-in counts four characters as a token and does not think. It answers only where the packet shows the place.
"""

import argparse
import builtins
import json
import keyword
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from clinic.code.syntax import parse, span
from clinic.ledger.entries import Call
from clinic.ledger.store import Ledger
from clinic.verify.cheating.change import walk
from clinic.workspace.project import open_project
from tests.model_server import ModelServer, quoted, rewriting

FIRST = "claude-haiku-5-5"
KNOWN = {*keyword.kwlist, *dir(builtins), "self", "this", "const", "let", "new", "null", "undefined", "true", "false"}
KNOWN |= {"string", "number", "boolean", "void", "unknown", "String", "Number", "typeof", "throw", "Error", "type"}


def faults(root):
    """Each way to break a file, as (kind, start, end, text). No fixer can undo them without guessing."""
    for node in walk([root]):
        kind, parts = node.kind(), node.named_children()
        if kind in ("arguments", "argument_list") and len(parts) > 1 and all("identifier" in p.kind() for p in parts):
            yield "missing argument", span(parts[-2])[1], span(parts[-1])[1], ""
            yield "swapped arguments", span(parts[0])[0], span(parts[1])[1], f"{parts[1].text()}, {parts[0].text()}"
        if kind in ("call", "call_expression"):
            function, arguments = node.field("function"), node.field("arguments").named_children()
            if function.text() in ("str", "int", "list", "len", "String", "Number") and len(arguments) == 1:
                yield "missing conversion", *span(node), arguments[0].text()
            if function.kind() in ("attribute", "member_expression"):
                yield "invented method", *span(function.named_children()[-1]), "perform"
                if not arguments:
                    yield "missing call", *span(node), function.text()
        if kind == "optional_chain" and node.next().kind() == "property_identifier":
            yield "missing guard", *span(node), "."
        if kind == "if_statement" and re.fullmatch(r"if \(?(!\w+|\w+ is None)\)?:?[\s{]*return\b.*[\s}]*", node.text()):
            yield "missing guard", *span(node), "pass" if ":" in node.text().partition("\n")[0] else ""
        other = {"str": "int", "int": "str", "bool": "str", "string": "number", "number": "string", "boolean": "string"}
        if kind in ("type", "predefined_type") and node.text() in other:
            yield "wrong annotation", *span(node), other[node.text()]


def clinic(*arguments, env=None):
    done = subprocess.run([sys.executable, "-m", "clinic", *arguments, "--json"], capture_output=True, env=env)
    return json.loads(done.stdout or sys.exit(done.stderr.decode()))


def inject(paths, count, dice):
    """Break one site in each of some clean files, and keep the faults that raise a finding in their file."""
    unclean = {finding["file"] for finding in clinic("scan", *paths)["findings"]}
    files = sorted(file for path in paths for file in Path(path).rglob("*") if file.suffix in (".py", ".ts"))
    files = [file for file in files if file.as_posix() not in unclean]
    right, kinds, used = {}, {}, Counter()
    for file in dice.sample(files, len(files)):
        text, path = file.read_text(), file.as_posix()
        if len(right) < count and (sites := list(faults(parse(path, text)))):
            kinds[path], start, end, new = min(dice.sample(sites, len(sites)), key=lambda site: used[site[0]])
            used[kinds[path]] += 1
            right[path] = text
            file.write_text(text[:start] + new + text[end:])
    noticed = {finding["file"] for finding in clinic("scan", *paths)["findings"] if finding["lane"] == "model"}
    for path in right.keys() - noticed:
        Path(path).write_text(right.pop(path))
    return right, kinds


def sufficient(path, broken, right, seen):
    """Whether a request shows every place that the right fix changes, and every name that it adds."""
    changes = list(quoted(path, broken, right, seen.files.get(path, "")))
    added = {word for _, _, new in filter(None, changes) for word in re.findall(r"[A-Za-z_]\w*", new)}
    return all(changes) and added - KNOWN <= set(re.findall(r"\w+", seen.prompt))


def measure(right, rate, env):
    """`rate` is the share of files that the first model gets right; on the rest it fails at both its efforts."""
    broken = {path: Path(path).read_text() for path in right}
    hard = sorted(right)
    hard = set(random.Random(0).sample(hard, round(len(hard) * (1 - rate))))
    truth = rewriting({path: (broken[path], right[path]) for path in right})

    def answer(seen):
        reply = truth(seen)
        for edit in reply["edits"]:
            if seen.model == FIRST and edit["path"] in hard:
                edit["new"] = edit["old"] + "\n"
        return reply

    project = open_project()
    shutil.rmtree(project.state / "replies-1", ignore_errors=True)
    Ledger(project).path.unlink(missing_ok=True)
    with ModelServer(answer) as server:
        clinic("fix", "--model", "--budget", "5", *right, env=env | server.env)
    calls = Ledger(project).read(Call)
    asked = {path: [seen for seen in server.requests if f"  in {path}: " in seen.prompt] for path in right}
    lacking = [path for path, own in asked.items() if own and not sufficient(path, broken[path], right[path], own[0])]
    left = {finding["file"] for finding in clinic("scan", *right)["findings"]}
    for path, text in broken.items():
        Path(path).write_text(text)
    return {
        "first rung succeeds": rate,
        "faults": len(right),
        "sent to a model": sum(map(bool, asked.values())),
        "left": sorted(left),
        "packet lacked something": lacking,
        "calls": dict(Counter(call.model for call in calls)),
        "tokens": sum(call.usage.tokens for call in calls),
        "dollars": round(sum(call.cost for call in calls), 6),
        "rejections": dict(Counter(call.reason for call in calls if call.reason and rate == 1)),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--inject", type=int, metavar="N")
    source.add_argument("--right", type=Path, metavar="DIR")
    parser.add_argument("--rates", type=float, nargs="+", default=[1, 0.7, 0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work in this new folder, and leave it")
    options = parser.parse_args()
    published = options.right and options.right.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(XDG_CONFIG_HOME=scratch, XDG_CACHE_HOME=f"{scratch}/cache", CLINIC_WORKER="0")
        os.chdir(shutil.copytree(".", options.keep or f"{scratch}/project", symlinks=True))
        if published:
            files = (file for path in map(Path, options.paths) for file in (path, *path.rglob("*")) if file.is_file())
            right = {file.as_posix(): (published / file).read_text() for file in files}
            right = {path: text for path, text in right.items() if text != Path(path).read_text()}
        else:
            right, kinds = inject(options.paths, options.inject, random.Random(options.seed))
            print(json.dumps(Counter(kinds[path] for path in right)))
        env = {name: value for name, value in os.environ.items() if not name.startswith(("ANTHROPIC_", "OPENROUTER_"))}
        for rate in options.rates:
            print(json.dumps(measure(right, rate, env)), flush=True)


if __name__ == "__main__":
    main()
