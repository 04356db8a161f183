"""An upgrade leaves either the old database or the new one, whole."""
import collections
import contextlib
import lzma
import os
import re
import resource
import sqlite3

import pytest

from harness import BIN, PATIENCE_S, Daemon, sql, wait_until
from test_faults import POINTS, cut_power
from test_fixtures import FIXTURES, broken_seals, check_answers, counts

FIXTURE = FIXTURES / "v1-trimmed"
OLD_BYTES = lzma.decompress((FIXTURE / "blpd.db.xz").read_bytes())


def old_daemon(folder, plan=""):
    folder.mkdir()
    daemon = Daemon(folder, ["--config", FIXTURE / "blpd.yaml"],
                    env={**os.environ, "BLPD_FAULT": plan},
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)))
    daemon.executable = BIN / ("blpd_faulty" if plan else "blpd")
    daemon.db.write_bytes(OLD_BYTES)
    return daemon


def dump(path):
    with contextlib.closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0], list(db.iterdump())


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return dump(old_daemon(tmp_path_factory.mktemp("u") / "d").db)


def test_the_old_database_is_backed_up_first_and_only_once(tmp_path, original):
    daemon = old_daemon(tmp_path / "d")
    daemon.start().stop()
    daemon.start().stop()
    [backup] = (daemon.folder / "backups").iterdir()
    assert backup.name.startswith("format-1-") and dump(backup) == original
    assert dump(daemon.db)[0] > original[0]


def test_without_a_backup_there_is_no_upgrade(tmp_path, original):
    daemon = old_daemon(tmp_path / "d")
    (daemon.folder / "backups").write_text("a file in the folder's place")
    daemon.launch()
    assert daemon.process.wait(PATIENCE_S) == 1
    assert "cannot back it up before the upgrade; the database is unchanged" in daemon.log
    assert dump(daemon.db) == original


@pytest.mark.parametrize("kind, manner", [("write", "lasting"), ("power", "once")])
def test_a_full_disk_or_a_power_cut_leaves_one_format_or_the_other(tmp_path, original, kind,
                                                                   manner):
    counted = old_daemon(tmp_path / "count", f"{kind} 0 once")
    counted.start().stop()
    points = int(re.search(rf"fault points: {kind} (\d+)", counted.log)[1])
    formats = collections.Counter()
    for point in [*range(1, points, max(1, points // (2 * POINTS))), points]:
        daemon = old_daemon(tmp_path / str(point), f"{kind} {point} {manner}")
        (daemon.folder / "blpd.db.synced").write_bytes(OLD_BYTES)
        daemon.launch()
        wait_until(lambda: daemon.process.poll() is not None or daemon.socket.exists())
        daemon.process.terminate()
        daemon.process.wait(PATIENCE_S)
        if kind == "power":
            cut_power(daemon.folder, None)
        left = dump(daemon.db)
        formats[left[0]] += 1
        assert left == original or left[0] > original[0], point
        daemon.executable = BIN / "blpd"
        check_answers(daemon.start(), FIXTURE)
        daemon.stop()
    assert len(formats) == 2 and formats[1] > 1


def set_version(daemon, tag, version):
    """Of that section in every checkpoint. It follows the tag, which is a text."""
    start = bytes([len(tag) + 1]) + tag.encode() + b"\0"
    changes = 0
    with contextlib.closing(sqlite3.connect(daemon.db, isolation_level=None)) as db:
        for row, state in db.execute("SELECT rowid, state FROM checkpoints").fetchall():
            changed, count = re.subn(re.escape(start) + rb"[\1-\77]", start + bytes([version]),
                                     state)
            changes += count
            db.execute("UPDATE checkpoints SET state = ? WHERE rowid = ?", (changed, row))
    assert changes >= 2  # one for each detector


@pytest.mark.parametrize("tags", [["search"], ["rows"], ["regret", "rows", "search"]], ids="+".join)
def test_a_trimmed_database_opens_when_a_section_has_another_version(tmp_path, tags):
    daemon = old_daemon(tmp_path / "d")
    daemon.arguments += ["--set", "serve=latest"]
    daemon.start().teach([{"label": False, "data": {"heat": 1}}])  # so that it checkpoints
    before = daemon.program(), counts(daemon, "cargo"), daemon.call("history")
    checks = daemon.call("report")["checks"]
    daemon.stop()
    assert sql(daemon, "SELECT min(seq) > 1 FROM log") == [(1,)]
    for tag in tags:
        set_version(daemon, tag, 99)
    assert (daemon.start().program(), counts(daemon, "cargo"), daemon.call("history")) == before
    assert daemon.call("report")["checks"] == checks
    daemon.teach(list(broken_seals(1500)))
    assert daemon.call("score", data={"seal": "broken"})["p"] > 0.7
    program = daemon.program()
    daemon.stop()
    assert daemon.start().program() == program
    daemon.stop()
    assert daemon.complaints == []


def test_a_durable_section_from_a_newer_release_is_named(tmp_path):
    daemon = old_daemon(tmp_path / "d")
    daemon.start().stop()
    set_version(daemon, "guard", 99)
    daemon.launch()
    assert daemon.process.wait(PATIENCE_S) == 1
    assert 'section "guard" has version 99, from a newer release' in daemon.log


def test_an_id_that_was_scored_anew_since_its_label_is_open_after_the_upgrade(tmp_path):
    daemon = old_daemon(tmp_path / "d")
    [(id, label)] = sql(daemon, "SELECT id, label = 2 FROM examples WHERE detector = 0 AND id"
                        " NOT IN (SELECT id FROM decisions) ORDER BY seq DESC LIMIT 1")
    sql(daemon, f"INSERT INTO decisions SELECT NULL, at_ms + 86400000, 0, '{id}', 0, learned,"
        " model, p, threshold, 1, audit_share, alarms_before, others_before, body, reasons"
        " FROM decisions WHERE detector = 0 ORDER BY number DESC LIMIT 1")
    examples, _ = counts(daemon.start(), "cargo")
    assert sql(daemon, f"SELECT awaited FROM decisions WHERE id = '{id}'") == [(1,)]
    assert "duplicate" not in daemon.call("label", id=id, label=bool(label))
    assert counts(daemon, "cargo")[0] == examples + 1
    daemon.stop()
