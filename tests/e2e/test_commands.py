"""blpctl, and the files that it reads."""
import json
import math
import os
import pty
import subprocess

import pytest

from harness import BIN, ctl, ctl_json, needs_data, stream_arguments, toy, write_jsonl


def test_every_op_has_a_command(daemon, tmp_path):
    path = write_jsonl(tmp_path / "toy.jsonl", toy(400))
    assert "400 accepted (0 already known" in daemon.ctl("send", path).stdout
    assert "400 accepted (400 already known" in daemon.ctl("send", path).stdout
    assert ", ALARM" in daemon.ctl("score", '{"id": "c1", "data": {"x0": true}}').stdout
    assert "entry 402" in daemon.ctl("label", "c1", "true").stdout
    assert "entry 403" in daemon.ctl("learn", input='{\n"label": false}').stdout
    assert "402 examples" in daemon.ctl("sync").stdout
    assert "provisional" in daemon.ctl("status").stdout
    assert daemon.ctl("model").stdout == daemon.program()
    assert "x0" not in daemon.ctl("model", "0").stdout
    assert "anomaly  c1" in daemon.ctl("history").stdout
    refusal = daemon.ctl("label", "nobody", "true", "--json", status=1)
    assert json.loads(refusal.stdout)["error"]["code"] == "unknown_id"


@pytest.mark.parametrize("arguments, status, cause", [
    ([], 2, "Usage"),
    (["repaly"], 2, "nearest is replay"),
    (["replay"], 2, "expected FILE"),
    (["replay", "f", "--lable", "y"], 2, "nearest is --label"),
    (["replay", "f", "--delay", "-1"], 2, "whole number"),
    (["replay", "f", "--set", "learner.alfa=1"], 2, "nearest is learner.alpha"),
    (["label", "a", "maybe"], 2, "true, false or null"),
    (["replay", "/nonexistent/f.csv"], 1, "No such file"),
    (["status", "--socket", "/nonexistent/s"], 1, "cannot reach blpd"),
])
def test_wrong_calls_and_failures_are_told_apart(arguments, status, cause):
    assert cause in ctl(*arguments, status=status).stderr


def test_every_command_has_help():
    overview = ctl("--help").stdout.splitlines()
    names = [line.split()[0] for line in overview if line.startswith("  ")]
    assert len(names) >= 10
    assert all("--json" in ctl(name, "--help").stdout for name in names)


def replay_scores(path, *arguments):
    out = path.with_name("scores")
    result = ctl_json("replay", path, "--scores", out, *arguments)
    return result, [float(line) for line in out.read_text().split()]


@pytest.mark.parametrize("delay", [0, 25])
def test_replay_scores_a_row_before_any_label_that_it_may_not_see(tmp_path, delay):
    situations = toy(600)
    result, scores = replay_scores(write_jsonl(tmp_path / "a.jsonl", situations), "--delay", delay)
    losses = [-math.log(p if s["label"] else 1 - p) for p, s in zip(scores, situations)]
    assert result["log_loss"] == pytest.approx(sum(losses) / 600)
    assert result["program"] == ctl_json("replay", tmp_path / "a.jsonl")["program"]

    flipped = situations[:400] + [{**s, "label": not s["label"]} for s in situations[400:]]
    _, others = replay_scores(write_jsonl(tmp_path / "b.jsonl", flipped), "--delay", delay)
    assert others[:401 + delay] == scores[:401 + delay]
    assert others[401 + delay] != scores[401 + delay]


def test_the_daemon_scores_as_replay_does(daemon, tmp_path):
    situations = toy(250)
    _, expected = replay_scores(write_jsonl(tmp_path / "toy.jsonl", situations))
    with daemon.client() as client:
        replies = client.pipeline([request for s in situations for request in (
            {"op": "score", "data": s["data"]}, {"op": "learn", **s}, {"op": "sync"})])
    assert [reply["p"] for reply in replies[::3]] == expected


def test_csv_json_and_json_lines_give_one_program(tmp_path):
    rows = [(i * 7 % 5, i * 13 % 101 / 4, i % 11 == 0) for i in range(1500)]
    situations = [{"label": port == 3 or kg > 20, "data": {"port": port, "kg": None if gap else kg}}
                  for port, kg, gap in rows]
    lines = [f'{port},"a, ""b""\nc",{"NA" if gap else kg},{"bad" if s["label"] else "fine"}\r\n'
             for (port, kg, gap), s in zip(rows, situations)]
    (tmp_path / "a.csv").write_text("\ufeffport,note,kg,verdict\r\n" + "".join(lines))
    (tmp_path / "a.json").write_text(json.dumps(situations, indent=1))
    write_jsonl(tmp_path / "a.jsonl", situations)
    expected = ctl_json("replay", tmp_path / "a.jsonl", "--category", "port")
    assert expected["fields"] == ["kg", "port"] and "'3'" in expected["program"]
    assert ctl_json("replay", tmp_path / "a.json", "--category", "port") == expected
    assert ctl_json("replay", tmp_path / "a.csv", "--category", "port", "--ignore", "note",
                    "--label", "verdict", "--positive", "bad") == expected


