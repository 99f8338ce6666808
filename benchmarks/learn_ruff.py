"""Learn from three of ruff's fixes, and let ruff judge the rewrites at every other site.

    python benchmarks/learn_ruff.py [--seed N] [--rules A,B] [--verbose]

It installs old releases of real packages, which still have what ruff would fix. For each ruff rule the sites are
shuffled, and the learner is shown three fixes in two ways:

  first shape   the first three that have one shape, as in use, where a cluster is ripe at three
  any three     the first three, whatever their shapes

A rewrite equals ruff's if Python parses both statements to the same tree. The gate runs without its replay, and the
verifier does not run, so nothing but the rule and clinic's splicing checks stands between a site and a wrong rewrite.
"""

import argparse
import ast
import json
import random
import subprocess
import sys
import warnings
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from clinic import process
from clinic.code.syntax import node_at, parse, span
from clinic.learn.drafting import candidates
from clinic.learn.examples import from_fixes
from clinic.learn.gate import judge
from clinic.learn.statements import IMPORTS
from clinic.learn.store import Example
from clinic.records import Edit, Finding, Kind
from clinic.rulebook import yaml
from clinic.rulebook.engine import nearest, scan
from clinic.rulebook.splicing import spliced
from clinic.source import Source, splice

PACKAGES = """django==1.11.29 twisted==21.7.0 sympy==1.5.1 docutils==0.16 boto==2.49.0 sphinx==4.0.3
    networkx==2.5 nltk==3.6.7 rich==10.0.0 celery==4.4.7 paramiko==2.7.2 pyparsing==2.4.7"""
# Every rule here replaces one expression or one simple statement. The list was fixed before any was measured.
RULES = """B009 B010 B011 B905 C400 C401 C402 C403 C404 C405 C408 C413 C414 C416 C417 C419 E711 E712 E713 E714 F541 F632
    FURB105 FURB110 FURB167 FURB168 G010 PIE808 PLC0208 PLR1714 PLR1722 PLR6201 PT009 RSE102 RUF005 RUF010 RUF015 SIM118
    SIM201 SIM210 SIM300 SIM910 TRY201 TRY400 UP004 UP005 UP006 UP007 UP008 UP012 UP020 UP024 UP025 UP045 YTT204"""
FEWEST_SITES, MOST_SITES = 8, 100


@dataclass
class Site:
    finding: Finding
    text: str  # Its statement alone, after the imports, which keeps each step quick.
    fixed: str


def install(folder: Path) -> None:
    if not folder.exists():
        uv = Path(sys.executable).with_name("uv")
        subprocess.run(
            [uv, "pip", "install", "-q", "-p", sys.executable, "--no-deps", "--target", folder, *PACKAGES.split()],
            check=True,
        )


def ruff_rows(folder: Path, rules: list[str]) -> dict[str, list[dict]]:
    options = ["--isolated", "--preview", "--unsafe-fixes", "--no-respect-gitignore", "--target-version=py312"]
    command = [process.bundled("ruff"), "check", *options, f"--select={','.join(rules)}", "--output-format=json"]
    rows = defaultdict(list)
    for row in json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout):
        if row["fix"] and row["code"] in rules:
            rows[row["code"]].append(row)
    return rows


def site_of(row: dict) -> Site:
    source = Source("a.py", Path(row["filename"]).read_bytes())

    def place(part: dict) -> list[int]:
        return [source.offset(part[end]["row"], part[end]["column"]) for end in ("location", "end_location")]

    start, end = place(row)
    root = parse("a.py", source.text)
    outward = [node := node_at(root, start, end), *node.ancestors()]
    statement = next(inner for inner, outer in pairwise(outward) if outer.kind() in ("block", "module"))
    first, last = span(statement)
    imports = "".join(f"{node.text()}\n" for node in root.children() if node.kind() in IMPORTS)
    imports += "if 1:\n" + " " * margin if (margin := statement.range().start.column) else ""
    edits = [Edit("a.py", *(at - first for at in place(e)), e["content"] or "") for e in row["fix"]["edits"]]
    text, shift = source.text[first:last], len(imports) - first
    fixed = splice(text, [edit for edit in edits if edit.start >= 0 and edit.end <= len(text)])
    finding = Finding("ruff", row["code"], Kind.LINT, row["message"], "a.py", start + shift, end + shift, 1, 1, "")
    return Site(finding, imports + text, imports + fixed)


