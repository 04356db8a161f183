"""Feeds over MQTT, with a real broker."""
import contextlib
import json
import random
import resource
import select
import signal
import socket
import sqlite3
import subprocess
from pathlib import Path

import pytest

from harness import (IS_SANITIZED, ctl_json, resident_mib, run, settings, sql, wait_until,
                     write_jsonl)
from mosquitto import await_state, feeds_of

FEEDS = """feeds:
  gate: {topic: yard/+/events, op: score, id: ref, time: ts, entity: [truck], ignore: [raw]}
  past: {topic: yard/past, op: learn, id: ref, time: ts, entity: [truck], ignore: [raw],
         label: result.bad}
  found: {topic: yard/found, op: label}
"""
OPTIONS = ["--id", "ref", "--time", "ts", "--entity", "truck", "--ignore", "raw",
           "--label", "result.bad"]


def records(count):
    chance = random.Random(5)
    return [{"ref": f"r{i}", "ts": 1775116800 + 60 * i, "truck": chance.randrange(9),
             "raw": f"{chance.getrandbits(40):x}", "load": {"kg": (kg := chance.randrange(100))},
             "result": {"bad": (kg > 70) != (chance.random() < .03)}} for i in range(count)]


@pytest.fixture
def connect(broker, make_daemon, tmp_path):
    """Starts a daemon with those feeds. It stops before the broker does."""
    def make(*assignments, feeds=FEEDS, port=None, **options):
        (tmp_path / "a.yaml").write_text(f"mqtt.broker: 127.0.0.1:{port or broker.port}\n{feeds}")
        return make_daemon("--config", tmp_path / "a.yaml", *settings(*assignments), **options)
    return make


def counts(daemon, feed):
    return [feeds_of(daemon)[feed][key] for key in ("accepted", "duplicates", "refused")]


def examples(daemon):
    return daemon.call("sync")["examples"]


def test_feeds_learn_score_and_label(broker, connect):
    peer = broker.start().peer()
    daemon = connect("http.listen=127.0.0.1:0")
    peer.await_status("online")
    broker.pour("yard/past", records(300))
    assert [(reply["id"], reply["ok"]) for reply in peer.replies("past", 300)] == [
        (f"r{i}", True) for i in range(300)]
    assert examples(daemon) == 300
    assert "load.kg" in peer.messages("events/structures", 1)[0]["fields"]

    heavy = peer.ask("gate", "yard/north/events", {"ref": 7, "truck": 1, "load": {"kg": 95}})
    light = peer.ask("gate", "yard/south/events", {"ref": "b", "load": {"kg": 5}}, qos=0)
    assert (heavy["id"], heavy["alarm"], light["id"], light["alarm"]) == ("7", True, "b", False)
    assert light["p"] == daemon.call("score", data={"load": {"kg": 5}})["p"]
    assert [event["id"] for event in peer.messages("events/alarms", 1)] == ["7"]

    assert peer.ask("found", "yard/found", {"id": 7, "label": "yes", "by": "dock 2"})["ok"]
    assert daemon.call("history", id="7")["labelled"]["by"] == "dock 2"
    assert examples(daemon) == 301
    assert peer.ask("found", "yard/found", {"id": 7, "label": None})["ok"]
    assert examples(daemon) == 300

    assert "feed       past: live, 300 accepted" in daemon.ctl("status").stdout
    metrics = daemon.http("GET", "/metrics")[1]
    assert 'blpd_feed_messages_total{feed="gate",outcome="accepted"} 2\n' in metrics
    assert 'blpd_feed_state{feed="found",state="live"} 1\n' in metrics
    subprocess.run(["promtool", "check", "metrics"], input=metrics, text=True, check=True)
    daemon.stop()
    peer.await_status("offline")
    broker.peer().await_status("offline")
    assert daemon.complaints == []


