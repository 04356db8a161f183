"""One day in a daemon's life, run again and again with a different operation failing.

tests/faults has the faults. BLPD_FAULT_POINTS says how many points of each kind are tried, in a
seeded stride; with more than there are, every one is."""
import collections
import contextlib
import itertools
import json
import os
import random
import re
import resource
import shutil
import signal
import sqlite3
import time

import pytest

from harness import BIN, LOOSE, PATIENCE_S, Daemon, encode, settings, sql

POINTS = int(os.environ.get("BLPD_FAULT_POINTS", 3))
ARGUMENTS = [*LOOSE, *settings(
    "learner.admission=greedy", "maintenance.examples=20", "storage.checkpoint_every=25",
    "storage.keep_entries=20", "storage.keep_decisions=2", "storage.keep_history=2")]
NAME = "Ada Lovelace"
SECTOR_BYTES = 4096


def situation(number):
    return {"id": f"c{number}", "data": {"hot": number % 3 == 0, "kg": number * 7 % 11,
                                         "owner": NAME if number % 4 == 0 else "others"}}


def learn(start, end):
    return [{"op": "learn", "label": n % 3 == 0, **situation(n)} for n in range(start, end)]


def inspect(number):
    return [{"op": "score", **situation(number)},
            {"op": "label", "id": f"c{number}", "label": number % 3 == 0}]


# Each step is pipelined, and ends with one request that reaches the disk.
DAY = [learn(0, 30), inspect(30), [{"op": "label", "id": "c29", "label": True}],
       [{"op": "assert", "facts": ["watched(v1)"]}], [{"op": "approve", "by": "a", "force": True}],
       learn(31, 56), inspect(56), inspect(57), [{"op": "backup", "name": "copy"}],
       [{"op": "forget", "entity": NAME}], [{"op": "rollback", "by": "a"}], learn(61, 64)]


def state_of(daemon):
    with daemon.client() as client:
        examples, model = client.call("sync")["examples"], client.call("model")
        return examples, model["program"], model["model"], client.call("status")["status"]


def history_of(daemon):
    history = daemon.call("history")
    return history["structures"][-1], [(a["seq"], a["model"]) for a in history["approvals"]]


def last_seq(daemon):
    return sql(daemon, "SELECT max(seq) FROM log")[0][0]


def faulty_daemon(folder, plan):
    folder.mkdir()
    daemon = Daemon(folder, ARGUMENTS, env={**os.environ, "BLPD_FAULT": plan},
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)))
    daemon.executable = BIN / "blpd_faulty"
    return daemon


def cut_power(folder, chance):
    """Leaves what was synced, and with `chance` some of the other sectors."""
    for path in [*folder.glob("blpd.db*"), *folder.glob("backups/*")]:
        if path.suffix in (".synced", ".lock"):
            continue
        synced = path.with_name(path.name + ".synced")
        content = bytearray(synced.read_bytes() if synced.exists() else b"")
        cached = path.read_bytes() if chance else b""
        for start in range(0, len(cached), SECTOR_BYTES):
            if chance.random() < 0.5:
                content.extend(bytes(max(0, start - len(content))))
                sector = cached[start:start + SECTOR_BYTES]
                content[start:start + len(sector)] = sector
        path.write_bytes(content)


class Unbroken:
    """What a run without faults gives: each request's seq, and the state after each entry."""

    def __init__(self, folder):
        daemon = Daemon(folder, ARGUMENTS).start()
        self.states, self.seqs = {1: state_of(daemon)}, []
        for step in DAY:
            self.seqs.append([])
            for request in step:
                self.seqs[-1].append(daemon.call(**request).get("seq"))
                self.states[last_seq(daemon)] = state_of(daemon)
        self.history = history_of(daemon)
        daemon.stop()
        assert "hot" in self.states[max(self.states)][1]
        assert sql(daemon, "SELECT min(seq) > 1 FROM log") == [(1,)]


