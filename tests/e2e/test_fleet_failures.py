"""A fleet whose parts die, go back in time or disagree. No acknowledged label may go in silence."""
import json
import os
import random
import shutil
import ssl
import subprocess
import threading
import time

import pytest

from cluster import Peer, settle, view
from harness import ROOT, ctl, settings, sql, toy, wait_until
from test_fleet import gate_of, send

ROUNDS = int(os.environ.get("BLPD_FLEET_ROUNDS", 1))


def labelled(prefix, count):
    return [request for i in range(count) for request in (
        {"op": "score", "id": f"{prefix}{i}", "data": {"kg": i}},
        {"op": "label", "id": f"{prefix}{i}", "label": i % 2 == 0})]


def examples(hub):
    return hub.call("sync")["examples"]


class Traffic(threading.Thread):
    """Scores at one gate, labels at any daemon, and teaches examples that have no id. Those would
    count twice if they were taken twice."""

    def __init__(self, gate, labellers, seed):
        super().__init__()
        self.gate, self.labellers, self.seed = gate, labellers, seed
        self.goes_on = True
        self.acknowledged, self.unsure = set(), set()
        self.taught, self.unsure_taught, self.outages, self.refusals = 0, 0, 0, []
        self.start()

    def ask(self, daemon, request):
        try:
            with daemon.client() as client:
                reply = client.ask(request)
        except (OSError, ValueError):
            self.outages += daemon is self.gate
            return False
        if not reply["ok"] or reply.get("logged") is False:
            self.refusals.append(reply)
        return reply["ok"]

    def run(self):
        draw = random.Random(self.seed)
        while self.goes_on:
            id, label = f"{self.seed}-{draw.getrandbits(60)}", draw.random() < 0.5
            if self.ask(self.gate, {"op": "score", "id": id, "data": {"sign": label}}):
                done = self.ask(draw.choice(self.labellers),
                                {"op": "label", "id": id, "label": label})
                (self.acknowledged if done else self.unsure).add(id)
                done = self.ask(self.gate, {"op": "learn", "data": {"sign": label}, "label": label})
                self.taught += done
                self.unsure_taught += not done
            time.sleep(0.02)

    def await_more(self, count=15):
        wanted = len(self.acknowledged) + count
        wait_until(lambda: len(self.acknowledged) >= wanted)


def test_every_acknowledged_label_is_learned_once_whatever_dies(make_fleet):
    fleet = make_fleet(3)
    hub, north, south = fleet.hub(), fleet.gate("north"), fleet.gate("south")
    steady, shaken = (Traffic(gate, [hub, north, south], seed)
                      for seed, gate in enumerate([north, south]))
    draw = random.Random(ROUNDS)

    def await_learning():
        """Only a gate can have sent an example that has no id."""
        count = "SELECT count(*) FROM log WHERE kind = 1 AND id IS NULL"
        before = sql(hub, count)
        wait_until(lambda: sql(hub, count) > before)

    try:
        for _ in range(ROUNDS):
            node = draw.choice(fleet.cluster.nodes)
            failures = [(node.kill, lambda: (await_learning(), node.start())),
                        (hub.kill, hub.start), (south.kill, south.start),
                        (north.cable.cut, north.cable.mend)]
            for fail, mend in draw.sample(failures, len(failures)):
                steady.await_more(draw.randrange(5, 40))
                fail()
                steady.await_more(draw.randrange(15, 15 + min(10 * ROUNDS, 200)))
                mend()
        shaken.await_more()
    finally:
        for traffic in (steady, shaken):
            traffic.goes_on = False
            traffic.join()
    settle(hub, north, south)

    assert steady.outages == 0 < shaken.outages and steady.refusals + shaken.refusals == []
    ids = [id for id, in sql(hub, "SELECT id FROM log WHERE kind IN (1, 2)")]
    named = [id for id in ids if id is not None]
    acknowledged = steady.acknowledged | shaken.acknowledged
    assert len(named) == len(set(named)) and examples(hub) == len(ids)
    assert acknowledged <= set(named) <= acknowledged | steady.unsure | shaken.unsure
    assert 0 <= len(ids) - len(named) - steady.taught - shaken.taught <= shaken.unsure_taught
    assert sql(hub, "SELECT count(*) - count(DISTINCT id) FROM decisions") == [(0,)]
    assert hub.program() == north.program() == south.program()
    print(f"{len(acknowledged) + steady.taught + shaken.taught} labels, {4 * ROUNDS} failures")


def restore(daemon, backup):
    daemon.stop()
    ctl("restore", backup, "--db", daemon.db)
    daemon.start()


