"""Good and bad clients at once, on the socket and on HTTP. BLPD_SOAK_S says for how long."""
import collections
import contextlib
import json
import os
import random
import socket
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

from harness import LOOSE, encode, resident_mib, settings, sql, wait_until

SECONDS = float(os.environ.get("BLPD_SOAK_S", 4))
# The learner's windows and the tables are still filling before this.
SHORTEST_FLAT_S = 300
TOKEN = {"Authorization": "Bearer " + "t" * 20}
NONSENSE = [b"", b"{", b"[" * 5000, b"\xff\xfe\x00", b'{"op": "scroe"}', b'{"op": "learn"}',
            b'{"op": "score", "facts": ["p(a"]}', b'{"op": "score", "data": {"a": 1e999}}',
            b'{"op": "label", "id": "nobody", "label": true}', b'{"op": "model", "model": 9999999}',
            b'{"op": "query", "atom": "("}', b"x" * 1_500_000]


def draw(chance):
    """It has a time: by the daemon's clock, the measures would take their memory in mid-run."""
    data = {"origin": chance.choice("abcdefgh"), "kg": chance.random(),
            "ticket": f"t{chance.getrandbits(40)}",
            "vessel": {"id": f"v{chance.randrange(200)}", "flag": chance.choice("xyz")}}
    situation = {"time": time.time(), "data": data}
    return situation, chance.random() < (0.7 if data["origin"] == "a" else 0.05)


class Crowd:
    """Each public method is one turn of one kind of client."""

    def __init__(self, daemon):
        self.daemon = daemon
        self.ids = count()
        self.learned = []

    def teacher(self, chance):
        rows = [draw(chance) for _ in range(50)]
        self.daemon.teach([{"id": f"c{next(self.ids)}", **situation, "label": label}
                           for situation, label in rows])
        self.learned.append(len(rows))

    def inspector(self, chance):
        with self.daemon.client() as client:
            for _ in range(10):
                id, (situation, label) = f"c{next(self.ids)}", draw(chance)
                assert 0 <= client.call("score", id=id, **situation, explain=label)["p"] <= 1
            client.call("label", id=id, label=not label)
            client.call("label", id=id, label=label)
            self.learned.append(1)
            client.call("assert", facts=[f"watched(v{chance.randrange(200)})"])
            client.call("retract", facts=[f"watched(v{chance.randrange(200)})"])

    def browser(self, chance):
        path = chance.choice(["/report", "/metrics", "/healthz"])
        assert self.daemon.http("GET", path, headers=TOKEN)[0] == 200
        situation, label = draw(chance)
        body = json.dumps({"op": "learn", **situation, "label": label})
        assert self.daemon.http("POST", "/v1/rpc", body, TOKEN)[0] == 200
        self.learned.append(1)

    def administrator(self, chance):
        self.daemon.call("history", limit=100)
        self.daemon.call("approve", by="soak", force=True)
        self.daemon.call("rollback", by="soak")
        Path(self.daemon.call("backup", name="copy")["path"]).unlink()
        self.daemon.call("forget", entity=f"v{chance.randrange(200)}")
        self.daemon.reload("settings reloaded")

    def babbler(self, chance):
        with self.daemon.client() as client:
            replies = client.pipeline([line + b"\n" for line in chance.sample(NONSENSE, 3)])
            assert not any(reply["ok"] for reply in replies)

    def deserter(self, chance):
        with self.daemon.client() as client:
            request = {"op": chance.choice(["report", "history", "sync", "subscribe", "model"])}
            client.socket.sendall(encode(request) + b'{"op": "sco')

    def hoarder(self, chance):
        with self.daemon.client() as client, contextlib.suppress(TimeoutError):
            client.call("subscribe")
            client.socket.settimeout(0.5)
            client.socket.sendall(encode({"op": "score", "tag": "x" * 2000})
                                  * chance.randrange(3000))

    def bad_browser(self, chance):
        assert self.daemon.http("POST", "/v1/rpc", "{}")[0] == 401
        assert self.daemon.http("GET", "/nothing", headers=TOKEN)[0] == 404
        head = f"Host: 127.0.0.1\r\nAuthorization: {TOKEN['Authorization']}\r\n"
        with socket.create_connection(("127.0.0.1", self.daemon.port)) as rude:
            rude.sendall(chance.choice([
                "\x01\x02 nonsense\r\n\r\n", "GET /rep", f"GET /report HTTP/1.1\r\n{head}\r\n",
                f"POST /v1/rpc HTTP/1.1\r\n{head}Content-Length: 900\r\n\r\n{{"]).encode())


PAUSES_S = {"teacher": 0.1, "inspector": 0.05, "browser": 0.2, "administrator": SECONDS / 30,
            "babbler": 0.1, "deserter": 0.2, "hoarder": 2, "bad_browser": 0.2}


def descriptors(daemon):
    return len(os.listdir(f"/proc/{daemon.process.pid}/fd"))


def run_crowd(crowd):
    """Returns the turns of each kind, and the memory and descriptors over time."""
    turns, samples = collections.Counter(), []
    end = time.monotonic() + SECONDS

    def repeat(kind):
        chance = random.Random(kind)
        while time.monotonic() < end:
            getattr(crowd, kind)(chance)
            turns[kind] += 1
            time.sleep(PAUSES_S[kind])

    with ThreadPoolExecutor(len(PAUSES_S)) as pool:
        clients = [pool.submit(repeat, kind) for kind in PAUSES_S]
        while time.monotonic() < end:
            samples.append((resident_mib(crowd.daemon), descriptors(crowd.daemon)))
            time.sleep(0.25)
        for client in clients:
            client.result()
    return turns, samples


def test_a_mixed_crowd_leaves_memory_and_descriptors_flat(make_daemon, tmp_path):
    (tmp_path / "tokens").write_text("soak admin " + "t" * 20)
    (tmp_path / "tokens").chmod(0o600)
    daemon = make_daemon(*LOOSE, "--http", "127.0.0.1:0", *settings(
        f"http.tokens={tmp_path}/tokens", "storage.checkpoint_every=2000",
        "storage.keep_entries=5000", "storage.keep_decisions=5000", "storage.keep_history=20"))
    at_rest = descriptors(daemon)
    crowd = Crowd(daemon)
    turns, samples = run_crowd(crowd)
    fifths = [samples[len(samples) * i // 5:len(samples) * (i + 1) // 5] for i in range(5)]
    memory, files = ([round(statistics.median(sample[column] for sample in fifth), 1)
                      for fifth in fifths] for column in (0, 1))
    print(f"\n{dict(turns)}\n{sum(crowd.learned)} examples; medians of each fifth:"
          f" {memory} MiB, {files} descriptors ({at_rest} at the start)")

    assert daemon.call("sync")["examples"] == sum(crowd.learned)
    # SQLite keeps the descriptor of a backup's reader for the next one.
    wait_until(lambda: descriptors(daemon) <= at_rest + 1)
    if SECONDS >= SHORTEST_FLAT_S:
        assert memory[4] < 1.05 * memory[2]
    program = daemon.program()
    daemon.stop()
    assert "error:" not in daemon.log
    assert sql(daemon, "PRAGMA integrity_check") == [("ok",)]
    assert daemon.start().program() == program
