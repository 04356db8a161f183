#!/usr/bin/env python3
"""Messages that a feed scores in a second, beside those that mosquitto_sub receives.

Both get the same burst from the same broker on loopback, in turns, and the median ratio counts. The
sender writes ready-made packets, so that it is not what limits either.
"""
import getpass
import json
import shutil
import socket
import struct
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from locations import BLPCTL
from tables import print_header, print_row

MESSAGES = 60000
TURNS = 5
PATIENCE_S = 120
WINDOW = "32768"  # as blpd asks for


@contextmanager
def running(*command: object, **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)


def packet(kind: int, body: bytes) -> bytes:
    length = bytearray()
    left = len(body)
    while left > 127:
        length.append(left & 127 | 128)
        left >>= 7
    return bytes([kind, *length, left]) + body


def burst(topic: str, qos: int, turn: int, situations: list[Any]) -> bytes:
    head = struct.pack(">H", len(topic)) + topic.encode()
    return b"".join(packet(0x30 | qos << 1, head + struct.pack(">H", i + 1) * qos + json.dumps(
        {"ref": f"{qos}-{turn}-{i}", **situations[i % len(situations)]["data"]}).encode())
        for i in range(MESSAGES))


def rate(port: int, packets: bytes, is_done: Callable[[], object]) -> float:
    with socket.create_connection(("127.0.0.1", port)) as sender:
        sender.sendall(packet(0x10, b"\0\4MQTT\4\2\0\0\0\0"))
        sender.recv(4)
        acknowledgements = threading.Thread(target=lambda: sender.makefile("rb").read())
        acknowledgements.start()
        started = time.monotonic()
        sender.sendall(packets)
        wait_until(is_done)
        seconds = time.monotonic() - started
        sender.shutdown(socket.SHUT_WR)
        acknowledgements.join()
    return MESSAGES / seconds


def subscriber_rate(port: int, qos: int, packets: bytes) -> float:
    command = ["mosquitto_sub", "-h", "127.0.0.1", "-p", str(port), "-V", "5", "-t", "peer",
               "-q", str(qos), "-D", "connect", "receive-maximum", WINDOW]
    with running(*command, "-C", MESSAGES, stdout=subprocess.DEVNULL) as subscriber:
        time.sleep(0.5)
        return rate(port, packets, lambda: subscriber.poll() is not None)


def feed_status(path: Path) -> Any:
    with socket.socket(socket.AF_UNIX) as client:
        if client.connect_ex(str(path)) != 0:
            return {}
        client.sendall(b'{"op": "status"}\n')
        return json.loads(client.makefile().readline())["feeds"][0]


def traffic(rows: list[Any]) -> list[Any]:
    """One in twenty is an anomaly, and so also earns an event."""
    return [row for row in rows if row["label"]][:25] + [row for row in rows
                                                         if not row["label"]][:475]


def measure(port: int, path: Path, qos: int, situations: list[Any]) -> None:
    ours, theirs = [], []
    for turn in range(TURNS):
        theirs.append(subscriber_rate(port, qos, burst("peer", qos, turn, situations)))
        goal = feed_status(path)["accepted"] + MESSAGES
        ours.append(rate(port, burst("feed", qos, turn, situations),
                         lambda: feed_status(path)["accepted"] == goal))
    print_row(qos, f"{round(median(ours), -2):,.0f}", f"{round(median(theirs), -2):,.0f}",
              f"{median(one / other for one, other in zip(ours, theirs)):.2f}")


def main() -> None:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    rows = subprocess.check_output([BLPCTL, "simulate", "toy", "--rows", "2000"])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "broker").write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\n"
                                       f"user {getpass.getuser()}\nmax_queued_messages 1000000\n")
        mosquitto = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
        with running(mosquitto, "-c", folder / "broker"), running(
                BLPCTL.resolve().with_name("blpd"), f"--set=mqtt.broker=127.0.0.1:{port}",
                "--set=feeds.gate.topic=feed", "--set=feeds.gate.id=ref", cwd=folder):
            path = folder / "blpd.sock"
            wait_until(lambda: feed_status(path).get("state") == "live")
            subprocess.run([BLPCTL, "send", "-", "--socket", path], input=rows, check=True,
                           stdout=subprocess.DEVNULL)
            print_header("QoS", "Scores a second", "mosquitto_sub", "Ratio")
            for qos in 1, 0:
                measure(port, path, qos, traffic([json.loads(row) for row in rows.splitlines()]))


if __name__ == "__main__":
    main()
