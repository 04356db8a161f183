"""Labels that come in runs: what they add to a score is a clause, and it knows how stale it is."""
import json
import math
import random

import pytest

from harness import ctl, ctl_json, sql, write_jsonl


def episodes(count, seed):
    """A sensor tells a little, and the label before tells nearly all."""
    chance = random.Random(seed)
    fault = False
    for _ in range(count):
        fault ^= chance.random() < (0.02 if fault else 0.01)
        yield {"label": fault, "data": {"hum": round(chance.gauss(fault, 1), 2)}}


def loss(scores, rows):
    return -sum(math.log(p if row["label"] else 1 - p) for p, row in zip(scores, rows)) / len(rows)


def base_loss(rows):
    return loss([sum(row["label"] for row in rows) / len(rows)] * len(rows), rows)


def test_the_latest_labels_help_as_far_as_they_are_fresh(tmp_path):
    rows = list(episodes(12000, 1))
    path = write_jsonl(tmp_path / "a.jsonl", rows)
    at_once, soon, late = (ctl_json("replay", path, "--delay", delay) for delay in (0, 20, 600))
    assert at_once["log_loss"] < 0.09 and soon["log_loss"] < 0.95 * late["log_loss"]
    assert late["log_loss"] < 0.96 * base_loss(rows)
    assert "| @label_age, @latest_anomalies(" in at_once["program"]
    assert at_once["fields"] == ["hum", "latest_labels"] and late["fields"] == ["hum"]
    frozen = at_once["frozen"]
    assert frozen["live_log_loss"] < 0.09 < frozen["log_loss"] < 0.9 * frozen["base_rate_log_loss"]
    assert ctl_json("replay", path, "--set", "knowledge.forbidden=latest_labels")["fields"] == [
        "hum"]


def test_a_model_of_a_history_file_backs_off_when_live_labels_are_late(daemon):
    rows = list(episodes(9000, 2))
    while not rows[5999]["label"]:  # so that the last label taught would mislead
        rows.pop(0)
    history, live = rows[:6000], rows[6000:]
    daemon.teach(history)
    with daemon.client() as client:
        def score(number):
            return client.call("score", id=f"n{number}", data=live[number]["data"])["p"]

        what_if = [client.call("score", data=row["data"])["p"] for row in live]
        first = client.call("score", id="first", data={"hum": 0}, explain=True)
        scores = [score(number) for number in range(500)]
    assert first["p"] > 0.8 and any("@label_age = 1" in r["clause"] for r in first["reasons"])
    assert scores == what_if[:500] and loss(what_if, live) < 0.9 * base_loss(live)
    daemon.kill()
    assert daemon.start().call("score", id="next", data=live[0]["data"])["p"] == what_if[0]


def test_the_daemon_and_replay_follow_the_same_labels(daemon, tmp_path):
    rows = [{"id": f"n{number}", **row} for number, row in enumerate(episodes(700, 3))]
    ctl("replay", write_jsonl(tmp_path / "a.jsonl", rows), "--delay", 3, "--scores",
        tmp_path / "scores")
    scores = []
    for part in (range(400), range(400, len(rows))):
        with daemon.client() as client:
            for number in part:
                scores.append(client.call("score", id=f"n{number}", data=rows[number]["data"])["p"])
                if number >= 3:
                    client.call("label", id=f"n{number - 3}", label=rows[number - 3]["label"])
                    client.call("sync")
        daemon.kill()
        daemon.start()
    assert scores == [float(p) for p in (tmp_path / "scores").read_text().split()]
    assert "latest_labels" in daemon.call("model")["fields"]


@pytest.mark.parametrize("delay, are_fresh", [(0, True), (600, False), ("10h", False)])
def test_send_can_hold_labels_back_as_replay_does(daemon, tmp_path, delay, are_fresh):
    rows = [{"time": 1.7e9 + 60 * number, **row} for number, row in enumerate(episodes(6000, 1))]
    rows[10].pop("label")
    path = write_jsonl(tmp_path / "a.jsonl", rows)
    sent = json.loads(daemon.ctl("send", path, "--delay", delay, "--json").stdout)
    assert [sent[key] for key in ("rows", "accepted", "unlabelled", "duplicates", "examples")] == [
        6000, 6000, 1, 0, 5999]
    program = daemon.program()
    for model in (daemon.call("model"), ctl_json("replay", path, "--delay", delay)):
        assert "hum" in model["fields"]
        assert are_fresh == bool({"latest_labels", "@anomaly_share"} & set(model["fields"]))
    again = json.loads(daemon.ctl("send", path, "--delay", delay, "--json").stdout)
    assert (again["duplicates"], again["examples"], daemon.program()) == (5999, 5999, program)


@pytest.mark.parametrize("delay", [2, 50])
def test_a_delay_keeps_each_label_with_its_occurrence(daemon, tmp_path, delay):
    rows = [{"id": f"box{n % 3}", "label": n % 4 == 0, "data": {"kg": n}} for n in range(30)]
    rows += [{"id": "last", "data": {"kg": 99}}, {"id": "last", "label": True}]
    path = write_jsonl(tmp_path / "a.jsonl", rows)
    for _ in range(2):
        sent = json.loads(daemon.ctl("send", path, "--delay", delay, "--json").stdout)
        assert (sent["examples"], sent["refused"], sent["unknown_ids"]) == (31, 0, [])
        assert sql(daemon, "SELECT count(*) FROM examples GROUP BY label ORDER BY 1") == [
            (9,), (22,)]


def test_a_file_that_is_sorted_by_label_gets_a_warning_and_no_ready_verdict(tmp_path):
    chance = random.Random(4)
    rows = [{"label": n >= 2500, "data": {"row": n, "kg": chance.random()}} for n in range(3000)]
    done = ctl("replay", write_jsonl(tmp_path / "a.jsonl", rows))
    assert "If the file is sorted by label" in done.stderr
    assert "last 40%, frozen" in done.stdout and "no field has won its bet" in done.stdout
