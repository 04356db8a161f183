"""Each limit in docs/protocol.md: what is within it is served, and memory stays bounded past it."""
import contextlib
import socket
import sqlite3

import pytest

from harness import IS_SANITIZED, encode, resident_mib, settings

LINE_BYTES = 1 << 20


def assert_peak_below(daemon, mib):
    """The last step of a test that is marked `memory`."""
    if IS_SANITIZED:
        pytest.skip("all but the peak passed, which `scripts/test memory` checks")
    peak = resident_mib(daemon, "VmHWM")
    print(f"{peak:.0f} MiB at the peak")
    assert peak < mib


def nested(levels):
    return {"in": nested(levels - 1)} if levels > 1 else {"x": 1}


def padded(length):
    line = encode({"op": "score"})
    return b" " * (length + 1 - len(line)) + line


def fact(arguments):
    return "p(" + ", ".join("a" * arguments) + ")"


@pytest.mark.parametrize("make, most, cause", [
    (padded, LINE_BYTES, "limits.line_bytes"),
    (lambda n: {"op": "score", "data": nested(n - 1)}, 32, "32 levels"),
    (lambda n: {"op": "score", "data": {"k" * n: 1}}, 255, "255 bytes"),
    (lambda n: {"op": "score", "id": "i" * n}, 512, "512 bytes"),
    (lambda n: {"op": "score", "facts": [fact(n)]}, 32, "32"),
], ids=["line", "nesting", "key", "id", "arguments"])
def test_a_request_may_reach_a_limit_and_not_pass_it(daemon, make, most, cause):
    with daemon.client() as client:
        assert cause in client.ask(make(most + 1))["error"]["message"]
        assert client.ask(make(most))["ok"]


@pytest.mark.memory
def test_an_endless_line_is_refused_at_once_and_not_kept(daemon):
    with daemon.client() as client:
        assert client.ask(b"x" * (LINE_BYTES + 1))["error"]["code"] == "limit"
        for _ in range(200):
            client.socket.sendall(b"x" * LINE_BYTES)
        assert client.ask(b'\n{"op": "score"}\n')["ok"]
    assert_peak_below(daemon, 50)


@pytest.mark.memory
def test_a_line_full_of_fields_or_facts_is_learned(daemon):
    daemon.teach([{"label": True, "data": {f"f{i}": 1 for i in range(80_000)}},
                  {"label": False, "id": "c", "facts": [f"p(c, {i})" for i in range(60_000)]},
                  {"label": False, "id": "d", "facts": [f"p{i}(d)" for i in range(60_000)]}])
    status = daemon.call("status")
    assert status["examples"] == 3 and status["fields_seen"] <= 1024
    assert any("learner.max_fields" in lack for lack in status["lacks"])
    assert_peak_below(daemon, 150)


def test_lasting_facts_stop_at_their_limit(make_daemon):
    daemon = make_daemon(*settings("limits.facts=100"))
    facts = [f"watched(v{i})" for i in range(101)]
    assert "limits.facts" in daemon.refusal("assert", facts=facts)["message"]
    daemon.call("assert", facts=facts[:100])
    daemon.call("sync")
    assert daemon.refusal("assert", facts=facts[100:])["code"] == "limit"
    daemon.call("retract", facts=facts[:1])
    daemon.call("sync")
    daemon.call("assert", facts=facts[100:])


def test_the_history_of_an_id_with_long_inputs_is_cut(daemon):
    with daemon.client() as client:
        for _ in range(20):
            client.call("score", id="c", data={"text": "x" * 1_000_000})
        for end, kept in ({}, 16), ({"after": 0}, 17):
            history = client.call("history", id="c", **end)
            assert history["more"] and len(history["decisions"]) == kept


def test_the_setting_limits_the_clients(make_daemon):
    daemon = make_daemon(*settings("limits.connections=3"))
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(daemon.client()) for _ in range(4)]
        assert "limits.connections" in clients[3].reply()["error"]["message"]
        clients[0].call("score")


@pytest.mark.memory
def test_unread_replies_are_bounded_over_all_clients(daemon):
    request = encode({"op": "score", "tag": "x" * 30_000})
    with contextlib.ExitStack() as stack:
        hoarders = [stack.enter_context(daemon.client()) for _ in range(100)]
        taken = 0
        for hoarder in hoarders:
            hoarder.socket.settimeout(0.02)
            with contextlib.suppress(TimeoutError):
                for _ in range(300):
                    hoarder.socket.sendall(request)
                    taken += len(request)
        assert daemon.call("score")["p"] == 0.5
    # The kernel's buffers hold a part. Each client alone could leave 4 MiB.
    assert taken < 200 << 20
    assert_peak_below(daemon, 150)


def test_unlearned_examples_are_bounded_over_all_clients(daemon):
    request = encode({"op": "learn", "label": True, "data": {"text": "x" * 1_000_000}})
    with contextlib.ExitStack() as stack:
        lock = stack.enter_context(contextlib.closing(sqlite3.connect(daemon.db)))
        lock.execute("BEGIN IMMEDIATE")  # which holds the writer up
        clients = [stack.enter_context(daemon.client()) for _ in range(150)]
        for client in clients:
            client.socket.sendall(request)
        daemon.call("score")
        lock.rollback()
        replies = [client.reply() for client in clients]
    assert any("128 MiB" in reply["error"]["message"] for reply in replies if not reply["ok"])
    assert daemon.call("sync")["examples"] == sum(reply["ok"] for reply in replies)
    daemon.call("learn", label=True)


def test_http_clients_that_leave_in_mid_request_free_their_places(make_daemon):
    daemon = make_daemon("--http", "127.0.0.1:0")
    for _ in range(200):
        with socket.create_connection(("127.0.0.1", daemon.port)) as client:
            client.send(b"GET /rep", socket.MSG_MORE)  # so that it arrives with the close
    assert daemon.http("GET", "/healthz")[0] == 200
