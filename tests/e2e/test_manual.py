"""The man pages, shell completion and example clients."""
import re
import subprocess
import sys

import pytest

from harness import BIN, ROOT, ctl


def complete(*words):
    script = """source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _blpd; echo "${COMPREPLY[@]}" """
    return subprocess.check_output(["bash", "-c", script, "bash", BIN / "docs/completion.bash",
                                    *words], text=True).split()


@pytest.mark.parametrize("page, part", [
    ("blpd.8", "--http HOST:PORT"), ("blpctl.1", "--approval ENTRY"),
    ("blpd.yaml.5", "alarms.audit_share")])
def test_the_man_pages_are_sound(page, part):
    subprocess.run(["mandoc", "-T", "lint", "-W", "warning", BIN / "docs" / page], check=True)
    assert part in re.sub(".\b", "", subprocess.check_output(["mandoc", "-T", "ascii",
                                                              BIN / "docs" / page], text=True))


def test_completion():
    assert complete("blpctl", "") == re.findall(r"^  (\w+)", ctl("--help").stdout, re.M)
    assert complete("blpctl", "--socket", "s", "report", "--ht") == ["--html"]
    assert complete("blpctl", "simulate", "p") == ["port"]
    assert complete("blpd", "--set", "learner.alp") == ["learner.alpha="]
    assert complete("blpctl", "send", "") == []


def test_the_protocol_reference_has_every_op():
    source = (ROOT / "daemon/ops/ops.c").read_text()
    for op in re.findall(r'\{"(\w+)", op_', source):
        assert f"`{op}`" in (ROOT / "docs/protocol.md").read_text()
        ctl(op, "--help")


@pytest.mark.parametrize("client", [[BIN / "example_client"],
                                    [sys.executable, ROOT / "docs/examples/client.py"]])
def test_the_example_clients_score_and_label(daemon, client):
    assert subprocess.check_output([*client, daemon.socket], text=True) == "p = 0.5\n"
    decision = daemon.call("history", id="c17")["decisions"][0]
    assert (decision["label"],
            decision["situation"]["data"]) == (False, {"origin": "BR", "weight_kg": 1200})
