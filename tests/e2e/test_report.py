"""The report, domain knowledge, and the two papers' results."""
import itertools
import json
import math
import random

import pytest

from harness import LOOSE, ctl, ctl_json, toy, write_jsonl


def results(report):
    return {check["name"]: check["result"] for check in report["checks"]}


def detail(report, name):
    return next(check["detail"] for check in report["checks"] if check["name"] == name)


def test_the_daemon_reports_as_replay_does_and_stores_each_interval(make_daemon, tmp_path):
    daemon = make_daemon(*LOOSE, "--set", "storage.checkpoint_every=700")
    assert daemon.call("report")["candidate"] is None
    assert "NOT READY" in daemon.ctl("report", "--check", status=1).stdout
    situations = toy(2500)
    daemon.teach(situations[:1000])
    daemon.kill()
    daemon.start().teach(situations[1000:])

    report = daemon.call("report")
    assert report["verdict"] == "ready" and set(results(report).values()) == {"pass"}
    assert report["first_rules_pass"] == report["structures"][0]["born"] + 600
    assert daemon.call("model", model=report["candidate"])["fields"] == ["x0"]
    assert 0 < report["regret"]["per_example"] < 0.1 and report["bound"]["vacuous"]
    assert daemon.ctl("report", "--check").stdout.startswith("READY")
    replayed = ctl_json("replay", write_jsonl(tmp_path / "a.jsonl", situations), *LOOSE)
    shared = replayed["report"].keys() - {"advice", "load"}
    assert all(replayed["report"][key] == report[key] for key in shared)

    earlier = daemon.call("report", at=450)
    assert (earlier["examples"], results(earlier)["stable"]) == (400, "fail")
    assert "no report" in daemon.refusal("report", at=199)["message"]


def test_breaches_and_rises_are_those_of_the_live_scores(tmp_path):
    situations = toy(2000)
    flipped = situations[:1000] + [{**s, "label": False} for s in situations[1000:1400]]
    report = ctl_json("replay", write_jsonl(tmp_path / "a.jsonl", flipped), *LOOSE)["report"]
    assert report["missed_rate"]["intervals"] == 5  # the last two have no anomalies
    assert report["false_rate"]["intervals"] == 7
    assert {"rate": "missed_rate", "from": 0, "to": 200}.items() <= report["breaches"][0].items()
    assert report["verdict"] == "not_ready" and report["first_ready"] is not None


def test_without_anomalies_the_missed_rate_is_unknown(tmp_path):
    (tmp_path / "s.blp").write_text("target t/1. combine t/1 log_odds. input x/1.\n"
                                    "pinned t(S) { 0.1 }. pinned t(S) | x(S) { 1 : 0.9 }.")
    quiet = write_jsonl(tmp_path / "a.jsonl", [{"label": False, "data": {"x": 0}}] * 700)
    report = ctl_json("replay", quiet, *LOOSE, "--set", f"learner.start={tmp_path}/s.blp")["report"]
    assert [name for name, result in results(report).items() if result != "pass"] == ["missed_rate"]
    assert results(report)["missed_rate"] == "unknown"
    assert report["missed_rate"]["estimate"] is None
    assert "more anomalies" in detail(report, "missed_rate")


def test_a_false_predictor_fails_on_evidence_and_draws_the_warning(tmp_path):
    noise = [{**s, "data": {**s["data"], "x0": None}} for s in toy(60)]
    report = ctl_json("replay", write_jsonl(tmp_path / "a.jsonl", noise), "--set",
                      "learner.admission=greedy", "--set", "learner.cpt=binary",
                      "--set", "learner.max_body=0")["report"]
    assert results(report)["evidence"] == "fail"
    assert report["false_predictors"]["size_and_lifetime_grow"]
    assert report["false_predictors"]["expected_log2"] == pytest.approx(2 ** 12 - 60)


@pytest.mark.parametrize("knowledge, fields, fault", [
    ("raises: [kg, seal=false]\n  required: [kg]", {"kg", "seal"}, None),
    ("forbidden: [seal]", {"kg"}, None),
    ("forbidden:\n    - kg + seal", None, None),
    ("required: colour", {"kg", "seal"}, "colour is required but not used"),
    ("lowers: [kg]", {"kg", "seal"}, "kg should lower the score but raises it"),
    ("raises: [seal]", {"kg", "seal"}, "seal should raise the score but lowers it")])
