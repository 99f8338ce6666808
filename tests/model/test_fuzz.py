"""Whatever a provider or a model sends back, the lane gets a verdict and not a crash."""

import json
from contextlib import suppress
from itertools import cycle, permutations

from clinic.diff import line_edits
from clinic.model import client
from clinic.model.packet import Packet
from clinic.model.reply import SCHEMA, BadReply, edits_in
from clinic.model.request import Answer, json_in
from clinic.records import Finding, Fix, Kind
from clinic.verify.cheating import cheat
from tests import mutants
from tests.ledger.lines import damaged
from tests.model import cases
from tests.report.outcomes import Scene

CASES = [*cases.read("honest.txt").items(), *cases.read("cheats.txt").items()]
USAGE = {"input_tokens": 9, "output_tokens": 3, "cache_creation": {"ephemeral_1h_input_tokens": 2}, "cost": 0.1}
MESSAGE = {"content": [{"type": "text", "text": "{}"}], "stop_reason": "end_turn", "usage": USAGE}
PIECES = [*"{}[]()\"'`:,.#?!=<>*\n é", "if ", " as ", "typeof ", "lambda: ", "=> ", "global ", "for ", "else "]


def test_a_damaged_message_gives_a_response():
    for line in damaged([json.dumps(MESSAGE)], 500):
        response = client.response_in(line.encode())
        assert all(type(count) is int and count >= 0 for count in response.usage or ())
        assert 0 <= (response.cost or 0) < 1e6


def test_a_damaged_reply_is_refused_or_does_just_what_it_says(tmp_path):
    files = {path: before for path, (before, *_) in CASES[:20]}
    snapshot, placed = Scene(tmp_path, files).before, 0
    packet = Packet((), snapshot, "", {path: [(0, len(text))] for path, text in files.items()}, 0)
    replies = [{"edits": [{"path": path, "old": before, "new": after}]} for path, (before, after, _) in CASES[:20]]
    for line in damaged(list(map(json.dumps, replies)), 1000):
        data = json_in(f"Sure:\n```json\n{line}\n```", SCHEMA)
        with suppress(BadReply):
            edits = edits_in(Answer("ok", data) if data else Answer("invalid"), packet)
            path, old, new = (data["edits"][0][name] for name in ("path", "old", "new"))
            assert snapshot.apply(edits).text(path) == files[path].replace(old, new.replace("\r\n", "\n"))
            placed += 1
    assert placed


def test_the_checks_against_cheating_judge_broken_code(tmp_path):
    verdicts, kinds = set(), cycle(Kind)
    for path, (before, after, _) in CASES:
        for broken in mutants.texts([after], PIECES, 1):
            for old, new in permutations(Scene(tmp_path, {path: text}).before for text in (before, broken)):
                if edits := line_edits(path, old.text(path), new.text(path)):
                    place = edits[0].start, edits[0].end, *old.source(path).position(edits[0].start)
                    finding = Finding("", "X1", next(kinds), "missing", path, *place, "")
                    verdicts.add(cheat(Fix((finding,), tuple(edits), "model", "", "model"), old, new))
    assert None in verdicts
    assert len(verdicts) > 5
