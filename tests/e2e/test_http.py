"""The HTTP routes, their tokens, and the metrics."""
import base64
import json
import re
import socket
import subprocess

import pytest

from harness import LOOSE, PATIENCE_S, free_port, run, toy, wait_until

ADMIN, SCORER = "a" * 20, "s" * 20
HTTP = ("--http", "127.0.0.1:0")


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def rpc(daemon, token, op, **members):
    status, text, _ = daemon.http("POST", "/v1/rpc", json.dumps({"op": op, **members}),
                                  bearer(token))
    return status, json.loads(text)


def metrics(daemon, headers=None):
    text = daemon.http("GET", "/metrics", headers=headers)[1]
    subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)
    return {name: float(value) for name, value in re.findall(r"^(blpd.*) (\S+)$", text, re.M)}


@pytest.fixture
def tokens(tmp_path):
    path = tmp_path / "tokens"
    path.write_text(f"\ufeff# who, roles, token\r\nconsole admin {ADMIN}\r\n\ngate score {SCORER}")
    path.chmod(0o600)
    return path


@pytest.fixture
def guarded(make_daemon, tokens):
    return make_daemon(*HTTP, "--set", f"http.tokens={tokens}")


def test_http_is_off_unless_asked_for(daemon):
    assert "http://" not in daemon.log


def test_without_tokens_the_pages_are_open_and_requests_are_not(make_daemon):
    daemon = make_daemon(*HTTP)
    assert daemon.http("GET", "/healthz")[:2] == (200, "ok\n")
    status, page, headers = daemon.http("GET", "/report")
    assert status == 200 and "Not ready" in page
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert rpc(daemon, ADMIN, "status")[0] == 401
    assert daemon.http("GET", "/v1/rpc")[0] == daemon.http("POST", "/metrics", "")[0] == 405
    assert daemon.http("GET", "/nothing")[0] == 404
    assert daemon.http("GET", "/report?detector=x")[0] == 400


def test_binding_beyond_loopback_needs_tokens(tokens):
    for address in "0.0.0.0:9470", "[::]:9470":
        assert "http.tokens" in run("blpd", "--http", address, "--check-config", status=1).stderr
        run("blpd", "--http", address, "--set", f"http.tokens={tokens}", "--check-config")
    assert "127.0.0.1:9470" in run("blpd", "--http", "9470", "--check-config", status=1).stderr


@pytest.mark.parametrize("mode, warns", [(0o600, False), (0o640, True), (0o604, True)])
def test_tokens_that_the_socket_s_clients_can_read_get_a_warning(tokens, mode, warns):
    tokens.chmod(mode)
    log = run("blpd", "--set", f"http.tokens={tokens}", "--check-config").stderr
    assert ("other users have access" in log) == warns


def test_the_host_header_must_be_ours(make_daemon):
    daemon = make_daemon(*HTTP, "--set", "http.hosts=gate.example")
    for host, status in {"localhost:1": 200, "[::1]": 200, "Gate.example:80": 200,
                         "other.example": 403, "localhost.other.example": 403,
                         "127.0.0.1.other.example": 403, "localhost:1@other.example": 403,
                         "192.0.2.1": 403, "": 403}.items():
        assert daemon.http("GET", "/healthz", headers={"Host": host})[0] == status, host


def test_requests_carry_their_token_s_roles(guarded):
    assert rpc(guarded, SCORER, "score", id="c1", data={"a": 1})[1]["status"] == "learning"
    for op, members in [("label", {"id": "c1", "label": True}), ("model", {}),
                        ("approve", {"by": "x", "force": True})]:
        status, reply = rpc(guarded, SCORER, op, **members)
        assert (status, reply["error"]["code"]) == (403, "forbidden")
        assert rpc(guarded, ADMIN, op, **members)[0] == 200
    assert rpc(guarded, ADMIN, "sync", tag=7)[1] == {"ok": True, "tag": 7, "examples": 1}
    assert guarded.call("history")["approvals"][0]["account"] == "token console"
    assert [rpc(guarded, token, "status")[0]
            for token in (ADMIN[:-1], ADMIN + "a", "")] == [401] * 3
    assert rpc(guarded, ADMIN, "label", id="none", label=True)[0] == 404
    assert rpc(guarded, ADMIN, "subscribe")[0] == 400
    assert guarded.http("POST", "/v1/rpc", "{", bearer(ADMIN))[0] == 400


def test_with_tokens_the_pages_need_one(guarded):
    basic = {"Authorization": "Basic " + base64.b64encode(f":{ADMIN}".encode()).decode()}
    assert [guarded.http("GET", "/report", headers=headers)[0]
            for headers in ({}, bearer(SCORER), bearer(ADMIN), basic)] == [401, 403, 200, 200]
    assert guarded.http("POST", "/v1/rpc", '{"op": "status"}', basic)[0] == 401
    assert guarded.http("GET", "/metrics")[0] == 401
    assert metrics(guarded, bearer(SCORER))["blpd_healthy"] == 1
    assert guarded.http("GET", "/healthz")[0] == 200


