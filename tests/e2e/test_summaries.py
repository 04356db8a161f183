"""What raises an alarm, and why one score is what it is, in sentences."""
import random
import re

import pytest

from harness import LOOSE, ctl_json, write_jsonl

PROGRAM = """target anomalous/1.
threshold 0.5.
combine anomalous/1 log_odds.
input kg/1, seal/1, flag/1, port/1.
dynamic crew/2, cleared/1.
anomalous(S) { 0.1 }.
anomalous(S) | kg(S) { <= 100 : 0.05  > 100 : 0.4 }.
anomalous(S) | kg(S), seal(S), flag(S) { > 150, broken, _ : 0.9  _, _, _ : 0.1 }.
anomalous(S) | flag(S) { se : 0.001  _ : 0.1 }.
anomalous(S) | count { C : crew(S, C), cleared(C) = false } { <= 0 : 0.1  > 0 : 0.8 }.
anomalous(S) | port(S) { br : 0.3  _ : 0.1 }.
anomalous(S) | @pair(port, flag) { 'br & pa' : 0.3  _ : 0.1 }.
anomalous(S) | @same(port, flag) { true : 0.9  _ : 0.1 }.
"""


def parcels(count, seed=1):
    """Heavy toys are nearly always anomalies, and a broken seal is one more often than not."""
    chance = random.Random(seed)
    for _ in range(count):
        data = {"goods": chance.choice(["toys", "food", "timber"]), "kg": chance.randrange(50),
                "seal": "broken" if chance.random() < 0.1 else "whole", "noise": chance.random()}
        risk = (0.97 if data["goods"] == "toys" and data["kg"] > 38 else
                0.6 if data["seal"] == "broken" else 0.003)
        yield {"data": data, "label": chance.random() < risk}


def meets(data, test):
    value = data[test["field"]]
    if isinstance(value, str):
        return (value in re.findall(r"\w+", test["is"])) != test["is"].startswith("not ")
    bounds = dict(re.findall(r"(over|at most) ([\d.]+)", test["is"]))
    return float(bounds.get("over", "-inf")) < value <= float(bounds.get("at most", "inf"))


def test_the_summary_finds_planted_rules_and_its_figures_can_be_recounted(make_daemon, tmp_path):
    daemon = make_daemon(*LOOSE, "--set", "alarms.max_missed_rate=0.05")
    rows = list(parcels(4096))
    assert daemon.call("report")["alarm_summary"] is None
    daemon.teach(rows)
    summary = daemon.call("report")["alarm_summary"]
    assert [{test["field"] for test in cause["when"]} for cause in summary["causes"][:2]] in (
        [{"seal"}, {"goods", "kg"}], [{"goods", "kg"}, {"seal"}])
    assert re.search(r"kg is over 38(\.5)?\b", str(summary)) and "goods is toys" in str(summary)

    rows = rows[-summary["examples"]:]
    with daemon.client() as client:
        scores = client.pipeline([{"op": "score", "data": row["data"]} for row in rows])
    left = alarms = [row for row, score in zip(rows, scores) if score["alarm"]]
    for cause in summary["causes"]:
        own = [row for row in left if all(meets(row["data"], test) for test in cause["when"])]
        left = [row for row in left if row not in own]
        assert cause["share"] == pytest.approx(len(own) / len(alarms))
        assert cause["precision"] == pytest.approx(sum(row["label"] for row in own) / len(own))
        assert f"{cause['share']:.0%} of the alarms" in cause["sentence"]
        assert cause["sentence"] in daemon.ctl("report").stdout
    assert summary["left_out"] == pytest.approx(len(left) / len(alarms)) and len(left) < 40
    replayed = ctl_json("replay", write_jsonl(tmp_path / "rows.jsonl", parcels(4096)),
                        *daemon.arguments)
    assert replayed["report"]["alarm_summary"] == summary


