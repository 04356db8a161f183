"""Things that share an id, names that are also ours, and whom the history remembers."""
import itertools
import random

import pytest

from harness import ctl_json, write_jsonl


def history(daemon, **situation):
    daemon.call("score", id="probe", **situation)
    return daemon.call("history", id="probe")["decisions"][-1]["situation"]["facts"]


def replay(tmp_path, situations, *arguments):
    return ctl_json("replay", write_jsonl(tmp_path / "w.jsonl", situations), *arguments)


def coin_flips(count, make):
    """Situations in which a fair coin, given to `make` with a source of chance, tells the label."""
    chance = random.Random(1)
    for _ in range(count):
        bad = chance.random() < 0.5
        yield {"label": chance.random() < (0.9 if bad else 0.05), **make(bad, chance)}


@pytest.mark.parametrize("own_id", [{}, {"id": 7}], ids=["", "the_situation_s_too"])
def test_each_role_has_its_own_fields(daemon, own_id):
    def make(bad, chance, number=None):
        number = number or chance.randrange(10 ** 6)
        return {"data": {"grade": chance.choice("ab"),
                         "before": {"id": number, "grade": chance.choice("ab")},
                         "after": {"id": number, "grade": "ab"[bad]}}}

    daemon.teach(list(coin_flips(600, make)))
    assert daemon.call("model")["fields"] == ["after.grade"]
    chance = random.Random(2)
    for bad in (False, True) * 4:
        situation = {**make(bad, chance, 7), **own_id}
        reply = daemon.call("score", **situation, explain=True)
        assert (reply["p"] > 0.5) == bad
        assert reply["p"] == daemon.call("score", **situation)["p"]


def test_each_role_has_its_own_history(daemon):
    daemon.teach([{"label": True, "data": {"buyer": {"id": 1}}}] * 3
                 + [{"label": False, "data": {"shop": {"id": 1}}}] * 2
                 + [{"label": False, "facts": ["courier(this, k)"]}])
    daemon.stop()
    daemon.start()
    both = {"data": {"buyer": {"id": 1}, "shop": {"id": "1"}},
            "facts": ["courier(this, k)", "payer(this, k)"]}
    assert {"times_seen(1, buyer) = 3", "recent_anomalies(1, buyer) = 3", "times_seen(1, shop) = 2",
            "recent_anomalies(1, shop) = 0", "times_seen(k, courier) = 1",
            "times_seen(k, payer) = 0"} <= set(history(daemon, **both))
    daemon.call("forget", entity=1)
    assert {"times_seen(1, buyer) = 0", "times_seen(1, shop) = 0"} <= set(history(daemon, **both))


@pytest.mark.parametrize("body", [
    "buyer(S, X), shop(S, X)",
    "buyer(S, X), land(X) = se, shop(S, Y), land(Y) = fi, land(S) = dk",
    "buyer(S, X), swedish(X), shop(S, Y), not swedish(Y)",
    "buyer(S, X), barred(X), known(X), shop(S, Y), barred(Y), known(Y), known(S)",
    "buyer(S, X), count { T : tags(X, T) } = 1, shop(S, Y), count { T : tags(Y, T) } = 2",
    "buyer(S, X), size(X) = 1, shop(S, Y), size(Y) = 2",
    "buyer(S, X), times_seen(X) = 1, shop(S, Y), times_seen(Y) = 0",
    "agent(S, X), flag(X) = pa",
    "note(S, X), not barred(X), text(X) = hello, tag(S, Y), text(Y) = bye"])
