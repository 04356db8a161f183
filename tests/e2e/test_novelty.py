"""Novelty: what is found unusual with no labels, in what words, and what its picks lead to."""
import csv
import json
import random

import pytest

from harness import ctl, ctl_json, needs_data, settings, stream_arguments, write_jsonl

FLAGGED = ("--inspect", "flagged")
FRUGAL = settings("alarms.budget=0.025", "alarms.audit_share=0.005", "alarms.audit_seed=7")


def voyages(count, seed=1):
    """Slow vessels, and two fast ones. Each keeps to its lane, and reports every ten minutes."""
    chance = random.Random(seed)
    level = 50
    for i in range(count):
        vessel = i % 10
        level += chance.gauss(0, 1)
        cargo = chance.choice(["grain", "ore", "toys"])
        length = chance.uniform(50, 300)
        yield {"id": f"e{i}", "time": 1767225600 + 60 * i, "data": {
            "vessel": {"id": f"v{vessel}"}, "lane": f"lane{vessel % 5}", "cargo": cargo,
            "speed": round(chance.uniform(35, 45) if vessel < 2 else chance.uniform(9, 14), 1),
            "tonnes": round({"grain": 500, "ore": 900, "toys": 100}[cargo] + chance.gauss(0, 20)),
            "length": round(length), "beam": round(length / 7 + chance.gauss(0, 1), 1),
            "tide": round(level, 2), "heat": round(chance.gauss(20, 2), 1)}}


def score_all(daemon, situations):
    with daemon.client() as client:
        replies = client.pipeline([{"op": "score", "clock": False, **s} for s in situations])
    assert all(reply["ok"] for reply in replies)
    return replies


def marks_of(tmp_path, situations, *options):
    path = write_jsonl(tmp_path / "rows.jsonl", situations)
    result = ctl_json("replay", path, *FLAGGED, "--marks", tmp_path / "marks.csv", *options)
    with open(tmp_path / "marks.csv") as marks:
        return result, list(csv.DictReader(marks))


def why(reply):
    return next((kind for kind in ("alarm", "audit", "novel") if reply.get(kind)), "")


def inspect(daemon, situations):
    """Scores each in turn, labels it if it is flagged, and returns the replies."""
    replies = []
    with daemon.client() as client:
        for situation in situations:
            bare = {key: situation[key] for key in situation if key != "label"}
            replies.append(client.call("score", clock=False, **bare))
            if why(replies[-1]):
                client.call("label", id=situation["id"], label=situation["label"])
                client.call("sync")
    return replies


def test_each_way_of_being_unusual_is_found_and_put_in_words(daemon):
    *past, last = voyages(1506)
    replies = score_all(daemon, past)
    assert replies[0]["novelty"] is None and replies[0]["novel"] is False
    usual = {**last["data"], "cargo": "toys", "tonnes": 100, "length": 140, "beam": 20, "heat": 20,
             "speed": 11.5}

    def ask(time=last["time"], **changes):
        data = {key: value for key, value in {**usual, **changes}.items() if value is not None}
        return daemon.call("score", time=time, data=data, observe=False, explain=True)

    assert ask()["novelty"] < 0.9 and "Unusual" not in ask()["summary"]
    for changes, words in [
            ({"heat": 45}, "heat is 45 (usually 16."),
            ({"speed": 41}, "speed is 41 (this vessel is usually at 9"),
            ({"cargo": "tanks"}, "cargo is tanks (hardly ever seen)"),
            ({"lane": "lane3"}, "lane is lane3 (new for this vessel)"),
            ({"tonnes": 900}, "where cargo is toys)"),
            ({"beam": 36}, " where "),
            ({"tide": past[0]["data"]["tide"]}, "(the latest readings suggest "),
            ({"heat": None}, "heat is missing"),
            ({"heat": "hot"}, "heat is hot (it seldom has text there)"),
            ({"time": last["time"] + 6 * 3600}, "this vessel was silent for 6")]:
        reply = ask(**changes)
        assert reply["novelty"] >= 0.99 and words in reply["summary"], reply["summary"]
        assert reply["p"] == 0.5 and not reply["novel"]
    fast = ask(time=last["time"] + 300, speed=41, vessel={"id": "v0"})  # At its own next report.
    assert fast["novelty"] < 0.9, fast["summary"]

    burst = [{"id": f"b{i}", "time": last["time"] + i, "data": usual} for i in range(6)]
    assert score_all(daemon, burst)[-1]["novelty"] >= 0.99
    summary = daemon.call("history", id="b5")["decisions"][0]["summary"]
    assert "this vessel has had 6 events in 1 min" in summary


