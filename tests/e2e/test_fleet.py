"""A hub and its gates on a real NATS server: what reaches the hub, and what comes back."""
import html
import os
import random
import socket
import subprocess

import pytest

from cluster import contains, settle, view
from harness import BIN, PATIENCE_S, ROOT, run, settings, sql, toy, wait_until
from test_http import metrics

HTTP = ("--http", "127.0.0.1:0")
PROGRAM = """target anomalous/1.
threshold 0.5.
combine anomalous/1 log_odds.
input kg/1.
input sender/2.
input banned/1.
anomalous(S) { 0.05 }.
anomalous(S) | kg(S) { <= 100 : 0.01  > 100 : 0.6 }.
anomalous(S) | count { X : sender(S, X), banned(X) } { <= 0 : 0.05  > 0 : 0.9 }.
"""


def visits(count, seed, start_s=0):
    """Heavy loads and a few crooked senders are anomalies."""
    draw = random.Random(seed)
    for i in range(count):
        sender, kg = draw.randrange(40), draw.randrange(100)
        yield {"id": f"{seed}-{i}", "time": start_s + 60 * i, "label": kg > 80 or sender < 8,
               "data": {"kg": kg, "sender": {"id": f"s{sender}"}}}


def without(key, rows):
    return [{name: value for name, value in row.items() if name != key} for row in rows]


def send(daemon, requests):
    with daemon.client() as client:
        replies = client.pipeline(requests)
    assert all(reply["ok"] for reply in replies), replies
    return replies


def as_scores(rows):
    return [{"op": "score", **row} for row in without("label", rows)]


def gate_of(hub, name):
    return next((gate for gate in view(hub)["gates"] if gate["name"] == name), {})


def files_with(daemon, text):
    return [path for path in daemon.folder.iterdir() if path.is_file() and contains(path, text)]


@pytest.fixture
def fleet(make_fleet):
    return make_fleet()


def test_a_hub_with_one_gate_learns_what_a_lone_daemon_does(fleet, daemon):
    hub, gate = fleet.hub(), fleet.gate("north")
    examples = [{**example, "clock": False} for example in toy(500)]
    daemon.teach(examples)
    assert all(reply["pending"] for reply in gate.teach(examples))
    settle(hub, gate)
    assert "x0(S)" in daemon.program()
    assert hub.program() == gate.program() == daemon.program()
    assert gate.call("sync")["examples"] == gate.call("status")["examples"] == 500


def test_gates_score_as_the_hub_does_and_keep_doing_so_alone(fleet, tmp_path):
    (tmp_path / "start.blp").write_text("""
        target anomalous/1. combine anomalous/1 log_odds. anomalous(S) { 0.3 }.
        pinned anomalous(S) | @count(sender, '1h') { <= 2 : 0.3  > 2 : 0.5 }.
        pinned anomalous(S) | @latest_anomalies(4) { <= 0 : 0.2  > 0 : 0.4 }.
        pinned anomalous(S) | @label_age { <= 50 : 0.4  > 50 : 0.3 }.
        pinned anomalous(S) | the { X : sender(S, Sender), anomaly_rate(Sender) = X } {
            <= 0.2 : 0.2  > 0.2 : 0.6  ? : 0.3 }.""")
    hub = fleet.hub(*settings("alarms.audit_share=0.5", f"learner.start={tmp_path}/start.blp"))
    north, south = fleet.gate("north"), fleet.gate("south")
    settle(hub, north, south)
    for part in range(4):
        rows = list(visits(200, part, 12000 * part))
        send(north, as_scores(rows))
        send(south, [{"op": "label", "id": row["id"], "label": row["label"]} for row in rows])
        settle(hub, north, south)
    assert hub.call("status")["examples"] == 800
    assert "kg(S)" in hub.program()

    # Timelines are each daemon's own, so the two have seen the same.
    for approving in (False, True):
        if approving:
            hub.call("approve", by="a", force=True)
            hub.call("label", id="0-0", label=None)
            settle(hub, north, south)
        probes = [{**probe, "explain": True} for probe in as_scores(without(
            "id", visits(100, 9, 10 ** (6 + approving))))]
        with_gate = send(south, probes)
        assert with_gate == send(hub, probes) and len({reply["p"] for reply in with_gate}) > 6
    probes = [{**probe, "observe": False} for probe in probes]
    expected = send(hub, probes)
    ids = [{"op": "score", "id": f"a{i}", "data": {}} for i in range(30)]
    assert [r["audit"] for r in send(south, ids)] == [r["audit"] for r in send(hub, ids)]

    fleet.cluster.kill()
    south.kill()
    assert send(south.start(), probes) == expected
    wait_until(lambda: "cannot connect to the cluster" in str(view(south)["problems"]))
    assert view(south)["state"] == "down"


