"""Kills, restarts, full disks and damaged databases."""
import contextlib
import json
import os
import random
import resource
import shutil
import socket
import sqlite3
import subprocess
import threading
import time

import pytest

from harness import (BIN, ctl_json, encode, needs_data, run, settings, sql, stream_arguments, toy,
                     wait_until, write_jsonl)

KILLS = int(os.environ.get("BLPD_KILLS", 8))


def refused_start(daemon, db=None, path=None):
    return run("blpd", "--db", db or daemon.db, "--socket", path or daemon.socket,
               status=1).stderr


def send_until_killed(daemon, situations, chance):
    """Kills it while it learns and makes a backup, or as it stops. Returns the last seq that was
    acknowledged, or 0."""
    def send():
        with contextlib.suppress(OSError):
            for start in range(0, len(situations), 20):
                client.socket.sendall(b"".join(encode({"op": "learn", **s})
                                               for s in situations[start:start + 20]))
                time.sleep(0.001)

    with daemon.client() as client, daemon.client() as administrator:
        if chance.random() < 0.2:
            administrator.socket.sendall(encode({"op": "backup"}))
        delay_s = chance.uniform(0, 0.025)
        threads = [threading.Thread(target=send), threading.Timer(delay_s, daemon.process.kill)]
        if chance.random() < 0.2:
            threads.append(threading.Timer(delay_s * 0.8, daemon.process.terminate))
        for thread in threads:
            thread.start()
        seq = 0
        with contextlib.suppress(ConnectionError):
            for line in client.lines:
                seq = json.loads(line)["seq"] if line.endswith(b"\n") else seq
        for thread in threads:
            thread.join()
    daemon.process.wait()
    return seq


def check_copy(daemon, folder):
    """Of a copy, which leaves the WAL for the daemon to recover. Returns the last seq."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for path in daemon.folder.glob("blpd.db*"):
        shutil.copy(path, folder)
    with contextlib.closing(sqlite3.connect(folder / "blpd.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return db.execute("SELECT max(seq) FROM log").fetchone()[0]


def test_kills_lose_nothing_acknowledged(make_daemon, tmp_path):
    chance = random.Random(1)
    situations = toy(300 * KILLS + 1000)
    daemon = make_daemon(*settings("storage.checkpoint_every=200", "storage.keep_entries=2000"))
    done = kills = 0
    while kills < KILLS:
        # Entry 1 is the settings.
        done = max(done, send_until_killed(daemon, situations[done:done + 300], chance) - 1)
        kills += daemon.process.returncode != 0
        assert check_copy(daemon, tmp_path / "copy") > done
        if chance.random() < 0.2 and kills < KILLS:  # and once more as it recovers
            daemon.launch()
            time.sleep(chance.uniform(0, 0.02))
            daemon.kill()
            kills += 1
            assert check_copy(daemon, tmp_path / "copy") > done
        assert daemon.start().call("status")["examples"] >= done
    print(f"{kills} kills over {done} acknowledged examples")
    situations = situations[:done + 1000]
    daemon.teach(situations[done:])
    replayed = ctl_json("replay", write_jsonl(tmp_path / "toy.jsonl", situations))
    assert daemon.program() == replayed["program"]
    assert daemon.call("history")["structures"] == replayed["report"]["structures"]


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


def fill_disk(pid=0):
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))


def make_room(daemon):
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)


def test_a_full_disk_refuses_learning_but_not_scoring(daemon):
    situations = toy(600)
    daemon.teach(situations[:300])
    fill_disk(daemon.process.pid)
    assert daemon.refusal("learn", **situations[300])["code"] == "disk_full"
    assert daemon.call("score", id="c1", data={"x0": True})["logged"] is False
    make_room(daemon)
    daemon.teach(situations[300:])
    daemon.kill()
    assert daemon.start().call("status")["examples"] == 600


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_it_starts_and_scores_on_a_full_disk(daemon, end):
    situations = toy(600)
    daemon.teach(situations[:300])
    score = daemon.call("score", data={"x0": True})
    getattr(daemon, end)()
    daemon.options["preexec_fn"] = fill_disk
    daemon.arguments += ["--http", "127.0.0.1:0"]
    assert daemon.start().http("GET", "/healthz")[:2] == (503, "the database cannot be written\n")
    assert daemon.call("score", data={"x0": True}) == score
    assert daemon.refusal("learn", **situations[300])["code"] == "disk_full"
    daemon.call("report")
    make_room(daemon)
    daemon.teach(situations[300:])
    daemon.call("backup")
    assert sql(daemon, "SELECT count(*) FROM examples") == [(600,)]


def test_health_and_a_lost_checkpoint_recover_without_a_request(make_daemon):
    daemon = make_daemon("--http", "127.0.0.1:0")
    daemon.teach(toy(300))
    daemon.kill()
    daemon.options["preexec_fn"] = fill_disk
    daemon.arguments += settings("storage.keep_days=0.00000001")  # which asks for a checkpoint
    daemon.start()
    daemon.refusal("learn", label=True)
    assert daemon.http("GET", "/healthz")[0] == 503
    make_room(daemon)
    daemon.reload("can be written again")  # which does the upkeep at once
    assert daemon.http("GET", "/healthz")[0] == 200
    wait_until(lambda: sql(daemon, "SELECT seq FROM checkpoints") == [(301,)])


def test_examples_sent_behind_a_refused_one_are_not_learned_before_it(daemon):
    first, second = ({"op": "learn", **situation} for situation in toy(2))
    with daemon.client() as client:
        fill_disk(daemon.process.pid)
        client.socket.sendall(encode(first))
        client.socket.recv(1, socket.MSG_PEEK)  # the refusal has come, and is unread
        make_room(daemon)
        client.socket.sendall(encode(second))
        wait_until(lambda: client.socket.recv(4096, socket.MSG_PEEK).count(b"\n") == 2)
        assert [client.reply()["error"]["code"] for _ in range(2)] == ["disk_full"] * 2
        assert [reply["seq"] for reply in client.pipeline([first, second])] == [2, 3]


def zero_a_leaf(daemon, table):
    """One in the middle of the table or index."""
    leaves = sql(daemon, "SELECT pgoffset, pgsize FROM dbstat"
                 f" WHERE name = '{table}' AND pagetype = 'leaf' ORDER BY path")
    assert len(leaves) >= 3
    offset, size = leaves[len(leaves) // 2]
    with open(daemon.db, "r+b") as file:
        file.seek(offset)
        file.write(bytes(size))


@pytest.mark.parametrize("table", ["examples", "decisions_by_learned"])
def test_a_damaged_page_refuses_only_what_needs_it(daemon, table):
    situations = toy(3100)
    with daemon.client() as client:
        client.pipeline([{"op": "score", "id": s["id"]} for s in situations[:3000]])
    daemon.teach(situations[:3000])
    daemon.stop()
    zero_a_leaf(daemon, table)
    with daemon.start().client() as client:
        client.call("score", id="new")
        client.call("label", id="new", label=True)
        replies = client.pipeline([{"op": "learn", **s} for s in situations])
    refusals = [reply["error"]["code"] for reply in replies if not reply["ok"]]
    assert set(refusals) == ({"damaged"} if table == "examples" else set())
    assert len(refusals) < 1000
    assert daemon.call("sync")["examples"] == 3101
    assert "damaged" in daemon.log and "damaged" in daemon.call("status")["lacks"][-1]


def test_a_second_daemon_is_refused(daemon, tmp_path):
    assert "in use" in refused_start(daemon, path=tmp_path / "s")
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