def test_file_socket_and_broker_give_one_model(broker, connect, make_daemon, tmp_path):
    rows = records(600)
    broker.start()
    by_broker, by_file, by_socket = await_state(connect()), make_daemon(), make_daemon()
    broker.pour("yard/past", rows)
    path = write_jsonl(tmp_path / "rows.jsonl", rows)
    by_file.ctl("send", path, *OPTIONS)
    by_socket.teach([{"id": row["ref"], "time": row["ts"], "label": row["result"]["bad"],
                      "data": {"truck": str(row["truck"]), "load": row["load"]},
                      "facts": [f"truck(this, '{row['truck']}')"]} for row in rows])
    wait_until(lambda: counts(by_broker, "past")[0] == 600)
    program = ctl_json("replay", path, *OPTIONS)["program"]
    assert "kg" in program
    assert [daemon.program() for daemon in (by_broker, by_file, by_socket)] == [program] * 3


def test_a_bad_message_is_answered_counted_and_skipped(broker, connect):
    peer = broker.start().peer()
    daemon = await_state(connect("limits.line_bytes=2000"))
    cases = [
        (b"hello", None, "bad_json", "invalid JSON at byte 1"),
        (b"", None, "bad_json", "empty"),
        (b'{"ref": "a", "result": {"bad": 1}}\0x', None, "bad_json", "invalid JSON"),
        (b'{"ref": "\xff"}', None, "bad_json", "UTF-8"),
        ([1], None, "bad_request", "expected a JSON object"),
        ({"ref": "a", "raw": "x" * 2000}, None, "limit", "limits.line_bytes"),
        ({"result": {"bad": 1}, "kg": 1}, None, "bad_request", 'no id in "ref"'),
        ({"ref": "a", "kg": 1}, "a", "bad_request", 'no label in "result.bad"'),
        ({"ref": "a", "result": {"bad": "?!"}}, "a", "bad_request", '"result.bad": the label'),
        ({"ref": "a", "result": {"bad": 1}}, "a", "unknown_id", "was scored or learned"),
    ]
    for payload, name, code, cause in cases:
        reply = peer.ask("past", "yard/past", payload)
        assert (reply["id"], reply["error"]["code"]) == (name, code)
        assert cause in reply["error"]["message"]
        assert reply.get("topic") == (None if name else "yard/past")
    assert peer.ask("past", "yard/past", b'\xef\xbb\xbf{"ref": 1, "x": NaN, "y": 1, "ts": 20260402,'
                                         b'\n"result": {"bad": 0}}')["ok"]
    assert peer.ask("past", "yard/past", records(1)[0])["ok"]
    assert counts(daemon, "past") == [2, 0, len(cases)] and examples(daemon) == 2
    assert feeds_of(daemon)["past"]["last_error"] == "unknown_id"


def test_a_feed_does_only_its_own_op_on_its_own_detector(broker, connect):
    peer = broker.start().peer("site/a")
    daemon = await_state(connect("mqtt.prefix=site/a", "detectors=one,two", feeds="""feeds:
        All: {topic: '#'}
        two: {topic: in/+, op: learn, detector: two}"""))
    reply = peer.ask("All", "other", {"op": "learn", "id": "a", "label": True, "data": {"x": 1}})
    assert (reply["id"], reply["p"]) == ("a", 0.5)
    assert peer.ask("All", "other", {"x": 1, "label": True})["id"] is None
    assert peer.ask("two", "in/x", {"id": "b", "x": 1, "label": 1, "detector": "one"})["ok"]
    assert peer.ask("All", "other", {"id": "last", "x": 1}) and peer.replies("All", 4)
    assert [daemon.call("sync", detector=name)["examples"] for name in ("one", "two")] == [0, 1]
    # Once each, though the filters overlap and one of them covers the replies.
    assert [feed["received"] for feed in feeds_of(daemon).values()] == [4, 1]


