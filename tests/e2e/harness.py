"""Runs the real programs, and talks to the daemon as an integrator would."""
import contextlib
import http.client
import json
import os
import re
import signal
import socket
import sqlite3
import subprocess
import threading
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("BLPD_BIN", ROOT / "build/checked"))
DATA = Path(os.environ.get("BLPD_DATA", ROOT.parent / "shared/data"))
PATIENCE_S = 40
# A sanitizer keeps freed memory, so sizes tell something only without one.
IS_SANITIZED = b"san_init" in (BIN / "blpd").read_bytes()
# Limits that the toy model can meet, and a short interval.
LOOSE = ["--set", "alarms.max_false_rate=0.3", "--set", "alarms.max_missed_rate=0.3",
         "--set", "maintenance.examples=200"]

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data is absent (BLPD_DATA)")


def run(program, *arguments, status=0, **options):
    done = subprocess.run([BIN / program, *map(str, arguments)], capture_output=True, text=True,
                          timeout=5 * PATIENCE_S, **options)
    assert done.returncode == status, done.stderr
    assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
    return done


def ctl(*arguments, **options):
    return run("blpctl", *arguments, **options)


def ctl_json(*arguments, **options):
    return json.loads(ctl(*arguments, "--json", **options).stdout)


def toy(rows, seed=1):
    lines = ctl("simulate", "toy", "--rows", rows, "--seed", seed).stdout.splitlines()
    return [json.loads(line) for line in lines]


def write_jsonl(path, situations):
    path.write_text("".join(json.dumps(situation) + "\n" for situation in situations))
    return path


def stream_arguments(name):
    spec = json.loads((DATA / "streams/manifest.json").read_text())[name]
    return [DATA / f"streams/{name}.csv", "--label", spec["label"],
            "--ignore", ",".join(spec["ignore"]), "--category", ",".join(spec["category"])]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)
    return result


def settings(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


def sql(daemon, statement):
    with contextlib.closing(sqlite3.connect(daemon.db, isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def resident_mib(daemon, measure="VmRSS"):
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.search(rf"{measure}:\s*(\d+)", status)[1]) / 1024


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def encode(request):
    return request if isinstance(request, bytes) else json.dumps(request).encode() + b"\n"


class Client:
    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        try:
            self.socket.connect(str(path))
        except OSError:
            self.socket.close()
            raise
        self.socket.settimeout(PATIENCE_S)
        self.lines = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.lines.close()
        self.socket.close()

    def reply(self):
        return json.loads(self.lines.readline())

    def ask(self, request):
        self.socket.sendall(encode(request))
        return self.reply()

    def call(self, op, **members):
        reply = self.ask({"op": op, **members})
        assert reply["ok"], reply
        return reply

    def refusal(self, op, **members):
        reply = self.ask({"op": op, **members})
        assert not reply["ok"], reply
        return reply["error"]

    def pipeline(self, requests):
        sender = threading.Thread(target=self.socket.sendall,
                                  args=[b"".join(map(encode, requests))])
        sender.start()
        replies = [self.reply() for _ in requests]
        sender.join()
        return replies


class Daemon:
    def __init__(self, folder, arguments, launcher=(), **options):
        self.folder = folder
        self.socket = folder / "s"
        self.db = folder / "blpd.db"
        self.arguments = list(arguments)
        self.launcher = list(launcher)
        self.options = options
        self.executable = BIN / "blpd"
        self.process = None

    @property
    def running(self):
        return self.process is not None and self.process.returncode is None

    @property
    def log(self):
        return (self.folder / "log").read_text()

    @property
    def complaints(self):
        """Less those of the relations that the fixtures' starting program does not declare."""
        expected = r"container.blp:.* or declares (sender/2|vessel/2|crew/2|cleared/1)"
        return [line for line in self.log.splitlines()
                if re.search("warning:|error:", line) and not re.search(expected, line)]

    def launch(self):
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen(
                [*self.launcher, self.executable, "--socket", self.socket, "--db", self.db,
                 *self.arguments], stderr=log, cwd=self.folder, **self.options)

    def start(self):
        self.launch()
        wait_until(self._answers)
        return self

    def _answers(self):
        assert self.process.poll() is None, self.log
        try:
            return self.call("status")
        except (FileNotFoundError, ConnectionError):
            return False

    def stop(self):
        self.process.terminate()
        assert self.process.wait(PATIENCE_S) == 0, self.log

    def kill(self):
        self.process.kill()
        self.process.wait()

    def reload(self, expected):
        before = self.log.count(expected)
        self.process.send_signal(signal.SIGHUP)
        wait_until(lambda: self.log.count(expected) > before)

    @property
    def port(self):
        return int(re.findall(r":(\d+)/report", self.log)[-1])

    def http(self, method, path, body=None, headers=None):
        """The response's status, text and headers."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        with contextlib.closing(connection):
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return response.status, response.read().decode(), response.headers

    def client(self):
        return Client(self.socket)

    def call(self, op, **members):
        with self.client() as client:
            return client.call(op, **members)

    def refusal(self, op, **members):
        with self.client() as client:
            return client.refusal(op, **members)

    def teach(self, situations, **members):
        with self.client() as client:
            replies = client.pipeline([{"op": "learn", **members, **s} for s in situations])
            assert all(reply["ok"] for reply in replies), replies
            client.call("sync", **members)
        return replies

    def program(self):
        self.call("sync")
        return self.call("model")["program"]

    def ctl(self, *arguments, **options):
        return ctl(*arguments, "--socket", self.socket, **options)
