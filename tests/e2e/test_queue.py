"""The queue of flagged decisions that have no label."""
import pytest

from harness import settings, sql, wait_until

PROGRAM = """target anomalous/1.
threshold 0.5.
combine anomalous/1 log_odds.
input risk/1.
anomalous(S) { 0.05 }.
anomalous(S) | risk(S) { <= 1 : 0.01  <= 2 : 0.6  <= 3 : 0.7  _ : 0.9 }.
"""


@pytest.fixture
def make_gate(make_daemon, tmp_path):
    (tmp_path / "start.blp").write_text(PROGRAM)

    def make(*assignments):
        daemon = make_daemon(*settings(f"learner.start={tmp_path}/start.blp", *assignments))
        daemon.call("approve", by="a", force=True)
        return daemon
    return make


def score(daemon, id, risk, **members):
    return daemon.call("score", id=id, data={"risk": risk}, **members)


def ids(daemon, **members):
    return [item["id"] for item in daemon.call("queue", **members)["items"]]


def test_alarms_come_by_their_chance_and_then_audits_by_their_age(make_gate):
    daemon = make_gate("alarms.audit_share=0.5", "detectors=default,other")
    risks = {f"c{number}": 1 + number % 4 for number in range(40)}
    scores = {id: score(daemon, id, risk, time="2026-03-01T08:00Z") for id, risk in risks.items()}
    alarms = sorted((id for id in risks if scores[id]["alarm"]), key=lambda id: -risks[id])
    audits = [id for id in risks if scores[id]["audit"]]
    queue = daemon.call("queue")
    assert ids(daemon) == alarms + audits and not queue["more"]
    assert queue["open"] == {"alarm": 30, "novel": 0, "audit": len(audits)}
    assert queue["items"][0] == {
        "decision": 4, "id": "c3", "time": "2026-03-01T08:00:00.000Z", "p": scores["c3"]["p"],
        "novelty": None, "why": "alarm", "summary": "Raised because risk is 4."}
    assert [ids(daemon, why=why) for why in ("alarm", "audit", "novel")] == [alarms, audits, []]
    assert ids(daemon, detector="other") == []

    for key in "decision", "id":
        paged, page = [], {"more": True}
        while page["more"]:
            page = daemon.call("queue", limit=7, **({"after": paged[-1][key]} if paged else {}))
            paged += page["items"]
        assert paged == queue["items"]
    daemon.call("label", id=alarms[4], label=True)
    for after in alarms[4], queue["items"][4]["decision"]:
        assert ids(daemon, after=after, limit=2) == alarms[5:7]
    text = daemon.ctl("queue", "--limit", 1).stdout
    assert "90.0%" in text and "Raised because risk is 4." in text and "--after 4." in text


def test_an_id_is_listed_once_until_it_has_a_label(make_gate):
    daemon = make_gate()
    for risk in 4, 2, 1, 0:
        score(daemon, "c1", risk)
    [item] = daemon.call("queue")["items"]
    assert (item["decision"], item["why"]) == (2, "alarm")
    daemon.call("label", id="c1", label=False)
    assert ids(daemon) == [] and "Nothing is waiting" in daemon.ctl("queue").stdout
    daemon.call("label", id="c1", label=None)
    assert ids(daemon) == ["c1"]
    daemon.call("label", id="c1", label=True)
    score(daemon, "c1", 0)
    assert ids(daemon) == []

    score(daemon, "c1", 3)
    score(daemon, "c2", 4)
    daemon.kill()
    assert ids(daemon.start()) == ["c2", "c1"]
    daemon.call("learn", id="c1", data={"risk": 3}, label=True)
    score(daemon, "c1", 3)
    score(daemon, "c2", 1)
    daemon.call("learn", id="c2", data={"risk": 4}, label=True)
    assert ids(daemon) == []


def test_items_go_with_their_decisions(make_gate):
    daemon = make_gate("storage.keep_decisions=1000")
    score(daemon, "withdrawn", 4)
    for label in True, None:
        daemon.call("label", id="withdrawn", label=label)
    with daemon.client() as client:
        client.pipeline([{"op": "score", "id": f"c{n}", "data": {"risk": 4}} for n in range(1500)])
    daemon.reload("settings reloaded")
    wait_until(lambda: daemon.call("queue")["open"]["alarm"] == 1000)
    daemon.call("forget", entity="c500")
    assert ids(daemon, limit=2) == ["c501", "c502"]
    assert sql(daemon, "SELECT count(*) FROM queue") == [(999,)]


def test_bad_requests_are_explained(daemon):
    for members, code, words in [({"why": "urgent"}, "bad_request", "alarm, audit or novel"),
                                 ({"limit": 10001}, "limit", "at most 10000"),
                                 ({"after": 7}, "unknown_id", "after"),
                                 ({"after": True}, "bad_request", "after")]:
        error = daemon.refusal("queue", **members)
        assert error["code"] == code and words in error["message"]
    assert "needs an" in daemon.refusal("history", related=True)["message"]


def test_history_gives_the_latest_few_decisions_of_each_entity(daemon):
    def voyage(id, vessel, sender):
        daemon.call("score", id=id, data={"vessel": {"id": vessel}, "sender": {"id": sender}})

    voyage("first", "v2", 7)
    voyage("swapped", 7, "v1")
    for number in range(8):
        voyage(f"c{number}", "v1", 8)
    voyage("last", "v1", "7")
    daemon.call("label", id="first", label=True)
    related = daemon.call("history", id="last", related=True)["related"]
    assert [row["id"] for row in related] == ["c7", "c6", "c5", "c4", "c3", "first"]
    assert (related[-1]["shares"], related[-1]["label"]) == ([{"role": "sender", "id": "7"}], True)
