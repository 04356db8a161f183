"""The warning of a predicate that a body names and nothing defines, wherever a program loads."""
import re

import pytest

from harness import ROOT, ctl, run, settings, write_jsonl

PROGRAM = """target bad/1. combine bad/1 log_odds. banned(acme).
shady(S) :- maker(S, M), baned(M).
bad(S) { 0.1 }.
pinned bad(S) | shady(S) { 0.9 }.
"""
WARNING = "p.blp:2:26: nothing defines or declares baned/1, though there is banned/1;"


def undefined(text):
    return re.findall(r"warning: .* nothing defines or declares (.+?/\d+)", text)


@pytest.fixture
def files(tmp_path):
    for name, text in {"p.blp": PROGRAM, "facts.pl": "maker(a, acme). maker(b, zenith).",
                       "pos.pl": "bad(a).", "neg.pl": "bad(b)."}.items():
        (tmp_path / name).write_text(text)
    write_jsonl(tmp_path / "cases.jsonl", [{"id": "a", "facts": ["maker(a, acme)"], "label": True}])
    return tmp_path


@pytest.mark.parametrize("command", [
    "blpctl query --program p.blp --atom shady(a) --facts facts.pl",
    "blpctl query --program p.blp --atom bad(a) --evidence maker(a,acme) --json",
    "blpctl predict p.blp --facts facts.pl --examples pos.pl",
    "blpctl estimate cases.jsonl --program p.blp --out out.blp",
    "blpctl fit --set learner.start=p.blp --facts facts.pl --pos pos.pl --neg neg.pl --out out.blp",
    "blpctl replay cases.jsonl --set learner.start=p.blp --set knowledge.facts=facts.pl",
    "blpd --check-config --set learner.start=p.blp --set knowledge.facts=facts.pl"])
def test_every_command_names_it_and_its_place(files, command):
    said = run(*command.split(), cwd=files).stderr
    assert WARNING in said and undefined(said) == ["baned/1"]
    (files / "p.blp").write_text(PROGRAM.replace("baned", "banned"))
    assert undefined(run(*command.split(), cwd=files).stderr) == []


def test_the_daemon_warns_and_serves_until_it_is_declared(make_daemon, files):
    daemon = make_daemon(*settings(f"learner.start={files / 'p.blp'}"))
    assert WARNING in daemon.log and undefined(daemon.log) == ["maker/2", "baned/1"]
    (files / "p.blp").write_text(PROGRAM + "dynamic maker/2.")
    daemon.reload("settings reloaded")
    assert undefined(daemon.log)[2:] == ["baned/1"]
    daemon.call("assert", facts=["baned(acme)"])
    daemon.call("sync")
    assert daemon.call("score", id="a", facts=["maker(a, acme)"])["p"] == pytest.approx(0.9)
    assert "dynamic maker/2." in daemon.program()


@pytest.mark.parametrize("text, expected", [
    ("q :- not gone(_), gone(_).", ["gone/1"]),
    ("p(a). q :- p(a, _).", ["p/2"]),
    ("q :- count { X : 'Net\\nMass'(X) > 3 } = 0.", ["'Net\\x0aMass'/1"]),
    ("q { 0.5 }. r | gone { 0.5 }.", ["gone/0"]),
    ("q :- a(X), b(X), c(X), d(X, _). a(1). b(X) :- a(X). input c/1. dynamic e/0, d/2.", []),
    ("dynamic(a). q :- dynamic(a).", [])])
def test_each_is_named_once_wherever_it_stands(tmp_path, text, expected):
    (tmp_path / "p.blp").write_text(text)
    said = ctl("query", "--program", tmp_path / "p.blp", "--atom", "q").stderr
    assert undefined(said) == expected


def test_history_and_the_worked_example_need_no_warning(tmp_path):
    (tmp_path / "p.blp").write_text((ROOT / "docs/examples/container.blp").read_text()
                                    + "known(E) :- times_seen(E) > 3.")
    assert run("blpd", "--check-config", *settings(f"learner.start={tmp_path}/p.blp")).stderr == ""
