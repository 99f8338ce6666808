import pytest

from clinic.fixers.spelling import Gap, distance, gap, ranked, sole, words

GAPS = {
    Gap.SLIP: "lenght length, widht width, reslt result, resullt result, adress address, userid user_id, "
    "__int__ __init__, _init__ __init__, clas class, getUsr getUser",
    Gap.STYLE: "userId user_id, Config config, toUppercase toUpperCase",
    Gap.LETTER: "get_id set_id, resul result, sync async, colour color",
    Gap.VARIANT: "item items, items item, arg1 arg2, cache _cache, point_x point_y, sha12 sha21, row11 row1",
    Gap.FAR: "recieved_at receive_at, get_user get_user_name, fo foo",
}


@pytest.mark.parametrize("expected", Gap)
def test_gaps(expected):
    pairs = [pair.split() for pair in GAPS[expected].split(", ")]
    assert {written: gap(written, name) for written, name in pairs} == {written: expected for written, _ in pairs}


def test_unlike_names_are_not_ranked():
    assert ranked("total", ["total", "count", "x"]) == []


def test_only_a_closest_name_without_a_rival_is_chosen():
    assert sole(ranked("reslt", ["result", "results", "reset"])) == "result"
    assert sole(ranked("stat", ["start", "stoat"])) is None
    assert sole(ranked("userId", ["user_id"])) is None
    assert sole(ranked("userId", ["user_id"]), Gap.STYLE) == "user_id"


def test_distance_stops_counting():
    assert [distance("abcdef", other) for other in ("abcdef", "abdcef", "bcdefg", "uvwxyz")] == [0, 1, 2, 3]


def test_words():
    assert words("parseHTTPHeader2") == words("parse_http_header_2") == ["parse", "http", "header", "2"]
    assert words("größe_été") == ["größe", "été"]
