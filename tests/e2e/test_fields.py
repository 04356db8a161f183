"""Fields of mixed types, too many fields, and keys that never repeat."""
import random

import pytest

from harness import IS_SANITIZED, ctl, ctl_json, resident_mib, write_jsonl


def test_text_among_numbers_has_its_own_risk(tmp_path):
    chance = random.Random(1)
    rows = [("overflow", chance.random() < 0.8) if chance.random() < 0.15
            else ("n/r", chance.random() < 0.3) if chance.random() < 0.1
            else (chance.randrange(900), chance.random() < 0.02) for _ in range(3000)]
    path = tmp_path / "a.csv"
    path.write_text("flow,label\n" + "".join(f"{flow},{label:d}\n" for flow, label in rows))
    result = ctl_json("replay", path, "--scores", tmp_path / "scores")
    scores = dict(zip((flow for flow, _ in rows),
                      map(float, (tmp_path / "scores").read_text().split())))
    assert scores["overflow"] == pytest.approx(0.8, abs=0.06)
    assert scores["n/r"] == pytest.approx(0.3, abs=0.08) and scores[rows[-1][0]] > 0
    assert "{\n}" not in result["program"]


def test_idle_fields_give_up_their_places_and_the_limit_is_reported(tmp_path):
    chance = random.Random(2)
    rows = []
    for _ in range(2500):
        data = {f"m{i}": chance.randrange(4) for i in range(70)} | {"z_real": chance.random() < 0.3}
        rows.append({"label": chance.random() < (0.7 if data["z_real"] else 0.05), "data": data})
    path = write_jsonl(tmp_path / "a.jsonl", rows)
    arguments = ["replay", path, "--set", "learner.max_fields=48"]
    assert ctl_json(*arguments)["fields"] == ["z_real"]
    assert "more fields than learner.max_fields (48)" in ctl(*arguments).stderr


def with_fresh_keys(first, count, strong):
    chance = random.Random(first)
    for number in range(first, first + count):
        broken = chance.random() < 0.3
        data = {f"k{number}": 1, f"j{number}": "x", "kg": chance.randrange(9)}
        yield {"label": chance.random() < (0.8 if broken else 0.05),
               "data": {**data, "broken": broken} if strong else data}


def test_a_strong_field_enters_soon_among_keys_that_never_repeat(daemon):
    daemon.teach(list(with_fresh_keys(0, 20000, False)))
    assert daemon.call("status")["fields_seen"] == 3  # with the first row's two
    daemon.teach(list(with_fresh_keys(20000, 1000, True)))
    assert daemon.call("model")["fields"] == ["broken"]
    assert daemon.call("score", data={"broken": True})["p"] > 0.65


@pytest.mark.memory
@pytest.mark.skipif(IS_SANITIZED, reason="`scripts/test memory` runs it without a sanitizer")
def test_keys_that_never_repeat_take_no_memory(daemon):
    daemon.teach(list(with_fresh_keys(0, 50000, True)))
    before = resident_mib(daemon)
    for first in range(50000, 500000, 50000):
        daemon.teach(list(with_fresh_keys(first, 50000, True)))
    assert resident_mib(daemon) < before + 24
