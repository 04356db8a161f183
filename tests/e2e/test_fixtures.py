"""Files of every released format version open whole. See make_fixture.py."""
import json
import lzma
import random
import shutil

import pytest

from harness import ROOT, ctl, ctl_json, sql

FIXTURES = ROOT / "tests/fixtures"
each_version = pytest.mark.parametrize("fixture", sorted(FIXTURES.iterdir()), ids=lambda f: f.name)


def assert_holds(found, expected):
    """A later release may add keys."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value)
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_holds(*pair)
    else:
        assert found == (pytest.approx(expected, rel=1e-9) if type(expected) is float else expected)


def recorded(fixture):
    lines = (fixture / "answers.jsonl").read_text().splitlines()
    return [(known["request"], known["reply"]) for known in map(json.loads, lines)]


def check_answers(daemon, fixture):
    for request, reply in recorded(fixture):
        try:
            assert_holds(daemon.call(**request), reply)
        except (AssertionError, KeyError, ValueError) as difference:
            raise AssertionError(f"another answer to {request}") from difference


def counts(daemon, detector):
    daemon.call("sync", detector=detector)
    status = daemon.call("status", detector=detector)
    return status["examples"], status["anomalies"]


def broken_seals(count):
    """A cause of anomalies that no fixture has met."""
    chance = random.Random(1)
    for number in range(count):
        broken = chance.random() < 0.3
        yield {"id": f"new{number}", "label": chance.random() < (0.9 if broken else 0.05),
               "data": {"seal": "broken" if broken else "whole"}}


@pytest.fixture
def old_daemon(make_daemon, fixture):
    """Not yet started. It must stop with nothing to complain of, and leave a sound database."""
    daemon = make_daemon("--config", fixture / "blpd.yaml", start=False)
    daemon.db.write_bytes(lzma.decompress((fixture / "blpd.db.xz").read_bytes()))
    yield daemon
    daemon.stop()
    assert daemon.complaints == []
    assert sql(daemon, "PRAGMA integrity_check") == [("ok",)]


def test_the_present_version_has_a_fixture(daemon):
    version = sql(daemon, "PRAGMA user_version")[0][0]
    assert (FIXTURES / f"v{version}").is_dir() and (FIXTURES / f"v{version}-trimmed").is_dir()


@each_version
def test_the_database_answers_as_it_did(old_daemon, fixture):
    check_answers(old_daemon.start(), fixture)
    old_daemon.kill()
    check_answers(old_daemon.start(), fixture)
    old_daemon.stop()
    check_answers(old_daemon.start(), fixture)
    assert old_daemon.call("rollback", by="a")["model"] == old_daemon.call(
        "history")["approvals"][0]["model"]


@each_version
def test_open_decisions_take_labels(old_daemon, fixture):
    waiting = [(request.get("detector", "cargo"), reply["decisions"][-1])
               for request, reply in recorded(fixture) if request["op"] == "history"
               and "id" in request and reply["decisions"][-1]["label"] is None]
    assert len(waiting) >= 2
    daemon = old_daemon.start()
    for number, (detector, decision) in enumerate(waiting):
        item, label = {"detector": detector, "id": decision["id"]}, number % 2 == 0
        examples, anomalies = counts(daemon, detector)
        assert "duplicate" not in daemon.call("label", **item, label=label)
        assert counts(daemon, detector) == (examples + 1, anomalies + label)
        assert_holds(daemon.call("history", **item)["decisions"], [{**decision, "label": label}])
    before = counts(daemon, "cargo"), counts(daemon, "expert")
    daemon.kill()
    assert (counts(daemon.start(), "cargo"), counts(daemon, "expert")) == before


@each_version
def test_old_examples_count_once_and_take_corrections(old_daemon, fixture):
    lessons = [request for request, _ in recorded(fixture) if request["op"] == "learn"]
    assert lessons
    daemon = old_daemon.start()
    for lesson in lessons:
        detector = lesson.get("detector", "cargo")
        examples, anomalies = counts(daemon, detector)
        assert daemon.call(**lesson)["duplicate"]
        assert daemon.refusal(**{**lesson, "data": {"heat": 99}})["code"] == "conflict"
        assert counts(daemon, detector) == (examples, anomalies)

        correction = {"detector": detector, "id": lesson["id"], "label": not lesson["label"]}
        assert "duplicate" not in daemon.call("label", **correction)
        assert daemon.call("label", **correction)["duplicate"]
        assert counts(daemon, detector) == (examples, anomalies + (-1 if lesson["label"] else 1))


@each_version
def test_the_learner_keeps_its_program_and_learns_something_new(old_daemon, fixture):
    old_daemon.arguments += ["--set", "serve=latest"]
    daemon = old_daemon.start()
    assert {"heat", "port"} <= set(daemon.call("model")["fields"])

    def score(seal):
        return daemon.call("score", data={"seal": seal})["p"]

    assert score("broken") == score("whole")
    examples, _ = counts(daemon, "cargo")
    daemon.teach(list(broken_seals(1000)))
    assert counts(daemon, "cargo")[0] == examples + 1000
    assert score("broken") > 0.7 and score("whole") < 0.15
    program = daemon.program()
    daemon.kill()
    assert daemon.start().program() == program


@each_version
def test_the_database_restores_as_a_backup(make_daemon, fixture, tmp_path):
    with lzma.open(fixture / "blpd.db.xz") as packed, open(tmp_path / "old.db", "wb") as backup:
        shutil.copyfileobj(packed, backup)
    daemon = make_daemon("--config", fixture / "blpd.yaml", start=False)
    ctl("restore", tmp_path / "old.db", "--db", daemon.db)
    check_answers(daemon.start(), fixture)


@each_version
def test_the_model_answers_as_it_did(fixture):
    known = json.loads((fixture / "model.json").read_text())
    found = ctl_json("query", "--program", fixture / "model.blp", *known["arguments"])
    assert_holds(found["posterior"], known["posterior"])