def test_ids_clocks_and_counters_are_not_novel(tmp_path):
    chance = random.Random(2)
    plain = [{"truck": {"id": f"t{chance.randrange(20)}"}, "kg": round(chance.gauss(0, 1), 3)}
             for _ in range(2500)]
    trips = {}
    cluttered = []
    for i, data in enumerate(plain):
        truck = data["truck"]["id"]
        trips[truck] = trips.get(truck, chance.randrange(10 ** 6)) + chance.randint(1, 300)
        cluttered.append({
            **data, "serial": 7000 + i, "left": 9000 - 2 * i, "uuid": f"{chance.random()}x",
            "ms": 1767225600000 + 1000 * i + 86400000 * (i > 2000), "day": 20260101 + i // 150,
            "lot": f"lot{i // 100}", "at": f"2026-01-{1 + i // 150:02}", "odometer": trips[truck],
            "gate_id": 5 if i != 2200 else 99999})
    figures = [[float(mark["novelty"]) for mark in
                marks_of(tmp_path, [{"data": data} for data in rows])[1][1500:]]
               for rows in (plain, cluttered)]
    assert max(abs(left - right) for left, right in zip(*figures)) < 0.15
    assert all(right > 0.96 for left, right in zip(*figures) if left > 0.99)


def noise(count, seed=3):
    chance = random.Random(seed)
    return [{"id": f"n{i}", "label": False,
             "data": {name: round(chance.gauss(0, 1), 3) for name in "abcd"}} for i in range(count)]


@pytest.mark.parametrize("share", [0, 0.01, 0.05])
def test_novelty_is_a_share_and_so_are_the_picks_whatever_the_traffic(tmp_path, share):
    rows = noise(5000)
    for i, row in enumerate(rows[3000:]):
        row["data"]["a"] *= 1.01 ** i
    marks = marks_of(tmp_path, rows, *settings(f"novelty.share={share}"))[1]
    steady = [float(mark["novelty"]) for mark in marks[1000:3000]]
    for level in 0.25, 0.5, 0.9:
        assert sum(value < level for value in steady) / 2000 == pytest.approx(level, abs=0.05)
    picks = sum(mark["why"] == "novel" for mark in marks)
    assert picks == pytest.approx(share * 4900, abs=17 if share else 0)


def test_a_kind_that_keeps_proving_harmless_is_picked_less(tmp_path):
    rows = noise(6000)
    for row in rows[::125]:
        row["data"]["a"] = 12
    for row in rows:
        del row["label"]

    def late_picks(rows):
        marks = marks_of(tmp_path, rows, *settings("learner.alpha=1e-300"))[1]
        return sum(mark["why"] == "novel" for mark in marks[3000::125])

    judged = [{**row, "label": row["data"]["a"] != 12 and i % 2 == 0} for i, row in enumerate(rows)]
    assert late_picks(rows) >= 16 and late_picks(judged) <= 4


