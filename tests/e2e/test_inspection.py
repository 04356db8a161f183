"""Labels that only follow inspections, the alarm budget, and the decision log."""
import csv
import io
import random

import pytest

from harness import LOOSE, toy


def world(chance, count, prefix):
    """P(x | anomaly) = 0.7 and P(x | normal) = 0.1, so an alarm on x misses 0.3."""
    for row in range(count):
        label = chance.random() < 0.3
        yield {"id": f"{prefix}{row}", "label": label,
               "data": {"x": chance.random() < (0.7 if label else 0.1)}}


def inspect(daemon, situations, is_inspected):
    """Scores each situation, and labels those that `is_inspected` picks by their reply."""
    situations = list(situations)
    with daemon.client() as client:
        replies = client.pipeline([{"op": "score", "id": s["id"], "data": s["data"]}
                                   for s in situations])
        client.pipeline([{"op": "label", "id": s["id"], "label": s["label"]}
                         for s, reply in zip(situations, replies) if is_inspected(s, reply)])
        client.call("sync")
    return replies


def trained(make_daemon, chance, *settings):
    daemon = make_daemon("--set", "alarms.max_missed_rate=0.5", "--set",
                         "alarms.max_false_rate=0.2",
                         "--set", "maintenance.examples=200", *settings)
    daemon.teach(list(world(chance, 600, "old")))
    return daemon


def test_with_alarms_and_an_audit_the_bounds_cover_the_true_missed_rate(make_daemon):
    chance = random.Random(1)
    daemon = trained(make_daemon, chance, "--set", "alarms.audit_share=0.05",
                     "--set", "alarms.audit_seed=1")
    # An older model is measured from its approval on, and so on inspected items alone.
    daemon.call("approve", by="a", force=True, model=daemon.call("report")["candidate"] - 1)
    quiet = audited = 0
    for week in range(6):
        # Some missed anomalies come to light by themselves, which must not count.
        replies = inspect(daemon, world(chance, 4000, f"w{week}-"),
                          lambda s, r: r["alarm"] or r["audit"]
                          or (s["label"] and s["id"][-1] == "7"))
        quiet += sum(not reply["alarm"] for reply in replies)
        audited += sum(reply["audit"] for reply in replies)
        report = daemon.call("report")
        for model in report, report["approved"]:
            assert model["missed_rate"]["lower"] < 0.3 < model["missed_rate"]["upper"]
            assert model["false_rate"]["lower"] < 0.1 < model["false_rate"]["upper"]
    missed = report["approved"]["missed_rate"]
    assert missed["upper"] - missed["lower"] < 0.2 and report["verdict"] == "ready"
    assert audited / quiet == pytest.approx(0.05, abs=0.005)
    assert report["load"]["days"][-1]["audits"] > 0
    for decision in daemon.call("history", limit=200)["decisions"]:
        assert decision["selection_probability"] == (1 if decision["alarm"] else 0.05)


@pytest.mark.parametrize("audit_share, remedy",
                         [(0, "alarms.audit_share"), (0.2, "marked for audit")])
def test_when_only_alarms_get_labels_the_missed_rate_is_unknown(make_daemon, audit_share, remedy):
    chance = random.Random(2)
    daemon = trained(make_daemon, chance, "--set", f"alarms.audit_share={audit_share}")
    for week in range(4):
        replies = inspect(daemon, world(chance, 1000, f"w{week}-"), lambda s, r: r["alarm"])
        daemon.stop()
        report = daemon.start().call("report")
        check = report["checks"][5]
        assert (check["name"], check["result"]) == ("missed_rate", "unknown")
        assert "only alarms" in check["detail"] and remedy in check["detail"]
        assert report["missed_rate"]["estimate"] is None and report["verdict"] == "not_ready"
    assert sum(reply["alarm"] for reply in replies) == pytest.approx(280, abs=50)

    for week in range(4, 8):
        inspect(daemon, world(chance, 1000, f"w{week}-"), lambda s, r: True)
    assert daemon.call("report")["missed_rate"]["estimate"] == pytest.approx(0.3, abs=0.12)


def test_labels_on_a_random_part_are_trusted_and_the_rest_is_not_normal(make_daemon):
    chance = random.Random(3)
    daemon = trained(make_daemon, chance)
    inspect(daemon, world(chance, 5000, "w"), lambda s, r: s["id"][-1] in "012")
    assert daemon.call("status")["examples"] == 600 + 1500
    assert daemon.call("report")["verdict"] == "ready"


def test_corrections_and_withdrawals_reach_the_rates(make_daemon):
    daemon = make_daemon(*LOOSE)
    daemon.teach(toy(1010))

    def counts():
        daemon.call("sync")
        report = daemon.call("report")
        return [report[rate][key] for rate in ("false_rate", "missed_rate")
                for key in ("errors", "trials")]

    before = counts()
    daemon.call("learn", id="c1", label=False, data={"x0": True})
    for label, change in (False, [1, 1, 0, 0]), (True, [0, 0, 0, 1]), (None, [0, 0, 0, 0]):
        daemon.call("label", id="c1", label=label)
        assert [now - then for now, then in zip(counts(), before)] == change