def test_domain_knowledge(tmp_path, knowledge, fields, fault):
    chance = random.Random(1)
    situations = []
    for _ in range(2000):
        data = {"kg": chance.random(), "seal": chance.random() < 0.7}
        p = 0.05 + 0.4 * (data["kg"] > 0.6) + 0.4 * (not data["seal"])
        situations.append({"label": chance.random() < p, "data": data})
    (tmp_path / "s.yaml").write_text(f"knowledge:\n  {knowledge}\n")
    result = ctl_json("replay", write_jsonl(tmp_path / "a.jsonl", situations),
                      "--config", tmp_path / "s.yaml")
    assert set(result["fields_ever"]) == fields if fields else len(result["fields"]) == 1
    assert results(result["report"])["knowledge"] == ("fail" if fault else "pass")
    assert fault is None or detail(result["report"], "knowledge") == fault


def test_the_interval_may_come_from_a_period_and_a_rate(tmp_path):
    result = ctl_json("replay", write_jsonl(tmp_path / "a.jsonl", toy(5)), "--set",
                      "maintenance.period_hours=24", "--set", "maintenance.examples_per_hour=12.5")
    assert result["report"]["interval"] == 300


def test_table_1():
    table = ctl_json("experiment", "table1", "--histories", 600)
    rows = table["rows"][1:8]
    assert [row["size"] for row in rows] == pytest.approx(
        [7.24, 8.79, 9.73, 10.38, 10.86, 11.17, 11.44], abs=0.15)
    assert [row["lifetime"] for row in rows] == pytest.approx(
        [7.52, 12.84, 18.94, 26.72, 34.82, 41.52, 53.42], rel=0.15)
    assert table["exit_mean"] == pytest.approx(116, abs=8) and table["hop_mean"] < 1.15


def test_the_masquerade_passes_the_rules_but_not_the_verdict():
    greedy, _, *guarded = ctl_json("experiment", "masquerade", "--histories", 4)["rows"]
    assert greedy["rules_pass"] > 0.5 and greedy["loses_true_model"] > 0.5 and greedy["ready"] == 0
    assert all(row["false_predictor"] == row["loses_true_model"] == 0 for row in guarded)


def test_the_bounds_of_the_second_paper():
    small = ctl_json("bound", "--n", 10_000, "--k", 2, "--d", 5, "--epsilon", 0.1)
    assert small["expected_error"] == pytest.approx(0.262311, rel=1e-5) and small["vacuous"]
    large = ctl_json("bound", "--n", 200_000, "--k", 2, "--d", 10, "--epsilon", 0.1)
    assert (large["expected_error"], large["tail"], large["tail_simple"]) == pytest.approx(
        (0.0933959, 1.847372e-5, 1.847372e-4), rel=1e-5)
    fixed = ["--k", 2, "--d", 10, "--epsilon", 0.1]
    needed = ctl_json("bound", *fixed, "--delta", 0.05)["n"]
    assert ctl_json("bound", *fixed, "--n", needed)["tail"] <= 0.05
    assert ctl_json("bound", *fixed, "--n", needed - 1)["tail"] > 0.05


@pytest.mark.parametrize("formula, k, expected", [
    ("forall X: sm(X)", 1, 2 / 3), ("∀X: sm(X)", 2, 1 / 3), ("exists X, Y: fr(X, Y)", 2, 1 / 3),
    ("forall X, Y: fr(X, Y) and sm(X) -> sm(Y)", 2, 2 / 3),
    ("exists X, Y: X != Y & (sm(X) <-> ~sm(Y))", 2, 2 / 3), ("sm(alice) or sm(bob)", 1, 1 / 3)])
def test_example_3(tmp_path, formula, k, expected):
    (tmp_path / "f.pl").write_text("fr(alice, bob). sm(alice). sm(eve).")
    result = ctl_json("fragments", tmp_path / "f.pl", "--formula", formula, "--k", k)
    assert result["exact"] and result["probability"] == pytest.approx(expected)


def test_too_many_fragments_are_sampled_with_a_stated_error(tmp_path):
    (tmp_path / "f.pl").write_text("".join(
        f"{kind}(p{i})." for i, kind in zip(range(1000), itertools.cycle(["sm", "a", "b", "c"]))))
    result = ctl_json("fragments", tmp_path / "f.pl", "--formula", "exists X: sm(X)", "--k", 4)
    assert not result["exact"] and result["error"] < 0.01
    assert result["probability"] == pytest.approx(1 - math.comb(750, 4) / math.comb(1000, 4),
                                                  abs=result["error"])
    refusal = ctl("fragments", tmp_path / "f.pl", "--formula", "sm(X)", "--k", 1, "--json",
                  status=1)
    assert "not closed" in json.loads(refusal.stdout)["error"]["message"]
