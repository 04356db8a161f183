"""Erasing an entity."""
import contextlib
import json
import os
import random
import sqlite3

import pytest

from harness import LOOSE, ctl, encode, sql, toy, wait_until


def traces(daemon, name):
    """The files that have the name's tail, which no quoting changes."""
    return [path.name for path in daemon.folder.iterdir()
            if path.is_file() and name[-6:].encode() in path.read_bytes()]


def shipments(name, count, seed):
    """The name is a risky category, a member of a list, an entity, a key and a word."""
    chance = random.Random(seed)
    for row in range(count):
        agent = chance.choice([name, "b", "c", "d"])
        tags = chance.sample([name, "e", "f", "g"], 2)
        data = {"agent": agent, "tags": tags, "x": chance.random() < 0.5,
                "sender": {"id": chance.choice([name, "s1", "s2"]), "kg": row % 7}}
        if row % 50 == 0:
            data |= {"remark": f"ask {name}, twice", "by": {name: 1}}
        p = 0.05 + 0.4 * (agent == name) + 0.25 * (name in tags) + 0.25 * data["x"]
        yield {"id": f"{seed}-{row}", "label": chance.random() < p, "data": data}


@pytest.mark.parametrize("name", ["zorblatt_9731", "O'Hara \"Åke\" \\ Zq81xw"])
def test_afterwards_the_name_is_in_no_file(make_daemon, name):
    daemon = make_daemon(*LOOSE, "--set", "detectors=a,b", "--set", "storage.checkpoint_every=1500")
    quoted = "'" + name.replace("\\", "\\\\").replace("'", "\\'") + "'"
    for detector in "ab":
        daemon.call("assert", detector=detector,
                    facts=[f"owner({quoted}, o1)", f"boss(s1) = {quoted}", "big(s2)"])
        daemon.teach(list(shipments(name, 2500, 1)), detector=detector)
    daemon.call("approve", by="a", note=f"despite {name}.\n{name}", force=True)
    approved = daemon.call("report")["candidate"]
    assert daemon.call("model", model=approved)["program"].count(name[-6:]) >= 1
    daemon.call("learn", id=name, label=True, data={"x": True})
    daemon.call("score", id=f"{name}/2", data={"agent": name, "tags": [name]})
    daemon.call("score", id=name)
    daemon.call("score", id="kept", data={"agent": "b", "sender": {"id": name, "kg": 1}})
    bystander = {"agent": "b", "x": True, "tags": ["e"]}
    before = daemon.call("score", data=bystander)
    spent = daemon.call("status")["alpha_spent"]
    assert "blpd.db-wal" in traces(daemon, name)

    erased = json.loads(daemon.ctl("forget", name, "--json").stdout)["erased"]
    assert traces(daemon, name) == []
    assert (erased["facts"], erased["decisions"], erased["approvals"]) == (4, 3, 1)
    assert erased["entries"] > 3000 and erased["table_rows"] >= 2 and erased["models"] >= 2
    assert daemon.call("score", data=bystander) == before
    assert daemon.call("score", data={"agent": name}) == daemon.call("score", data={"agent": "new"})
    assert daemon.call("history", id="kept")["decisions"][0]["situation"]["data"] == {"agent": "b"}
    status = daemon.call("status")
    assert (status["alpha_spent"], status["facts"]) == (spent, 1)

    # Old rows can still be corrected, and sending them again does not bring the name back.
    assert all(reply["duplicate"] for reply in daemon.teach(list(shipments(name, 100, 1))))
    daemon.call("label", id="1-0", label=None)
    daemon.call("label", id="kept", label=True)
    daemon.teach(list(shipments("someone", 1600, 2)))
    program = daemon.program()
    daemon.kill()
    assert daemon.start().program() == program
    daemon.call("rollback", by="a")
    daemon.call("approve", by="a", model=approved, force=True)
    assert json.loads(daemon.ctl("report", "--json", "--approval",
                                 daemon.call("history")["approvals"][0]["seq"]).stdout)["ok"]
    daemon.stop()
    assert traces(daemon, name) == []


