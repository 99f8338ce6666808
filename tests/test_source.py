import random

from clinic import diff
from clinic.code.tsconfig import parse_jsonc
from clinic.records import Edit
from clinic.source import Source, splice

PIECES = [b"a", b"bc ", b"\n", b"\r\n", "é".encode(), "😀".encode(), b"\xff"]


def test_an_edit_changes_the_text_as_asked_and_no_other_byte():
    dice = random.Random(0)
    for _ in range(2000):
        head, middle, tail = (b"".join(dice.choices(PIECES, k=dice.randrange(6))) for _ in range(3))
        head = dice.choice([b"", b"\xef\xbb\xbf"]) + head
        source = Source("a.ts", head + middle + tail)
        edit = Edit("a.ts", len(Source("a.ts", head).text), len(Source("a.ts", head + middle).text), "X\nY")
        data = source.edited([edit])
        assert Source("a.ts", data).text == splice(source.text, [edit])
        assert data.startswith(head + b"X")
        assert data.endswith(b"Y" + tail)
        units = len(source.text[: edit.end].encode("utf-16-le")) // 2
        assert (source.to_utf16(edit.end), source.from_utf16(units)) == (units, edit.end)
        assert source.offset(*source.position(edit.end)) == edit.end


def test_a_transplant_keeps_both_sides_lines():
    dice = random.Random(0)
    for _ in range(500):
        base = [f"line {n}\n" for n in range(8)]
        fixed, other = base.copy(), base.copy()
        fixed[dice.randrange(8)] = dice.choice(["", "fixed\n", "fixed\nmore\n"])
        other[dice.randrange(8)] = dice.choice(["", "mine\n", "mine\nalso\n"])
        if (edits := diff.transplant("a", "".join(base), "".join(fixed), "".join(other))) is not None:
            merged = [new if new != old else mine for old, new, mine in zip(base, fixed, other, strict=True)]
            assert splice("".join(other), edits) == "".join(merged)


def test_mangled_jsonc_is_read_or_refused_with_a_value_error():
    dice = random.Random(0)
    text = '{/* a */ "b": ["//", "c\\",]",], // d\n}'
    assert parse_jsonc(text) == {"b": ["//", 'c",]']}
    for _ in range(2000):
        at = dice.randrange(len(text))
        try:
            assert isinstance(parse_jsonc(text[:at] + dice.choice(['"', "/*", "[" * 2000, ""]) + text[at + 1 :]), dict)
        except ValueError as error:
            assert str(error)