def test_an_approved_model_is_judged_on_later_examples_and_follows_corrections(make_daemon):
    daemon = make_daemon(*LOOSE)
    daemon.teach(parcels(2048))
    daemon.call("approve", by="a", force=True)
    later = [{"id": number, **row} for number, row in enumerate(parcels(2048, seed=2))]
    daemon.teach(later)
    before = daemon.call("report")["alarm_summary"]
    assert before["unseen"] and before["precision"] > 0.6
    with daemon.client() as client:
        client.pipeline([{"op": "label", "id": row["id"], "label": False} for row in later[:1024]])
        client.call("sync")
    assert daemon.call("report")["alarm_summary"]["precision"] < 0.7 * before["precision"]


@pytest.fixture
def expert(make_daemon, tmp_path):
    (tmp_path / "start.blp").write_text(PROGRAM)
    return make_daemon("--set", f"learner.start={tmp_path}/start.blp")


@pytest.mark.parametrize("data, expected", [
    ({"kg": 180.123456, "seal": "broken", "flag": "no"},
     "Raised because kg is 180.1 (over 150), and seal is broken."),
    ({"kg": 150.00004, "seal": "broken", "flag": "se"},
     "Raised because kg is 150.00004 (over 150), and seal is broken. Lowered because flag is se."),
    ({"kg": 120, "crew": [{"cleared": False}, {"cleared": False}]},
     "Raised because the number of crew with cleared = false is 2 (1 or more), and kg is 120 "
     "(over 100)."),
    ({"port": "br", "flag": "pa"}, "Raised because port & flag is 'br & pa'."),
    ({"port": "pa", "flag": "pa"}, "Raised because port is the same as flag."),
    ({"kg": 5}, "Nothing raises the chance above the usual. Lowered because kg is 5.")])
def test_a_score_its_history_and_its_event_name_each_cause_once(expert, data, expected):
    with expert.client() as listener:
        listener.call("subscribe", topics=["alarms"])
        score = expert.call("score", data=data, explain=True)
        assert score["summary"] == expected
        assert "summary" not in expert.call("score", data=data)
        expert.call("score", id="it's, | = 7", data=data)
        for _ in range(3 * score["alarm"]):
            assert listener.reply()["summary"] == expected
    assert expert.call("history", id="it's, | = 7")["decisions"][0]["summary"] == expected
    assert expected in expert.ctl("history", "--id", "it's, | = 7").stdout


def test_a_learned_model_s_brief_reasons_give_the_same_summary_until_a_name_is_erased(make_daemon):
    daemon = make_daemon(*LOOSE)
    daemon.teach(parcels(3000))
    data = {"goods": "toys", "kg": 45, "seal": "whole"}
    summary = daemon.call("score", data=data, explain=True)["summary"]
    assert "goods is toys" in summary and re.search(r"kg is 45 \(over \d", summary)
    daemon.call("score", id="p1", data=data)
    assert daemon.call("history", id="p1")["decisions"][0]["summary"] == summary
    daemon.call("forget", entity="toys")
    erased = daemon.call("history", id="p1")["decisions"][0]["summary"]
    assert "toys" not in erased + str(daemon.call("report")) and "kg is 45 (over" in erased


def test_times_and_distances_have_their_units(make_daemon, tmp_path):
    (tmp_path / "start.blp").write_text("""target anomalous/1.
        combine anomalous/1 log_odds.
        anomalous(S) { 0.1 }.
        anomalous(S) | @since_last(ship) { > 7200 : 0.9  _ : 0.1 }.
        anomalous(S) | @distance(ship) { > 50000 : 0.5  _ : 0.1 }.""")
    daemon = make_daemon("--set", f"learner.start={tmp_path}/start.blp")
    daemon.call("approve", by="a", force=True)
    for hour, latitude in (1, 57.0), (6, 58.0):
        daemon.call("score", id=hour, time=f"2026-03-01T0{hour}:00Z",
                    data={"ship": {"id": "s1"}, "lat": latitude, "lon": 11.0})
    assert re.fullmatch(
        r"Raised because the time since the last event of the ship is 5 h \(over 2 h\), and the "
        r"distance that the ship has moved is 111\.\d km \(over 50 km\)\.",
        daemon.call("queue")["items"][0]["summary"])
    clause = daemon.call("report")["approved_program"]["clauses"][0]
    assert clause["rows"][0]["when"] == ["over 2 h"]
