"""The engine inside the daemon: knowledge, queries, reasons and starting programs."""
import math
import random

import pytest

from harness import ROOT, ctl, ctl_json, run, toy, write_jsonl

CONTAINER = ROOT / "docs/examples/container.blp"


def logit(p):
    return math.log(p / (1 - p))


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


@pytest.fixture
def started(make_daemon, tmp_path):
    def start(text, *arguments):
        (tmp_path / "start.blp").write_text(text)
        return make_daemon("--set", f"learner.start={tmp_path / 'start.blp'}", *arguments)
    return start


def test_a_hidden_layer_is_summed_out_and_knowledge_lasts(make_daemon):
    daemon = make_daemon("--set", f"learner.start={CONTAINER}")

    def score(sender):
        daemon.call("sync")
        return daemon.call("score", data={"sender": {"id": sender}})["p"]

    def expected(front):
        return pytest.approx(front * 0.4 + (1 - front) * 0.02)

    assert (score("s1"), score("s4")) == (expected(0.01), expected(1 - 0.99 * 0.4))
    daemon.call("assert", facts=["licence(s1) = expired", "owns(s4, s2)"])
    daemon.kill()
    daemon.start()
    assert (score("s1"), score("s2")) == (expected(1 - 0.99 * 0.7), expected(1 - 0.99 * 0.4))
    daemon.ctl("retract", "licence(s1)")
    daemon.stop()
    daemon.start()
    assert (score("s1"), score("s2")) == (expected(0.01), expected(1 - 0.99 * 0.4))

    answer = daemon.call("query", atom="front(s1)", facts=["sender(c, s1)", "anomalous(c)"])
    assert answer["posterior"]["true"] == pytest.approx(0.004 / (0.004 + 0.99 * 0.02))
    assert "1         true" in daemon.ctl("query", "--atom", "controls(shell, s2)").stdout
    assert "domain" in daemon.refusal("assert", facts=["front(s1) = perhaps"])["message"]


def test_a_file_of_facts_follows_reloads(make_daemon, tmp_path):
    (tmp_path / "s.yaml").write_text("knowledge:\n  facts: known.pl\n")
    (tmp_path / "known.pl").write_text("port(a). port(b).")
    daemon = make_daemon("--config", tmp_path / "s.yaml")
    daemon.call("assert", facts=["port(z)"])
    (tmp_path / "known.pl").write_text("port(b).\nport(c).")
    daemon.reload("settings reloaded")
    (tmp_path / "known.pl").write_text("port(b).\nport(C).")
    daemon.reload("known.pl:2:6: expected a constant")
    daemon.call("sync")
    assert [daemon.call("query", atom=f"port({name})")["posterior"]["true"]
            for name in "abcz"] == [0, 1, 1, 1]


def test_reasons_add_up_and_name_the_entities(started):
    daemon = started("""target anomalous/1. combine anomalous/1 log_odds. input cleared/1, kg/1.
        pinned anomalous(S) { 0.05 }.
        anomalous(S) | crew(S, P), cleared(P) { false : 0.3  true : 0.04 }.
        anomalous(S) | kg(S) > 10 { true : 0.2 }.""")
    situation = {"id": "c1", "data": {"kg": 12, "crew": [
        {"id": "p1", "cleared": False}, {"id": "p2", "cleared": True}, {"id": "p3"}]}}
    reply = daemon.call("score", explain="graphviz", **situation)
    assert [reason["clause"] for reason in reply["reasons"]] == [
        "anomalous(c1)",
        "anomalous(c1) | crew(c1, p1), cleared(p1) = false",
        "anomalous(c1) | crew(c1, p2), cleared(p2) = true",
        "anomalous(c1) | kg(c1) = 12"]
    total = logit(0.3) + logit(0.04) + logit(0.2) - 2 * logit(0.05)
    assert sum(reason["log_odds"] for reason in reply["reasons"]) == pytest.approx(total, abs=1e-9)
    assert logit(reply["p"]) == pytest.approx(total, abs=1e-9)
    assert 'label="cleared(p1) = false"' in reply["graphviz"]


def test_a_learned_score_is_explained_without_changing(daemon):
    daemon.teach(toy(500))
    plain = daemon.call("score", data={"x0": True})
    explained = daemon.call("score", data={"x0": True}, explain=True)
    assert explained["p"] == plain["p"]
    assert sigmoid(sum(r["log_odds"] for r in explained["reasons"])) == pytest.approx(plain["p"])


def test_a_heavy_query_stalls_only_its_own_connection(started):
    daemon = started("target t/1. t(S) { 0.5 }. big :- n(X), n(Y), n(Z), n(W), X > W, Y < 0.\n"
                     + "".join(f"n({i})." for i in range(2000)).replace("n(0).", ""),
                     "--set", "limits.grounding_steps=3000000")
    with daemon.client() as heavy:
        heavy.socket.sendall(b'{"op": "query", "atom": "big"}\n{"op": "status"}\n')
        assert daemon.call("score")["p"] == 0.5
        assert "limits.grounding_steps" in heavy.reply()["error"]["message"]
        assert heavy.reply()["examples"] == 0


def test_a_situation_over_the_budget_is_refused_and_a_large_one_is_not(started):
    daemon = started("""target t/1. combine t/1 log_odds. pinned t(S) { 0.1 }.
        pinned t(S) | count { A, B, C : box(S, A), box(S, B), box(S, C) } { > 1 : 0.3 }.""")
    daemon.call("learn", id="a", label=True, data={"box": list(range(30))})
    assert daemon.call("score", data={"box": list(range(30))})["p"] == pytest.approx(0.3)
    error = daemon.refusal("learn", id="b", label=True, data={"box": list(range(20_000))})
    assert error["code"] == "limit" and "limits.grounding_steps" in error["message"]
    assert daemon.call("sync")["examples"] == 1


