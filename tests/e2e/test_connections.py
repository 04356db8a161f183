"""Clients that are slow, greedy, many or gone."""
import contextlib
import resource
import socket

import pytest

from harness import encode, wait_until


def test_fragments_crlf_and_a_half_close_are_answered(daemon):
    with daemon.client() as slow:
        for byte in b'{"op": "status"}\r\n{"op": "learn", "label": true}':
            slow.socket.send(bytes([byte]))
            daemon.call("score")
        slow.socket.shutdown(socket.SHUT_WR)
        assert slow.reply()["examples"] == 0
        assert slow.reply()["seq"] == 2
        assert slow.lines.read() == b""


def test_a_client_that_never_reads_is_held_back(daemon):
    request = encode({"op": "score", "tag": "x" * 1000})
    with daemon.client() as greedy:
        greedy.socket.settimeout(1)
        with pytest.raises(TimeoutError):
            for _ in range(30_000):
                greedy.socket.sendall(request)
        assert daemon.call("score")["p"] == 0.5


def test_clients_that_leave_early_do_no_harm(daemon):
    for i in range(300):
        with daemon.client() as client:
            client.socket.sendall(b'{"op": "learn", "label": true}\n{"op": "sync"}\n{"op"')
        with daemon.client() as client:
            assert client.ask(b"nonsense %d\n" % i)["error"]["code"] == "bad_json"
    wait_until(lambda: daemon.call("sync")["examples"] == 300)


def test_too_many_clients_are_turned_away_and_it_recovers(make_daemon):
    daemon = make_daemon(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(daemon.client()) for _ in range(200)]
        assert "too many clients" in clients[-1].reply()["error"]["message"]
        clients[0].call("learn", label=True)
    assert daemon.log.count("too many clients") == 1

    def is_served():
        with daemon.client() as client, contextlib.suppress(ConnectionError):
            return client.ask({"op": "status"})["ok"]

    wait_until(is_served)
