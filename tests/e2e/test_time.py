"""Behaviour in time: learned from raw events, written by an expert, and kept through a kill."""
import gzip
import json
import math
import random

import pytest

import timed_worlds as timed
import worlds
from harness import DATA, ctl, ctl_json, needs_data, settings, sql, write_jsonl

QUICK = [timed.count, timed.previous, timed.new_pair, timed.since_last, timed.jump]


def replay(tmp_path, situations, *arguments):
    result = ctl_json("replay", write_jsonl(tmp_path / "events.jsonl", situations),
                      "--scores", tmp_path / "scores", *arguments)
    return result, [float(p) for p in (tmp_path / "scores").read_text().split()]


def asking(tmp_path, *literals):
    """Settings for an expert's program whose explanations show each of these."""
    clauses = "".join(f"pinned anomalous(S) | {literal} {{ _ : 0.2 }}.\n" for literal in literals)
    (tmp_path / "start.blp").write_text(
        f"target anomalous/1.\ncombine anomalous/1 log_odds.\nanomalous(S) {{ 0.1 }}.\n{clauses}")
    return settings(f"learner.start={tmp_path / 'start.blp'}")


def shown(daemon, **situation):
    return [reason["clause"].partition(" | ")[2] for reason in daemon.call(
        "score", explain=True, **situation)["reasons"] if " | " in reason["clause"]]


def pay(card, **fields):
    return {"card": {"id": card}, **fields}


@pytest.mark.parametrize("world, delay, measures",
                         [planted for planted in timed.PLANTED if planted[0] in QUICK])
def test_a_planted_behaviour_is_found_from_late_labels(tmp_path, world, delay, measures):
    truth, situations = timed.draw(world, 5000, 1, noise=3)
    result, scores = replay(tmp_path, situations, "--delay", delay)
    assert any(measure in result["program"] for measure in measures), result["program"]
    assert not {"n0", "n1", "n2"} & set(result["fields"])
    half = situations[3000:]
    assert worlds.auc(scores[3000:], half) >= worlds.auc(truth[3000:], half) - 0.03


def test_where_time_means_nothing_no_measure_enters(tmp_path):
    result, _ = replay(tmp_path, timed.draw(timed.nothing, 3000, 1, noise=2)[1], "--delay", "1h")
    assert result["fields_ever"] == ["kg"]


