"""Debian's mosquitto on loopback, and a client that stands for the rest of the site."""
import collections
import getpass
import json
import shutil
import socket
import subprocess
import threading

import paho.mqtt.client as paho

from harness import PATIENCE_S, free_port, wait_until

MOSQUITTO = shutil.which("mosquitto") or shutil.which("mosquitto", path="/usr/sbin")


class Broker:
    """`port` is open to all. `guarded_port` has the settings that a test adds."""

    def __init__(self, folder):
        self.folder = folder
        self.port, self.guarded_port = free_port(), free_port()
        self.process = None
        self.peers = []
        self.configure()

    def configure(self, guarded="allow_anonymous true"):
        (self.folder / "broker.conf").write_text(
            f"per_listener_settings true\nuser {getpass.getuser()}\npersistence true\n"
            f"persistence_location {self.folder}/\nmax_queued_messages 100000\n"
            f"listener {self.port} 127.0.0.1\nallow_anonymous true\n"
            f"listener {self.guarded_port} 127.0.0.1\n{guarded}\n")

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "broker.log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.guarded_port)) == 0

    def start(self):
        with open(self.folder / "broker.log", "a") as log:
            self.process = subprocess.Popen([MOSQUITTO, "-c", self.folder / "broker.conf"],
                                            stderr=log)
        wait_until(self._answers)
        return self

    def stop(self):
        self.process.terminate()
        self.process.wait(PATIENCE_S)

    def peer(self, prefix="blpd"):
        self.peers.append(Peer(self.port, prefix, f"peer{len(self.peers)}"))
        return self.peers[-1]

    def pour(self, topic, records, qos=1):
        """Returns when the broker has them all."""
        subprocess.run(["mosquitto_pub", "-h", "127.0.0.1", "-p", str(self.port), "-V", "5",
                        "-t", topic, "-q", str(qos), "-l"], check=True, timeout=PATIENCE_S,
                       input="".join(json.dumps(record) + "\n" for record in records), text=True)


class Peer:
    """Keeps all that comes under the prefix, in a session that outlasts the broker's restarts."""

    def __init__(self, port, prefix, name):
        self.prefix = prefix
        self.heard = collections.defaultdict(list)
        self.client = paho.Client(name, clean_session=False)
        self.client.reconnect_delay_set(0.05, 0.2)
        self.client.on_message = lambda _, __, message: self.heard[message.topic].append(
            message.payload.decode())
        subscribed = threading.Event()
        self.client.on_subscribe = lambda *_: subscribed.set()
        self.client.connect("127.0.0.1", port)
        self.client.subscribe(f"{prefix}/#", 1)
        self.client.loop_start()
        assert subscribed.wait(PATIENCE_S)

    def close(self):
        self.client.disconnect()
        self.client.loop_stop()

    def publish(self, topic, payload, qos=1, retain=False):
        payload = payload if isinstance(payload, bytes) else json.dumps(payload)
        wait_until(self.client.publish(topic, payload, qos, retain).is_published)

    def messages(self, topic, count=0):
        texts = self.heard[f"{self.prefix}/{topic}"]
        wait_until(lambda: len(texts) >= count)
        return [json.loads(text) for text in list(texts)]

    def replies(self, feed, count=0):
        return self.messages(f"{feed}/replies", count)

    def ask(self, feed, topic, payload, **options):
        count = len(self.heard[f"{self.prefix}/{feed}/replies"])
        self.publish(topic, payload, **options)
        return self.replies(feed, count + 1)[count]

    def await_status(self, word):
        wait_until(lambda: self.heard[f"{self.prefix}/status"][-1:] == [word])


def feeds_of(daemon):
    return {feed["name"]: feed for feed in daemon.call("status")["feeds"]}


def await_state(daemon, state="live"):
    wait_until(lambda: {feed["state"] for feed in feeds_of(daemon).values()} == {state})
    return daemon