def test_a_retained_message_counts_once_and_a_session_waits(broker, connect):
    peer = broker.start().peer()
    peer.publish("yard/past", records(1)[0], retain=True)
    peer.publish("yard/x/events", {"ref": "kept", "kg": 1}, retain=True)
    daemon = connect()
    assert peer.replies("past", 1)[0]["ok"] and peer.replies("gate", 1)[0]["ok"]
    daemon.stop()
    peer.publish("yard/x/events", {"ref": "a", "kg": 2})
    peer.publish("yard/found", {"id": "a", "label": True})
    await_state(daemon.start())
    assert peer.replies("found", 1)[0]["ok"]
    assert peer.ask("past", "yard/past", records(1)[0])["duplicate"]
    assert (counts(daemon, "past"), counts(daemon, "gate")) == ([0, 1, 0], [1, 0, 0])
    assert examples(daemon) == 2


def test_a_label_does_not_overtake_a_score_that_takes_long(broker, connect, tmp_path):
    (tmp_path / "a.blp").write_text("""target t/1. combine t/1 log_odds. pinned t(S) { 0.1 }.
        pinned t(S) | count { A, B, C : box(S, A), box(S, B), box(S, C) } { > 1 : 0.3 }.""")
    peer = broker.start().peer()
    daemon = await_state(connect(f"learner.start={tmp_path}/a.blp"))
    daemon.stop()
    peer.publish("yard/x/events", {"ref": "a", "box": list(range(30))})
    peer.publish("yard/found", {"id": "a", "label": True})
    daemon.start()
    assert peer.replies("gate", 1)[0]["p"] == pytest.approx(0.3)
    assert peer.replies("found", 1)[0]["ok"]


@pytest.mark.parametrize("blow", ["kill", "stop", "broker"])
def test_nothing_is_lost_or_counted_twice_in_a_restart(broker, connect, blow):
    """The sender never repeats a message: what was not stored must not have been acknowledged."""
    peer = broker.start().peer()
    daemon = await_state(connect())
    rows = records(1500)
    daemon.stop()
    broker.pour("yard/past", rows)
    broker.pour("yard/x/events", [{"ref": f"s{i}", "kg": i} for i in range(500)])
    broker.pour("yard/found", [{"id": f"s{i}", "label": i % 2} for i in range(500)])
    daemon.start()
    peer.replies("past", 1)
    assert len(peer.replies("found")) < 500, "the blow would come too late"
    if blow == "broker":
        daemon.process.send_signal(signal.SIGSTOP)
        broker.stop()
        daemon.process.send_signal(signal.SIGCONT)
        await_state(daemon, "down")
        assert daemon.call("score", data={})["ok"]
        broker.start()
    else:
        getattr(daemon, blow)()
        answered = len(peer.replies("past"))
        assert sql(daemon, "SELECT count(*) FROM examples")[0][0] >= answered
        daemon.start()
    for feed, count in ("past", 1500), ("gate", 500), ("found", 500):
        wait_until(lambda: daemon.call("score", data={}) and len(
            {reply["id"] for reply in peer.replies(feed) if reply["ok"]}) == count)
    assert examples(daemon) == 2000
    if blow == "broker":
        assert [counts(daemon, feed)[0] for feed in ("past", "gate", "found")] == [1500, 500, 500]


class Relay:
    """Passes on what the broker sends, and can lose what the daemon sends back."""

    def __init__(self, port):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.target = port
        self.pairs = {}
        self.is_losing = False

    def turn(self):
        for ready in select.select([self.listener, *self.pairs], [], [], 0)[0]:
            if ready is self.listener:
                near = self.listener.accept()[0]
                far = socket.create_connection(("127.0.0.1", self.target))
                self.pairs.update({near: far, far: near})
            elif (data := ready.recv(65536)) and not (self.is_losing
                                                      and ready.getsockname()[1] == self.port):
                self.pairs[ready].sendall(data)

    def run_until(self, condition):
        wait_until(lambda: self.turn() or condition())

    def cut(self):
        for end in self.pairs:
            end.close()
        self.pairs.clear()


