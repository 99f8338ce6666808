"""Rule files are typed by people, and examples arrive from other machines."""

import json
from contextlib import suppress
from dataclasses import asdict, replace

from clinic.errors import ClinicError
from clinic.learn.drafting import candidates
from clinic.learn.gate import judge
from clinic.learn.learner import Learned, Lesson
from clinic.learn.lessons import FORMATS
from clinic.learn.store import EXAMPLES, read_examples, ripe_note
from clinic.rulebook import yaml
from clinic.rulebook.engine import scan
from clinic.rulebook.rule import rules_in
from clinic.rulebook.splicing import spliced
from clinic.rulebook.starters import starter_folder
from clinic.settings import Settings
from clinic.workspace.project import Project
from tests import mutants
from tests.learn.test_drafting import NAMES, examples
from tests.ledger.lines import damaged

RULES = [file.read_text("utf-8") for file in sorted(starter_folder().glob("python/*.yml"))]
CODE = {"a.py": "é = a.length + b.has_key(c) + Math.abs(true)\nxs.push(s.trim(), null)\n"}
PIECES = [*"{}[]()\"'`:,-#&*!|>%$\\ \t\n\0é", "\u2028", "\ufeff", "---\n", "!!binary ", "!!set ", "<<: ", "? ", ".inf"]


def test_a_damaged_rule_is_named_and_the_others_still_run():
    values = mutants.documents([yaml.load(text, "")[0] for text in RULES[:8]], 20)
    rules = rules_in([{"language": "python", "rule": {"pattern": "é"}}], "intact.yml", "clinic")
    for text in (*mutants.texts(RULES, PIECES, 20), *map(json.dumps, values)):
        with suppress(ClinicError):
            rules += rules_in(yaml.load(text, "rule.yml"), "rule.yml", "clinic")
    assert all(yaml.load(yaml.dump(rule.document), "") == [rule.document] for rule in rules)
    found = scan([replace(rule, id=f"{number}-{rule.id}") for number, rule in enumerate(rules)], CODE)
    assert "0-intact" in [match.rule.id for match in found.matches]
    assert all(found.invalid.values())
    assert all(CODE[match.path][match.start : match.end] == match.text for match in found.matches)
    assert all(spliced(match, CODE[match.path]) for match in found.matches if match.edit)


def test_damaged_examples_cost_no_intact_one(tmp_path):
    project = Project(tmp_path, None, Settings())
    intact = examples([f"x = «twice({name})» -> x = {name} * 2" for name in NAMES])
    records = [{"v": 1} | asdict(example) for example in intact]
    broken = damaged([json.dumps(record | {"id": "@"}) for record in records], 40)
    lines = [*(line.replace("@", str(number)) for number, line in enumerate(broken)), *map(json.dumps, records)]
    project.state.mkdir(parents=True)
    (project.state / EXAMPLES).write_bytes("\n".join(lines).encode())
    stored = read_examples(project)
    assert set(stored) >= set(intact)
    assert ripe_note(project)
    lessons = [Lesson(candidate, judge(candidate, stored)) for candidate in candidates(stored)]
    assert lessons
    assert all(render(Learned(stored, lessons=lessons)) for render in FORMATS.values())
