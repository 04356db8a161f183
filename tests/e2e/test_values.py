"""One value in several spellings, and different values that look alike."""
import random

import pytest

from harness import ctl_json, write_jsonl
from test_entities import coin_flips

SHAPES = {"kg": lambda value: {"kg": value},
          "box.kg": lambda value: {"box": {"kg": value}},
          "boxes.kg": lambda value: {"boxes": [{"kg": value}, {"kg": 0}]},
          "loads": lambda value: {"loads": [value, 0]}}


def weights(count, shape, spell):
    return list(coin_flips(count, lambda bad, chance: {
        "data": shape(spell(chance.randrange(1, 1000) + 1500 * bad))}))


@pytest.mark.parametrize("field", SHAPES)
def test_a_number_in_quotes_is_scored_as_the_number_and_other_types_warn(daemon, field):
    shape = SHAPES[field]
    daemon.teach(weights(1000, shape, int))
    plain = daemon.call("score", data=shape(2000))
    assert plain["p"] > 0.7 and "warnings" not in plain
    assert daemon.call("score", data=shape("2000")) == plain
    reasons = daemon.call("score", data=shape("2e3"), explain=True)["reasons"]
    assert [reason["p"] for reason in reasons] == [
        reason["p"] for reason in daemon.call("score", data=shape(2000), explain=True)["reasons"]]
    assert daemon.call("score", data=shape("heavy"))["warnings"] == [
        f"{field} is a category, but the model expects a number"]
    assert "warnings" not in daemon.call("score", data={**shape(None), "unused": [1]})


def test_the_warning_names_what_came_and_what_was_expected(daemon):
    daemon.teach(list(coin_flips(500, lambda bad, _: {"data": {"ship": {"port": "ab"[bad]}}})))
    for ship, warning in [({"port": 3}, "ship.port is a number, but the model expects a category"),
                          ({"port": ["a"]}, "ship.port is an array, but the model expects a cat"),
                          ("a", "ship is a category, but the model expects an object")]:
        assert daemon.call("score", data={"ship": ship})["warnings"][0].startswith(warning)
    assert "warnings" not in daemon.call("score", data={"ship": {"port": "new"}})


@pytest.mark.parametrize("field", SHAPES)
def test_numbers_that_start_to_come_in_quotes_teach_the_same(tmp_path, field):
    def program(spell):
        rows = weights(20, SHAPES[field], int) + weights(1000, SHAPES[field], spell)[20:]
        return ctl_json("replay", write_jsonl(tmp_path / "w.jsonl", rows))["program"]

    assert program(str) == program(int)


def test_a_known_code_stays_a_category(make_daemon, tmp_path):
    (tmp_path / "start.blp").write_text(
        "target t/1. combine t/1 log_odds. input x/1. pinned t(S) { 0.5 }."
        "pinned t(S) | x(S) { < 10 : 0.1 }. pinned t(S) | x(S) { '007' : 0.9 }.")
    daemon = make_daemon("--set", f"learner.start={tmp_path / 'start.blp'}")
    assert [daemon.call("score", data={"x": x})["p"] for x in ("007", "7", 7)] == pytest.approx(
        [0.9, 0.1, 0.1])


def test_a_field_of_codes_stays_one_after_a_stray_number(daemon):
    rows = list(coin_flips(600, lambda bad, _: {"data": {"zone": ["007", "7"][bad]}}))
    rows[5]["data"]["zone"] = 7
    daemon.teach(rows)
    assert daemon.call("score", data={"zone": "7"})["p"] > 0.7
    assert daemon.call("score", data={"zone": "007"})["p"] < 0.2


@pytest.mark.parametrize("make", [
    lambda n: {"data": {"a": "1\"2\\", "b": -1.5e-7, "card": n}},
    lambda n: {"data": {"pay": {"card": -n}}},
    lambda n: {"facts": [f"card(this) = {n}"]}], ids=["field", "nested", "fact"])
def test_long_whole_numbers_are_kept_apart(daemon, make):
    daemon.teach(list(coin_flips(500, lambda bad, _: make(2 ** 53 + bad))))
    assert daemon.call("score", **make(2 ** 53 + 1))["p"] > 0.7
    assert daemon.call("score", **make(2 ** 53))["p"] < 0.2


def test_a_long_whole_number_is_an_id_everywhere(daemon):
    big = 2 ** 64 + random.Random(1).randrange(1000)
    daemon.call("score", id=big, data={"payer": {"id": big + 1}, "sum": 1e17 + 16})
    assert daemon.refusal("label", id=big + 1, label=True)["code"] == "unknown_id"
    daemon.call("label", id=str(big), label=True)
    assert daemon.call("history", id=big)["decisions"][0]["situation"]["data"] == {
        "payer": {"id": str(big + 1)}, "sum": 1e17 + 16}
    assert daemon.call("forget", entity=big + 1)["erased"]["decisions"] == 1