def test_rules_see_the_things_apart_and_facts_reach_them_all(make_daemon, tmp_path, body):
    (tmp_path / "start.blp").write_text(
        "target t/1. combine t/1 log_odds. pinned t(S) { 0.1 }. pinned t(S) | holds(S) { 0.9 }."
        f"holds(S) :- {body}. swedish(X) :- land(X) = se.")
    daemon = make_daemon("--set", f"learner.start={tmp_path / 'start.blp'}")
    daemon.call("assert", facts=["barred(5)", "size(5) = 2",
                                 *(f"barred('#{number}')" for number in range(30))])
    daemon.teach([{"label": False, "data": {"buyer": {"id": 5}}}])
    data = {"land": "dk", "buyer": {"id": 5, "land": "se", "tags": ["a"], "size": 1},
            "shop": {"id": 5, "land": "fi", "tags": ["b", "c"]}, "ship": {"id": "v", "flag": "pa"},
            "note": {"text": "hello"}, "tag": [{"id": f"#{n}", "text": "bye"} for n in range(30)]}
    reply = daemon.call("score", id=5, data=data, facts=["known(5)", "agent(this, v)"])
    assert reply["p"] == pytest.approx(0.9)


def test_the_situation_s_id_in_an_object_adds_no_work(tmp_path):
    def result(prefix):
        situations = list(coin_flips(300, lambda bad, chance: {"data": {
            "kg": chance.random(), "order": {"rush": bad}}}))
        for number, situation in enumerate(situations):
            situation["id"] = f"c{number}"
            situation["data"]["order"]["id"] = f"{prefix}{number}"
        # Any further candidate would take the place of the one that matters.
        return replay(tmp_path, situations, "--set", "learner.max_fields=5")["program"]

    assert "rush" in result("c") and result("c") == result("o")


@pytest.mark.parametrize("name, place", [
    *itertools.product(["anomalous", "times_seen", "anomaly_rate"], ["key", "fact", "lasting"]),
    ("a feature", "key"), ("own times_seen", "key")])
def test_a_user_s_name_is_learned_from_even_if_it_is_ours(make_daemon, name, place):
    daemon = make_daemon("--set", "learner.admission=greedy")

    def make(bad, chance):
        sender = f"s{2 * chance.randrange(1000) + bad}"
        return {"data": {"sender": {"id": sender, **({name: int(bad)} if place == "key" else {})}},
                "facts": [f"'{name}'({sender}) = {int(bad)}"] if place == "fact" else []}

    if place == "lasting":
        daemon.call("assert", facts=[f"{name}(s{number}) = {number % 2}" for number in range(2000)])
    daemon.teach(list(coin_flips(500, make)))
    assert (f"sender.{name}" if place == "key" else name) in daemon.call("model")["fields"]
    chance = random.Random(3)
    assert daemon.call("score", **make(True, chance), explain=True)["p"] > 0.7
    assert daemon.call("score", **make(False, chance))["p"] < 0.3


def test_a_user_s_fact_leaves_the_history_alone_and_an_export_keeps_both(make_daemon, tmp_path):
    (tmp_path / "start.blp").write_text(
        "target t/1. combine t/1 log_odds. pinned t(S) { 0.1 }. pinned t(S) | sender(S, X), "
        "times_seen(X) = 2, 'own times_seen'(X) = 77 { 0.9 }.")
    daemon = make_daemon("--set", f"learner.start={tmp_path / 'start.blp'}")
    data = {"sender": {"id": "s"}}
    daemon.teach([{"label": False, "data": data}] * 2)
    own = ["times_seen(s) = 77", "times_seen(zz) = 3"]
    before = daemon.call("score", data=data, facts=own)["p"]
    exported = history(daemon, data=data, facts=own)
    assert before > 0.8 and {*own, "times_seen(s, sender) = 2"} <= set(exported)
    daemon.teach([{"label": False, "data": data}])
    assert daemon.call("score", data=data, facts=own)["p"] < 0.2
    assert daemon.call("score", data=data, facts=exported)["p"] > 0.8
    daemon.call("learn", id="e", label=True, data=data, facts=own)
    assert daemon.call("learn", id="e", label=True, data=data, facts=exported)["duplicate"]
    assert daemon.refusal("learn", id="e", label=True, data=data)["code"] == "conflict"