class Run:
    """Goes through the day as a careful client would, repeating whatever was refused."""

    def __init__(self, folder, unbroken, kind, point, manner):
        self.daemon = faulty_daemon(folder, f"{kind} {point} {manner}")
        self.unbroken, self.kind, self.manner = unbroken, kind, manner
        self.chance = random.Random(point) if manner == "torn" else None
        self.acknowledged = self.stored = 0
        self.backed_up = False
        self.outcome = "unnoticed"

    def start(self):
        self.daemon.launch()
        deadline = time.monotonic() + PATIENCE_S
        while self.daemon.process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(FileNotFoundError, ConnectionError), self.daemon.client():
                return
            time.sleep(0.001)

    def restart(self):
        """With the real daemon, after a power cut unless the manner is a plain crash."""
        status = self.daemon.process.wait(PATIENCE_S)
        assert self.daemon.executable.name == "blpd_faulty", self.daemon.log
        killed = self.kind == "power" or self.manner == "crash"
        assert status in (0, 1, -signal.SIGKILL if killed else 0,
                          -signal.SIGABRT if self.kind == "own_memory" else 0), self.daemon.log
        assert "damaged" not in self.daemon.log, self.daemon.log
        if self.manner != "crash":
            cut_power(self.daemon.folder, self.chance)
        self.daemon.executable = BIN / "blpd"
        self.start()
        assert self.daemon.running, self.daemon.log
        self.stored = last_seq(self.daemon)
        assert self.stored >= self.acknowledged, "an acknowledged entry was lost"
        assert state_of(self.daemon) == self.unbroken.states[self.stored]
        assert sql(self.daemon, "PRAGMA integrity_check") == [("ok",)]

    def accept(self, request, reply, seq):
        """Whether the request need not be repeated."""
        message = "" if reply["ok"] else reply["error"]["message"]
        if reply["ok"] or "out of every table" in message:
            assert reply.get("seq", seq) == seq and "duplicate" not in reply, reply
            self.acknowledged = self.stored = seq or self.stored
            self.backed_up |= request["op"] == "backup"
            self.outcome = self.outcome if reply["ok"] else "refused"
            return True
        if "already exists" in message:
            return True
        codes = {"disk_full"} if self.kind == "write" else {"io"}
        if request["op"] == "backup":  # a copy that fails its check counts as damaged
            codes |= {"io", "damaged"}
        assert reply["error"]["code"] in codes, reply
        return False

    def attempt(self, step, seqs):
        if seqs[-1] is not None and seqs[-1] <= self.stored:
            return True
        due = [(request, seq) for request, seq in zip(step, seqs) if not seq or seq > self.stored]
        with self.daemon.client() as client:
            client.call("sync")
            client.socket.sendall(b"".join(encode(request) for request, _ in due))
            if all([self.accept(request, client.reply(), seq) for request, seq in due]):
                return True
            assert 0 <= client.call("score")["p"] <= 1
        self.outcome = "refused"
        (self.daemon.folder / "mended").touch()
        if self.manner == "crash":
            self.daemon.kill()
            self.restart()
            assert self.stored == max(1, self.acknowledged), "a refused entry was stored"
        return False

    def live_the_day(self):
        self.start()
        for step, seqs in zip(DAY, self.unbroken.seqs):
            for _ in range(3):
                try:
                    if self.attempt(step, seqs):
                        break
                except (ConnectionError, FileNotFoundError, json.JSONDecodeError):
                    self.outcome = "ended the process"
                    self.restart()
            else:
                pytest.fail(f"no recovery:\n{self.daemon.log}")

    def check(self):
        try:
            self.live_the_day()
            if self.daemon.executable.name == "blpd_faulty":
                self.daemon.process.terminate()
                self.restart()
            assert state_of(self.daemon) == self.unbroken.states[max(self.unbroken.states)]
            assert history_of(self.daemon) == self.unbroken.history
        finally:
            self.daemon.kill()
        assert not re.search("Sanitizer|runtime error", self.daemon.log), self.daemon.log
        for path in self.daemon.db, self.daemon.folder / "blpd.db-wal":
            assert NAME.encode() not in path.read_bytes()
        backup = self.daemon.folder / "backups/copy"
        if self.backed_up or backup.exists():
            with contextlib.closing(sqlite3.connect(backup)) as copy:
                assert copy.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
                assert copy.execute("SELECT count(*) FROM log WHERE id = 'c57'").fetchone() == (1,)
        return self.outcome if "has struck" in self.daemon.log else "not reached"


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return Unbroken(tmp_path_factory.mktemp("unbroken"))


@pytest.fixture(scope="module")
def point_counts(tmp_path_factory, unbroken):
    run = Run(tmp_path_factory.mktemp("count") / "d", unbroken, "none", 0, "once")
    run.check()
    return {kind: int(n) for kind, n in re.findall(r"fault points: (\w+) (\d+)", run.daemon.log)}


@pytest.mark.parametrize("kind, manner", [
    ("sqlite_memory", "once"), ("own_memory", "once"), ("sqlite_memory", "lasting"),
    ("power", "clean"), ("power", "torn"), ("write", "once"), ("write", "lasting"),
    ("read", "once"), ("sync", "once"), ("sync", "lasting"), ("sync", "crash"),
    ("truncate", "once"), ("truncate", "lasting")])
def test_no_fault_loses_what_was_acknowledged(kind, manner, unbroken, point_counts, tmp_path):
    total = point_counts[kind]
    stride = -(-total // POINTS)
    outcomes = collections.Counter()
    for point in itertools.count(random.Random(kind + manner).randrange(stride) + 1, stride):
        # Batches fall differently from run to run, so a full sweep goes on until points run out.
        if point > total and (stride > 1 or outcomes["not reached"] >= 5):
            break
        folder = tmp_path / str(point)
        outcomes[Run(folder, unbroken, kind, point, manner).check()] += 1
        shutil.rmtree(folder)
    print(f"{kind}, {manner}: {outcomes.total()} runs over about {total} points: {dict(outcomes)}")
    assert set(outcomes) != {"not reached"}
