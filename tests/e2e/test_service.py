"""What the report, the status, the metrics and the events say of the model in service."""
import html
import random
import re
import shlex

import pytest

from harness import LOOSE, ctl, ctl_json, settings, toy, write_jsonl


def gate(chance, count):
    for _ in range(count):
        data = {"kg": round(chance.uniform(2000, 28000)), "seal": chance.choice(["a"] * 9 + ["b"]),
                "spare": chance.random()}
        yield {"label": chance.random() < (0.9 if data["kg"] > 25000 or data["seal"] == "b"
                                           else 0.01), "data": data}


def score_all(daemon, rows):
    with daemon.client() as client:
        assert all(reply["ok"] for reply in client.pipeline(
            [{"op": "score", "data": data} for data in rows]))


def faults(reply):
    return {fault["field"]: fault["fault"] for fault in reply["faults"] if fault["used"]}


def page_text(daemon, *options):
    page = daemon.ctl("report", "--html", *options).stdout
    return html.unescape(re.sub("<[^>]*>", "", page[page.index("<main>"):]))


def test_a_broken_feed_is_named_everywhere_without_labels_until_it_is_mended(make_daemon):
    chance = random.Random(1)
    daemon = make_daemon(*LOOSE, "--http", "127.0.0.1:0")
    daemon.teach(list(gate(chance, 3000)))
    assert daemon.call("report")["service"] == "none"
    daemon.call("approve", by="a")
    daemon.stop()
    daemon.start()

    def send(change, count=1000):
        score_all(daemon, [change(s["data"]) for s in gate(chance, count)])

    def without(key):
        return lambda data: {k: v for k, v in data.items() if k != key}

    send(without("spare"))
    assert daemon.ctl("report", "--check").stdout.startswith("IN SERVICE")
    assert "Nothing needs doing" in daemon.call("report")["advice"][0]
    for field, fault, change in [
            ("kg", "vanished", lambda d: {**without("kg")(d), "weight": d["kg"]}),
            ("kg", "frozen", lambda d: {**d, "kg": 26000}),
            ("kg", "out_of_range", lambda d: {**d, "kg": d["kg"] * 2.2}),
            ("kg", "out_of_range", lambda d: {**d, "kg": d["kg"] / 1000}),
            ("kg", "now_categories", lambda d: {**d, "kg": f"{d['kg']} kg"}),
            ("seal", "frozen", lambda d: {**d, "seal": "a"}),
            ("seal", "out_of_range", lambda d: {**d, "seal": d["seal"].upper()}),
            ("seal", "now_numbers", lambda d: {**d, "seal": int(d["seal"] == "b")})]:
        with daemon.client() as listener:
            listener.call("subscribe", topics=["service"])
            send(change)
            while field not in faults(event := listener.reply()):
                pass
        report = daemon.call("report")
        for reply in event, report, daemon.call("status"):
            assert (reply["service"], faults(reply)) == ("attention", {field: fault})
            assert field in reply["service_reasons"][0]
        assert report["verdict"] == "ready" and "Nothing needs" not in str(report["advice"])
        top = daemon.ctl("report", "--check", status=1).stdout.splitlines()
        assert top[0].startswith("ATTENTION") and field in top[1]
        assert re.match(f"\\s*⚠.*\\s*The field {field} ", page_text(daemon))
        assert f"The field {field} " in daemon.ctl("status").stdout
        metrics = daemon.http("GET", "/metrics")[1]
        assert 'blpd_service_attention{detector="default"} 1' in metrics
        assert f'field="{field}",fault="{fault}"' in metrics
        send(lambda d: {**d, "kg": str(d["kg"])})  # a number in quotes is still a number
        assert daemon.call("status")["service"] == "ok"


def test_a_storm_and_a_silence_show_though_each_field_looks_sound(make_daemon):
    chance = random.Random(2)
    daemon = make_daemon(*LOOSE)
    daemon.teach([{"label": (a > 0.5) == (b > 0.9), "data": {"a": a, "b": b}}
                  for a, b in ((chance.random() ** 8, chance.random() ** 0.02)
                               for _ in range(4000))])
    pool = [{"a": chance.random() ** 8, "b": chance.random() ** 0.02} for _ in range(8000)]
    pool = [((d["a"] > 0.5) == (d["b"] > 0.9), d) for d in pool]
    for word, wanted in ("storm", True), ("silence", False):  # of the live tables
        score_all(daemon, [data for alarm, data in pool if alarm == wanted][:600])
        status = daemon.call("status")
        assert status["service"] == "attention" and word in status["service_reasons"][-1]
        score_all(daemon, [data for _, data in pool[:1500]])
        assert daemon.call("status")["service"] == "none"


