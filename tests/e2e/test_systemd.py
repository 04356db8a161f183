"""The units, and the daemon's side of systemd's protocols."""
import json
import os
import shutil
import socket
import stat
import subprocess

import pytest

from harness import BIN, PATIENCE_S, run

EXTENSION = "EXTEND_TIMEOUT_USEC=60000000"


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


@pytest.mark.parametrize("drop_in", ["mqtt.conf", "fleet.conf"])
def test_only_a_drop_in_gives_the_service_a_network(units, tmp_path, drop_in):
    def protections():
        report = subprocess.check_output(["systemd-analyze", "security", "--offline=true",
                                          "--json=short", tmp_path / "blpd.service"])
        return {check["name"]: check["description"] for check in json.loads(report)}

    shutil.copytree(units, tmp_path, dirs_exist_ok=True)
    before = protections()
    (tmp_path / "blpd.service.d").mkdir()
    shutil.copy(units.parents[2] / "share/blpd" / drop_in, tmp_path / "blpd.service.d")
    changed = dict(protections().items() - before.items())
    assert set(changed) == {"PrivateNetwork=", "RestrictAddressFamilies=~AF_(INET|INET6)",
                            "IPAddressDeny="}
    assert "only localhost" in changed["IPAddressDeny="]


def test_the_first_settings_come_from_the_prefix(units):
    prefix = units.parents[2]
    copy = (prefix / "lib/tmpfiles.d/blpd-settings.conf").read_text().splitlines()[-1].split()
    assert copy[-1] == f"{prefix}/share/blpd/service.yaml"
    assert f"ExecStart={prefix}/bin/blpd --config {copy[1]}" in (units / "blpd.service").read_text()
    run("blpd", "--config", copy[-1], "--check-config")


def test_starting_the_service_starts_each_enabled_socket(units, tmp_path):
    def enable(unit):
        subprocess.run(["systemctl", "--root", tmp_path, "enable", unit], check=True)
        return [path.name for path in tmp_path.glob("etc/systemd/system/blpd.service.wants/*")]

    shutil.copytree(units, tmp_path / "usr/lib/systemd/system")
    assert "Requires=blpd.socket\n" in (units / "blpd.service").read_text()
    assert enable("blpd.service") == []
    assert enable("blpd-http.socket") == ["blpd-http.socket"]


def test_socket_activation(make_daemon):
    daemon = make_daemon(start=False)
    daemon.launcher = ["systemd-socket-activate", "--listen", daemon.socket]
    daemon.start().call("learn", label=True)
    assert "ready on systemd's socket" in daemon.log
    daemon.stop()
    assert daemon.socket.exists()


def test_its_own_socket_is_closed_to_others(daemon):
    assert stat.S_IMODE(daemon.socket.stat().st_mode) == 0o660


class Manager:
    """systemd's end of the notifications."""

    def __init__(self, listener):
        self.listener = listener
        self.environment = {**os.environ, "NOTIFY_SOCKET": listener.getsockname()}

    def await_message(self, wanted):
        while wanted not in self.listener.recv(4096).decode().splitlines():
            pass


@pytest.fixture
def manager(tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(str(tmp_path / "n"))
        listener.settimeout(PATIENCE_S)
        yield Manager(listener)


def test_notifications_and_the_watchdog(make_daemon, manager):
    daemon = make_daemon(start=False, env={**manager.environment, "WATCHDOG_USEC": "1000000"})
    daemon.launch()
    manager.await_message("READY=1")
    manager.await_message("WATCHDOG=1")
    daemon.reload("settings reloaded")
    manager.await_message("RELOADING=1")
    manager.await_message("READY=1")
    daemon.process.terminate()
    manager.await_message("STOPPING=1")
    manager.await_message(EXTENSION)
    assert daemon.process.wait(PATIENCE_S) == 0


def test_a_start_is_extended_for_as_long_as_one_step_takes(make_daemon, manager, tmp_path):
    os.mkfifo(tmp_path / "facts")
    daemon = make_daemon("--set", f"knowledge.facts={tmp_path / 'facts'}", start=False,
                         env=manager.environment)
    daemon.launch()
    for _ in range(3):
        manager.await_message(EXTENSION)
    (tmp_path / "facts").write_text("big(s2).\n")
    manager.await_message("READY=1")
    daemon.stop()


@pytest.mark.parametrize("offset, prefix", [(0, "<5>"), (1, "blpd: ")])
def test_priorities_go_only_to_the_journal_s_own_stream(make_daemon, offset, prefix):
    daemon = make_daemon(start=False)
    (daemon.folder / "log").touch()
    log = (daemon.folder / "log").stat()
    daemon.options["env"] = {**os.environ, "JOURNAL_STREAM": f"{log.st_dev}:{log.st_ino + offset}"}
    assert daemon.start().log.startswith(f"{prefix}ready on")


@pytest.mark.parametrize("closed", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"])
def test_closed_standard_streams(make_daemon, closed):
    daemon = make_daemon(launcher=["sh", "-c", f'exec "$@" {closed}', "sh"])
    daemon.call("learn", label=True)
    daemon.stop()


def test_blpctl_does_not_take_its_socket_for_a_closed_stream(daemon):
    for command, closed in ("send -", "<&-"), ("status", ">&-"):
        done = subprocess.run(["sh", "-c", f'exec "$0" {command} --socket "$1" {closed}',
                               BIN / "blpctl", daemon.socket], timeout=PATIENCE_S, text=True,
                              stderr=subprocess.PIPE)
        assert done.returncode == 1 and "Bad file descriptor" in done.stderr