def test_pinned_clauses_stay_and_open_ones_are_revised(started, tmp_path):
    daemon = started("""target anomalous/1. combine anomalous/1 log_odds.
        input x0/1, x1/1, x2/1, kg/1.
        anomalous(S) { 0.5 }.
        pinned anomalous(S) | x2(S) { true : 0.55 }.
        anomalous(S) | x1(S) { true : 0.9  false : 0.1 }.
        anomalous(S) | x0(S), kg(S) { true, >= 5 : 0.7  true, _ : 0.6  false, _ : 0.4 }.""")
    assert [daemon.call("score", data={"x0": True, "kg": kg})["p"] for kg in (4.9, 5)] == (
        pytest.approx([0.6, 0.7], abs=1e-3))
    situations = toy(6000)
    daemon.teach(situations)
    program = daemon.program()
    assert "pinned anomalous(S) | x2(S) {\n    true : 0.55\n}." in program
    assert "x1(S)" not in program
    assert daemon.call("score", data={"x0": True})["p"] == pytest.approx(0.78, abs=0.05)
    replayed = ctl_json("replay", write_jsonl(tmp_path / "toy.jsonl", situations),
                        "--set", f"learner.start={tmp_path / 'start.blp'}")
    assert replayed["program"] == program


def test_the_learner_adds_to_a_hidden_layer_and_what_it_prints_scores(make_daemon, tmp_path):
    chance = random.Random(1)
    situations = []
    for _ in range(1500):
        data = {"sender": {"id": chance.choice(["s1", "s4"])}, "night": chance.random() < 0.3}
        situations.append({"label": chance.random() < 0.1 + 0.6 * data["night"], "data": data})
    daemon = make_daemon("--set", f"learner.start={CONTAINER}")
    daemon.teach(situations[:-1])
    assert "night" in daemon.call("model")["fields"]
    ctl("replay", write_jsonl(tmp_path / "a.jsonl", situations), "--scores", tmp_path / "scores",
        "--set", f"learner.start={CONTAINER}")
    assert daemon.call("score", data=situations[-1]["data"])["p"] == pytest.approx(
        float((tmp_path / "scores").read_text().split()[-1]), abs=1e-12)


@pytest.mark.parametrize("text, cause", [
    ("a(S) { 0.5 }.", "needs a line such as"),
    ("target a/1.\na(S) | {", "start.blp:2:8: expected"),
    ("target a/1. input x/1. pinned a(S) | x(S) { _ : 0.5 }.", "needs a base rate")])
def test_a_bad_start_is_refused(tmp_path, text, cause):
    (tmp_path / "start.blp").write_text(text)
    assert cause in run("blpd", "--check-config", "--set", f"learner.start={tmp_path}/start.blp",
                        status=1).stderr


@pytest.mark.parametrize("clauses, data, expected", [
    ("pinned t(S){0.1}. t(S) | x(S) != nl {true: 0.6}.", {"x": "b"}, 0.6),
    ("pinned t(S){0.1}. t(S) | x(S) {a: 0.3  _: 0.6}.", {"x": "b"}, 0.6),
    ("t(S){0.1}. t(S) | x(S) {a: 0.3  _: 0.6}.", {"x": "b"}, 0.6),
    ("t(S){0.1}. t(S) | x(S), y(S) {a,_: 0.6  _,b: 0.3}.", {"x": "c", "y": "b"}, 0.3),
    ("t(S){0.1}. t(S) | x(S) {none: 0.6  > 5: 0.3}.", {"x": "none"}, 0.6),
    ("t(S){0.1}. t(S) | x(S) >= 5 {true: 0.6  ?: 0.3}.", {"x": 5}, 0.6),
    ("t(S){0.1}. t(S) | count {P : a(S,P), b(P,P1)} {> 0: 0.6}.", {"a": [{"b": [1]}]}, 0.6),
    ("t(S){0.1}. y2(S) | t(S) {true: 0.9  false: 0.1}.", {"y2": True}, 0.5)])
def test_a_start_first_scores_as_it_is_written(tmp_path, clauses, data, expected):
    (tmp_path / "start.blp").write_text(
        "target t/1. combine t/1 log_odds. input x/1, y/1. " + clauses)
    ctl("replay", write_jsonl(tmp_path / "a.jsonl", [{"label": True, "data": data}]),
        "--scores", tmp_path / "scores", "--set", f"learner.start={tmp_path / 'start.blp'}")
    assert float((tmp_path / "scores").read_text()) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("start, make", [
    ("target t/1. pinned t(S) {0.1}. pinned t(S) | vip(S) {0.11}.",
     lambda a, b, c: {"data": {"vip": a and b and c, "other": a}}),
    ("", lambda *abc: {"facts": ["row(this, %s, %s, %s" % abc + ", k" * 21 + ")"]}),
    ("", lambda a, b, c: {"data": {"anomalous": 1, "p": {"anomalous_": a, "anomalous": "maybe"}}}),
    ("", lambda a, b, c: {"data": {"sender": {"id": "s", "times_seen": 4}, "z": a}})])
def test_awkward_names_never_break_the_printed_program(started, start, make):
    chance = random.Random(2)
    situations = []
    for _ in range(700):
        truths = [chance.random() < 0.7 for _ in range(3)]
        words = ["true" if truth else "false" for truth in truths]
        situations.append({"label": all(truths), **make(*words)})
    daemon = started(start)
    daemon.teach(situations)
    assert daemon.call("model")["fields"]
    assert "room to ground" not in str(daemon.call("status")["lacks"])