@needs_data
def test_a_few_long_episodes_teach_what_holds_for_the_next_boats(tmp_path):
    """Boats come one at a time at first, and then two at once. A logistic regression on speed,
    with labels as late, has 0.26."""
    path = DATA / "events/fishing.csv.gz"
    ctl("replay", path, "--time", "time", "--entity", "boat", "--delay", "6h",
        "--scores", tmp_path / "scores")
    rows = gzip.decompress(path.read_bytes()).decode().split()[1:]
    losses = [-math.log(p if row.endswith("1") else 1 - p)
              for row, p in zip(rows, map(float, (tmp_path / "scores").read_text().split()))]
    judged = losses[len(losses) * 3 // 10:]
    assert sum(judged) / len(judged) < 0.32


def test_a_new_pair_is_found_when_only_alarms_and_an_audit_are_labelled(make_daemon):
    daemon = make_daemon(*settings("alarms.audit_share=0.05", "alarms.audit_seed=1"))
    truth, situations = timed.draw(timed.new_pair, 20_000, 2, noise=0)
    scores, awaited = [], []
    with daemon.client() as client:
        for first in range(0, len(situations), 1000):
            day = situations[first:first + 1000]
            replies = client.pipeline([{"op": "score", **s, "label": None} for s in day])
            client.pipeline([*awaited, {"op": "sync"}])
            awaited = [{"op": "label", "id": s["id"], "label": s["label"]}
                       for s, reply in zip(day, replies) if reply["alarm"] or reply["audit"]]
            scores += [reply["p"] for reply in replies]
    assert "@meetings(" in daemon.program() or "@since_met(" in daemon.program()
    last = situations[15_000:]
    assert worlds.auc(scores[15_000:], last) >= worlds.auc(truth[15_000:], last) - 0.03


def test_the_daemon_scores_as_replay_does_across_a_kill_and_a_stop(daemon, tmp_path):
    situations = timed.draw(timed.count, 1500, 3, noise=1)[1]
    result, expected = replay(tmp_path, situations, "--delay", "6h")
    assert "@count(card" in result["program"]
    labelled, scores = 0, []
    for first, end, interrupt in (0, 900, daemon.kill), (900, 1200, daemon.stop), (1200, 1500, 0):
        with daemon.client() as client:
            for situation in situations[first:end]:
                due = []
                while situations[labelled]["time"] + 6 * timed.HOUR <= situation["time"]:
                    due.append({"op": "label", "id": situations[labelled]["id"],
                                "label": situations[labelled]["label"]})
                    labelled += 1
                if due:
                    client.pipeline([*due, {"op": "sync"}])
                scores.append(client.call("score", **situation | {"label": None})["p"])
        if interrupt:
            interrupt()
            daemon.start()
    assert scores == expected


def test_a_file_that_is_sent_gives_the_program_of_its_replay(daemon, tmp_path):
    result, _ = replay(tmp_path, timed.draw(timed.recent_anomalies, 3000, 1, noise=1)[1])
    daemon.ctl("send", tmp_path / "events.jsonl")
    assert daemon.program() == result["program"]


def test_a_learned_program_loads_back_and_can_be_named_in_knowledge(tmp_path):
    situations = timed.draw(timed.count, 2500, 1, noise=0)[1]
    result, _ = replay(tmp_path, situations, *settings("knowledge.required=@count(card)"))
    assert "knowledge" not in [check["name"] for check in result["report"]["checks"]
                               if check["result"] != "pass"]
    assert result["fields"] == ["@count(card)", "card"]
    (tmp_path / "learned.blp").write_text(result["program"])
    _, scores = replay(tmp_path, situations, "--delay", "365d",
                       *settings(f"learner.start={tmp_path / 'learned.blp'}"))
    assert worlds.auc(scores, situations) > 0.85
    for forbidden in "@count", "card":
        result, _ = replay(tmp_path, situations, *settings(f"knowledge.forbidden={forbidden}"))
        assert "@count" not in result["program"]


def test_what_enters_a_timeline(make_daemon, tmp_path):
    daemon = make_daemon(*asking(tmp_path, "@count(card, '10min')"))

    def count(**situation):
        return shown(daemon, **{"data": pay("c1")} | situation)[0].rpartition(" = ")[2]

    assert count(id="a", time=1000) == "1"
    assert count(id="a", time=1000) == "1"  # the same observation
    assert count(time=1001) == "2"
    assert count(id="b", time=1002, observe=False) == "3"
    assert daemon.refusal("label", id="b", label=True)["code"] == "unknown_id"
    daemon.call("learn", id="a", time=1000, data=pay("c1"), label=False)  # it was scored before
    daemon.call("learn", id="c", time=1003, data=pay("c1"), label=False)
    assert count(time=1004, observe=False) == "4"
    assert count(time=1601, observe=False) == "2"
    assert [count(), count(id="d"), count(id="e"), count()] == ["1", "1", "2", "3"]  # by the clock
    daemon.kill()
    daemon.start()
    assert count(time=1004, observe=False) == "4"
    assert daemon.call("status")["timelines"]["events"] == 5
    assert "true or false" in daemon.refusal("score", data={}, observe="no")["message"]


def test_a_time_may_count_in_any_usual_unit(make_daemon, tmp_path):
    daemon = make_daemon(*asking(tmp_path, "@count(card, '10min')", "@hour", "@age(sealed)"))
    for count, unit in enumerate([1, 10**3, 10**6, 10**9], 1):
        now = 1775116800 + count  # just after 08:00
        data = pay("c1", sealed=(now - 90) * min(unit, 1000))
        assert shown(daemon, time=now * unit, data=data)[:3] == [
            f"@count(card, '10min') = {count}", "@hour = 8", "@age(sealed) = 90"]


@pytest.mark.parametrize("time", [1775116800123, 1e300, "9999-12-31T23:59:59.9999999Z"])
def test_the_history_gives_a_time_that_reads_back_the_same(daemon, time):
    def kept(id, time):
        daemon.call("score", id=id, time=time, data={"kg": 3})
        return daemon.call("history", id=id)["decisions"][0]["situation"]["time"]

    first = kept("a", time)
    assert kept("b", first) == first > 1.7e9


def test_a_decision_keeps_the_reasons_that_the_engine_gives(make_daemon, tmp_path):
    daemon = make_daemon(*asking(
        tmp_path, "@previous(card, till)", "@mean(card, kg, '1h')",
        "the { X : card(S, Card), times_seen(Card) = X }", "count { Tag : tags(S, Tag) }"))
    daemon.call("score", time=0, data=pay("B", till="x", kg=1))
    for i, fields in enumerate([{"till": "it's"}, {"kg": "12", "tags": ["a", "b"]}, {"kg": 0.1}]):
        situation = {"time": 60 * i, "data": pay("A 1", **fields)}
        explained = daemon.call("score", explain=True, observe=False, id=f"P {i}", **situation)
        daemon.call("score", id=f"P {i}", **situation)
        daemon.call("sync")
        decision, = daemon.call("history", id=f"P {i}")["decisions"]
        assert sum(" | " in reason["clause"] for reason in explained["reasons"]) == 4
        assert decision["reasons"] == [pytest.approx(reason) for reason in explained["reasons"]]
        assert decision["summary"] == explained["summary"]


def test_a_share_has_only_the_labels_that_had_come_as_they_now_stand(make_daemon, tmp_path):
    daemon = make_daemon(*asking(tmp_path, "@anomaly_share(card, '1h')"))
    chance, labels, times = random.Random(1), {}, {}
    for event in range(120):
        time, card = event * 150, f"c{chance.randrange(3)}"
        known = [label for id_, label in labels.items()
                 if label is not None and times[id_][1] == card and times[id_][0] > time - 3600]
        value = shown(daemon, id=f"e{event}", time=time, data=pay(card))[0].rpartition(" = ")[2]
        assert float(value) == pytest.approx(sum(known) / len(known), abs=1e-5) if known else (
            value == "?")
        times[f"e{event}"] = time, card
        id_ = f"e{max(0, event - chance.randrange(8))}"
        labels[id_] = chance.choice([True, False, False, None] if id_ in labels else [True, False])
        daemon.call("label", id=id_, label=labels[id_])
        daemon.call("sync")


@pytest.mark.parametrize("zone, time, expected", [
    ("", "2026-03-01T23:30:00Z", ["23", "sun"]),
    ("", "2026-03-01T23:30:00-05:00", ["23", "sun"]),
    ("", 1772407800, ["23", "sun"]),
    ("Asia/Tokyo", 1772407800, ["8", "mon"]),
    ("Europe/Oslo", "2026-07-01T12:00:00-04:00", ["18", "wed"]),
    ("Europe/Oslo", "2026-07-01 12:00", ["12", "wed"])])
def test_hours_and_weekdays_are_local(make_daemon, tmp_path, zone, time, expected):
    daemon = make_daemon(*asking(tmp_path, "@hour", "@weekday"), *settings(f"time.zone={zone}"))
    assert sorted(shown(daemon, time=time, data={})) == [f"@hour = {expected[0]}",
                                                         f"@weekday = {expected[1]}"]
    (tmp_path / "a.csv").write_text(f"id,when,kg,label\nsent,{time},1,\n")
    daemon.ctl("send", tmp_path / "a.csv", "--id", "id", "--time", "when")
    assert f"@hour = {expected[0]}" in json.dumps(daemon.call("history", id="sent"))


def test_forget_erases_timelines(make_daemon, tmp_path):
    name = "card-to-be-erased"
    daemon = make_daemon(*asking(tmp_path, "@count(card, '1h')", "@previous(card)"))
    for time, card in enumerate([name, name, "c2", name]):
        daemon.call("score", time=time, data=pay(card))
    assert f"@previous(card) = '{name}'" in shown(daemon, id="last", time=5, data=pay("c2"))
    assert daemon.call("forget", entity=name)["erased"]["timelines"] == 1
    for _ in range(2):
        assert not any(name.encode() in path.read_bytes()
                       for path in daemon.db.parent.glob(daemon.db.name + "*"))
        for card, count in (name, 1), ("c2", 3):
            assert f"@count(card, '1h') = {count}" in shown(daemon, time=9, data=pay(card),
                                                            observe=False)
        daemon.kill()
        daemon.start()


def test_timelines_are_saved_in_place_of_their_events_and_stay_within_their_memory(make_daemon,
                                                                                   tmp_path):
    daemon = make_daemon(*asking(tmp_path, "@count(card, ever)"), *settings("time.megabytes=1"))
    with daemon.client() as client:
        client.pipeline([{"op": "score", "time": i, "data": pay(f"c{i if i % 50 else 0}",
                                                                note="x" * 1000)}
                         for i in range(5000)] + [{"op": "sync"}])
    before = daemon.call("status")
    assert before["timelines"]["dropped"] > 0 and before["timelines"]["bytes"] <= 10**6
    assert any("time.megabytes" in lack for lack in before["lacks"])
    assert sql(daemon, "SELECT min(first) FROM events")[0][0] > 3000
    daemon.kill()
    assert daemon.start().call("status")["timelines"] == before["timelines"]
    assert shown(daemon, time=6000, data=pay("c0"), observe=False) == ["@count(card, ever) = 101"]


@pytest.mark.parametrize("arguments, status, message", [
    (["--delay", "6 hours"], 2, "such as 90s"),
    (["--delay", "6h"], 1, "name its column with --time"),
    (["--set", "time.zone=Europe/Olso"], 2, 'no zone "Europe/Olso"')])
def test_wrong_calls_name_their_cause(tmp_path, arguments, status, message):
    path = write_jsonl(tmp_path / "a.jsonl", [{"label": True, "data": {"kg": 1}}])
    assert message in ctl("replay", path, *arguments, status=status).stderr


@pytest.mark.parametrize("literal, message", [
    ("@cuont(card, '1h')", "the nearest is @count"),
    ("@count(card, soon)", "then a window such as '10min'")])
def test_a_wrong_measure_is_refused_with_its_place(tmp_path, literal, message):
    path = write_jsonl(tmp_path / "a.jsonl", [{"label": True, "data": {"kg": 1}}])
    error = ctl("replay", path, *asking(tmp_path, literal), status=1).stderr
    assert message in error and "start.blp:4:" in error
