"""Three edits in, and what the learned rule then does to other code."""

import pytest

from clinic.learn.buying import _told
from clinic.learn.drafting import candidates
from clinic.learn.examples import from_fixes
from clinic.learn.gate import Refusal, judge
from clinic.learn.probes import matches_in
from clinic.records import Finding, Kind
from clinic.rulebook.splicing import spliced
from clinic.source import splice


def examples(edits, path="a.py", kind=Kind.LINT, by="person", message="Mend it"):
    """An edit is `before -> after`, with the finding between « and »."""
    found = []
    for n, edit in enumerate(edits):
        marked, after = edit.split(" -> ")
        span = marked.index("«"), marked.index("»") - 1
        finding = Finding("ruff", "X1", kind, message, f"{n}{path}", *span, 1, 1, "")
        found += from_fixes(finding.path, marked.replace("«", "").replace("»", ""), after, [finding], by, ())
    return found


def learned(template, operands, **options):
    return next(candidates(examples([template.replace("@", one) for one in operands], **options)), None)


def rewritten(candidate, codes):
    edits = (own and spliced(own[0], code) for code, own in zip(codes, matches_in(candidate.rule, codes), strict=True))
    return [
        splice(code, [edit]) if edit and not isinstance(edit, str) else None
        for code, edit in zip(codes, edits, strict=True)
    ]


NAMES = ["a", "b.c", "d[0]"]
LESSONS = {
    "precedence": (
        ("x = «twice(@)» -> x = @ * 2", NAMES),
        {"twice(f(1))": "f(1) * 2", "twice(a + b)": None, "twice(a).real": None, "twice(*a)": None},
    ),
    "an operand that needs its brackets": (
        ("«check(@)» -> assert @", NAMES),
        {"check(p)": "assert p", "check('one'\n      'two')": None},
    ),
    "a repeated operand": (
        ("x = «square(@)» -> x = power(@, @)", NAMES),
        {"square(e.f)": "power(e.f, e.f)", "square(next(rows))": None},
    ),
    "swapped operands": (
        ("x = «has(@, k@)» -> x = k@ in @", NAMES),
        {"has(rows(), key)": "key in rows()", "has(queue.pop(), queue.pop(0))": None},
    ),
    "lists of any length but none": (
        ("x = «set([@])» -> x = {@}", ["a, b", "c, d, e", "1, 2"]),
        {"set([\n    p,  # First.\n    q,\n])": "{\n    p,  # First.\n    q,\n}", "set([])": None},
    ),
    "a name from a string": (
        ("x = «getattr(a, '@')» -> x = a.@", ["b", "c", "d"]),
        {'y = getattr(self.p, "q")': "y = self.p.q", "getattr(a, name)": None},
    ),
    "comprehensions": (
        ("x = «list(@)» -> x = [@]", ["a for a in b", "c.d for c in e if c", "f for f in g"]),
        {"list(p for q in r for p in q)": "[p for q in r for p in q]", "list(r)": None},
    ),
    "an added keyword": (
        ("x = «zip(@)» -> x = zip(@, strict=True)", ["a, b", "c, d, e", "f, g"]),
        {"zip(p, q)": "zip(p, q, strict=True)", "zip(p, q, strict=False)": None, "zip(p, **q)": None},
    ),
    "a renamed call keeps its layout": (
        ("«old(@)» -> new(@)", ["a", "b, c", "d, e=1"]),
        {"old(\n    p,  # Why.\n    q,\n)": "new(\n    p,  # Why.\n    q,\n)"},
    ),
    "a header keeps its body": (
        ("class @(«object»):\n    @ = 1 -> class @:\n    @ = 1", ["A", "B", "C"]),
        {'class D(object):\n\n  """One.\nTwo."""\n': 'class D:\n\n  """One.\nTwo."""\n', "class E(F):\n    pass": None},
    ),
    "annotations": (
        ("x: «Optional[@]» = 1 -> x: @ | None = 1", ["int", "list[str]", "a.B"]),
        {"def f(a: Optional[str]): pass": "def f(a: str | None): pass", "A = Optional[str]": "A = str | None"},
    ),
}


@pytest.mark.parametrize("name", LESSONS)
def test_python(name):
    edits, expected = LESSONS[name]
    candidate = learned(*edits)
    assert judge(candidate) is None
    assert rewritten(candidate, list(expected)) == list(expected.values())


def test_a_wrapped_call_is_not_wrapped_again():
    candidate = learned("const x = «load(@)»; -> const x = await load(@);", NAMES, path="a.ts", kind=Kind.TYPE)
    assert judge(candidate) is None
    expected = {
        "f(load(1, 2));": "f(await load(1, 2));",
        "await load(1);": None,
        "load(1).then(f);": None,
        "save(1);": None,
    }
    assert rewritten(candidate, list(expected)) == list(expected.values())


def test_a_type_error_needs_a_pattern_with_a_name_in_it():
    assert learned("const x = «@» + 1; -> const x = Number(@) + 1;", NAMES, path="a.ts", kind=Kind.TYPE).rule.document[
        "rule"
    ]
    assert not learned("return «@»; -> return Number(@);", NAMES, path="a.ts", kind=Kind.TYPE)


def test_two_examples_or_three_unrelated_ones_make_no_rule():
    assert not learned("x = «twice(@)» -> x = @ * 2", NAMES[:2])
    assert not list(candidates(examples(["«f(a)» -> f(a, 1)", "«f(b)» -> f(b, 2)", "«f(c)» -> f(c, 3)"])))


def test_an_edit_that_needs_others_is_no_example():
    assert not examples(["if «not a»:\n    b()\nelse:\n    c()\n -> if a:\n    c()\nelse:\n    b()\n"])
    assert not examples(["x = «f(a)»\ny = 1\n -> x = g(a)\ny = 2\n"], by="model")
    assert examples(["x = «f(a)»\ny = 1\n -> x = g(a)\ny = 2\n"])


def test_fixes_around_jsx_make_a_rule_whose_cases_show_none_of_its_text():
    texts = ["<b>Acme merger</b>", "<i>Acme price</i>", "<p>Acme plan</p>"]
    candidate = learned("«old(@)»; -> fresh(@);", texts, path="a.tsx")
    assert judge(candidate) is None
    assert "Acme" not in str(candidate.invalid)


def test_nothing_private_is_kept_or_published():
    key = "AKIA" + "J7Q2M4X9B3T5K8W6"
    assert not examples([f"«f('{key}')» -> g('{key}')"])
    assert judge(learned("«f(@)» -> g(@, 'https://db.corp.internal')", NAMES)).check == "private"


def test_a_value_that_only_the_checker_saw_is_neither_kept_nor_published():
    message = "`Literal['k9!vault']` is not assignable to `bytes`"
    candidate = learned("«send(@)» -> send(@, raw=False)", NAMES, kind=Kind.TYPE, message=message)
    assert "vault" not in repr(candidate)
    assert candidate.rule.speaks_to("X1", message)


def test_a_retry_is_shown_no_other_code_of_the_project():
    shown = examples(["«f(a)» -> g(a)"])
    assert "salary" not in _told(Refusal("replay", "it causes F821", "hr.py:3: f(salary)"), shown)
    assert "g(a)" in _told(Refusal("reproduces", "it differs", "f(a)\n  becomes\ng(a)"), shown)
