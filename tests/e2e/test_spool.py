"""A score with an id that was answered outlives the daemon."""
import contextlib
import os
import shutil
import sqlite3

import pytest

from harness import ctl, encode, sql


def spool(daemon):
    return daemon.folder / "blpd.db-spool"


def scores(names, **data):
    return [{"op": "score", "id": name, "data": {"name": name, **data}} for name in names]


def score_and_kill(daemon, requests):
    """The writer is kept waiting, so only the spool has them."""
    with contextlib.closing(sqlite3.connect(daemon.db, isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        with daemon.client() as client:
            replies = client.pipeline(requests)
        daemon.kill()
    assert all(reply["ok"] for reply in replies)
    return replies


def stored(daemon):
    daemon.call("sync")
    return [id for id, in sql(daemon, "SELECT id FROM decisions ORDER BY number")]


def test_a_kill_right_after_the_reply_loses_nothing(daemon):
    names = []
    for turn in range(8):
        fresh = [f"c{turn}-{number}" for number in range(1 + turn ** 4)]
        with daemon.client() as client:
            client.pipeline(scores(fresh))
            daemon.kill()
        daemon.start().call("label", id=fresh[-1], label=True)
        names += fresh
    assert stored(daemon) == names
    assert sql(daemon, "SELECT count(DISTINCT alarms_before + others_before) FROM decisions") == [
        (len(names),)]


def test_a_recovered_decision_is_stored_once_as_it_was_served(daemon):
    [reply] = score_and_kill(daemon, scores(["a"]))
    assert spool(daemon).stat().st_mode & 0o777 == 0o600
    shutil.copy(spool(daemon), daemon.folder / "copy")
    [decision] = daemon.start().call("history", id="a")["decisions"]
    assert (decision["p"], decision["situation"]["data"]) == (reply["p"], {"name": "a"})
    daemon.stop()
    assert not spool(daemon).exists()
    (daemon.folder / "copy").rename(spool(daemon))
    assert stored(daemon.start()) == ["a"]


def test_a_damaged_record_hides_no_other(daemon):
    score_and_kill(daemon, scores(["first", "second", "third"]))
    spool(daemon).write_bytes(spool(daemon).read_bytes().replace(b"second", b"secant"))
    assert stored(daemon.start()) == ["first", "third"]


def test_the_reply_says_when_the_spool_is_full(daemon):
    names = [f"c{number}" for number in range(40)]
    with contextlib.closing(sqlite3.connect(daemon.db, isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        kept = [request["id"] for request in scores(names, text="x" * 900_000)
                if "logged" not in daemon.call(**request)]
        daemon.kill()
    assert 0 < len(kept) < 40 and spool(daemon).stat().st_size <= 32 << 20
    assert set(stored(daemon.start())) >= set(kept)


def test_a_spool_that_fails_under_the_daemon_is_mended(daemon):
    os.truncate(spool(daemon), 0)
    assert daemon.call(**scores(["a"])[0])["logged"] is False
    daemon.reload("settings reloaded")
    assert stored(daemon) == ["a"]
    assert "logged" not in score_and_kill(daemon, scores(["b"]))[0]
    assert stored(daemon.start()) == ["a", "b"]


@pytest.mark.parametrize("killed", [False, True])
def test_forget_clears_the_spool(daemon, killed):
    requests = scores([f"c{number}" for number in range(2000)], owner="Ada Lovelace")
    if killed:
        score_and_kill(daemon, requests)
        daemon.start()
    with daemon.client() as client:
        client.pipeline(requests)
        assert b"Lovelace" in spool(daemon).read_bytes()
        client.call("forget", entity="Ada Lovelace")
        assert b"Lovelace" not in spool(daemon).read_bytes()


def test_a_name_that_is_scored_during_forget_leaves_the_spool_as_it_leaves_the_database(daemon):
    with contextlib.closing(sqlite3.connect(daemon.db, isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")  # so that the score comes from a snapshot before the erasure
        with daemon.client() as client:
            client.socket.sendall(encode({"op": "forget", "entity": "Ada Lovelace"}))
            daemon.call("status")
            daemon.call("score", id="a", data={"owner": "Ada Lovelace"})
            db.rollback()
            assert client.reply()["ok"]
    assert stored(daemon) == ["a"]
    assert not any(b"Lovelace" in path.read_bytes() for path in daemon.folder.glob("blpd.db*"))


def test_restore_sets_the_spool_aside_with_its_database(daemon):
    backup = daemon.call("backup")["path"]
    score_and_kill(daemon, scores(["a"]))
    ctl("restore", backup, "--db", daemon.db)
    assert stored(daemon.start()) == []
    daemon.stop()
    daemon.db = daemon.folder / "blpd.db.before-restore-1"
    assert stored(daemon.start()) == ["a"]


def test_a_new_database_ignores_the_spool_of_a_deleted_one(daemon):
    score_and_kill(daemon, scores(["a"]))
    for suffix in "", "-wal", "-shm":
        (daemon.folder / f"blpd.db{suffix}").unlink(missing_ok=True)
    assert stored(daemon.start()) == []
