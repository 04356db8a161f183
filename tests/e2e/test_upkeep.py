"""Backups, restoring them, and retention."""
import contextlib
import os
import sqlite3
from pathlib import Path

from harness import LOOSE, ctl, encode, toy, wait_until


def query(daemon, sql):
    with contextlib.closing(sqlite3.connect(daemon.db)) as db:
        return db.execute(sql).fetchone()[0]


def test_a_restored_backup_serves_and_learns_as_the_original_did(make_daemon):
    daemon = make_daemon(*LOOSE, "--set", "storage.checkpoint_every=900")
    rows = toy(3000)
    daemon.teach(rows[:1500])
    daemon.call("approve", by="a")
    with daemon.client() as client:
        replies = client.pipeline([*({"op": "learn", **s} for s in rows[1500:2000]),
                                   {"op": "backup", "name": "monday.db"}])
    backup = Path(replies[-1]["path"])
    assert backup == daemon.folder / "backups/monday.db"
    assert backup.stat().st_size == replies[-1]["bytes"]
    score = daemon.call("score", data={"x0": True})
    daemon.teach(rows[2000:])
    program = daemon.program()
    daemon.call("rollback", by="a")

    assert "in use" in ctl("restore", backup, "--db", daemon.db, status=1).stderr
    daemon.kill()  # which leaves a WAL behind
    assert "blpd.db.before-restore-1" in ctl("restore", backup, "--db", daemon.db).stdout
    assert daemon.start().call("status")["examples"] == 2000
    assert daemon.call("score", data={"x0": True}) == score
    daemon.teach(rows)
    assert daemon.program() == program
    assert [path.name for path in backup.parent.iterdir()] == ["monday.db"]

    daemon.stop()
    daemon.db = daemon.folder / "blpd.db.before-restore-1"
    assert daemon.start().call("status")["examples"] == 3000


def test_a_backup_stays_in_its_folder_and_overwrites_nothing(make_daemon, tmp_path):
    daemon = make_daemon("--set", f"storage.backup_folder={tmp_path}/b")
    for name in "../x", "/tmp/x", "a/b", "", ".x", "x\n", "x" * 200:
        assert daemon.refusal("backup", name=name)["code"] == "bad_request"
    path = Path(daemon.ctl("backup").stdout.strip())
    assert path.parent == tmp_path / "b"
    assert daemon.refusal("backup", name=path.name)["code"] == "conflict"


def test_a_reply_is_utf8_though_a_folders_name_is_not(make_daemon, tmp_path):
    folder = tmp_path / os.fsdecode(b"s\xe4ker")
    folder.mkdir()
    (tmp_path / "link").symlink_to(folder)
    daemon = make_daemon("--set", f"storage.backup_folder={tmp_path}/link")
    assert daemon.call("backup", name="a")["path"] == f"{tmp_path}/s\ufffdker/a"


def test_a_start_removes_the_draft_of_a_backup_that_was_killed(daemon):
    daemon.teach([{"label": True, "data": {"note": "x" * 9000}}] * 1000)
    folder = daemon.folder / "backups"
    folder.mkdir()
    (folder / "notes~").touch()

    def names():
        return {path.name for path in folder.iterdir()}

    def kill_leaves_a_draft():
        with daemon.client() as client:
            client.socket.sendall(encode({"op": "backup", "name": "copy"}))
            wait_until(lambda: len(names()) > 1)
            daemon.kill()
        (folder / "copy").unlink(missing_ok=True)
        left = len(names()) > 1
        daemon.start()
        return left

    wait_until(kill_leaves_a_draft)
    assert names() == {"notes~"}


def test_a_bad_backup_is_not_restored(daemon, tmp_path):
    daemon.teach(toy(300))
    sound = Path(daemon.call("backup")["path"]).read_bytes()
    daemon.stop()
    before = daemon.db.read_bytes()
    for content in b"", b"text" * 100, sound[:len(sound) // 2], sound.replace(b"toy-1-150",
                                                                              b"toy-1-15X"):
        (tmp_path / "bad").write_bytes(content)
        assert "damaged" in ctl("restore", tmp_path / "bad", "--db", daemon.db, status=1).stderr
    assert daemon.db.read_bytes() == before


def pages_after(daemon, batches):
    sizes = []
    for seed in batches:
        rows = toy(2000, seed)
        with daemon.client() as client:
            client.pipeline([{"op": "score", "id": s["id"], "data": s["data"]} for s in rows])
        daemon.teach(rows)
        daemon.reload("settings reloaded")  # which trims at once
        daemon.call("sync")
        sizes.append(query(daemon, "PRAGMA page_count") * query(daemon, "PRAGMA page_size"))
    return sizes


def test_row_limits_bound_every_table_and_spare_what_is_needed(make_daemon):
    daemon = make_daemon(*LOOSE, *[word for setting in (
        "checkpoint_every=500", "keep_entries=1500", "keep_decisions=2500", "keep_history=3")
        for word in ("--set", f"storage.{setting}")])
    pages_after(daemon, [1])
    approved = daemon.call("approve", by="a")["model"]
    pages_after(daemon, range(2, 8))
    limits = {"log": 1500, "decisions": 2500, "examples": 2500, "reports": 3}
    wait_until(lambda: all(query(daemon, f"SELECT count(*) FROM {table}") <= most
                           for table, most in limits.items()))
    assert query(daemon, "SELECT count(*) FROM models") < 10

    for decision in daemon.call("history", limit=2500)["decisions"][::100]:
        daemon.call("model", model=decision["model"])
    daemon.call("model", model=approved)
    daemon.call("model", model=daemon.call("report")["candidate"])
    old = toy(2000, 7)[0]
    assert daemon.call("label", id=old["id"], label=old["label"])["duplicate"]
    for id in old["id"], "toy-1-1":
        assert "retention" in daemon.refusal("label", id=id, label=None)["message"]
    program = daemon.program()
    daemon.kill()
    assert daemon.start().program() == program and daemon.call("status")["examples"] == 14_000


def test_a_limit_on_size_levels_the_file_off(make_daemon):
    daemon = make_daemon("--set", "storage.keep_megabytes=3", "--set",
                         "storage.checkpoint_every=500")
    sizes = pages_after(daemon, range(1, 8))
    assert sizes[0] > 1e6 and sizes[-1] < 3e6 + 2.5 * sizes[0]


def test_a_limit_on_age_spares_what_a_restart_needs(make_daemon):
    daemon = make_daemon("--set", "storage.keep_days=1e-9", "--set", "storage.checkpoint_every=700")
    pages_after(daemon, [1])
    wait_until(lambda: query(daemon, "SELECT count(*) FROM decisions") == 1)
    wait_until(lambda: query(daemon, "SELECT count(*) FROM log") == 1)
    program = daemon.program()
    daemon.kill()
    assert daemon.start().program() == program


def test_room_is_made_in_the_old_log_and_not_among_new_decisions(make_daemon):
    daemon = make_daemon("--set", "storage.keep_megabytes=4")
    daemon.teach([{"label": True, "data": {"note": "x" * 9000}}] * 1000)
    with daemon.client() as client:
        client.pipeline([{"op": "score", "id": id} for id in range(4200)])
    daemon.reload("settings reloaded")
    wait_until(lambda: query(daemon, "SELECT count(*) FROM log") < 450)
    daemon.call("label", id=0, label=True)