def test_a_score_that_comes_again_is_not_scored_again(broker, connect):
    peer = broker.start().peer()
    relay = Relay(broker.port)
    daemon = connect(port=relay.port)
    relay.run_until(lambda: peer.heard["blpd/status"] == ["online"])
    relay.is_losing = True
    for _ in range(2):
        peer.publish("yard/x/events", {"ref": "a", "kg": 1})
    relay.run_until(lambda: counts(daemon, "gate") == [2, 0, 0])
    relay.cut()
    relay.is_losing = False
    relay.run_until(lambda: counts(daemon, "gate") == [2, 2, 0] and len(peer.replies("gate")) == 2)
    daemon.call("sync")
    assert len(daemon.call("history", id="a")["decisions"]) == 2
    relay.cut()
    relay.listener.close()


def test_a_label_outlasts_a_full_disk(broker, connect):
    peer = broker.start().peer()
    daemon = await_state(connect())
    assert peer.ask("gate", "yard/x/events", {"ref": "a", "kg": 1})["ok"]
    daemon.call("sync")
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))
    assert peer.ask("found", "yard/found", {"id": "a", "label": 1})["error"]["code"] == "disk_full"
    assert peer.ask("gate", "yard/x/events", {"ref": "b", "kg": 1})["ok"]
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    wait_until(lambda: peer.replies("found")[-1]["ok"])
    assert examples(daemon) == 1 and counts(daemon, "gate")[0] == 2


def test_a_broker_that_is_down_at_the_start_is_awaited(broker, connect):
    daemon = connect()
    wait_until(lambda: "Connection refused" in feeds_of(daemon)["gate"]["problem"])
    assert "feed       gate: down" in daemon.ctl("status").stdout
    assert daemon.call("learn", label=True)["ok"]
    broker.start()
    await_state(daemon)
    assert daemon.log.count("Connection refused") == 1
    assert feeds_of(daemon)["gate"]["problem"] is None


def test_events_wait_for_the_broker(broker, connect):
    peer = broker.start().peer()
    daemon = await_state(connect())
    broker.stop()
    await_state(daemon, "down")
    daemon.teach([{"label": i % 2 == 0, "data": {"x": i % 2 == 0}} for i in range(200)])
    assert daemon.call("score", id="late", data={"x": True})["alarm"]
    broker.start()
    wait_until(lambda: "late" in [event["id"] for event in peer.messages("events/alarms")])


def test_events_that_cannot_wait_are_counted(broker, connect):
    peer = broker.start().peer()
    daemon = await_state(connect())
    daemon.teach([{"label": i % 2 == 0, "data": {"x": i % 2 == 0}} for i in range(200)])
    broker.stop()
    await_state(daemon, "down")
    ids = [f"{i:0250}" for i in range(12000)]
    assert all(daemon.call("score", id=one, data={"x": True})["alarm"] for one in ids)
    broker.start()
    [dropped] = peer.messages("events/dropped", 1)
    kept = [event["id"] for event in peer.messages("events/alarms")]
    assert kept == ids[:len(ids) - dropped["count"]] and 0 < len(kept) < len(ids)
    daemon.call("score", id="next", data={"x": True})
    assert peer.messages("events/alarms", len(kept) + 1)[-1]["id"] == "next"


def test_a_refused_subscription_is_shown_and_the_others_go_on(broker, connect, tmp_path):
    [plugin] = Path("/usr/lib").glob("*/mosquitto_dynamic_security.so")
    (tmp_path / "roles.json").write_text(json.dumps({
        "defaultACLAccess": {"subscribe": True, "publishClientSend": True,
                             "publishClientReceive": True},
        "anonymousGroup": "all", "groups": [{"groupname": "all", "roles": [{"rolename": "r"}]}],
        "roles": [{"rolename": "r", "acls": [{"acltype": "subscribeLiteral", "topic": "yard/past",
                                              "allow": False}]}]}))
    broker.configure(f"allow_anonymous true\nplugin {plugin}\n"
                     f"plugin_opt_config_file {tmp_path}/roles.json")
    peer = broker.start().peer()
    daemon = connect(port=broker.guarded_port)
    wait_until(lambda: {name: feed["state"] for name, feed in feeds_of(daemon).items()} == {
        "gate": "live", "past": "refused", "found": "live"})
    assert "Not authorized" in feeds_of(daemon)["past"]["problem"]
    assert peer.ask("gate", "yard/x/events", {"ref": "a"})["ok"]