def test_a_restored_hub_a_restored_gate_and_an_emptied_cluster(make_fleet):
    fleet = make_fleet()
    hub, gate = fleet.hub(), fleet.gate("north")
    send(gate, labelled("a", 10))
    settle(hub, gate)
    backups = {daemon: daemon.call("backup")["path"] for daemon in (hub, gate)}
    send(gate, labelled("b", 10))
    send(hub, labelled("own", 5))
    settle(hub, gate)

    restore(hub, backups[hub])
    wait_until(lambda: examples(hub) == 20)
    wait_until(lambda: "was restored" in str(view(hub)["problems"]))
    assert "came in at the hub itself" in hub.log

    restore(gate, backups[gate])
    send(gate, labelled("c", 10))
    settle(hub, gate)
    assert examples(hub) == 30

    hub.stop()
    send(gate, labelled("d", 10))
    wait_until(lambda: fleet.cluster.files_with("d9"))
    fleet.cluster.kill()
    shutil.rmtree(fleet.cluster.nodes[0].folder / "store")
    fleet.cluster.start()
    settle(hub.start(), gate)
    assert examples(hub) == 40 and hub.program() == gate.program()


def test_a_backlog_loses_only_decisions_to_retention_and_says_so(make_fleet):
    fleet = make_fleet()
    hub, gate = fleet.hub(), fleet.gate("north", *settings("storage.keep_decisions=20"))
    backup = hub.call("backup")["path"]
    settle(hub, gate)
    gate.cable.cut()
    send(gate, labelled("a", 30) + [{"op": "score", "id": f"q{i}", "data": {}} for i in range(50)])
    gate.call("sync")
    gate.stop()
    gate.cable.mend()
    hub.stop()
    wait_until(lambda: view(gate if gate.running else gate.start())["dropped"] == 50)
    settle(hub.start(), gate)
    assert examples(hub) == 30 and len(hub.call("history")["decisions"]) == 30
    wait_until(lambda: gate_of(hub, "north").get("dropped") == 50)

    gate.reload("settings reloaded")
    wait_until(lambda: sql(gate, "SELECT count(*) FROM outbox")[0][0] <= 20)
    restore(hub, backup)
    wait_until(lambda: "past this gate's retention" in str(gate_of(hub, "north").get("problems")))
    assert "past this gate's retention" in gate.log


def test_a_stream_that_is_full_of_parcels_after_a_gap_makes_room(make_fleet):
    fleet = make_fleet()
    hub, gate = fleet.hub(), fleet.gate("north")
    backup = hub.call("backup")["path"]
    gate.teach(toy(10))
    settle(hub, gate)
    hub.stop()
    with Peer(fleet.cluster.ports[0]) as peer:
        def change(api, name, change_it):
            info = peer.request(f"$JS.API.{api}.INFO.{name}")
            return json.dumps(change_it(info["config"])).encode()

        assert "error" not in peer.request("$JS.API.STREAM.UPDATE.blpd_parcels", change(
            "STREAM", "blpd_parcels", lambda config: {**config, "max_bytes": 150000}))
        assert "error" not in peer.request(
            "$JS.API.CONSUMER.DURABLE.CREATE.blpd_parcels.hub",
            change("CONSUMER", "blpd_parcels.hub", lambda config: {
                "stream_name": "blpd_parcels", "config": {**config, "ack_wait": 2 * 10 ** 8}}))
        gate.teach([{"data": {"text": f"{i}" * 4000}, "label": False} for i in range(10, 90)])
        wait_until(lambda: "maximum bytes exceeded" in str(view(gate)["problems"]))
        ctl("restore", backup, "--db", hub.db)
        hub.start()
        wait_until(lambda: examples(hub) == 90)

        hub.call("forget", entity="someone")
        wait_until(lambda: view(hub)["erasures"] == 0)
        assert peer.request("$JS.API.STREAM.INFO.blpd_parcels")["config"]["max_bytes"] == 150000


def test_a_gate_that_is_started_without_its_role_says_what_it_holds(make_fleet):
    gate = make_fleet().gate("north")
    gate.teach(toy(3))
    gate.stop()
    gate.arguments = []
    assert "its hub may lack 3 of its" in gate.start().log


def test_a_second_hub_stays_out(make_fleet):
    fleet = make_fleet()
    hub, gate = fleet.hub(), fleet.gate("north")
    gate.teach(toy(20))
    settle(hub, gate)
    copy = fleet.member("hub", "copy", start=False)
    shutil.copy(hub.call("backup")["path"], copy.db)
    stranger = fleet.member("hub", "stranger")
    for second, words in ((copy.start(), "another hub is running"), (stranger, "another database")):
        wait_until(lambda: view(second)["state"] == "refused")
        assert words in view(second)["problems"][0] and words in second.log
        assert second.refusal("learn", data={}, label=True)["code"] == "hub_only"
    gate.teach(toy(20, seed=2))
    settle(hub, gate)
    assert [examples(one) for one in (hub, copy, stranger)] == [40, 20, 0]

    hub.stop()
    stranger.stop()
    stranger.arguments += settings("fleet.take_over=true")
    stranger.start()
    wait_until(lambda: examples(stranger) == 40)
    assert "has replaced one" in stranger.log


