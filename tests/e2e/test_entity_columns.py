"""A detector that was taught with --entity knows the same records when they come by the socket."""
import random

import pytest

from harness import write_jsonl
from test_time import asking, shown

START = 1775116800


def visits(count):
    chance = random.Random(1)
    for i in range(count):
        truck, carrier = chance.randrange(40), chance.choice("ABC")
        yield {"t": START + 60 * i, "truck": truck, "carrier": carrier, "load": {"seals": [i % 7]},
               "label": carrier == "A" or truck < 6}


def teach(daemon, tmp_path, count):
    daemon.ctl("send", write_jsonl(tmp_path / "past.jsonl", visits(count)), "--time", "t",
               "--entity", "truck,carrier,load.seals")


@pytest.mark.parametrize("truck", [17, "17", {"id": 17}, {"id": "17", "axles": 5}])
def test_each_way_to_name_an_entity_finds_its_past(make_daemon, tmp_path, truck):
    history = "the { X : truck(S, T), times_seen(T) = X }"
    daemon = make_daemon(*asking(tmp_path, "@count(truck, ever)", history,
                                 "@count('load.seals', ever)", "@meetings(truck, carrier)"))
    teach(daemon, tmp_path, 250)
    own = [row for row in visits(250) if row["truck"] == 17]
    expected = [len(own) + 1, len(own), len(range(2, 250, 7)) + 1,
                sum(row["carrier"] == "C" for row in own)]
    assert 0 < expected[3] < len(own) < 10
    for _ in range(2):
        values = shown(daemon, data={"truck": truck, "carrier": "C", "load": {"seals": [2]}})
        assert [int(value.rpartition(" = ")[2]) for value in values[:4]] == expected
        daemon.stop()
        daemon.start()


def test_a_record_scores_as_its_row_would(daemon, tmp_path):
    teach(daemon, tmp_path, 1500)
    assert daemon.call("model")["fields"] == ["carrier", "truck"]

    def score(**data):
        return daemon.call("score", time=START + 60 * 1500, observe=False,
                           data={"load": {"seals": [1]}, **data})

    for truck, carrier, is_anomaly in (3, "B", True), (30, "A", True), (30, "B", False):
        row = {"id": f"{truck}{carrier}", "t": START + 60 * 1500, "load": {"seals": [1]}}
        replies = [score(truck=truck, carrier=carrier),
                   score(truck={"id": truck}, carrier={"id": carrier})]
        daemon.ctl("send", write_jsonl(tmp_path / "new.jsonl", [
            {**row, "truck": truck, "carrier": carrier}]), "--id", "id", "--time", "t",
            "--entity", "truck,carrier,load.seals")
        [decision] = daemon.call("history", id=row["id"])["decisions"]
        assert (decision["p"] > 0.5) == is_anomaly
        assert [(reply["p"], reply["novelty"], reply.get("warnings")) for reply in replies] == [
            (decision["p"], decision["novelty"], None)] * 2


def test_an_id_that_was_an_entity_stays_one_until_it_proves_chance(daemon, tmp_path):
    def facts(id, **fields):
        daemon.call("score", id=id, data={"kg": 3, **fields})
        return daemon.call("history", id=id)["decisions"][-1]["situation"].get("facts", [])

    (tmp_path / "past.csv").write_text("box,kg,label\nb1,1,1\n")
    daemon.ctl("send", tmp_path / "past.csv", "--id", "box", "--entity", "box")
    assert "times_seen(b1, box) = 1" in facts("b1")
    assert "times_seen(b1) = 1" in facts("message", box="b1")
    daemon.teach([{"id": "b2", "label": False, "facts": ["box(this, b1)"]}])
    assert facts("b3") == []


def test_a_link_of_its_own_stands_and_other_fields_stay(daemon, tmp_path):
    teach(daemon, tmp_path, 20)
    daemon.call("learn", label=False, data={"kg": "a"}, facts=["kg(this, b)"])
    daemon.call("sync")
    data = {"truck": 1, "kg": "a", "seals": 4}
    daemon.call("score", id="x", data=data, facts=["truck(this, other)"])
    [decision] = daemon.call("history", id="x")["decisions"]
    assert decision["situation"]["data"] == data
    assert [fact for fact in decision["situation"]["facts"] if "this" in fact] == [
        "truck(this, other)"]


def test_forget_erases_the_past_of_a_code_of_digits(make_daemon, tmp_path):
    daemon = make_daemon(*asking(tmp_path, "@count(truck, ever)",
                                 "the { X : truck(S, T), times_seen(T) = X }"))
    teach(daemon, tmp_path, 250)
    daemon.call("forget", entity="17")
    values = shown(daemon, data={"truck": "17"}, facts=["truck(this, '17')"])
    assert [value.rpartition(" = ")[2] for value in values[:2]] == ["1", "0"]
    assert any(row["truck"] == 17 for row in visits(250))


def test_blpctl_shows_the_warnings_of_a_score(daemon, tmp_path):
    daemon.teach([{"label": i % 2 == 0, "data": {"kg": i % 2 * 9 + i % 5}} for i in range(200)])
    assert daemon.ctl("score", '{"data": {"kg": "heavy"}}').stderr == (
        "blpctl: warning: kg is a category, but the model expects a number\n")
