"""Faults that users have reported in similar systems. Other files have those on their own topic."""
import contextlib
import glob
import math
import os
import random
import socket
import sqlite3
import threading
import time
from pathlib import Path

import pytest

from harness import (IS_SANITIZED, PATIENCE_S, ctl_json, encode, resident_mib, settings, sql, toy,
                     write_jsonl)

FAKETIME = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")


def test_100_000_scores_leave_the_model_alone(daemon):
    daemon.teach(toy(300))
    before = daemon.program(), daemon.call("score", data={"x0": True})
    with daemon.client() as client:
        replies = client.pipeline([encode({"op": "score", "data": {"x0": True}})] * 100_000)
    assert all(reply == before[1] for reply in replies)
    assert daemon.program() == before[0]


def test_a_restart_after_every_example_changes_nothing(make_daemon):
    unbroken, broken = (make_daemon(*settings("learner.admission=greedy")) for _ in range(2))
    for number, situation in enumerate(toy(30)):
        unbroken.teach([situation])
        broken.teach([situation])
        broken.stop() if number % 3 else broken.kill()
        assert (broken.start().call("score", data=situation["data"])
                == unbroken.call("score", data=situation["data"]))
    assert broken.program() == unbroken.program()


def test_10_000_reconnects_with_bad_requests_get_one_reply_each(daemon):
    requests = [b'{"op": "score"}\n', b"nonsense\n", b'{"op": "sco', b'{"op": "learn"}\n', b"\n"]
    for number in range(10_000):
        with daemon.client() as client:
            client.socket.sendall(requests[number % 5])
            client.socket.shutdown(socket.SHUT_WR)
            assert client.reply()["ok"] == (number % 5 == 0)
            assert client.lines.read() == b""


def test_absent_null_and_nan_are_all_unknown_from_the_first_row(make_daemon):
    programs = set()
    for gap in {}, {"kg": None}, {"kg": "NaN"}:
        daemon = make_daemon()
        daemon.teach([{"label": n % 4 == 0, "data": gap if n < 200 or n % 3 else {"kg": n % 4}}
                      for n in range(1200)])
        assert 0 < daemon.call("score", data=gap)["p"] < 1
        programs.add(daemon.program())
    assert len(programs) == 1 and "kg" in programs.pop()


def test_names_of_entities_and_the_order_of_keys_and_facts_do_not_matter(make_daemon):
    def situations(name, order):
        chance = random.Random(1)
        for number in range(1500):
            sender, kg = chance.randrange(300), chance.random()
            facts = [f"sent_by({name('c', number)}, {name('s', sender)})",
                     f"licence({name('s', sender)}) = {'valid' if sender % 4 else 'expired'}"]
            data = [("kg", kg), ("vessel", {"id": name("v", number % 50), "old": number % 2 == 0})]
            yield {"id": name("c", number), "facts": facts[::order], "data": dict(data[::order]),
                   "label": chance.random() < (0.05 if sender % 4 else 0.7)}

    plain, renamed = make_daemon(), make_daemon()
    plain.teach(list(situations(lambda kind, n: f"{kind}{n}", 1)))
    renamed.teach(list(situations(lambda kind, n: f"other_{kind}{n * 7919 % 10007}", -1)))
    assert "licence" in plain.program()
    assert renamed.program() == plain.program()


@pytest.mark.memory
@pytest.mark.skipif(IS_SANITIZED, reason="`scripts/test memory` runs it without a sanitizer")
def test_memory_levels_off_over_a_million_fresh_ids(make_daemon):
    daemon = make_daemon(*settings("storage.keep_entries=20000", "storage.checkpoint_every=20000",
                                   "time.megabytes=20"))
    line = b'{"op":"learn","id":"c%d","label":%s,"data":{"sender":{"id":"s%d"},"ticket":"t%d"}}\n'
    sizes = []
    for start in range(0, 1_000_000, 100_000):
        with daemon.client() as client:
            client.pipeline([line % (n, b"false" if n % 9 else b"true", n, n)
                             for n in range(start, start + 100_000)])
            assert client.call("sync")["examples"] == start + 100_000
        sizes.append(resident_mib(daemon))
    print(sizes)
    # The least of three leaves out a checkpoint on its way. 8 MiB is 17 bytes for each id between,
    # and the digests of observations grow by as much again before they reach their limit.
    assert min(sizes[-3:]) < min(sizes[2:5]) + 16


def test_5000_facts_in_one_situation_are_accepted_and_scored(daemon):
    facts = [f"holds(c, box{number})" for number in range(5000)]
    daemon.teach([*toy(300), {"id": "c", "label": True, "facts": facts}])
    p = daemon.call("score", id="c", facts=facts)["p"]
    assert math.isfinite(p) and 0 < p < 1
    assert set(facts) <= set(daemon.call("history", id="c")["decisions"][0]["situation"]["facts"])