def test_a_novel_item_is_explained_wherever_it_is_shown(make_daemon):
    daemon = make_daemon("--http", "127.0.0.1:0")
    score_all(daemon, [{"id": row["id"], "data": row["data"]} for row in noise(600)])
    with daemon.client() as listener:
        listener.call("subscribe", topics=["novel"])
        reply = daemon.call("score", id="odd", data={"a": 0, "b": 30, "c": 0, "d": 0}, explain=True)
        event = listener.reply()
    assert reply["novel"] and reply["novelty"] == 1 and not reply["alarm"]
    assert reply["summary"].startswith("Unusual because b is 30 (usually -1.")
    queue = daemon.call("queue", why="novel")
    shares = [item["novelty"] for item in queue["items"]]
    assert shares == sorted(shares, reverse=True)
    [item] = [item for item in queue["items"] if item["id"] == "odd"]
    [decision] = daemon.call("history", id="odd")["decisions"]
    for shown in item, decision, event:
        assert (shown["summary"], shown["novelty"]) == (reply["summary"], 1)
    assert (item["why"], decision["novel"], event["event"]) == ("novel", True, "novel")
    assert daemon.call("status")["novelty"] == {"observations": 601, "aspects": 5,
                                                "picked": len(shares)}
    assert f'blpd_novel_total{{detector="default"}} {len(shares)}\n' in daemon.http(
        "GET", "/metrics")[1]
    daemon.call("label", id="odd", label=True)
    assert daemon.call("queue")["open"]["novel"] == len(shares) - 1


def spikes(count, seed):
    """Most anomalies have a high x. The field z has a heavy tail, and means nothing."""
    chance = random.Random(seed)
    for i in range(count):
        high = chance.random() < 0.008
        yield {"id": f"s{i}", "label": chance.random() < (0.9 if high else 0.001), "data": {
            "x": round(chance.gauss(6 * high, 1), 2), "z": round(chance.lognormvariate(0, 1), 2)}}


@pytest.mark.parametrize("rows, options", [
    (list(spikes(2500, 1)), settings("alarms.budget=0.03", "alarms.audit_share=0.02",
                                     "alarms.audit_seed=7", "novelty.share=0.03")),
    ([{**row, "label": False} for row in voyages(700)], [])])
def test_the_daemon_marks_as_replay_does_through_kills_what_ifs_and_repeats(
        make_daemon, tmp_path, rows, options):
    result, marks = marks_of(tmp_path, rows, *options)
    daemon = make_daemon(*options)
    replies = []
    step = len(rows) // 4
    for part, end in enumerate([daemon.kill, daemon.stop, daemon.kill, daemon.stop]):
        replies += inspect(daemon, rows[part * step:(part + 1) * step])
        score_all(daemon, [{"id": "if", "observe": False, "data": {"x": 99, "heat": 99}}] * 20)
        if not options:
            repeat = rows[(part + 1) * step - 1]
            score_all(daemon, [{key: repeat[key] for key in repeat if key != "label"}] * 20)
        daemon.call("sync")
        end()
        daemon.start()
    assert [(reply["p"], reply["novelty"], why(reply)) for reply in replies] == [
        (pytest.approx(float(mark["p"])), float(mark["novelty"]) if mark["novelty"] else None,
         mark["why"]) for mark in marks]
    assert result["examples"] == daemon.call("status")["examples"] > 0
    assert not options or (result["fields"] == ["x"] and "alarm" in map(why, replies))


def test_forget_reaches_the_norms_the_words_and_the_sampled_traffic(make_daemon):
    daemon = make_daemon(*FRUGAL)
    rows = [{"id": row["id"], "data": {**row["data"], "agent": "usual"}} for row in noise(500)]
    rows[300]["data"].update({"agent": "O'Flaherty", "O'Flaherty": 1})
    rows[499]["data"]["agent"] = "firm of O'Flaherty"
    score_all(daemon, rows)
    assert "O'Flaherty" in daemon.call("history", id="n300")["decisions"][0]["summary"]
    daemon.stop()
    daemon.start().call("forget", entity="O'Flaherty")
    daemon.stop()
    for path in daemon.folder.glob("blpd.db*"):
        assert b"Flaherty" not in path.read_bytes()
    assert daemon.start().call("score", data=rows[0]["data"])["novelty"] is not None


