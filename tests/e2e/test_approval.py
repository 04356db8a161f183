"""Approving a model, serving it, and going back."""
import contextlib
import json
import sqlite3

from harness import LOOSE, toy


def score(daemon, **members):
    return daemon.call("score", data={"x0": True}, **members)


def test_the_approved_score_outlasts_learning_and_restarts_until_a_rollback(make_daemon):
    daemon = make_daemon(*LOOSE, "--set", "storage.checkpoint_every=3000")
    daemon.teach(toy(2000))
    candidate = daemon.call("report")["candidate"]
    assert daemon.call("approve", by="day shift", note="looks right")["model"] == candidate
    first = score(daemon, id="c1")
    assert (first["status"], first["model"]) == ("approved", candidate)
    assert f"true  : {first['p']:.4g}" in daemon.call("model", model=candidate)["program"]

    daemon.teach([{**s, "label": not s["label"]} for s in toy(10_000, seed=2)])
    daemon.kill()
    assert score(daemon.start()) == first
    assert score(daemon, explain=True)["p"] == first["p"]
    approved = daemon.call("report")["approved"]
    assert approved["stale"] and approved["false_rate"]["lower"] > 0.7

    successor = daemon.call("report")["candidate"]
    daemon.ctl("approve", "--by", "night shift")
    second = score(daemon)
    assert (second["status"], second["model"]) == ("approved", successor)
    assert 0.1 < second["p"] < 0.35  # the truth was 0.8, and is now 0.2
    assert daemon.call("rollback", by="day shift")["model"] == candidate
    daemon.stop()
    assert score(daemon.start()) == first
    assert daemon.call("history", id="c1")["decisions"][0]["model"] == candidate

    assert daemon.call("rollback", by="day shift")["model"] is None
    assert score(daemon)["status"] == "provisional"
    assert "nothing to roll back" in daemon.refusal("rollback", by="day shift")["message"]
    assert [(a["action"], a["by"]) for a in daemon.call("history")["approvals"]] == [
        ("approve", "day shift"), ("approve", "night shift"), *[("rollback", "day shift")] * 2]
    with contextlib.closing(sqlite3.connect(daemon.db)) as db:
        seen = json.loads(db.execute("SELECT report FROM approvals").fetchone()[0])
    assert (seen["verdict"], seen["examples"]) == ("ready", 2000)


def test_only_the_ready_candidate_is_approved_without_force(make_daemon):
    daemon = make_daemon(*LOOSE)
    situations = toy(2000)
    daemon.teach(situations[:300])
    refusal = daemon.refusal("approve", by="a")
    assert refusal["code"] == "not_ready" and "stable" in refusal["message"]
    daemon.teach(situations[300:])
    assert "the report judged" in daemon.refusal("approve", by="a", model=0)["message"]
    assert '"by"' in daemon.refusal("approve")["message"]
    assert daemon.refusal("approve", by="a", model=999, force=True)["code"] == "unknown_model"
    daemon.call("approve", by="a", model=0, force=True)
    assert score(daemon)["p"] == 0.5
    assert daemon.call("history")["approvals"][0]["forced"]


def test_serving_can_follow_the_latest_model(make_daemon):
    daemon = make_daemon("--set", "serve=latest")
    daemon.call("approve", by="a", force=True)
    daemon.teach(toy(500))
    assert score(daemon)["status"] == "provisional" and score(daemon)["p"] > 0.7