def test_a_clause_that_asks_for_the_name_goes(daemon):
    rows = [{**s, "data": {"tags": s["data"]["tags"]}} for s in shipments("zorblatt_9731", 5000, 1)]
    daemon.teach(rows)
    assert "tags(S, zorblatt_9731)" in daemon.program()
    daemon.call("approve", by="a", force=True)
    assert daemon.call("forget", entity="zorblatt_9731")["erased"]["fields"] == 1
    daemon.teach(toy(300))
    assert daemon.call("score", data={"tags": ["e"]})["status"] == "approved"
    daemon.stop()
    assert traces(daemon, "zorblatt_9731") == []


def test_what_is_pipelined_before_it_goes_and_what_follows_stays(daemon):
    rows = [{"op": "learn", **s} for s in shipments("zorblatt_9731", 1500, 1)]
    with daemon.client() as client:
        replies = client.pipeline([*rows, {"op": "forget", "entity": "zorblatt_9731"},
                                   *({"op": "learn", **s} for s in toy(300)), {"op": "sync"}])
    assert replies[-1]["examples"] == 1800
    models = [model["model"] for model in daemon.call("history")["models"]]
    assert models == list(range(daemon.call("status")["model"] + 1))
    daemon.stop()
    assert traces(daemon, "zorblatt_9731") == []


def test_a_short_name_or_a_number_takes_nothing_else_with_it(daemon):
    data = {"a": "p1", "b": "p1-2", "c": "p12", "kg": 17,
            "crew": [{"id": 17, "age": 3}, {"id": 170}]}
    daemon.call("score", id="c", data=data, facts=["met(c, 17)", "met(c, p1)", "age(p12) = 17"])
    daemon.call("forget", entity="p1")
    daemon.call("forget", entity=17)
    situation = daemon.call("history", id="c")["decisions"][0]["situation"]
    assert situation["data"] == {"b": "p1-2", "c": "p12", "kg": 17, "crew": [{"id": 170}]}
    assert [fact
            for fact in situation["facts"] if "met" in fact or "age" in fact] == ["age(p12) = 17"]


def test_an_entity_s_history_goes(daemon):
    daemon.teach([{"label": True, "data": {"sender": {"id": "s1"}}}] * 5)

    def times_seen():
        daemon.call("score", id="c", data={"sender": {"id": "s1"}})
        return daemon.call("history", id="c")["decisions"][-1]["situation"]["facts"][-1]

    assert times_seen() == "times_seen(s1) = 5"
    daemon.call("forget", entity="s1")
    assert times_seen() == "times_seen(s1) = 0"


def test_refusals_change_nothing(make_daemon, tmp_path):
    facts = tmp_path / "facts.pl"
    facts.write_text("licence(zorblatt) = expired.\n")
    daemon = make_daemon("--set", f"knowledge.facts={facts}")
    daemon.teach(toy(300))
    program = daemon.program()
    assert "knowledge.facts" in daemon.refusal("forget", entity="zorblatt")["message"]
    for entity in "combine", "true", "", None, 1.5:
        assert daemon.refusal("forget", entity=entity)["code"] == "bad_request"
    assert daemon.program() == program

    facts.write_text("")
    daemon.reload("settings reloaded")
    daemon.call("forget", entity="zorblatt")
    assert traces(daemon, "zorblatt") == []


@pytest.mark.parametrize("name, data", [
    ("Acmecorp", lambda risky: {"a": "“Acmecorp”’s\u00a0boat" if risky else "Acmecorp—north"}),
    ("acmecorp", lambda risky: {"acmecorp": [{"z": risky}, {"z": False}]}),
    ("7654321", lambda risky: {"passport": 7654321 if risky else 1234}),
])
def test_other_places_for_a_name(daemon, name, data):
    daemon.teach([{"label": s["label"], "data": data(s["data"]["x0"])} for s in toy(3000)])
    assert daemon.call("score", id="c", data=data(True))["alarm"]
    daemon.call("forget", entity=name)
    assert traces(daemon, name) == []
    assert name[1:] not in json.dumps(daemon.call("history", id="c"))