def test_fields_that_never_recur_take_bounded_room_and_give_it_back(daemon):
    score_all(daemon, [{"id": f"k{i}", "data": {f"f{i}_{j}": j for j in range(40)}}
                       for i in range(30)])
    assert 200 < daemon.call("status")["novelty"]["aspects"] <= 256
    score_all(daemon, [{"id": row["id"], "data": row["data"]} for row in noise(400)])
    assert daemon.call("status")["novelty"]["aspects"] == 5
    assert daemon.call("score", data={"a": 9, "b": 0, "c": 0, "d": 0})["novelty"] > 0.99


def test_labels_of_novel_items_stay_out_of_the_error_rates(make_daemon):
    """The model misses only what is picked as novel, so counting those labels would show misses."""
    daemon = make_daemon(*settings("alarms.audit_share=0.05", "alarms.audit_seed=1"))
    chance = random.Random(5)
    rows = [{"id": f"r{i}", "label": i % 3 == 0,
             "data": {"seal": i % 3 != 0, "kg": round(chance.gauss(0, 1), 3)}} for i in range(1500)]
    daemon.teach(rows)
    before = daemon.call("report")
    odd = [{"id": f"o{i}", "data": {"seal": True, "kg": 20 + i}} for i in range(8)]
    replies = score_all(daemon, odd)
    picked = [row["id"] for row, reply in zip(odd, replies) if reply["novel"]]
    assert len(picked) >= 5
    for id in picked:
        daemon.call("label", id=id, label=True)
    daemon.call("sync")
    after = daemon.call("report")
    assert after["examples"] == before["examples"] + len(picked)
    assert before["missed_rate"]["trials"] > 0
    for rate in "missed_rate", "false_rate":
        assert after[rate] == before[rate]


def test_without_an_audit_labels_of_novel_items_alone_leave_the_rates_unknown(tmp_path):
    result = marks_of(tmp_path, spikes(12000, 2))[0]
    assert result["fields"] == ["x"] and result["report"]["load"]["only_alarms_labelled"]


def test_a_field_that_only_gets_items_picked_stays_out(tmp_path):
    results = [marks_of(tmp_path, spikes(12000, seed))[0] for seed in range(3)]
    assert [result["fields_ever"] for result in results] == [["x"]] * len(results)


def test_a_new_tactic_reaches_the_queue_and_becomes_a_rule(tmp_path):
    lines = ctl("simulate", "port", "--rows", 9000, "--change-at", 1500, "--seed", 2).stdout
    rows = [json.loads(line) for line in lines.splitlines()]
    result, marks = marks_of(tmp_path, rows, *settings("alarms.budget=0.06",
                                                       "alarms.audit_share=0.03"))
    heavy = [mark["why"] for row, mark in zip(rows, marks) if row["data"]["weight_kg"] > 30000]
    assert heavy[:5].count("novel") >= 4 and "alarm" not in heavy[:5]
    assert heavy[-5:] == ["alarm"] * 5 and "weight_kg" in result["fields"]


@needs_data
@pytest.mark.parametrize("name, auc, caught", [("mammography", 0.87, 0.45), ("ai4i", 0.79, 0.3)])
def test_a_site_that_starts_from_nothing_catches_much_and_inspects_little(name, auc, caught):
    found = ctl_json("replay", *stream_arguments(name), *FLAGGED, *FRUGAL)["inspection"]
    late = found["second_half"]
    assert found["novelty_auc"] > auc
    assert late["caught"] > caught * late["anomalies"] and late["inspected"] < 0.045 * late["rows"]


def test_inspect_refuses_what_it_cannot_do(tmp_path):
    path = write_jsonl(tmp_path / "rows.jsonl", noise(3))
    for options, words in [(["--inspect", "some"], "flagged or all"),
                           (["--marks", tmp_path / "m"], "needs --inspect flagged")]:
        assert words in ctl("replay", path, *options, status=2).stderr
    assert "overwrite" in ctl("replay", path, *FLAGGED, "--marks", path, status=1).stderr