def test_a_long_body_is_refused_with_or_without_its_length(make_daemon, tokens):
    daemon = make_daemon(*HTTP, "--set", f"http.tokens={tokens}", "--set", "limits.line_bytes=1024")
    assert daemon.http("POST", "/v1/rpc", iter([b" " * 600] * 3), bearer(ADMIN))[0] == 413
    announced = {**bearer(ADMIN), "Content-Length": "1025"}
    assert daemon.http("POST", "/v1/rpc", headers=announced)[0] == 413


def test_a_reload_revokes_a_token_and_a_bad_file_changes_nothing(guarded, tokens):
    tokens.write_text(f"gate score {SCORER}\nconsole admin short\n")
    guarded.reload("tokens:2: a token must have")
    assert rpc(guarded, ADMIN, "status")[0] == 200
    tokens.write_text(f"gate score {SCORER}\n")
    guarded.reload("settings reloaded")
    assert [rpc(guarded, token, "status")[0] for token in (ADMIN, SCORER)] == [401, 200]
    assert SCORER not in guarded.log


def test_clients_that_leave_before_their_reply_do_no_harm(guarded):
    body = b'{"op": "learn", "label": true}'
    for _ in range(30):
        with socket.create_connection(("127.0.0.1", guarded.port), PATIENCE_S) as client:
            client.sendall(b"POST /v1/rpc HTTP/1.1\r\nHost: localhost\r\n"
                           b"Authorization: Bearer %s\r\n"
                           b"Content-Length: %d\r\n\r\n%s" % (ADMIN.encode(), len(body), body))
    assert rpc(guarded, ADMIN, "learn", label=False)[0] == 200


def test_metrics_pass_promtool_and_keep_names_as_text(make_daemon):
    name, field = 'a"b\\c', 'x"} 1\nblpd_forged{'
    daemon = make_daemon(*HTTP, *LOOSE, "--set", f"detectors={name},idle")
    own = '{detector="a\\"b\\\\c"}'
    assert metrics(daemon)["blpd_examples" + own] == 0
    situations = toy(2400)
    for row, situation in enumerate(situations):
        situation["data"][field] = min(row, 1000)
    daemon.teach(situations[:2000])
    daemon.call("approve", by="a")
    daemon.call("score", data={"x0": True})
    values = metrics(daemon)
    assert [values[f"blpd_{key}{own}"] for key in (
        "ready", "approved", "approval_stale", "alarms_total", "faulty_fields")] == [1, 1, 0, 1, 1]
    assert not any(key.startswith("blpd_forged") for key in values)
    daemon.teach(situations[2000:])
    assert metrics(daemon)["blpd_approval_stale" + own] == 1


def test_an_approval_also_ages_by_the_clock(make_daemon):
    daemon = make_daemon(*HTTP, "--set", "maintenance.period_hours=0.00001",
                         "--set", "maintenance.examples_per_hour=1e9")
    daemon.call("approve", by="a", force=True)
    wait_until(lambda: daemon.call("report")["approved"]["stale"])
    assert metrics(daemon)['blpd_approval_stale{detector="default"}'] == 1


def ask_plainly(port, head):
    with socket.create_connection(("127.0.0.1", port), PATIENCE_S) as client:
        client.sendall(f"{head}\r\nConnection: close\r\n\r\n".encode())
        return int(client.makefile("rb").readline().split()[1])


def test_http_1_0_needs_no_host(guarded):
    assert ask_plainly(guarded.port, "GET /healthz HTTP/1.0") == 200
    assert ask_plainly(guarded.port, "GET /metrics HTTP/1.0") == 401
    assert ask_plainly(guarded.port, "GET /healthz HTTP/1.0\r\nHost: other.example") == 403
    assert ask_plainly(guarded.port, "GET /healthz HTTP/1.1") in (400, 403)


def test_the_counter_of_rejections_starts_at_0(make_daemon):
    daemon = make_daemon(*HTTP)
    name = 'blpd_rejected_requests_total{code="unknown_op"}'
    assert metrics(daemon)[name] == 0
    daemon.refusal("dance")
    assert metrics(daemon)[name] == 1


def test_metrics_spell_out_control_bytes(make_daemon):
    daemon = make_daemon(*HTTP, *LOOSE)
    situations = toy(2000)
    for row, situation in enumerate(situations):
        situation["data"] |= {f"é{control}": min(row, 1000) for control in "\x1b\r\x9b"}
    daemon.teach(situations)
    text = daemon.http("GET", "/metrics")[1]
    assert text.replace("\n", "").isprintable()
    assert set(re.findall(r'field="é(.*?)"', " ".join(metrics(daemon)))) == {
        r"\\x1b", r"\\x0d", r"\\xc2\\x9b"}


def test_systemd_can_pass_several_ports(make_daemon):
    daemon = make_daemon(start=False)
    ports = {free_port() for _ in range(3)}
    daemon.launcher = ["systemd-socket-activate", *(f"--listen=127.0.0.1:{port}" for port in ports),
                       "--listen", daemon.socket]
    daemon.start().reload("settings reloaded")
    for port in ports:
        assert ask_plainly(port, "GET /report HTTP/1.1\r\nHost: localhost") == 200