def test_the_report_s_own_words_stay(daemon):
    entry = daemon.call("approve", by="a", force=True)["seq"]
    daemon.call("forget", entity="unknown")
    assert daemon.call("report", approval=entry)["checks"][0]["result"] == "unknown"


def test_the_reply_lists_the_copies_that_may_have_the_name(daemon):
    assert daemon.call("forget", entity="zorblatt_9731")["backups"] == []
    daemon.teach(list(shipments("zorblatt_9731", 50, 1)))
    backup = daemon.call("backup", name="monday")["path"]
    (daemon.folder / "backups/notes.txt").write_text("nothing of ours")
    daemon.stop()
    kept = json.loads(ctl("restore", backup, "--db", daemon.db, "--json").stdout)["kept"]
    assert daemon.start().call("forget", entity="zorblatt_9731")["backups"] == [backup, kept]
    assert f"It may still be in {backup}\n" in daemon.ctl("forget", "zorblatt_9731").stdout


def test_the_live_files_are_no_backups_even_in_the_backup_folder(make_daemon):
    daemon = make_daemon("--set", "storage.backup_folder=.")
    backup = daemon.call("backup", name="blpd.db-1")["path"]
    assert daemon.call("forget", entity="zorblatt_9731")["backups"] == [backup]


def test_the_rewrite_stays_in_the_database_s_folder(make_daemon, tmp_path):
    daemon = make_daemon(env={**os.environ, "SQLITE_TMPDIR": str(tmp_path)})
    # More than SQLite's cache, so that the copy needs a file.
    daemon.teach([{"label": False, "data": {"note": "n" * 500_000}}] * 60)
    for folder in tmp_path, daemon.folder:
        os.utime(folder, (0, 0))
    daemon.call("forget", entity="zorblatt_9731")
    assert tmp_path.stat().st_mtime == 0 < daemon.folder.stat().st_mtime


@contextlib.contextmanager
def open_read(daemon):
    with contextlib.closing(sqlite3.connect(daemon.db, isolation_level=None)) as db:
        db.execute("BEGIN")
        db.execute("SELECT count(*) FROM log").fetchall()
        yield


def test_labels_pass_a_forget_that_waits_for_a_reader(daemon):
    daemon.teach(list(shipments("zorblatt_9731", 50, 1)))
    with daemon.client() as administrator:
        with open_read(daemon):
            administrator.socket.sendall(encode({"op": "forget", "entity": "zorblatt_9731"}))
            wait_until(lambda: "an entity was erased" in daemon.log)
            daemon.call("label", id="1-0", label=None)
        # Had the label waited for it, it would have given up.
        assert administrator.reply()["ok"]
    assert traces(daemon, "zorblatt_9731") == []


def test_a_reader_that_stays_only_delays_the_clearing(daemon):
    daemon.teach(list(shipments("zorblatt_9731", 50, 1)))
    with open_read(daemon):
        assert "is reading" in daemon.refusal("forget", entity="zorblatt_9731")["message"]
        daemon.call("label", id="1-0", label=None)
    daemon.reload("settings reloaded")
    wait_until(lambda: sql(daemon, "SELECT has_remnants FROM housekeeping") == [(0,)])
    assert traces(daemon, "zorblatt_9731") == []


def test_a_stop_answers_a_forget_that_waits(daemon):
    with daemon.client() as administrator, open_read(daemon):
        administrator.socket.sendall(encode({"op": "forget", "entity": "zorblatt_9731"}))
        wait_until(lambda: "an entity was erased" in daemon.log)
        daemon.stop()
        assert "is reading" in administrator.reply()["error"]["message"]
