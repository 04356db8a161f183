"""Settings files, --set and reloading."""
import json

import pytest

from harness import BIN, ctl_json, run, toy, write_jsonl


def test_the_example_file_is_the_table_of_defaults():
    example = BIN / "blpd.yaml"
    assert run("blpd", "--print-config").stdout == example.read_text()
    assert run("blpd", "--print-config", "--config", example).stdout == example.read_text()


def test_set_overrides_the_file(tmp_path):
    path = tmp_path / "s.yaml"
    path.write_text("learner:\n  alpha: 0.01\n  seed: 7\nalarms.max_false_rate: 0.25\nlimits:\n")
    text = run("blpd", "--config", path, "--set", "learner.seed=9", "--print-config").stdout
    assert all(line in text for line in ("alpha: 0.01\n", "seed: 9\n", "max_false_rate: 0.25\n"))


def test_printed_settings_escape_what_yaml_would_change(tmp_path):
    path = tmp_path / "s.yaml"
    text = run("blpd", "--set", 'database=a\x01\n"\u2028é', "--print-config").stdout
    assert 'database: "a\\u0001\\u000a\\u0022\\u2028é"\n' in text
    path.write_text(text)
    assert run("blpd", "--config", path, "--print-config").stdout == text


def printed(tmp_path, text):
    (tmp_path / "s.yaml").write_text(text)
    return run("blpd", "--config", tmp_path / "s.yaml", "--print-config").stdout


@pytest.mark.parametrize("null", ["~", "null", "Null", "NULL", "!!null ''"])
def test_a_null_is_the_same_as_no_value(tmp_path, null):
    for text in ("@", "detectors: @\nlearner: @\nhttp: {listen: @, tokens: @}\nroles.score: @\n",
                 "knowledge.raises: a\ndetectors:\n  b: @\n  c:\n    knowledge.raises: @\n"):
        expected = printed(tmp_path, text.replace("@", ""))
        assert printed(tmp_path, text.replace("@", null)) == expected


def test_a_quoted_null_is_a_name(tmp_path):
    text = printed(tmp_path, "database: '~'\ndetectors: [!!str null]\n")
    assert "database: '~'\n" in text and "detectors: 'null'\n" in text


@pytest.mark.parametrize("name", [
    "height, m", '"net", "gross"', "tax + duty", "a = b", "two\nlines"])
def test_an_item_of_a_list_is_one_name(tmp_path, name):
    rows = write_jsonl(tmp_path / "a.jsonl", [
        {"label": s["label"], "data": {name: s["data"]["x0"]}} for s in toy(600)])

    def replay(key):
        # Printed settings must load back as the same names.
        text = printed(tmp_path, f"knowledge.{key}: {json.dumps(['other', name])}\n")
        assert printed(tmp_path, text) == text
        return ctl_json("replay", rows, "--config", tmp_path / "s.yaml")

    assert replay("forbidden")["fields_ever"] == []
    result = replay("lowers")
    assert len(result["fields"]) == 1 and "should lower the score" in json.dumps(result["report"])


def test_every_list_keeps_its_items_whole(tmp_path):
    for text, cause in [("roles.read: ['root,root']", 'no user "root,root"'),
                        ("detectors: ['a,b']", "detector's name")]:
        (tmp_path / "s.yaml").write_text(text)
        assert cause in run("blpd", "--config", tmp_path / "s.yaml", "--check-config",
                            status=1).stderr
    assert 'no user "a, b"' in run("blpd", "--set", 'roles.read=root, "" ,"a, b"', "--check-config",
                                   status=1).stderr


def test_a_blank_list_of_detectors_means_the_default_one():
    text = run("blpd", "--set", "detectors=\n", "--set", "detectors.default.learner.seed=7",
               "--print-config").stdout
    assert text.endswith("'detectors.default.learner.seed': 7\n")


@pytest.mark.parametrize("hours, rate", [("1e5", "1e10"), ("1e-200", "1e-200")])
def test_a_derived_interval_must_be_in_range(tmp_path, hours, rate):
    path = tmp_path / "s.yaml"
    path.write_text(f"maintenance: {{period_hours: {hours}, examples_per_hour: {rate}}}\n")
    message = run("blpd", "--config", path, "--check-config", status=1).stderr
    assert "maintenance.examples must be a whole number from 1" in message


@pytest.mark.parametrize("text, line, cause", [
    ("learner:\n  alpha: 0.1\n  admision: greedy\n", 3, "nearest is learner.admission"),
    ("# note\nlerner:\n  alpha: 0.1\n", 2, "nearest is learner.alpha"),
    ("alpha: 0.1\n", 1, "nearest is learner.alpha"),
    ("learner:\n  admission: gredy\n", 2, "nearest is greedy"),
    ("learner:\n  alpha: 2\n", 2, "at most 1"),
    ("learner:\n  seed: 10abc\n", 2, "whole number"),
    ("learner:\n  seed: -1\n", 2, "whole number"),
    ("learner:\n  seed: [1]\n", 2, "single value"),
    ("learner:\n  seed: 1\n  seed: 2\n", 3, "already set on line 2"),
    ("learner: 5\n", 1, "section"),
    ("learner:\n\tseed: 1\n", 2, "tabs"),
    ("socket: &a x\ndatabase: *a\n", 2, "aliases"),
    ("socket: a\n---\nsocket: b\n", 2, "second document"),
    ("serve: latest\ndatabase: ~\n", 2, "database must be a path"),
    ("socket: null\n", 1, "socket must be a path"),
    ("knowledge.forbidden:\n- a\n- NULL\n", 3, "put it in quotes"),
    ("detectors:\n  null:\n", 2, "put it in quotes"),
    ("- a\n", 1, "name: value"),
    ('serve: latest\nsocket: "a\\0b"\n', 2, "NUL"),
    ("serve: latest\n\nsocket: a\x01\n", 3, "control characters"),
])
def test_a_bad_file_is_refused_with_its_line(tmp_path, text, line, cause):
    path = tmp_path / "s.yaml"
    path.write_text(text)
    message = run("blpd", "--config", path, "--check-config", status=1).stderr
    assert f"s.yaml:{line}: " in message and cause in message


def test_a_reload_applies_and_a_bad_one_keeps_the_old_settings(make_daemon, tmp_path):
    path = tmp_path / "s.yaml"
    path.write_text("")
    daemon = make_daemon("--config", path)
    daemon.teach(toy(500))

    def score():
        daemon.call("sync")
        return daemon.call("score", data={"x0": True})["p"]

    assert score() < 1
    path.write_text("learner:\n  cpt: binary\n")
    daemon.reload("settings reloaded")
    assert score() == 1
    path.write_text("learner:\n  cpt: real\n  sed: 2\n")
    daemon.reload("s.yaml:3: unknown setting")
    assert score() == 1