def test_a_trivial_shift_brings_no_flood_of_warnings(daemon):
    chance = random.Random(1)
    rows = 20_000 if IS_SANITIZED else 1_000_000
    line = b'{"op":"learn","label":%s,"data":{"hot":%d,"kg":%f}}\n'
    with daemon.client() as client:
        for shift in 0, 0.01:
            client.pipeline([
                line % (b"true" if chance.random() < (0.05 if n % 5 else 0.8) else b"false",
                        n % 5 == 0, chance.gauss(shift, 1)) for n in range(rows // 2)])
        assert client.call("sync")["examples"] == rows
    assert daemon.call("report")["faults"] == []
    assert "warning" not in daemon.log


def test_an_old_decision_is_traced_through_two_approvals_and_a_rollback(daemon):
    situations, data = toy(3000), {"x0": True}
    models, scores = [], []
    for person, start in ("ann", 0), ("bob", 1500):
        daemon.teach(situations[start:start + 1500])
        models.append(daemon.call("approve", by=person, force=True)["model"])
        scores.append(daemon.call("score", id=person, data=data)["p"])
    assert daemon.call("rollback", by="cy")["model"] == models[0]
    daemon.kill()
    approvers = {a["model"]: a["by"] for a in daemon.start().call("history")["approvals"][:2]}
    for person, p in zip(["ann", "bob"], scores):
        [decision] = daemon.call("history", id=person)["decisions"]
        assert (decision["p"], approvers[decision["model"]]) == (p, person)
    assert daemon.call("score", data=data)["p"] == scores[0] != scores[1]


@pytest.mark.skipif(not FAKETIME, reason="libfaketime is not installed")
def test_the_clock_may_step_a_year_either_way(make_daemon, tmp_path):
    def step_clock(offset):
        (tmp_path / "next").write_text(offset)
        (tmp_path / "next").replace(tmp_path / "clock")

    step_clock("+0d")
    steady, situations = make_daemon(), toy(1500)
    steady.teach(situations)
    stepped = make_daemon(env={
        **os.environ, "LD_PRELOAD": FAKETIME[0], "FAKETIME_TIMESTAMP_FILE": tmp_path / "clock",
        "FAKETIME_NO_CACHE": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "ASAN_OPTIONS": "verify_asan_link_order=0"})
    with stepped.client() as client:
        for start, offset in (0, "+365d"), (500, "-365d"), (1000, "+0d"):
            step_clock(offset)
            client.pipeline([{"op": "learn", **s} for s in situations[start:start + 500]])
            client.call("report")
    assert stepped.program() == steady.program()
    assert sql(stepped, "SELECT (max(at_ms) - min(at_ms)) / 86400000 FROM log")[0][0] >= 729
    stepped.kill()
    assert stepped.start().program() == steady.program()


def test_a_long_start_asks_for_time_and_is_ready_only_when_it_answers(daemon, tmp_path):
    daemon.teach(toy(9000))
    daemon.kill()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(tmp_path / "n"))
        manager.settimeout(PATIENCE_S)
        daemon.options["env"] = {**os.environ, "NOTIFY_SOCKET": str(tmp_path / "n")}
        daemon.launch()
        extensions = 0
        while b"READY=1" not in (message := manager.recv(4096)):
            extensions += b"EXTEND_TIMEOUT_USEC" in message
        assert daemon.call("status")["examples"] == 9000
    assert extensions >= 1


def test_reports_during_heavy_ingest_leave_the_wal_bounded(daemon):
    rows = [{"label": n % 7 == 0, "data": {"note": f"{n:4000}"}} for n in range(12_000)]
    teacher = threading.Thread(target=daemon.teach, args=[rows])
    teacher.start()
    largest = 0
    while teacher.is_alive():
        daemon.call("report")
        daemon.call("score")
        largest = max(largest, (daemon.folder / "blpd.db-wal").stat().st_size)
    assert daemon.call("status")["examples"] == len(rows)
    assert largest < 32 << 20 < daemon.db.stat().st_size


def test_scores_do_not_wait_for_a_report_or_the_database(daemon):
    with (contextlib.closing(sqlite3.connect(daemon.db)) as lock, daemon.client() as reader):
        lock.execute("BEGIN IMMEDIATE")
        reader.socket.sendall(encode({"op": "learn", "label": True}) + encode({"op": "report"}))
        assert daemon.call("score", id="c")["p"] == 0.5
        lock.rollback()
        assert reader.reply()["ok"] and reader.reply()["ok"]


def test_it_does_not_spin_while_clients_are_turned_away(make_daemon):
    def ticks():
        fields = Path(f"/proc/{daemon.process.pid}/stat").read_text().split()
        return int(fields[13]) + int(fields[14])

    daemon = make_daemon(launcher=["prlimit", "--nofile=64"])
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(daemon.client()) for _ in range(200)]
        assert not clients[-1].reply()["ok"]
        before = ticks()
        time.sleep(0.5)
        assert ticks() - before < 10


@pytest.mark.parametrize("first, level, spread", [
    (2**32 - 1, 20, 1), (0, 1.7e9, 5), (0, 1.7e18, 1e9), (1, 0, 1e300), (1, 0, 1e-300)])
def test_a_number_is_learned_whatever_its_size_and_its_first_value(tmp_path, first, level, spread):
    chance = random.Random(1)
    scores = [chance.gauss(0, 1) for _ in range(1500)]
    rows = [{"data": {"x": level + spread * z}, "label": z > 0.5} for z in scores]
    rows[0]["data"]["x"] = first
    result = ctl_json("replay", write_jsonl(tmp_path / "rows.jsonl", rows))
    assert result["fields"] == ["x"] and result["auc"] > 0.98