def test_a_gate_knows_the_entity_columns_of_a_file_that_the_hub_was_sent(fleet, tmp_path):
    hub, gate = fleet.hub(), fleet.gate("north")
    (tmp_path / "past.csv").write_text("truck,label\n7,1\n7,1\n8,0\n")
    hub.ctl("send", tmp_path / "past.csv", "--entity", "truck")
    settle(hub, gate)
    gate.call("score", id="a", data={"truck": 7})
    settle(hub, gate)
    [decision] = hub.call("history", id="a")["decisions"]
    assert "recent_anomalies('7') = 2" in decision["situation"]["facts"]


def test_approvals_facts_and_history_reach_a_gate_that_was_away(fleet, tmp_path):
    (tmp_path / "start.blp").write_text(PROGRAM)
    hub = fleet.hub(*settings(f"learner.start={tmp_path}/start.blp"))
    gate = fleet.gate("north")
    probe = {"facts": ["sender(this, s4)"], "data": {"kg": 150}}
    settle(hub, gate)
    before = gate.call("score", **probe)

    gate.cable.cut()
    hub.call("assert", facts=["banned(s4)", *(f"filler(f{i})" for i in range(20000))])
    hub.teach([{"data": {"truck": {"id": "t1"}}, "label": True}] * 3)
    model = hub.call("approve", by="a", force=True)["model"]
    assert gate.call("score", **probe) == before
    gate.cable.mend()
    settle(hub, gate)
    after = gate.call("score", **probe)
    assert after == hub.call("score", **probe) and after["p"] > before["p"]
    assert (after["status"], after["model"]) == ("approved", model)

    gate.call("score", id="c1", data={"truck": {"id": "t1"}})
    settle(hub, gate)
    [decision] = hub.call("history", id="c1")["decisions"]
    assert "recent_anomalies(t1) = 3" in decision["situation"]["facts"]

    hub.call("rollback", by="a")
    hub.call("retract", facts=["banned(s4)"])
    settle(hub, gate)
    assert gate.call("score", **probe) == hub.call("score", **probe)
    assert gate.call("score", **probe)["status"] == "provisional"


def test_a_label_may_come_anywhere_and_before_its_decision(fleet):
    hub, north, south = fleet.hub(), fleet.gate("north"), fleet.gate("south")
    north.call("score", id="again", data={"voyage": 1})
    north.call("label", id="again", label=False)
    settle(hub, north, south)

    north.cable.cut()
    for id in ("a", "b", "c"):
        north.call("score", id=id, data={"kg": 1})
    north.call("score", id="again", data={"voyage": 2})
    north.call("score", id="large", data={f"f{i}": "x" * 200 for i in range(4500)})
    assert hub.call("label", id="a", label=True, by="Inspector")["pending"]
    for id in ("b", "c", "typo", "typo", "large", "again"):
        south.call("label", id=id, label=True)
    south.call("label", id="c", label=None)
    south.call("learn", id="x", data={"kg": 1}, label=True)
    south.call("learn", id="x", data={"kg": 1}, label=False)
    settle(hub, south)
    wait_until(lambda: view(hub)["strays"] == 5)

    hub.stop()
    hub.start()
    north.cable.mend()
    settle(hub, north, south)
    assert hub.call("history", id="a")["labelled"]["by"] == "Inspector"
    labels = {id: [d["label"] for d in hub.call("history", id=id)["decisions"]]
              for id in ("a", "b", "c", "large", "again")}
    assert labels == {"a": [True], "b": [True], "c": [None], "large": [True],
                      "again": [False, True]}
    assert (hub.call("status")["examples"], hub.call("status")["anomalies"]) == (6, 5)
    wait_until(lambda: view(hub)["strays"] == 2)
    assert [(stray["id"], stray["why"]) for stray in hub.call("report")["fleet"]["oldest_strays"]
            ] == [("typo", "unknown_id"), ("x", "conflict")]
    assert "oldest_strays" not in view(hub)


