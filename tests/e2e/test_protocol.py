"""The ops, and what they do with bad input."""
import pytest

from harness import toy


def test_it_learns_the_toy_model_and_scores(daemon):
    before = daemon.call("score", data={"x0": True})
    assert (before["status"], before["p"], before["alarm"]) == ("learning", 0.5, False)

    situations = toy(2000)
    seqs = [reply["seq"] for reply in daemon.teach(situations)]
    assert seqs == list(range(seqs[0], seqs[0] + 2000))
    high, low = (daemon.call("score", data={"x0": x0}) for x0 in (True, False))
    assert (high["p"], low["p"]) == pytest.approx((0.8, 0.2), abs=0.06)
    assert (high["alarm"], low["alarm"], high["status"]) == (True, False, "provisional")

    model = daemon.call("model")
    assert model["fields"] == ["x0"]
    assert f"true  : {high['p']:.4g}" in model["program"]
    status = daemon.call("status")
    assert (status["examples"], status["lag"]) == (2000, 0)
    assert status["anomalies"] == sum(situation["label"] for situation in situations)


def test_replies_keep_their_order_and_tags(daemon):
    kinds = [{"op": "learn", "label": True}, {"op": "score"}, {"op": "nonsense"}, {"op": "sync"},
             {"op": "history"}, {"op": "label", "id": "none", "label": True}, {"op": "status"}]
    requests = [{**kinds[i * i % 97 % 7], "tag": {"n": [i, "é\n"]}} for i in range(500)]
    with daemon.client() as client:
        replies = client.pipeline(requests)
    assert [reply["tag"] for reply in replies] == [request["tag"] for request in requests]


def test_a_pipelined_score_after_sync_sees_the_examples(daemon):
    requests = [{"op": "learn", **situation} for situation in toy(500)]
    with daemon.client() as client:
        *_, sync, score = client.pipeline([*requests, {"op": "sync"}, {"op": "score"}])
    assert (sync["examples"], score["status"]) == (500, "provisional")


def test_an_id_counts_once_and_other_content_is_refused(daemon):
    first = daemon.call("learn", id="a", label=True, data={"x": 1, "y": "b"}, facts=["p(a)", "q"])
    again = daemon.call("learn", id="a", label=True, data={"y": "b", "z": None, "x": 1.0},
                        facts=["q.", "p( a )"])
    assert (again["seq"], again["duplicate"]) == (first["seq"], True)
    assert daemon.refusal("learn", id="a", label=True, data={"x": 2})["code"] == "conflict"
    assert daemon.call("sync")["examples"] == 1


def test_late_labels_teach_what_learn_would(make_daemon):
    taught, labelled = make_daemon(), make_daemon()
    situations = toy(400)
    taught.teach(situations)
    with labelled.client() as client:
        client.pipeline([{"op": "score", "id": s["id"], "data": s["data"]} for s in situations])
        assert client.call("sync")["examples"] == 0
        client.pipeline([{"op": "label", "id": s["id"], "label": s["label"]} for s in situations])
    assert labelled.program() == taught.program()


def test_labels_are_repeated_corrected_and_withdrawn(daemon):
    def counts_after(label):
        seq = daemon.call("label", id="c1", label=label)["seq"]
        daemon.call("sync")
        status = daemon.call("status")
        return seq, status["examples"], status["anomalies"]

    daemon.call("score", id="c1", data={"x": 1})
    assert [counts_after(label) for label in (None, True, True, False, None, True)] == [
        (1, 0, 0), (2, 1, 1), (2, 1, 1), (3, 1, 0), (4, 0, 0), (5, 1, 1)]


def test_scoring_never_changes_the_model(daemon):
    daemon.teach(toy(300))
    before = daemon.program()
    with daemon.client() as client:
        client.pipeline([{"op": "score", "id": f"s{i}", "data": {f"f{i}": i}} for i in range(3000)])
    assert daemon.program() == before


