"""Several detectors in one daemon, and subscriptions to their events."""
import json
import socket
import subprocess

import pytest

from harness import BIN, LOOSE, PATIENCE_S, ctl_json, run, toy, wait_until, write_jsonl

SETTINGS = """
alarms.max_false_rate: 0.3
detectors:
  smuggling:
  safety:
    alarms:
      max_false_rate: 0.4
    learner.cpt: binary
"""


@pytest.fixture
def settings(tmp_path):
    path = tmp_path / "s.yaml"
    path.write_text(SETTINGS)
    return path


def test_each_detector_has_its_own_labels_program_and_limits(make_daemon, settings, tmp_path):
    daemon = make_daemon("--config", settings, "--set", "storage.checkpoint_every=700")
    lessons = {"smuggling": toy(600), "safety": [{**s, "label": s["data"]["x3"]} for s in toy(500)]}
    with daemon.client() as client:
        assert all(reply["ok"] for reply in client.pipeline([
            {"op": "learn", "detector": name, **rows[i]}
            for i in range(600) for name, rows in lessons.items() if i < len(rows)]))
    daemon.call("approve", detector="safety", by="a", force=True)
    daemon.kill()
    daemon.start()

    assert daemon.call("status")["detector"] == "smuggling"
    for name, field, limit, status in ("smuggling", "x0", 0.3, "provisional"), ("safety", "x3", 0.4,
                                                                                "approved"):
        model = daemon.call("model", detector=name)
        alone = ctl_json("replay", write_jsonl(tmp_path / "rows.jsonl", lessons[name]),
                         "--config", settings, "--detector", name)
        assert (model["fields"], model["program"]) == ([field], alone["program"])
        report = json.loads(daemon.ctl("report", "--detector", name, "--json").stdout)
        assert report["false_rate"]["limit"] == limit
        assert len(report["approvals"]) == (status == "approved")
        assert report["structures"] == alone["report"]["structures"]
        assert daemon.call("score", detector=name)["status"] == status

    daemon.call("score", detector="safety", id="only here")
    assert daemon.refusal("label", id="only here", label=True)["code"] == "unknown_id"
    assert '"safety"' in daemon.refusal("status", detector="safty")["message"]


def test_a_detector_that_is_left_out_is_kept(make_daemon):
    daemon = make_daemon()
    daemon.teach(toy(300))
    program = daemon.program()
    for names, examples in ("new", 0), ("new,default", 0), ("default,new", 300):
        daemon.stop()
        daemon.arguments = ["--set", f"detectors={names}"]
        assert daemon.start().call("status")["examples"] == examples
    assert daemon.log.count("kept but not served") == 1 and daemon.program() == program


def test_printed_settings_load_back(settings):
    printed = run("blpd", "--config", settings, "--set", "detectors.smuggling.serve=latest",
                  "--print-config").stdout
    assert "'detectors.safety.learner.cpt': binary" in printed
    settings.write_text(printed)
    assert run("blpd", "--config", settings, "--print-config").stdout == printed


@pytest.mark.parametrize("setting, cause", [
    ("detectors.safty.learner.seed=2", 'is "safety"'),
    ("detectors.safety.socket=x", "whole daemon"),
    ("detectors.safety.learner.sed=2", "learner.seed"),
    ("detectors=a,a", "twice"),
    ("detectors=a=b", "detector's name")])
def test_bad_settings_for_detectors(settings, setting, cause):
    assert cause in run("blpd", "--config", settings, "--set", setting, "--check-config",
                        status=1).stderr


def test_subscribers_hear_of_alarms_structures_and_verdicts(make_daemon):
    daemon = make_daemon(*LOOSE, "--set", "detectors=a,b", "--set", "novelty.share=0")
    with daemon.client() as everything, daemon.client() as alarms:
        everything.call("subscribe")
        alarms.call("subscribe", topics=["alarms"])
        alarms.socket.shutdown(socket.SHUT_WR)
        daemon.teach(toy(300), detector="b")
        daemon.call("score", detector="b", id="elsewhere", data={"x0": True})
        daemon.teach(toy(2000))
        daemon.call("score", id="quiet", data={"x0": False})
        p = daemon.call("score", id="loud", data={"x0": True})["p"]
        events = [everything.reply()]
        while events[-1]["event"] != "alarm":
            events.append(everything.reply())
        assert (events[0]["event"], events[0]["fields"]) == ("structure", ["x0"])
        assert (events[-2]["event"], events[-2]["verdict"]) == ("verdict", "ready")
        assert alarms.reply() == events[-1] and (events[-1]["id"], events[-1]["p"]) == ("loud", p)
        assert everything.call("subscribe", topics=[])["topics"] == []
        everything.call("score", data={"x0": True})
        assert "unknown topic" in everything.refusal("subscribe", topics=["al"])["message"]


def test_a_subscriber_that_does_not_read_is_told_what_it_lost(daemon):
    daemon.teach(toy(300))
    with daemon.client() as slow, daemon.client() as scorer:
        slow.call("subscribe", topics=["alarms"])
        scorer.pipeline([{"op": "score", "id": f"{i:0500}", "data": {"x0": True}}
                         for i in range(10_000)])
        heard = 0
        while (event := slow.reply())["event"] == "alarm":
            heard += 1
        assert event == {"event": "dropped", "count": 10_000 - heard}


def test_blpctl_prints_events(daemon):
    daemon.teach(toy(300))
    listener = subprocess.Popen([BIN / "blpctl", "subscribe", "alarms", "--count", "1", "--socket",
                                 daemon.socket],
                                stdout=subprocess.PIPE, text=True)
    wait_until(lambda: daemon.call("score", id="a\x1b[2Jb", data={"x0": True})
               and listener.poll() is not None)
    assert listener.communicate(timeout=PATIENCE_S)[0].endswith(" a?[2Jb\n")
    assert listener.returncode == 0