def test_the_hub_shows_each_gate_and_a_gate_refuses_the_hubs_ops(fleet, tmp_path):
    hub = fleet.hub(*HTTP)
    (tmp_path / "gate.yaml").write_text(
        f"mqtt:\n  broker: 127.0.0.1:{fleet.cluster.ports[0]}\nfeeds:\n  <scale>: {{topic: a}}\n")
    gate = fleet.gate("north", "--config", tmp_path / "gate.yaml", *HTTP)
    hub.teach(toy(400))
    model = hub.call("approve", by="a", force=True)["model"]
    settle(hub, gate)
    send(gate, [{"op": "score", "id": f"c{i}", "data": {"x1": True}} for i in range(300)])
    settle(hub, gate)
    wait_until(lambda: gate_of(hub, "north").get("faults") and not gate_of(hub, "north")["backlog"])

    report = hub.call("report")
    [shown] = report["fleet"]["gates"]
    assert (shown["model"], shown["approved"], shown["silent"]) == (model, True, False)
    assert [(f["field"], f["fault"]) for f in shown["faults"]] == [("x0", "vanished")]
    assert [(f["name"], f["broken"]) for f in shown["feeds"]] == [("<scale>", True)]
    assert report["service"] == "attention"
    assert len(hub.call("history")["decisions"]) == 300
    figures = metrics(hub)
    assert figures['blpd_gate_served_model{gate="north",detector="default"}'] == model
    assert figures['blpd_gate_broken_feeds{gate="north"}'] == 1
    assert figures['blpd_gate_backlog_items{gate="north"}'] == 0
    assert metrics(gate)['blpd_fleet_state{state="live"}'] == 1
    hub.ctl("report", "--html", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "<scale>" not in page
    for text in (hub.ctl("status").stdout, hub.ctl("report").stdout, html.unescape(page)):
        assert "north" in text and "<scale> is down" in text and "x0 has been missing" in text

    for op, members in {"report": {}, "queue": {}, "history": {}, "console": {},
                        "approve": {"by": "a"}, "rollback": {"by": "a"}, "model": {"model": 1},
                        "forget": {"entity": "e"}, "assert": {"facts": []},
                        "retract": {"facts": []}}.items():
        refusal = gate.refusal(op, **members)
        assert refusal["code"] == "hub_only" and "the gate north" in refusal["message"]
    gate.stop()
    gate.start()
    wait_until(lambda: sum(day["scored"] for day in hub.call("report")["load"]["days"]) == 300)


def test_forget_reaches_the_streams_and_a_gate_that_was_away(make_fleet):
    fleet = make_fleet(3)
    hub, north, south = fleet.hub(), fleet.gate("north"), fleet.gate("south")
    name, other = "Zanzibar_Trading", "Yokohama_Lines"
    draw = random.Random(1)

    def traffic(prefix, count):
        for i in range(count):
            sender = draw.choice([name, other])
            yield {"op": "score", "id": f"{prefix}{i}",
                   "data": {"firm": sender, "sender": {"id": sender}}}
            yield {"op": "label", "id": f"{prefix}{i}", "label": sender == name, "note": sender}

    send(north, list(traffic("n", 150)))
    hub.call("assert", facts=[f"owner('{name}', '{other}')"])
    settle(hub, north, south)
    assert name in south.program() and fleet.cluster.files_with(name)
    south.cable.cut()
    send(south, [*traffic("s", 20), {"op": "label", "id": f"box {name}", "label": True}])

    assert hub.call("forget", entity=name)["pending"]
    assert view(hub)["erasures"] == 1
    wait_until(lambda: [gate["owes_erasure"] for gate in view(hub)["gates"]] == [False, True])
    wait_until(lambda: not files_with(north, name) and not fleet.cluster.files_with(name))
    assert gate_of(hub, "south")["owes_erasure"] and files_with(south, name)

    north.call("learn", data={}, label=False)
    settle(hub, north)
    hub.kill()
    south.cable.mend()
    wait_until(lambda: fleet.cluster.files_with(name))
    hub.start()
    wait_until(lambda: view(hub)["erasures"] == 0)
    settle(hub, north, south)
    assert not fleet.cluster.files_with(name)
    for daemon in (hub, north, south):
        assert not files_with(daemon, name) and files_with(daemon, other)
    assert sql(hub, "SELECT count(*) FROM examples") == [(170,)]


def test_the_demo_runs_and_cleans_up(tmp_path):
    first_port = 20000 + os.getpid() % 1000 * 6
    output = subprocess.check_output(
        [ROOT / "scripts/fleet-demo", "1100"], text=True, timeout=5 * PATIENCE_S,
        env={**os.environ, "BLPD_BIN": BIN, "TMPDIR": tmp_path, "BLPD_DEMO_PORT": str(first_port)})
    assert "gate       south: heard" in output and output.count("approved)") == 3
    assert "gate, down, backlog " in output
    assert not list(tmp_path.iterdir())
    for port in range(first_port, first_port + 6):
        socket.create_server(("127.0.0.1", port)).close()


@pytest.mark.parametrize("assignments, words", [
    (["role=gate", "name=a"], "needs fleet.servers"),
    (["servers=nats://127.0.0.1"], "needs fleet.role"),
    (["role=gate", "servers=127.0.0.1"], "fleet.name must be"),
    (["role=gate", "servers=127.0.0.1", "name=a.>"], "fleet.name must be"),
    (["role=hub", "servers=127.0.0.1", "prefix=*"], "fleet.prefix must be"),
    (["role=hub", "servers=http://127.0.0.1"], "must be like nats://"),
    (["role=hub", "servers=nats://me:secret@127.0.0.1"], "must have no credentials"),
    (["role=hub", "servers=tls://127.0.0.1", "tls=false"], "fleet.tls is false"),
    (["role=hub", "servers=127.0.0.1", "user=a"], "must be set together"),
    (["role=hub", "servers=127.0.0.1", "ca_file=absent"], "fleet.ca_file: cannot read"),
])
def test_bad_settings_are_refused(assignments, words):
    done = run("blpd", "--check-config", *settings(*(f"fleet.{a}" for a in assignments)), status=1)
    assert words in done.stderr and "secret" not in done.stderr