def test_a_broker_that_never_answers_holds_up_nothing(connect):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        daemon = connect(port=mute.getsockname()[1])
        assert daemon.call("score", data={})["ok"] and feeds_of(daemon)["gate"]["state"] == "down"
        daemon.stop()


def test_a_reload_is_followed(broker, connect, tmp_path):
    def reload(text, expected="settings reloaded"):
        (tmp_path / "a.yaml").write_text(f"mqtt.broker: 127.0.0.1:{broker.port}\n{text}")
        daemon.reload(expected)

    peer = broker.start().peer()
    daemon = await_state(connect())
    assert peer.ask("gate", "yard/x/events", {"ref": "a"})["ok"]
    reload("feeds: {gate: {topic: quay/#, id: code}, new: {topic: quay/new}}")
    await_state(daemon)
    peer.publish("yard/past", records(1)[0])
    assert peer.ask("gate", "quay/1", {"code": "b"})["id"] == "b"
    assert {name: feed["received"] for name, feed in feeds_of(daemon).items()} == {"gate": 2,
                                                                                   "new": 0}
    assert peer.heard["blpd/status"] == ["online"] and daemon.complaints == []
    reload("feeds: {gate: {topic: a/#/b}}", "the old settings stay")
    reload("mqtt.prefix: other\nfeeds: {gate: {topic: quay/1}}")
    peer.await_status("offline")
    other = broker.peer("other")
    other.await_status("online")
    assert other.ask("gate", "quay/1", {"id": "c"})["id"] == "c"
    (tmp_path / "a.yaml").write_text("")
    daemon.reload("settings reloaded")
    other.await_status("offline")
    assert feeds_of(daemon) == {}


def test_a_password_is_read_from_its_file(broker, connect, tmp_path):
    subprocess.run(["mosquitto_passwd", "-c", "-b", tmp_path / "users", "blpd", "open sesame"],
                   check=True)
    (tmp_path / "rules").write_text("user blpd\ntopic read yard/#\ntopic write blpd/status\n"
                                    "topic write blpd/gate/replies\n")
    broker.configure(f"password_file {tmp_path}/users\nacl_file {tmp_path}/rules")
    peer = broker.start().peer()
    password = tmp_path / "password"
    password.touch(0o600)
    password.write_text("wrong\n")
    daemon = connect("mqtt.user=blpd", f"mqtt.password_file={password}", port=broker.guarded_port)
    wait_until(lambda: "check mqtt.user" in feeds_of(daemon)["gate"]["problem"])
    password.write_text("open sesame\r\n")
    daemon.reload("connected to")
    await_state(daemon)
    assert peer.ask("gate", "yard/x/events", {"ref": "a"})["ok"]
    peer.publish("yard/found", {"id": "a", "label": 0})
    wait_until(lambda: feeds_of(daemon)["found"]["problem"]
               == "cannot publish to blpd/found/replies: Not authorized")
    assert "sesame" not in daemon.log


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """Self-signed certificates."""
    folder = tmp_path_factory.mktemp("keys")
    for name in "broker", "stranger", "client":
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:P-256", "-nodes", "-subj", f"/CN={name}", "-addext",
                        "subjectAltName=DNS:localhost", "-keyout", f"{name}.key",
                        "-out", f"{name}.pem"], cwd=folder, check=True, capture_output=True)
    return folder


CLIENT = ["cert_file={}/client.pem", "key_file={}/client.key"]


