"""Labels find their decisions: ids that recur, files of results, and the limits of retention."""
import json
import random

import pytest

from harness import ctl, ctl_json, settings, sql, wait_until, write_jsonl


def voyages(containers, each):
    chance = random.Random(1)
    for voyage in range(each):
        for number in range(containers):
            broken = chance.random() < 0.3
            yield ({"id": f"box{number}",
                    "data": {"seal": "broken" if broken else "whole", "kg": chance.random()},
                    "time": 86400 * voyage + number},
                   chance.random() < (0.9 if broken else 0.03))


def all_accepted(daemon, requests):
    with daemon.client() as client:
        replies = client.pipeline([*requests, {"op": "sync"}])
    assert all(reply["ok"] for reply in replies), [r for r in replies if not r["ok"]][:3]
    return replies


def counts(daemon):
    daemon.call("sync")
    status = daemon.call("status")
    return status["examples"], status["anomalies"]


def labels_of(daemon, id):
    return [decision["label"] for decision in daemon.call("history", id=id)["decisions"]]


@pytest.mark.parametrize("op", ["label", "learn"])
def test_each_voyage_of_a_container_is_an_example(daemon, op):
    trips = list(voyages(100, 6))
    requests = [request for trip, bad in trips for request in (
        {"op": "score", **trip},
        {"op": op, **(trip if op == "learn" else {"id": trip["id"]}), "label": bad})]
    expected = 600, sum(bad for _, bad in trips)
    all_accepted(daemon, requests)
    assert counts(daemon) == expected
    assert daemon.call("score", data={"seal": "broken"})["p"] > 0.7
    assert labels_of(daemon, "box7") == [bad for trip, bad in trips if trip["id"] == "box7"]

    daemon.kill()
    assert all(reply["duplicate"] for reply in all_accepted(daemon.start(), requests)[1::2])
    assert counts(daemon) == expected


def test_a_label_means_the_latest_occurrence(daemon):
    first, second = ({"id": "box", "data": {"voyage": number}} for number in (1, 2))
    daemon.call("learn", **first, label=True)
    assert daemon.refusal("learn", **second, label=True)["code"] == "conflict"
    daemon.call("score", **first)
    assert daemon.call("label", id="box", label=True)["duplicate"]
    daemon.call("score", **second)
    assert daemon.call("label", id="box", label=None)["duplicate"]
    assert "duplicate" not in daemon.call("label", id="box", label=True)
    daemon.call("label", id="box", label=False)
    assert daemon.call("learn", **first, label=True)["duplicate"]
    assert (counts(daemon), labels_of(daemon, "box")) == ((2, 1), [True, False])


def test_a_lesson_finds_its_own_score_behind_a_later_one(daemon):
    first, second = ({"id": "box", "data": {"voyage": number}} for number in (1, 2))
    all_accepted(daemon, [{"op": "score", **first}, {"op": "score", **second},
                          {"op": "learn", **first, "label": True}])
    assert labels_of(daemon, "box") == [True, None]
    daemon.call("label", id="box", label=False)
    assert (counts(daemon), labels_of(daemon, "box")) == ((2, 1), [True, False])


def test_a_score_that_is_repeated_after_a_fuller_lesson_is_no_new_occurrence(daemon):
    daemon.call("score", id="box", data={"kg": 1})
    daemon.call("learn", id="box", data={"kg": 1, "seal": "whole"}, label=True)
    daemon.call("score", id="box", data={"kg": 1})
    assert daemon.call("label", id="box", label=True)["duplicate"]


def test_a_file_of_results_joins_its_decisions(daemon, tmp_path):
    trips = list(voyages(400, 1))
    all_accepted(daemon, [{"op": "score", **trip} for trip, _ in trips])
    strays = [f"stray{number}" for number in range(30)]
    path = tmp_path / "results.csv"
    path.write_text("id,label\nbox0,\n" + "".join(f"{id},1\n" for id in strays)
                    + "".join(f"{trip['id']},{int(bad)}\n" for trip, bad in trips))
    for duplicates in 0, 400:
        done = daemon.ctl("send", path, "--id", "id", "--json", status=1)
        summary = json.loads(done.stdout)
        assert (summary["examples"], summary["duplicates"]) == (400, duplicates)
        assert summary["unknown_ids"] == strays
        assert 'results.csv:32: unknown id "stray29"' in done.stderr
    assert daemon.call("model")["fields"] == ["seal"]
    assert len(labels_of(daemon, "box0")) == 1


