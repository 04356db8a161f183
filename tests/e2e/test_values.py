"""One value in several spellings, and different values that look alike."""
import lzma
import random
import re
import unicodedata

import pytest

from harness import ROOT, ctl_json, write_jsonl
from test_entities import coin_flips, history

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


def apart(text):
    return unicodedata.normalize("NFD", text)


def test_an_accent_is_one_however_it_is_encoded(daemon):
    def make(bad, chance):
        spell = chance.choice([str, apart])
        return {"data": {spell("årsak"): spell(["Sète", "Göteborg 한"][bad]), "b": 1}}

    daemon.teach(list(coin_flips(500, make)))
    assert daemon.call("model")["fields"] == ["årsak"] and apart("ö") not in daemon.program()
    scores = {daemon.call("score", **make(True, random.Random(seed)))["p"] for seed in range(8)}
    assert len(scores) == 1 and min(scores) > 0.7
    assert "twice" in daemon.refusal("score", data={"å": 1, apart("å"): 2})["message"]
    daemon.call("score", data={"marks": "a" + "\u0301\u0316" * 40_000})

    daemon.call("assert", facts=[apart("näher('Zoë')")])
    daemon.call("score", id=apart("café"), data={"payer": {"id": apart("Zoë")}})
    daemon.call("label", id="café", label=True)
    daemon.call("sync")
    assert daemon.call("query", atom="näher('Zoë')")["posterior"]["true"] == 1
    assert "times_seen('Zoë') = 1" in history(daemon, data={"payer": {"id": "Zoë"}})
    assert daemon.call("forget", entity=apart("Zoë"))["erased"]["facts"] == 1


def test_accents_in_a_file_and_in_settings(tmp_path):
    chance = random.Random(1)
    rows = "".join(f"{chance.choice([str, apart])('éü'[bad])},{bad},x\n" for bad in [0, 1] * 200)
    (tmp_path / "a.csv").write_text(apart("clé,label,noté\n") + rows)
    result = ctl_json("replay", tmp_path / "a.csv", "--ignore", "noté")
    assert result["fields"] == ["clé"] and apart("ü") not in result["program"]
    assert "clé" not in ctl_json("replay", tmp_path / "a.csv",
                                 "--set", apart("knowledge.forbidden=clé"))["fields"]


def test_what_format_1_stored_with_its_accents_apart_is_found_and_erased(make_daemon):
    """Release 0.1.0 made this database, with all accents apart: a lasting fact, the examples
    below, an approval with a note, and an open decision."""
    daemon = make_daemon(start=False)
    daemon.db.write_bytes(lzma.decompress((ROOT / "tests/e2e/accents-v1.db.xz").read_bytes()))
    daemon.start()
    known = {"payer": {"id": "Zoë Müller"}}
    assert daemon.call("score", data={"clé": "Göteborg"})["p"] == pytest.approx(0.7436)
    assert "times_seen('Zoë Müller') = 3" in history(daemon, data=known)
    assert daemon.call("query", atom="barred('Zoë Müller')")["posterior"]["true"] == 1
    assert daemon.call("learn", **accented_examples()[-1])["duplicate"]
    daemon.call("label", id="öppen", label=False)
    daemon.teach([{**example, "id": None} for example in accented_examples()[:400]])
    assert daemon.call("model")["fields"] == ["clé"] and daemon.program().count("teborg") == 1
    for name in ("Zoë Müller", "Göteborg", "öppen"):
        daemon.call("forget", entity=name)
    stored = b"".join(path.read_bytes() for path in daemon.folder.glob("blpd.db*"))
    assert not re.search(rb"ller\b|teborg|ppen\b", stored)
    assert "times_seen('Zoë Müller') = 0" in history(daemon, data=known)


def accented_examples():
    examples = list(coin_flips(400, lambda bad, _: {"data": {"clé": ["Sète", "Göteborg"][bad]}}))
    return examples + [{"id": f"reçu{number}", "label": True,
                        "data": {"payer": {"id": "Zoë Müller"}}} for number in range(3)]