@pytest.mark.parametrize("budget", [0.05, 0.2])
def test_the_budget_holds_the_share_of_alarms(make_daemon, budget):
    chance = random.Random(4)
    daemon = make_daemon("--set", f"alarms.budget={budget}")
    rows = [{name: chance.random() < 0.5 for name in "abcde"} for _ in range(16_000)]
    weights = {"a": 0.05, "b": 0.1, "c": 0.15, "d": 0.25, "e": 0.4}
    lessons = [{"data": row, "label": chance.random() < sum(weights[k] for k in row if row[k])}
               for row in rows]
    daemon.teach(lessons[:6000])
    # Each of the 32 kinds of row is 3% of the traffic, and raises an alarm as a whole. So one model
    # may be a kind or two off, and the share is taken over fifty.
    alarms = 0
    with daemon.client() as client:
        for start in range(6000, 16_000, 200):
            alarms += sum(reply["alarm"] for reply in client.pipeline(
                [{"op": "score", "data": row} for row in rows[start:start + 200]]))
            daemon.teach(lessons[start:start + 200])
    assert budget - 0.02 < alarms / 10_000 < budget + 0.01
    assert sum(day["alarms"] for day in daemon.call("report")["load"]["days"]) == alarms


@pytest.mark.parametrize("extra", [{}, {"vessel": {"id": "v1", "flag": "PA"}}])
def test_an_old_decision_keeps_its_input_score_and_reasons(daemon, extra):
    daemon.teach(toy(500))
    data = {"x0": True, **extra}
    explained = daemon.call("score", id="C 17", data=data, explain=True)
    assert "reasons" not in daemon.call("score", id="C 17", data=data)
    daemon.teach([{**s, "label": not s["label"]} for s in toy(2000, seed=2)])
    daemon.stop()
    decisions = daemon.start().call("history", id="C 17")["decisions"]
    assert len(decisions) == 2
    for decision in decisions:
        assert decision["situation"]["data"] == data
        assert all(decision[key] == explained[key] for key in ("p", "model", "threshold", "alarm"))
        assert decision["reasons"] == [pytest.approx(reason) for reason in explained["reasons"]]
    assert "x0('C 17') = true" in daemon.ctl("history", "--id", "C 17").stdout


def test_stored_reasons_spell_awkward_and_missing_values_as_explain_does(daemon):
    chance = random.Random(1)
    rows = [{"Port name": chance.choice(["it's", "Zoë", "not"]), "kg": chance.uniform(-1, 1)}
            for _ in range(1500)]
    daemon.teach([{"data": row, "label": row["Port name"] == "it's" or row["kg"] > 0.6}
                  for row in rows])
    assert daemon.call("model")["fields"] == ["Port name", "kg"]
    for i, data in enumerate([*rows[:10], {"kg": 0.9}, {"Port name": "new", "kg": "text"}, {}]):
        explained = daemon.call("score", id=i, data=data, explain=True)
        daemon.call("score", id=i, data=data)
        stored = daemon.call("history", id=str(i))["decisions"][1]["reasons"]
        assert stored == [pytest.approx(reason) for reason in explained["reasons"]]


def test_a_flood_of_scores_loses_no_decision_and_exports_as_text(daemon):
    ids = ["=cmd|'x'!A1", " +1", '-a",b', "@x", "line\nbreak", *(f"c{i}" for i in range(11_000))]
    with daemon.client() as client:
        replies = client.pipeline([{"op": "score", "id": id, "data": {"note": "x" * 6000}}
                                   for id in ids])
    assert not any("logged" in reply for reply in replies)
    rows = list(csv.DictReader(io.StringIO(daemon.ctl("history", "--csv").stdout)))
    assert [row["id"]
            for row in rows] == ["'=cmd|'x'!A1", "' +1", "'-a\",b", "'@x", "line?break", *ids[5:]]


def test_scoring_an_id_again_is_not_taken_for_a_missing_label(make_daemon):
    chance = random.Random(5)
    daemon = trained(make_daemon, chance)
    situations = list(world(chance, 2000, "w"))
    inspect(daemon, [{**s, "data": {"x": False}} for s in situations], lambda s, r: False)
    inspect(daemon, situations, lambda s, r: True)
    assert daemon.call("report")["verdict"] == "ready"


def test_a_label_that_is_repeated_by_learn_counts_once(daemon):
    situation = {"id": "c", "data": {"vessel": {"id": "v1"}}}
    daemon.call("score", **situation)
    daemon.call("label", id="c", label=True)
    assert daemon.call("learn", **situation, label=True)["duplicate"]