def test_a_table_without_labels_is_scored_once_that_is_said(daemon, tmp_path):
    (tmp_path / "gate.csv").write_text(",box,kg\n0,a,5\n1,b,7\n")
    send = "send", tmp_path / "gate.csv", "--id", "box"
    assert "use send --label ''" in daemon.ctl(*send, status=1).stderr
    assert "2 awaiting a label" in daemon.ctl(*send, "--label", "").stdout
    daemon.call("label", id="b", label=True)
    assert (counts(daemon), labels_of(daemon, "b")) == ((1, 1), [True])


def test_a_lesson_without_content_is_a_label(daemon, tmp_path):
    assert daemon.refusal("learn", id="a", label=True, time=5)["code"] == "unknown_id"
    daemon.ctl("learn", '{"id": "a", "label": true}', status=1)
    daemon.call("score", id="a", data={"kg": 1})
    daemon.call("learn", id="a", label=True, data={})
    daemon.call("learn", id="a", label=False)
    assert daemon.call("learn", id="a", label=False, data={"kg": 1})["duplicate"]
    (tmp_path / "gaps.csv").write_text("id,kg,label\nb,,1\nc,2,0\n")
    daemon.ctl("send", tmp_path / "gaps.csv", "--id", "id")
    daemon.ctl("send", write_jsonl(tmp_path / "blank.jsonl", [
        {"id": "d", "data": {}, "label": False}, {"id": "e"}, {"id": "e", "label": None},
        {"id": "e", "label": False}]))
    assert (counts(daemon), labels_of(daemon, "e")) == ((5, 1), [False])


def test_replay_and_send_follow_the_same_rules(daemon, tmp_path):
    """Scores, results and lessons for a few ids, in any order that the daemon accepts."""
    chance, rows = random.Random(2), []
    with daemon.client() as client:
        for _ in range(2500):
            row = {"id": f"box{chance.randrange(150)}"}
            kind = chance.choice(["score", "score", "result", "lesson"])
            seal = chance.randrange(4)
            if kind != "result":
                row["data"] = {"seal": f"s{seal}"}
            if kind != "score":
                row["label"] = chance.random() < (0.9 if kind == "lesson" and seal == 0 else 0.03)
            reply = client.ask({"op": "score" if kind == "score" else "learn", **row})
            if reply["ok"] or reply["error"]["code"] == "unknown_id":
                rows.append((row, reply["ok"]))
    path = write_jsonl(tmp_path / "events.jsonl", [row for row, _ in rows])
    for delay in 0, 7:
        result = ctl_json("replay", path, "--delay", delay)
        assert (result["examples"], result["positives"]) == counts(daemon)
        assert result["unknown_ids"] == [row["id"] for row, ok in rows if not ok]
        assert result["program"] == daemon.program()
    assert result["fields"] == ["seal"]


def test_replay_joins_results_to_rows_that_it_has_put_on_disk(tmp_path):
    trips = list(voyages(600, 1))
    path = write_jsonl(tmp_path / "long.jsonl", [
        *({**trip, "data": {**trip["data"], "text": "x" * 20000}} for trip, _ in trips),
        *({"id": trip["id"], "label": bad} for trip, bad in trips)])
    result = ctl_json("replay", path, env={"TMPDIR": tmp_path})
    assert (result["examples"], result["fields"]) == (600, ["seal"])
    assert list(tmp_path.iterdir()) == [path]
    assert "set TMPDIR" in ctl("replay", path, env={"TMPDIR": tmp_path / "no"}, status=1).stderr


@pytest.mark.parametrize("manner", ["pipelined", "later", "exported"])
def test_learn_after_score_gives_the_example_that_label_gives(make_daemon, manner):
    """Each sender's parcels are all alike, so its later labels would give the earlier away."""
    def parcels(sender):
        return [{"id": f"p{sender}-{n}", "time": sender * 9 + n,
                 "data": {"sender": {"id": f"s{sender}"}}} for n in range(4)]

    def examples(op):
        daemon = make_daemon()
        for sender in range(25):
            label = {"op": op, "label": sender % 3 == 0}
            first, *rest = parcels(sender)
            daemon.teach([{**first, "label": label["label"]}])
            scores = [{"op": "score", **parcel} for parcel in rest]
            if manner != "pipelined":
                all_accepted(daemon, scores)
            if manner == "exported":
                rest = [{**daemon.call("history", id=p["id"])["decisions"][0]["situation"],
                         "id": p["id"]} for p in rest]
                assert all(parcel["facts"] for parcel in rest)
            all_accepted(daemon, (scores if manner == "pipelined" else []) + [
                {**label, **(parcel if op == "learn" else {"id": parcel["id"]})}
                for parcel in rest])
        if manner == "pipelined":
            assert sql(daemon, "SELECT count(*) FROM log JOIN decisions USING (id, body, features)"
                       ) == [(75,)]
        return daemon.program(), sql(
            daemon, "SELECT id, label, selection, body, features, served FROM log WHERE kind = 1")

    assert examples("learn") == examples("label")


