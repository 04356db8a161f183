"""Kills, restarts, full disks and damaged databases."""
import contextlib
import random
import resource
import subprocess
import threading
import time

import pytest

from harness import (BIN, ctl_json, encode, needs_data, run, settings, sql, stream_arguments, toy,
                     wait_until, write_jsonl)


def refused_start(daemon, db=None, socket=None):
    return run("blpd", "--db", db or daemon.db, "--socket", socket or daemon.socket,
               status=1).stderr


def send_until_killed(daemon, situations, acknowledgements):
    """Returns how many were acknowledged in the end."""
    def send():
        with contextlib.suppress(OSError):
            client.socket.sendall(b"".join(encode({"op": "learn", **s}) for s in situations))

    with daemon.client() as client:
        sender = threading.Thread(target=send)
        sender.start()
        count = 0
        with contextlib.suppress(ConnectionError):
            for line in client.lines:
                count += line.startswith(b'{"ok":true') and line.endswith(b"\n")
                if count == acknowledgements:
                    daemon.kill()
        sender.join()
    return count


def test_kills_lose_nothing_acknowledged(make_daemon, tmp_path):
    chance = random.Random(1)
    situations = toy(12_000)
    daemon = make_daemon("--set", "storage.checkpoint_every=700")
    done = 0
    while done < 10_000:
        done += send_until_killed(daemon, situations[done:done + 1500], chance.randrange(1, 900))
        assert daemon.start().call("status")["examples"] >= done
    daemon.teach(situations[done:])
    replayed = ctl_json("replay", write_jsonl(tmp_path / "toy.jsonl", situations))
    assert daemon.program() == replayed["program"]
    assert daemon.call("history")["structures"] == replayed["report"]["structures"]
    assert sql(daemon, "PRAGMA integrity_check") == [("ok",)]


@needs_data
def test_customs_sent_through_kills_gives_the_program_of_replay(make_daemon):
    chance = random.Random(2)
    arguments = stream_arguments("customs")
    daemon = make_daemon("--set", "storage.checkpoint_every=9000")
    for goal in sorted(chance.sample(range(1000, 45_000), 5)):
        sender = subprocess.Popen([BIN / "blpctl", "send", "--socket", daemon.socket, *arguments],
                                  stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while (status := daemon.call("status"))["examples"] + status["lag"] < goal:
            time.sleep(chance.random() / 20)
        daemon.kill()
        sender.wait()
        daemon.start()
    daemon.ctl("send", *arguments)
    replayed = ctl_json("replay", *arguments)
    assert daemon.program() == replayed["program"]
    assert daemon.call("history")["structures"] == replayed["report"]["structures"]


def test_a_restart_replays_only_the_tail(make_daemon):
    daemon = make_daemon("--set", "storage.checkpoint_every=500")
    daemon.teach(toy(1200))
    daemon.call("history")  # the writer has caught up once this is answered
    program = daemon.program()
    daemon.kill()
    assert daemon.start().program() == program
    assert "checkpoint at entry 1000 and replayed 201 entries" in daemon.log
    daemon.stop()
    assert not daemon.socket.exists()
    assert daemon.start().program() == program
    assert "checkpoint at entry 1201 and replayed 0 entries" in daemon.log


def test_changes_of_settings_and_corrections_replay_from_the_log(make_daemon):
    daemon = make_daemon("--set", "learner.admission=greedy")
    situations = toy(900)
    daemon.teach(situations[:300])
    daemon.call("label", id=situations[7]["id"], label=not situations[7]["label"])
    daemon.stop()
    daemon.arguments = []
    daemon.start().teach(situations[300:])
    program = daemon.program()
    daemon.stop()
    sql(daemon, "UPDATE checkpoints SET state = zeroblob(100)")
    assert daemon.start().program() == program
    assert "a checkpoint is damaged" in daemon.log


def test_a_full_disk_refuses_learning_but_not_scoring(daemon):
    situations = toy(600)
    daemon.teach(situations[:300])
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))
    assert daemon.refusal("learn", **situations[300])["code"] == "disk_full"
    assert daemon.call("score", id="c1", data={"x0": True})["logged"] is False
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    daemon.teach(situations[300:])
    daemon.kill()
    assert daemon.start().call("status")["examples"] == 600


def test_a_second_daemon_is_refused(daemon, tmp_path):
    assert "in use" in refused_start(daemon, socket=tmp_path / "s")
    assert "in use" in refused_start(daemon, db=tmp_path / "other.db")
    (tmp_path / "notes").write_text("keep me")
    assert "not a socket" in refused_start(daemon, tmp_path / "other.db", tmp_path / "notes")
    assert "at most 107" in refused_start(daemon, tmp_path / "other.db", "s" * 108)
    assert daemon.call("status")["examples"] == 0


@pytest.mark.parametrize("damage, cause", [
    (lambda d: d.db.write_bytes(b""), "damaged"),
    (lambda d: d.db.write_bytes(bytes(d.db.stat().st_size)), "damaged"),
    (lambda d: d.db.write_bytes(d.db.read_bytes()[:20_000]), "damaged"),
    (lambda d: sql(d, "PRAGMA user_version = 999"), "newer release"),
    (lambda d: sql(d, "PRAGMA application_id = 1"), "another program"),
    (lambda d: (sql(d, "DELETE FROM checkpoints"), sql(d, "DELETE FROM log WHERE seq = 9")),
     "entry 9 of the log is missing"),
    (lambda d: (sql(d, "DELETE FROM checkpoints"),
                sql(d, "UPDATE log SET label = 3 - label WHERE seq = 9")),
     "entry 9 of the log is damaged"),
])
def test_damage_is_reported_and_never_reset(daemon, damage, cause):
    daemon.teach(toy(200))
    daemon.stop()
    damage(daemon)
    before = daemon.db.read_bytes()
    assert cause in refused_start(daemon)
    assert daemon.db.read_bytes() == before
