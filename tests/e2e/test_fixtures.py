"""Files of every released format version open whole. See make_fixture.py."""
import json
import lzma
import shutil

import pytest

from harness import ROOT, ctl, ctl_json, sql, toy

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


def check_answers(daemon, fixture):
    for line in (fixture / "answers.jsonl").read_text().splitlines():
        known = json.loads(line)
        assert_holds(daemon.call(**known["request"]), known["reply"])


def test_the_present_version_has_a_fixture(daemon):
    assert (FIXTURES / f"v{sql(daemon, 'PRAGMA user_version')[0][0]}").is_dir()


@each_version
def test_the_database_answers_as_it_did_and_goes_on(make_daemon, fixture):
    daemon = make_daemon("--config", fixture / "blpd.yaml", start=False)
    daemon.db.write_bytes(lzma.decompress((fixture / "blpd.db.xz").read_bytes()))
    check_answers(daemon.start(), fixture)
    daemon.stop()
    check_answers(daemon.start(), fixture)

    examples = daemon.call("sync")["examples"]
    daemon.call("label", id="scored1", label=False)
    daemon.teach(toy(100))
    assert daemon.call("sync")["examples"] == examples + 101
    assert daemon.call("rollback", by="a")["model"] == daemon.call(
        "history")["approvals"][0]["model"]
    daemon.stop()
    assert "warning:" not in daemon.log and "error:" not in daemon.log
    assert sql(daemon, "PRAGMA integrity_check") == [("ok",)]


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