def test_a_list_of_columns_may_quote_a_comma(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text('x,"weight, kg",label\n' + "".join(
        f"{i % 7},{i % 2},{i % 2}\n" for i in range(400)))
    assert ctl_json("replay", path)["fields"] == ["weight, kg"]
    assert "weight, kg" not in ctl_json("replay", path, "--ignore", 'x, "weight, kg"')["fields"]
    assert "'1'" in ctl_json("replay", path, "--category", '"weight, kg"')["program"]


@pytest.mark.parametrize("name, text, arguments, cause", [
    ("a.csv", "x,lable\n1,0\n", [], 'a.csv:1: there is no column "label" for --label; the nearest '
     'is "lable"'),
    ("a.csv", "x,label\n1,0\n", ["--ignore", "xx"], 'no column "xx" for --ignore'),
    ("a.csv", "x,label\n1,0\n\n2\n", [], "a.csv:4: the row has 1 cells"),
    ("a.csv", "x,label\n1e999,0\n", [], 'a.csv:2: column "x": the number 1e999 is too large'),
    ("a.csv", "x,label\n1,maybe\n", [], 'a.csv:2: column "label": the label "maybe"'),
    ("a.csv", 'x,label\n1,0\n"open,1\n2,0\n', [], "a.csv:3: a quote is not closed"),
    ("a.csv", "x,label,label\n1,1,0\n", [], 'columns 2 and 3 are both named "label"'),
    ("a.csv", "x,label\n" + "y" * 2_000_000 + ",0\n", [], "a.csv:2: too long"),
    ("a.csv", "", [], "empty"),
    ("a.csv", "x,y,label\na,1,0\na,1,1\n", ["--id", "x"], "a.csv:3: an earlier row has the id"),
    ("a.jsonl", '{"label": true}\n\n{"label": tru}\n', [], "a.jsonl:3: invalid JSON"),
    ("a.jsonl", '{"label": true}\n[1]\n', [], "a.jsonl:2: expected a JSON object, not an array"),
    ("a.jsonl", '{"data": {"x": 1}}\n', [], "no row with a label"),
    ("a.jsonl", '{"data": {"fraud": 1}}\n', ["--label", "frad"], 'nearest is "fraud"'),
    ("a.json", '[\n{"label": true},\n{"label": 5}]', [], 'a.json:3: the label "5" is not'),
    ("a.json", '[{"label": true},', [], "ends before its array does"),
], ids=lambda value: str(value)[:20])
def test_a_bad_file_names_the_place_and_the_cause(tmp_path, name, text, arguments, cause):
    (tmp_path / name).write_text(text)
    assert cause in ctl("replay", tmp_path / name, *arguments, status=1).stderr


def test_send_stops_at_a_bad_row_and_the_mended_file_follows_on(daemon, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("x,label\n1,0\n1,0\n2,?!\n3,\n")
    assert "the 2 rows before it were sent" in daemon.ctl("send", path, status=1).stderr
    path.write_text("x,label\n1,0\n1,0\n2,1\n3,\n")
    result = json.loads(daemon.ctl("send", path, "--json").stdout)
    assert result == {"rows": 4, "accepted": 4, "refused": 0, "duplicates": 2, "unlabelled": 1,
                      "examples": 3, "unknown_ids": [], "warnings": []}


def test_send_reports_each_refusal(daemon, tmp_path):
    path = write_jsonl(tmp_path / "a.jsonl",
                       [{"id": "a", "data": {"x": 1}, "label": n == 1} for n in range(3)])
    done = daemon.ctl("send", path, status=1)
    assert "a.jsonl:2: the id" in done.stderr and "2 accepted" in done.stdout


def test_send_shows_progress_only_on_a_terminal(daemon, tmp_path):
    path = write_jsonl(tmp_path / "toy.jsonl", toy(100))
    assert daemon.ctl("send", path).stderr == ""
    screen, terminal = pty.openpty()
    subprocess.run([BIN / "blpctl", "send", path, "--socket", daemon.socket], stderr=terminal,
                   check=True)
    assert b" rows, " in os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)


SLOW_CAUSES = {"occupancy": "Light", "skab": "Volume Flow RateRMS", "ai4i": "Tool wear [min]"}


# The bounds leave about a tenth of room on the log loss and on 1 - AUC in docs/measurements.md, and
# at least 0.001 on the AUC.
@needs_data
@pytest.mark.parametrize("name, rows, positives, auc, log_loss", [
    ("customs", 54_000, 11_653, 0.755, 0.45), ("scms", 10_324, 1186, 0.817, 0.3),
    ("occupancy", 20_560, 4750, 0.9975, 0.029), ("skab", 37_401, 13_067, 0.9959, 0.0255),
    ("nslkdd", 47_736, 24_576, 0.9957, 0.069), ("elec2", 45_312, 19_237, 0.928, 0.35),
    ("ai4i", 10_000, 339, 0.905, 0.088), ("mammography", 11_183, 260, 0.9, 0.0653)])
def test_replay_on_the_public_streams(name, rows, positives, auc, log_loss):
    result = ctl_json("replay", *stream_arguments(name))
    assert (result["rows"], result["positives"]) == (rows, positives)
    assert result["auc"] >= auc and result["fields"]
    assert result["log_loss"] <= log_loss
    assert name not in SLOW_CAUSES or SLOW_CAUSES[name] in result["fields"]
    lines = result["program"].splitlines()
    assert sum(line.endswith(" {") for line in lines) <= 16
    assert sum(line.startswith("    ") and " : " in line for line in lines) <= 250


@pytest.mark.parametrize("command", ["replay", "send"])
def test_an_unknown_decimal_mark_is_a_wrong_call(command):
    result = ctl(command, "rows.csv", "--decimal", "dot", status=2)
    assert "--decimal takes point or comma" in result.stderr