@pytest.mark.parametrize("host, assignments, problem", [
    ("localhost", ["ca_file={}/broker.pem", *CLIENT], None),
    ("127.0.0.1", ["ca_file={}/broker.pem", "check_name=false", *CLIENT], None),
    ("127.0.0.1", ["ca_file={}/broker.pem", *CLIENT], "host name verification failed"),
    ("localhost", ["ca_file={}/stranger.pem", *CLIENT], "certificate verify failed"),
    ("localhost", CLIENT, "certificate verify failed"),
    ("localhost", ["ca_file={}/broker.pem"], "TLS is on"),
    ("localhost", [], "TLS is off"),
], ids=["good", "any-name", "name", "authority", "system", "no-certificate", "plain"])
def test_tls_verifies_the_broker(broker, connect, keys, host, assignments, problem):
    broker.configure(f"allow_anonymous true\ncertfile {keys}/broker.pem\n"
                     f"keyfile {keys}/broker.key\ncafile {keys}/client.pem\n"
                     "require_certificate true")
    broker.start()
    daemon = connect(f"mqtt.broker={host}:{broker.guarded_port}",
                     *(f"mqtt.{text.format(keys)}" for text in assignments))
    if problem is None:
        await_state(daemon)
        broker.pour("yard/past", records(200))
        wait_until(lambda: counts(daemon, "past") == [200, 0, 0])
    else:
        wait_until(lambda: "trying again" in daemon.log)
        assert problem in daemon.log and feeds_of(daemon)["gate"]["state"] == "down"


@pytest.mark.memory
@pytest.mark.skipif(IS_SANITIZED, reason="`scripts/test memory` runs it without a sanitizer")
def test_a_flood_waits_in_the_broker_while_the_database_is_busy(broker, connect):
    broker.start()
    daemon = await_state(connect())
    before = resident_mib(daemon)
    with contextlib.closing(sqlite3.connect(daemon.db, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        broker.pour("yard/past", [{"ref": i, "result": {"bad": i % 2}, "text": "x" * 100_000}
                                  for i in range(600)], qos=0)
        await_state(daemon, "paused")
        assert daemon.call("score", data={})["ok"]
        assert resident_mib(daemon) < before + 20  # of the 57 MiB that were sent
    wait_until(lambda: counts(daemon, "past") == [600, 0, 0])


@pytest.mark.parametrize("text, cause", [
    ("feeds: {a: {topic: x}}", "the feed a needs mqtt.broker"),
    ("feeds:\n  a:\n    topic: #\n", "feeds.a.topic must be set"),
    ("feeds:\n  a:\n    topik: x",
     'a.yaml:3: unknown setting of a feed "topik"; the nearest is topic'),
    ("feeds: {a: {topic: x, op: approve}}", "feeds.a.op must be score, learn or label"),
    ("feeds: {a: {topic: x, detector: b}}", 'feeds.a.detector: unknown detector "b"'),
    ("feeds: {a/b: {topic: x}}", "a feed's name has"),
    ("feeds: {'+': {topic: x}}", "a feed's name has"),
    ("feeds: {events: {topic: x}}", "cannot be named events"),
    ("mqtt.broker: b\nfeeds: {a: {topic: x+}}", "is not a topic filter"),
    ("mqtt.broker: b\nfeeds: {a: {topic: x, dates: ymd}}", "feeds.a: --dates takes dmy or mdy"),
    ("mqtt: {broker: b, prefix: a/#}", "mqtt.prefix must be a topic"),
    ("mqtt.broker: mqtt://b:1883", "mqtt.broker must be like"),
    ("mqtt: {broker: b, ca_file: gone.pem}", "mqtt.ca_file: cannot read"),
    ("mqtt: {broker: b, ca_file: a.yaml, tls: false}", "would not be used"),
    ("mqtt: {broker: b, password_file: a.yaml}", "needs mqtt.user"),
], ids=range(15))
def test_bad_settings_name_the_cause(tmp_path, text, cause):
    (tmp_path / "a.yaml").write_text(text)
    assert cause in run("blpd", "--config", tmp_path / "a.yaml", "--check-config", status=1).stderr


def test_printed_settings_keep_the_feeds(tmp_path):
    (tmp_path / "a.yaml").write_text(FEEDS)
    printed = run("blpd", "--config", tmp_path / "a.yaml", "--print-config",
                  *settings("feeds.gate.time-format=%s")).stdout
    assert "'feeds.past.label': 'result.bad'" in printed and "time_format': '%s'" in printed
    (tmp_path / "a.yaml").write_text(printed)
    assert run("blpd", "--config", tmp_path / "a.yaml", "--print-config").stdout == printed