def voyages(chance, count, lost=None):
    for _ in range(count):
        sender = chance.randrange(60)
        crew = [{"cleared": chance.random() > 0.04, "age": chance.randrange(20, 60)}
                for _ in range(3)]
        risky = sender < 6 or not all(member["cleared"] for member in crew)
        data = {"sender": {"id": f"s{sender}"}, "vessel": {"crew": crew}}
        if lost == "sender":
            del data["sender"]
        for member in crew if lost == "vessel.crew.cleared" else []:
            del member["cleared"]
        yield {"label": chance.random() < (0.9 if risky else 0.02), "data": data}


@pytest.mark.parametrize("lost", ["vessel.crew.cleared", "sender"])
def test_a_counted_field_or_an_entity_that_is_lost_is_a_used_field(make_daemon, lost):
    chance = random.Random(3)
    daemon = make_daemon(*LOOSE)
    daemon.teach(list(voyages(chance, 1500)))
    daemon.call("approve", by="a", force=True)
    score_all(daemon, [s["data"] for s in voyages(chance, 500)])
    assert daemon.call("status")["faults"] == []
    score_all(daemon, [s["data"] for s in voyages(chance, 300, lost)])
    assert faults(daemon.call("status")) == {lost: "vanished"}

    daemon.stop()
    daemon.start().teach(list(voyages(chance, 500, lost)))
    for _ in "the approved model", "the live program":
        report = daemon.call("report")
        assert (report["service"], faults(report)) == ("attention", {lost: "vanished"})
        assert not report["faults"][0]["scored"]
        if report["approved"]:
            daemon.call("rollback", by="a")


def test_the_fields_of_a_measure_are_watched(make_daemon, tmp_path):
    (tmp_path / "s.blp").write_text(
        "target t/1. combine t/1 log_odds. t(S) { 0.1 }.\n"
        "t(S) | @ratio(declared, weighed) { < 0.8 : 0.95 \n _ : 0.01 }.")
    chance = random.Random(4)
    rows = [{"weighed": (kg := chance.uniform(1, 9)), "declared": kg * chance.uniform(0.77, 1.1)}
            for _ in range(1800)]
    daemon = make_daemon(*settings(f"learner.start={tmp_path}/s.blp"))
    daemon.teach([{"label": d["declared"] < 0.8 * d["weighed"], "data": d} for d in rows[:1500]])
    assert "@ratio" in daemon.program()
    score_all(daemon, [{**data, "declared": 4} for data in rows[1500:]])
    assert faults(daemon.call("status")) == {"declared": "frozen"}


def test_a_failing_model_in_service_comes_before_a_ready_candidate_and_keeps_its_record(
        make_daemon):
    daemon = make_daemon(*LOOSE)
    daemon.teach(toy(2000))
    first = daemon.call("approve", by="a")["model"]
    daemon.call("approve", by="a")
    daemon.teach([{"label": s["label"], "data": {"x0": not s["data"]["x0"], "y": s["data"]["x0"]}}
                  for s in toy(5000, seed=2)])
    report = daemon.call("report")
    assert (report["verdict"], report["service"]) == ("ready", "attention")
    assert [clause["columns"] for clause in report["approved_program"]["clauses"]] == [["x0"]]
    assert re.match(f"ATTENTION: model {first} .*over its limit.*x0\\(S\\).*The candidate",
                    daemon.ctl("report", "--check", status=1).stdout, re.S)
    assert re.match("\\s*⚠.*over its limit.*What the approved model says.*By x0.*The candidate: ✓",
                    page_text(daemon), re.S)

    record = report["approved"]
    assert record["stale"] and record["false_rate"]["lower"] > 0.3
    assert daemon.call("rollback", by="a")["model"] == first
    assert daemon.call("report")["approved"] == record
    daemon.call("approve", by="a")
    assert daemon.call("report")["service"] == "ok"
    daemon.stop()
    daemon.start().call("rollback", by="a")
    assert daemon.call("report")["approved"] == record
    daemon.call("approve", by="a", model=first, force=True)
    again = daemon.call("report")
    assert again["approved"] == {**record, "age": 0, "stale": False}
    assert again["service"] == "attention"
    assert [approval["verdict"] for approval in again["approvals"]] == [
        "ready", "ready", "not_ready", "ready", "not_ready", "not_ready"]