def same(one: str, other: str) -> bool:
    def dump(code: str) -> str:
        with warnings.catch_warnings(action="ignore"):
            return ast.dump(ast.parse(code))

    return one == other or dump(one) == dump(other)


def shown_three(sites: list[Site], by_shape: bool) -> dict[int, Example]:
    groups = defaultdict(dict)
    for n, site in enumerate(sites):
        for example in from_fixes(f"m{n}.py", site.text, site.fixed, [site.finding], "person", ()):
            group = groups[example.shape if by_shape else ""]
            group[n] = example
            if len(group) == 3:
                return group
    return {}


def trial(sites: list[Site], shown: dict[int, Example], verbose: bool) -> Counter:
    candidate = next(candidates(list(shown.values())), None)
    if not candidate or (refusal := judge(candidate)):
        if verbose:
            print(
                candidate and refusal,
                *(f"  {e.before[:150]!r}\n  > {e.after[:150]!r}" for e in shown.values()),
                sep="\n",
            )
        return Counter()
    rule, others = candidate.rule, {f"m{n}.py": site for n, site in enumerate(sites) if n not in shown}
    counts, matches = Counter(promoted=1, sites=len(others)), defaultdict(list)
    for match in scan([rule], {path: site.text for path, site in others.items()}).matches:
        matches[match.path].append(match)
    if verbose:
        print(yaml.dump({key: value for key, value in rule.document.items() if key in ("rule", "fix")}), rule.meta)
    for path, site in others.items():
        match = rule.answers(site.finding) and nearest(matches[path], site.finding.start, site.finding.end).get(rule)
        edit = spliced(match, site.text) if match else "has no match"
        outcome = (
            "missed" if isinstance(edit, str) else "equal" if same(splice(site.text, [edit]), site.fixed) else "differ"
        )
        counts[outcome] += 1
        if verbose and outcome != "equal" and counts[outcome] <= 3:
            print(
                f"  {outcome}: {site.text[site.finding.start : site.finding.end][:120]!r} {edit} {site.finding.message}"
            )
    return counts


def summary(name: str, results: list[Counter]) -> str:
    total, promoted = sum(results, Counter()), [one for one in results if one]
    made = total["equal"] + total["differ"]
    mean = sum((one["equal"] + one["differ"]) / one["sites"] for one in promoted) / max(len(promoted), 1)
    return (
        f"{name}: promoted {len(promoted)} of {len(results)} ({len(promoted) / len(results):.1%}); "
        f"covered {made} of {total['sites']} other sites ({made / max(total['sites'], 1):.1%}; "
        f"mean of rules {mean:.1%}); "
        f"equal to ruff's {total['equal']} of {made} ({total['equal'] / max(made, 1):.2%})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--folder", type=Path, default=Path(__file__).parent.parent / ".tools" / "learn-ruff")
    parser.add_argument("--seed", type=int, default=3)
    parser.add_argument("--rules", default=",".join(RULES.split()))
    parser.add_argument("--sites", type=int, default=MOST_SITES, help="the most for one rule")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    install(options.folder)
    results = {"first shape": [], "any three": []}
    for code, rows in sorted(ruff_rows(options.folder, options.rules.split(",")).items()):
        if len(rows) < FEWEST_SITES:
            continue
        rows.sort(key=lambda row: (row["filename"], row["location"]["row"], row["location"]["column"]))
        random.Random(f"{options.seed} {code}").shuffle(rows)
        sites = [site_of(row) for row in rows[: options.sites]]
        shown, first_three = shown_three(sites, by_shape=True), shown_three(sites, by_shape=False)
        results["first shape"].append(first := trial(sites, shown, options.verbose))
        results["any three"].append(other := first if shown == first_three else trial(sites, first_three, False))
        cells = (
            f"{c['equal']:3} equal {c['differ']:2} differ {c['missed']:3} missed" if c else "no rule"
            for c in (first, other)
        )
        print(f"{code:8}", *(f"{cell:32}" for cell in cells), flush=True)
    print(*(summary(name, own) for name, own in results.items()), sep="\n")


if __name__ == "__main__":
    main()
