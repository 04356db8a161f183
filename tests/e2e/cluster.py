"""Real NATS servers on loopback, and a hub with its gates."""
import contextlib
import json
import os
import shutil
import socket
import subprocess
import threading
from pathlib import Path

from harness import PATIENCE_S, free_port, settings, wait_until

SERVER = shutil.which("nats-server") or "/usr/sbin/nats-server"


class Node:
    def __init__(self, folder, port, configuration):
        self.folder = folder
        self.port = port
        self.process = None
        folder.mkdir()
        (folder / "nats.conf").write_text(
            f'listen: 127.0.0.1:{port}\nserver_name: {folder.name}\n'
            f'jetstream {{ store_dir: "{folder}/store" }}\n{configuration}\n')

    def start(self):
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen([SERVER, "-c", self.folder / "nats.conf"], stderr=log)
        wait_until(self._answers)

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with contextlib.suppress(ConnectionError), socket.create_connection(
                ("127.0.0.1", self.port)):
            return True

    def kill(self):
        if self.process is not None:
            self.process.kill()
            self.process.wait()


class Cluster:
    def __init__(self, folder, size, configuration=""):
        self.folder = folder
        ports = set()
        while len(ports) < 2 * size:
            ports.add(free_port())
        ports = list(ports)
        routes = ", ".join(f"nats://127.0.0.1:{port}" for port in ports[size:])
        self.nodes = [
            Node(folder / f"n{i}", ports[i], configuration + (size > 1) * (
                f"\ncluster {{ name: port, listen: 127.0.0.1:{ports[size + i]}, "
                f"routes: [{routes}] }}")) for i in range(size)]
        self.ports = ports[:size]

    def start(self):
        for node in self.nodes:
            node.start()

    def kill(self):
        for node in self.nodes:
            node.kill()

    def files_with(self, text):
        return [f"{folder}/{name}" for folder, _, names in os.walk(self.folder) for name in names
                if contains(Path(folder, name), text)]


def contains(path, text):
    with contextlib.suppress(FileNotFoundError):
        return text.encode() in path.read_bytes()


class Cable:
    """Carries a daemon's connections to the servers, until it is cut."""

    def __init__(self, ports):
        self.is_cut = False
        self.ends = []
        self.listeners = [socket.create_server(("127.0.0.1", 0)) for _ in ports]
        self.ports = [listener.getsockname()[1] for listener in self.listeners]
        for listener, port in zip(self.listeners, ports):
            threading.Thread(target=self._accept, args=[listener, port], daemon=True).start()

    def _accept(self, listener, port):
        with contextlib.suppress(OSError):
            while True:
                near = listener.accept()[0]
                try:
                    far = socket.create_connection(("127.0.0.1", port))
                except ConnectionError:
                    near.close()
                    continue
                for end in (near, far):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self.ends += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink):
        """A cut cable tells neither end: bytes just vanish."""
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                if not self.is_cut:
                    sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def cut(self):
        self.is_cut = True

    def mend(self):
        old, self.ends = self.ends, []
        self.is_cut = False
        self._close(old)

    def close(self):
        self._close(self.listeners)
        self._close(self.ends)

    @staticmethod
    def _close(sockets):
        while sockets:
            with contextlib.suppress(OSError), sockets.pop() as one:
                one.shutdown(socket.SHUT_RDWR)


class Peer:
    """As much of a NATS client as it takes to stand in for another release or user."""

    def __init__(self, port, inbox="_INBOX", context=None, **credentials):
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE_S)
        with self.socket.makefile("rb") as greeting:
            greeting.readline()
        if context is not None:
            self.socket = context.wrap_socket(self.socket, server_hostname="127.0.0.1")
        self.lines = self.socket.makefile("rb")
        self.inbox = f"{inbox}.peer"
        options = json.dumps({"verbose": False, **credentials})
        self.socket.sendall(f"CONNECT {options}\r\nSUB {self.inbox} 1\r\n".encode())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.lines.close()
        self.socket.close()

    def request(self, subject, payload=b""):
        """The answer's JSON, or the server's refusal as text."""
        return self.send(f"PUB {subject} {self.inbox} {len(payload)}\r\n".encode() + payload)

    def send(self, command):
        self.socket.sendall(command + b"\r\n")
        while not (line := self.lines.readline()).startswith((b"MSG", b"-ERR")):
            assert line
        if line.startswith(b"-ERR"):
            return line.decode()
        return json.loads(self.lines.read(int(line.split()[-1]) + 2))


def view(daemon, **members):
    return daemon.call("status", **members)["fleet"]


class Fleet:
    def __init__(self, make_daemon, cluster):
        self.make_daemon = make_daemon
        self.cluster = cluster
        self.cables = []

    def member(self, role, name, *arguments, ports=None, **options):
        servers = ",".join(f"nats://127.0.0.1:{port}" for port in ports or self.cluster.ports)
        return self.make_daemon(*settings(f"fleet.role={role}", f"fleet.name={name}",
                                          f"fleet.servers={servers}"), *arguments, **options)

    def hub(self, *arguments):
        hub = self.member("hub", "hub", *arguments)
        wait_until(lambda: view(hub)["state"] == "live")
        return hub

    def gate(self, name, *arguments):
        """Its `cable` can be cut."""
        self.cables.append(Cable(self.cluster.ports))
        gate = self.member("gate", name, *arguments, ports=self.cables[-1].ports)
        gate.cable = self.cables[-1]
        return gate

    def close(self):
        for cable in self.cables:
            cable.close()
        self.cluster.kill()


def settle(hub, *gates):
    """Waits until the hub has learned all that the gates have, and they serve the result."""
    for gate in gates:
        gate.call("sync")
        wait_until(lambda: (own := view(gate))["state"] == "live" and own["backlog"] == 0)
    hub.call("sync")
    for gate in gates:
        wait_until(lambda: view(gate)["seq"] == view(hub)["seq"])
