"""The units, and the daemon's side of systemd's protocols."""
import os
import socket
import stat
import subprocess

import pytest

from harness import BIN, PATIENCE_S, run


@pytest.fixture(scope="module")
def units(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", BIN, "--prefix", prefix], check=True, capture_output=True)
    return prefix / "lib/systemd/system"


def test_the_units_verify_and_are_hardened(units):
    subprocess.run(["systemd-analyze", "verify", "--recursive-errors=no", "--man=no",
                    *units.iterdir()], check=True)
    subprocess.run(["systemd-analyze", "security", "--offline=true", "--threshold=20",
                    units / "blpd.service"], check=True)


def test_the_first_settings_come_from_the_prefix(units):
    prefix = units.parents[2]
    copy = (prefix / "lib/tmpfiles.d/blpd-settings.conf").read_text().splitlines()[-1].split()
    assert copy[-1] == f"{prefix}/share/blpd/service.yaml"
    assert f"ExecStart={prefix}/bin/blpd --config {copy[1]}" in (units / "blpd.service").read_text()
    run("blpd", "--config", copy[-1], "--check-config")


def test_socket_activation(make_daemon):
    daemon = make_daemon(start=False)
    daemon.launcher = ["systemd-socket-activate", "--listen", daemon.socket]
    daemon.start().call("learn", label=True)
    assert "ready on systemd's socket" in daemon.log
    daemon.stop()
    assert daemon.socket.exists()


def test_its_own_socket_is_closed_to_others(daemon):
    assert stat.S_IMODE(daemon.socket.stat().st_mode) == 0o660


def test_notifications_watchdog_and_priorities(make_daemon, tmp_path):
    def await_message(wanted):
        while wanted not in manager.recv(4096).decode().splitlines():
            pass

    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(tmp_path / "n"))
        manager.settimeout(PATIENCE_S)
        daemon = make_daemon(env={**os.environ, "NOTIFY_SOCKET": str(tmp_path / "n"),
                                  "WATCHDOG_USEC": "1000000", "JOURNAL_STREAM": "1:2"})
        await_message("READY=1")
        await_message("WATCHDOG=1")
        daemon.reload("settings reloaded")
        await_message("RELOADING=1")
        await_message("READY=1")
        daemon.stop()
        await_message("STOPPING=1")
    assert "<5>ready on" in daemon.log