def test_who_gave_a_label_and_why_is_shown_until_it_is_forgotten(daemon):
    daemon.call("score", id="a", data={"kg": 1})
    daemon.ctl("label", "a", "true", "--by", "Ada Lovelace", "--note", "Ada Lovelace saw rust")
    daemon.kill()
    [decision] = daemon.start().call("history", id="a")["decisions"]
    assert (decision["by"], decision["note"]) == ("Ada Lovelace", "Ada Lovelace saw rust")
    assert "saw rust" in daemon.ctl("history", "--id", "a").stdout

    daemon.call("forget", entity="Ada Lovelace")
    assert daemon.call("history", id="a")["labelled"]["note"].endswith("saw rust")
    assert not any(b"Lovelace" in path.read_bytes() for path in daemon.folder.glob("blpd.db*"))

    seq = daemon.call("label", id="a", label=False, by="Bob")["seq"]
    assert daemon.call("history", id="a")["labelled"] == {"seq": seq, "label": False, "by": "Bob"}
    daemon.call("learn", id="b", data={"kg": 2}, label=True)
    assert daemon.call("label", id="b", label=True, note="confirmed")["duplicate"]
    assert "confirmed" in daemon.ctl("history", "--id", "b").stdout
    assert '"by"' in daemon.refusal("label", id="a", label=True, by=3)["message"]
    assert '"note"' in daemon.refusal("label", id="a", label=True, note="x" * 5000)["message"]


def flood(daemon, name, count, **data):
    data = {"seal": "whole", **data}
    all_accepted(daemon, [{"op": "score", "id": f"{name}{n}", "data": data} for n in range(count)])
    daemon.reload("settings reloaded")  # which trims at once


def await_decisions(daemon, count):
    wait_until(lambda: sql(daemon, "SELECT count(*) FROM decisions") == [(count,)])


@pytest.mark.parametrize("limit", ["keep_decisions=100", "keep_megabytes=2"])
def test_a_busy_detector_cannot_push_out_a_quiet_one(make_daemon, limit):
    daemon = make_daemon(*settings("detectors=busy,quiet", f"storage.{limit}", "novelty.share=0"))
    for id in "first", "second":
        daemon.call("score", detector="quiet", id=id, data={"kg": 1})
    daemon.teach([{"label": False, "data": {"text": "x" * 3000}}] * 800)
    flood(daemon, "b", 1000, text="x" * 3000)
    wait_until(lambda: sql(daemon, "SELECT count(*) FROM decisions")[0][0] < 700)
    daemon.call("label", detector="quiet", id="first", label=True)
    assert daemon.refusal("label", id="b0", label=True)["code"] == "unknown_id"


@pytest.fixture
def cramped(make_daemon):
    daemon = make_daemon(*settings("storage.keep_decisions=100", "novelty.share=0"))
    daemon.teach([{**trip, "id": None, "label": bad} for trip, bad in voyages(600, 1)])
    assert daemon.call("score", data={"seal": "broken"})["alarm"]
    return daemon


def test_open_flagged_decisions_go_last(cramped):
    flood(cramped, "alarm", 60, seal="broken")
    cramped.call("label", id="alarm0", label=True)
    for kg in range(5):
        cramped.call("score", id="alarm1", data={"seal": "whole", "kg": kg})
    flood(cramped, "quiet", 300)
    await_decisions(cramped, 100)
    cramped.kill()
    assert labels_of(cramped.start(), "alarm0") == []
    for number in range(1, 60):
        cramped.call("label", id=f"alarm{number}", label=True)
    assert [(d["alarm"], d["label"]) for d in cramped.call("history", id="alarm1")["decisions"]
            ] == [(True, True), (False, True)]


def test_alarms_that_nobody_labels_leave_room_for_the_latest_decisions(cramped):
    flood(cramped, "old", 20)
    flood(cramped, "alarm", 200, seal="broken")
    await_decisions(cramped, 100)
    assert sql(cramped, "SELECT min(id) FROM decisions") == [("alarm100",)]
    assert labels_of(cramped, "old19") == []
    flood(cramped, "quiet", 50)
    await_decisions(cramped, 100)
    for id in "quiet40", "alarm110":
        cramped.call("label", id=id, label=False)


def test_a_late_label_for_a_dropped_voyage_does_not_correct_the_one_before(cramped):
    cramped.call("learn", id="box", data={"seal": "broken"}, label=True)
    cramped.call("score", id="box", data={"seal": "whole"})
    flood(cramped, "quiet", 150)
    await_decisions(cramped, 100)
    assert cramped.refusal("label", id="box", label=False)["code"] == "unknown_id"