def test_history_has_structures_models_and_decisions(daemon):
    daemon.teach(toy(1500))
    scores = [daemon.call("score", id=f"c{i}", data={"x0": True}) for i in range(5)]
    daemon.call("label", id="c1", label=True)
    daemon.call("sync")
    history = daemon.call("history")
    [structure] = history["structures"]
    assert (structure["size"], structure["hop"], structure["fields"]) == (1, 1, ["x0"])
    assert structure["born"] + structure["lifetime"] == 1501
    assert [model["model"] for model in history["models"]] == [0, 1, 2]
    assert daemon.call("model", model=0)["fields"] == []
    assert daemon.call("model", model=1)["examples"] == structure["born"]

    def ids(**query):
        reply = daemon.call("history", **query)
        return [decision["id"] for decision in reply["decisions"]], reply["more"]

    assert ids(limit=2) == (["c3", "c4"], True)
    assert ids(limit=2, after=1) == (["c1", "c2"], True)
    assert ids(to=1499) == ([], False)
    [decision] = daemon.call("history", id="c1")["decisions"]
    assert (decision["p"], decision["label"]) == (scores[1]["p"], True)
    assert decision["situation"]["data"] == {"x0": True}


def test_status_says_that_anomalies_are_lacking(daemon):
    daemon.teach([{"label": i % 1000 == 0, "data": {"x": i % 7}} for i in range(3000)])
    assert any("anomalies: it has seen 3" in lack for lack in daemon.call("status")["lacks"])


BAD_REQUESTS = [
    (b'{"op": "score"', "bad_json", "ends too soon"),
    (b'{"op": "score"} x', "bad_json", "byte 17"),
    (b"", "bad_json", "empty"),
    (b'{"op": "sc\xffore"}', "bad_json", "UTF-8"),
    (b'{"op": "score"}\x00', "bad_json", "control character"),
    (b'{"op": "score", "id": "a\\u0000b"}', "bad_json", "\\u0000"),
    (b"[" * 2000, "limit", "nested"),
    (b'{"op": "score", "id": "' + b"x" * 3_000_000 + b'"}', "limit", "limits.line_bytes"),
    (b"[1]", "bad_request", "not an array"),
    (b"{}", "bad_request", '"op"'),
    (b'{"op": "scroe"}', "unknown_op", '"score"'),
    (b'{"op": "score", "op": "learn"}', "bad_request", "twice"),
    (b'{"op": "score", "data": {"a": 1, "a": null}}', "bad_request", "twice"),
    (b'{"op": "score", "data": {"v": [{"id": 9.1e15}]}}', "bad_request",
     "v: item 1: id: a number of 2^53 or more must be written in full"),
    (b'{"op": "score", "data": {"v": {"kg": 1e999}}}', "bad_request", "v: kg: the number is too"),
    (b'{"op": "score", "data": [1]}', "bad_request", '"data" must be an object'),
    (b'{"op": "score", "time": "noon"}', "bad_request", "noon"),
    (b'{"op": "score", "id": 1.5}', "bad_request", "whole number"),
    (b'{"op": "score", "facts": ["p(a"]}', "bad_request", "item 1: 1:4: expected"),
    (b'{"op": "score", "detector": "other"}', "bad_request", "detector"),
    (b'{"op": "learn", "lable": true}', "bad_request", 'nearest is "label"'),
    (b'{"op": "learn", "label": "yes"}', "bad_request", "not a string"),
    (b'{"op": "learn"}', "bad_request", '"label"'),
    (b'{"op": "label", "id": "x"}', "bad_request", '"label"'),
    (b'{"op": "label", "id": "nobody", "label": true}', "unknown_id", "nobody"),
    (b'{"op": "model", "model": 99}', "unknown_model", "99"),
    (b'{"op": "history", "from": -1}', "bad_request", '"from"'),
]


def test_bad_requests_name_their_cause_and_the_connection_lives(daemon):
    with daemon.client() as client:
        for line, code, cause in BAD_REQUESTS:
            error = client.ask(line + b"\n")["error"]
            assert error["code"] == code and cause in error["message"], (line[:60], error)
            client.call("learn", label=True)
        assert client.call("sync")["examples"] == len(BAD_REQUESTS)
