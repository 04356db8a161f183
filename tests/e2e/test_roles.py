"""Roles by the credentials of the socket's client."""
import json
import os
import subprocess
import sys

import pytest

from harness import run, toy

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")

OPS = {"score": {"data": {"x0": True}}, "status": {}, "sync": {},
       "learn": {"label": True}, "label": {"id": "toy-1-1", "label": None},
       "assert": {"facts": ["a(b)"]}, "retract": {"facts": ["a(b)"]},
       "model": {}, "report": {}, "history": {}, "queue": {}, "query": {"atom": "anomalous(a)"},
       "subscribe": {"topics": []},
       "approve": {"by": "x", "force": True}, "rollback": {"by": "x"}, "backup": {},
       "forget": {"entity": "nobody's"}}
ANYONE = {"status", "sync"}

# It opens the path as root, since the test's folders are closed to others.
STRANGER = """
import os, socket, sys
path = os.open(sys.argv[1], os.O_PATH)
os.setgroups([4242]); os.setgid(65534); os.setuid(65534)
client = socket.socket(socket.AF_UNIX)
client.connect(f"/proc/self/fd/{path}")
client.sendall(sys.stdin.buffer.read()); client.shutdown(socket.SHUT_WR)
sys.stdout.buffer.write(client.makefile("rb").read())
"""


def ask_as_stranger(daemon, requests):
    os.chown(daemon.socket, 0, 4242)
    done = subprocess.run([sys.executable, "-c", STRANGER, daemon.socket], check=True, text=True,
                          input="".join(json.dumps(r) + "\n" for r in requests),
                          stdout=subprocess.PIPE)
    return [json.loads(line) for line in done.stdout.splitlines()]


def allowed(daemon):
    replies = ask_as_stranger(daemon, [{"op": op, **members} for op, members in OPS.items()])
    assert len(replies) == len(OPS)
    assert all(reply["ok"] or reply["error"]["code"] == "forbidden" for reply in replies), replies
    return {op for op, reply in zip(OPS, replies) if reply["ok"]}


@pytest.mark.parametrize("settings, expected", [
    ([], {"score"} | ANYONE),
    (["roles.score="], set()),
    (["roles.score=", "roles.label=nobody"], {"learn", "label", "assert", "retract"} | ANYONE),
    (["roles.score=1", "roles.read=@4242"],
     {"model", "report", "history", "queue", "query", "subscribe"} | ANYONE),
    (["roles.admin=@nogroup"], set(OPS)),
])
def test_each_role_allows_its_ops_and_no_other(make_daemon, settings, expected):
    daemon = make_daemon(*[word for setting in settings for word in ("--set", setting)])
    daemon.teach(toy(300))
    assert allowed(daemon) == expected


def test_the_scoring_role_cannot_read_the_program_through_reasons(daemon):
    daemon.teach(toy(300))
    for reply in ask_as_stranger(daemon,
                                 [{"op": "score", "explain": how} for how in (True, "graphviz")]):
        assert "roles.read" in reply["error"]["message"]
    allowed = [{"op": "score", "id": 1, "facts": ["a(b)"]}, {"op": "status"}]
    assert "x0" not in json.dumps(ask_as_stranger(daemon, allowed))


def test_a_reload_changes_roles_and_an_unknown_account_is_refused(make_daemon, tmp_path):
    path = tmp_path / "s.yaml"
    path.write_text("roles:\n  read: [nobody]\n")
    daemon = make_daemon("--config", path)
    assert ask_as_stranger(daemon, [{"op": "model"}])[0]["ok"]
    path.write_text("")
    daemon.reload("settings reloaded")
    assert not ask_as_stranger(daemon, [{"op": "model"}])[0]["ok"]
    message = run("blpd", "--set", "roles.label=@no-such", "--check-config", status=1).stderr
    assert 'roles.label: there is no group "no-such"' in message