def test_what_the_hub_cannot_take_is_held_and_named(make_fleet):
    fleet = make_fleet()
    hub, gate = fleet.hub(), fleet.gate("north", *settings("detectors=default,fraud"))
    gate.teach(toy(5), detector="fraud")
    newer = b"blpd\x02 in a layout to come"
    with Peer(fleet.cluster.ports[0]) as peer:
        assert "seq" in peer.request("blpd.parcels.future", newer)
        assert "seq" in peer.request("blpd.parcels.noise", b"\xff" * 40)
        for name, words in (("future", "version 2, from a newer release"), ("noise", "is damaged"),
                            ("north", 'no detector "fraud"')):
            wait_until(lambda: words in str(gate_of(hub, name).get("problems")))
            assert words in hub.log
        wait_until(lambda: "held in the cluster" in str(view(gate)["problems"]))

        hub.stop()
        hub.arguments += settings("detectors=default,fraud")
        hub.start()
        wait_until(lambda: hub.call("sync", detector="fraud")["examples"] == 5)
        hub.stop()
        held = peer.request("$JS.API.STREAM.MSG.GET.blpd_parcels",
                            b'{"last_by_subj": "blpd.parcels.future"}')
        assert "message" in held

        before = gate.call("score", detector="fraud")
        peer.request("$KV.blpd_state.manifest", newer)
    gate.stop()
    gate.start()
    wait_until(lambda: "from a newer release" in str(view(gate)["problems"]))
    assert gate.call("score", detector="fraud") == before


def test_a_retired_gate_is_not_waited_for(make_fleet, tmp_path):
    fleet = make_fleet()
    config = tmp_path / "hub.yaml"
    config.write_text("fleet: {retired: []}\n")
    hub, gate = fleet.hub("--config", config), fleet.gate("north")
    settle(hub, gate)
    gate.stop()
    hub.stop()
    sql(hub, "UPDATE gates SET heard_ms = heard_ms - 3600000")
    with Peer(fleet.cluster.ports[0]) as peer:
        peer.request("$JS.API.STREAM.PURGE.blpd_parcels")
    hub.start().call("forget", entity="someone")
    wait_until(lambda: view(hub)["erasures"] == 1 and gate_of(hub, "north"))
    assert gate_of(hub, "north")["silent"] and "SILENT since" in hub.ctl("status").stdout
    config.write_text("fleet: {retired: [north]}\n")
    hub.reload("settings reloaded")
    wait_until(lambda: view(hub)["erasures"] == 0)
    assert view(hub)["gates"] == []


@pytest.fixture
def keys(tmp_path):
    for name, subject in (("server", "IP:127.0.0.1"), ("client", "DNS:localhost")):
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:P-256", "-nodes", "-subj", f"/CN={name}", "-addext",
                        f"subjectAltName={subject}", "-keyout", f"{name}.key",
                        "-out", f"{name}.pem"], cwd=tmp_path, check=True, capture_output=True)
    for user in ("hub", "north", "south"):
        (tmp_path / user).write_text(f"secret-{user}\n")
        (tmp_path / user).chmod(0o600)
    return tmp_path


def test_the_manuals_permissions_with_tls(make_fleet, keys):
    users = (ROOT / "docs/examples/nats-users.conf").read_text()
    fleet = make_fleet(1, f"""
        HUB_PASSWORD: secret-hub, NORTH_PASSWORD: secret-north, SOUTH_PASSWORD: secret-south
        tls {{ cert_file: "{keys}/server.pem", key_file: "{keys}/server.key",
               ca_file: "{keys}/client.pem", verify: true }}
        {users}""")

    def signed(user, password=None, authority="server"):
        return settings(f"fleet.user={user}", f"fleet.password_file={keys}/{password or user}",
                        f"fleet.ca_file={keys}/{authority}.pem",
                        f"fleet.cert_file={keys}/client.pem", f"fleet.key_file={keys}/client.key")

    hub, north = fleet.hub(*signed("hub")), fleet.gate("north", *signed("north"))
    misplaced = {
        "permissions forbid it": fleet.gate("south", *signed("north")),
        "Authorization Violation": fleet.gate("south", *signed("south", password="north")),
        "certificate": fleet.gate("south", *signed("south", authority="client")),
        "mismatch": fleet.gate("south", *signed("south"), *settings(
            f"fleet.servers=localhost:{fleet.cluster.ports[0]}"))}
    for gate in (north, *misplaced.values()):
        gate.teach(toy(3))
    settle(hub, north)
    for words, gate in misplaced.items():
        wait_until(lambda: view(gate)["problems"] and view(gate)["state"] == "down")
        assert words in str(view(gate)["problems"]) and "secret-" not in gate.log
    assert examples(hub) == 3 and [gate["name"] for gate in view(hub)["gates"]] == ["north"]

    context = ssl.create_default_context(cafile=keys / "server.pem")
    context.load_cert_chain(keys / "client.pem", keys / "client.key")
    with Peer(fleet.cluster.ports[0], "blpd.inbox.north", context, user="north",
              **{"pass": "secret-north"}) as peer:
        assert "seq" in peer.request("blpd.parcels.north")
        for subject in ("$KV.blpd_state.manifest", "$KV.blpd_lease.hub", "blpd.parcels.south",
                        "blpd.receipts.south", "$JS.API.STREAM.DELETE.blpd_parcels"):
            assert "Permissions Violation" in peer.request(subject)
        assert "Permissions Violation" in peer.send(b"SUB blpd.parcels.south 2")