def test_a_burst_of_errors_is_not_dropped_after_a_few_clean_rows(make_daemon):
    def rows(count, wrong=False):
        return [{"label": n % 2 == 0 and not wrong, "data": {"x": n % 2 == 0 or wrong}}
                for n in chance.choices([0, 1], k=count)]

    chance = random.Random(5)
    daemon = make_daemon(*settings("maintenance.examples=500", "maintenance.factor=1"))
    daemon.teach(rows(1100))
    daemon.call("approve", by="a")
    daemon.teach(rows(60, wrong=True))
    for count in 72, 128, 200:
        daemon.teach(rows(count))
        report = daemon.call("report")
        assert report["approved"]["false_rate"]["errors"] == 60
        assert (report["service"], report["verdict"]) == ("attention", "not_ready")
    for _ in range(4):  # nor does a new candidate start with a clean slate
        daemon.teach(rows(250))
        assert daemon.call("report")["verdict"] == "not_ready"


@pytest.mark.parametrize("name", ["safety", "north gate's", "default"])
def test_the_command_on_the_page_works_for_any_detector(make_daemon, name):
    daemon = make_daemon(*LOOSE, "--set", f"detectors=first,{name}")
    daemon.teach(toy(2000), detector=name)
    command = re.search("blpctl (approve .* WHY)", page_text(daemon, "--detector", name))[1]
    daemon.ctl(*shlex.split(command))
    assert daemon.call("status", detector=name)["status"] == "approved"


def test_the_highest_and_lowest_chance_are_those_of_the_whole_table(make_daemon, tmp_path):
    rows = "\n".join(f"c{n}, _ : {0.2 + n / 100}" for n in range(20))
    (tmp_path / "s.blp").write_text(
        "target t/1. combine t/1 log_odds. input code/1. input kg/1. pinned t(S) { 0.1 }.\n"
        f"pinned t(S) | code(S), kg(S) {{ {rows}\n top, _ : 0.9\n _, > 5 : 0.01 }}.\n"
        "pinned t(S) | kg(S) { > 9 : 0.3\n > 5 : 0.2 }.")
    text = page_text(make_daemon(*settings(f"learner.start={tmp_path}/s.blp")))
    assert ("highest when code is top, and lowest when kg is over 5 and no earlier row applies."
            in text)
    assert "highest when it is over 9, and lowest when no other row applies." in text


def test_the_base_rate_is_the_share_of_anomalies(tmp_path):
    chance = random.Random(6)
    rows = [{"speed": chance.random(), "dark": chance.random() < 0.004} for _ in range(6000)]
    rows = [{"label": (d["dark"] or d["speed"] > 0.995) and chance.random() < 0.95, "data": d}
            for d in rows]
    result = ctl_json("replay", write_jsonl(tmp_path / "a.jsonl", rows))
    assert result["fields"] == ["dark", "speed"]
    program = result["report"]["program"]
    learned = [row["label"] for row in rows[:program["frozen_at"]]]
    assert program["base_rate"] == pytest.approx(sum(learned) / len(learned), rel=0.2)


def test_measures_that_have_gained_nothing_are_not_listed_as_unproven(tmp_path):
    path = tmp_path / "port.jsonl"
    path.write_text(ctl("simulate", "port", "--rows", 3000).stdout)
    unproven = ctl_json("replay", path)["report"]["unproven"]
    assert all(field["progress"] > 0 for field in unproven if field["field"].startswith("@"))


def test_a_slow_field_is_listed_as_unproven_while_the_scores_only_follow_the_labels(daemon):
    chance = random.Random(7)
    daemon.teach([{"label": (hot := n % 600 >= 400),
                   "data": {"heat": 5 * hot + chance.gauss(0, 1), "dice": chance.random()}}
                  for n in range(900)])
    report = daemon.call("report")
    assert [(f["field"], f["needs"]) for f in report["unproven"]] == [("heat", "changes")]
    assert 0 <= report["unproven"][0]["progress"] < 1
    assert "only follow the latest labels" in report["advice"][0]
    assert "admission" not in str(report["advice"])
    assert re.search("Not yet proven .*heat waits for more times", daemon.ctl("report").stdout)
    assert re.search("It waits for\\s*heat.*more times", page_text(daemon))
