"""Rules that take several fields at once: learned, written by an expert, and put into words."""
import itertools
import json
import random
import re

import pytest

import compound_worlds as planted
import worlds
from harness import LOOSE, ctl, ctl_json, write_jsonl

ROWS = 2400
HEAD = "target anomalous/1.\ncombine anomalous/1 log_odds.\nanomalous(S) { 0.5 }.\n"


def replay(folder, situations, *arguments):
    result = ctl_json("replay", write_jsonl(folder / "w.jsonl", situations),
                      "--scores", folder / "scores", *arguments)
    return result, [float(p) for p in (folder / "scores").read_text().split()]


def quoted(value):
    return f"'{value}'" if isinstance(value, str) else json.dumps(value)


def facts_of(name, data):
    """As docs/relations.md describes them."""
    for key, value in data.items():
        if not isinstance(value, (dict, list)):
            yield f"{key}({name}) = {quoted(value)}.\n"
            continue
        for place, item in enumerate(value if isinstance(value, list) else [value], 1):
            member = f"{name}_{key}{place}" if isinstance(item, dict) else quoted(item)
            yield f"{key}({name}, {member}).\n"
            if isinstance(value, list):
                yield f"@item({name}, {key}, {place}) = {member}.\n"
            if isinstance(item, dict):
                yield from facts_of(member, item)


def predict(folder, program, cases):
    (folder / "p.blp").write_text(program)
    (folder / "facts").write_text("".join(
        fact for i, data in enumerate(cases) for fact in facts_of(f"c{i}", data)))
    (folder / "ask").write_text("".join(f"anomalous(c{i}).\n" for i in range(len(cases))))
    done = ctl("predict", "p.blp", "--facts", "facts", "--examples", "ask", cwd=folder)
    return [float(p) for p in done.stdout.split()]


LEARNED = [
    ("heavy_toys", planted.heavy_toys(2), r"max .* kind\(Parcels\) = toys, kg\(Parcels\) = X"),
    ("two_heavy", planted.two_heavy_from_china(0), r"count .*'CN', kg\(Parcels\) > 2[456]"),
    ("linked_crew", planted.linked_crew(0), r"rank\(Crew\) = pilot, age\(Crew\)"),
    ("total", planted.total(2), r"sum \{ X : parcels\(S, Parcels\), kg"),
    ("mean", planted.mean(0), r"mean \{ X : parcels\(S, Parcels\), kg"),
    ("numbers", planted.total_of_numbers(2), r"sum \{ X : @item\(S, loads, _\) = X"),
    ("order", planted.order_alone(2), r"@before\(route, ('CN', 'NL'|'NL', 'CN')\)"),
    ("calls", planted.route_of_calls(0), r"@before\('voyage.calls.port', 'CN', 'NL'\)"),
    ("sender", planted.sender_pair(10), r"insured.*\n.*bonded|bonded.*\n.*insured|@same"),
    ("member_pair", planted.member_pair(2), r"@same\(Y, Z\)"),
    ("member_ratio", planted.in_a_member(planted.ratio)(2), r"@ratio\(Y, Z\)"),
    ("nested_ratio", planted.in_objects(planted.ratio)(4),
     r"@ratio\('papers.declared', 'scan.weighed'\)"),
    ("nested_same", planted.in_objects(planted.equal_by_chance)(4), r"@same\('papers.origin'"),
    ("wide_difference", planted.in_a_table(planted.close_difference)(98), r"@difference\(gross"),
    ("wide_same", planted.in_a_table(planted.unequal)(98), r"@same\(loaded, origin\)"),
]


def expected_auc(scores, truth):
    """Over the labels that could have been drawn, which spares a short run their noise."""
    wins = normal = 0
    for _, group in itertools.groupby(sorted(zip(scores, truth)), key=lambda pair: pair[0]):
        chances = [p for _, p in group]
        wins += sum(chances) * (normal + (len(chances) - sum(chances)) / 2)
        normal += len(chances) - sum(chances)
    return wins / normal / sum(truth)


@pytest.mark.parametrize("world, literal", [pytest.param(*case[1:], id=case[0])
                                            for case in LEARNED])
def test_a_planted_rule_is_found_and_its_program_loads_back(tmp_path, world, literal):
    result, _ = replay(tmp_path, worlds.draw(world, ROWS, 1)[1])
    assert re.search(literal, result["program"]), result["program"]
    assert not [field for field in result["fields_ever"] if "junk" in field]

    # The general engine reads the printed program, and new cases as facts.
    truth, situations = worlds.draw(world, 300, 2)
    cases = [{key: value for key, value in situation["data"].items() if "junk" not in key}
             for situation in situations]
    loaded = predict(tmp_path, result["program"], cases)
    assert expected_auc(loaded, truth) >= expected_auc(truth, truth) - 0.02
    # The learner starts from it, and reads them as data. Without labels it learns nothing.
    again = replay(tmp_path, [{"data": data} for data in cases[:50]] + situations[:1],
                   "--set", f"learner.start={tmp_path / 'p.blp'}")[1]
    assert again[:50] == pytest.approx(loaded[:50], rel=1e-9)


@pytest.mark.parametrize("world, causes", [
    (planted.junk_in_lists, {"parcels.kg"}), (planted.junk_in_common, {"parcels"}),
    (planted.junk_in_links, {"kg"})], ids=["lists", "common", "links"])
def test_noise_made_of_lists_and_links_stays_out(tmp_path, world, causes):
    result, _ = replay(tmp_path, worlds.draw(world, 1500, 1)[1])
    assert causes <= set(result["fields"])
    assert not [field for field in result["fields_ever"] if "junk" in field]


def test_a_forbidden_field_is_in_no_test_of_a_member(tmp_path):
    result, _ = replay(tmp_path, worlds.draw(planted.heavy_toys(0), 1000, 1)[1],
                       "--set", "knowledge.forbidden=parcels.kind")
    assert "kg(" in result["program"] and "kind(" not in result["program"]


def test_fit_finds_a_rule_about_members_in_facts(tmp_path):
    situations = worlds.draw(planted.heavy_toys(0), 600, 1)[1]
    (tmp_path / "db").write_text("".join(
        f"parcel(c{i}, p{i}_{j}). kind(p{i}_{j}, {parcel['kind']}). kg(p{i}_{j}, {parcel['kg']}).\n"
        for i, s in enumerate(situations) for j, parcel in enumerate(s["data"]["parcels"])))
    for name, label in [("pos", True), ("neg", False)]:
        (tmp_path / name).write_text("".join(
            f"bad(c{i}).\n" for i, s in enumerate(situations) if s["label"] == label))
    ctl("fit", "--facts", "db", "--pos", "pos", "--neg", "neg", "--out", "m.blp", cwd=tmp_path)
    assert re.search(r"kind\(Parcel, toys\), kg\(Parcel, X\) } {\s+[^}]*3[78]",
                     (tmp_path / "m.blp").read_text())


def test_the_daemon_finds_a_rule_through_restarts_serves_it_and_forgets_it(make_daemon, tmp_path):
    text = json.dumps(worlds.draw(planted.heavy_toys(0), 1001, 3)[1])
    situations = json.loads(text.replace("toys", "zorblatt"))
    daemon = make_daemon(*LOOSE, "--set", "storage.checkpoint_every=70")
    for first, end in [(0, 100), (100, 250), (250, 1000)]:
        daemon.teach(situations[first:end])
        daemon.kill()
        daemon.start()
    result, scores = replay(tmp_path, situations, *daemon.arguments)
    assert daemon.program() == replay(tmp_path, situations[:1000], *daemon.arguments)[0]["program"]
    assert daemon.call("score", data=situations[-1]["data"])["p"] == pytest.approx(
        scores[-1], abs=1e-12)
    assert predict(tmp_path, daemon.program(), [situations[-1]["data"]]) == pytest.approx(
        scores[-1:], abs=1e-9)
    assert result["fields"] == ["parcels.kg", "parcels.kind"]
    cause = daemon.call("report")["alarm_summary"]["causes"][0]["sentence"]
    assert re.search(r"the highest kg of parcels with kind = zorblatt is over 3[78]", cause), cause
    daemon.call("forget", entity="zorblatt")
    assert "zorblatt" not in daemon.program()
    assert not [path for path in daemon.folder.glob("blpd.db*") if b"zorblatt" in path.read_bytes()]


CASE = {"declared": 30, "origin": "CN", "route": ["CN", "SG", "CN", "NL"], "loads": [5, 5, 2],
        "scan": {"kg": 40, "port": "CN"},
        "legs": [{"port": "SG"}, {"port": "AE"}],
        "parcels": [{"kind": "toys", "kg": 0.1, "listed": 0.1, "maker": {"land": "CN"}},
                    {"kind": "toys", "kg": 0.1, "listed": 0.4}, {"kind": "food", "kg": 0.4}]}
PARCEL = "parcels(S, P), kg(P) = X"
WRITTEN = [
    (f"sum {{ X : {PARCEL} }}", "0.6", "the total kg of parcels is 0.6"),
    (f"mean {{ X : {PARCEL} }}", "0.2", "the mean kg of parcels is 0.2"),
    (f"sum {{ X : {PARCEL}, kind(P) = glass }}", "0",
     "the total kg of parcels with kind = glass is 0"),
    (f"mean {{ X : {PARCEL}, kind(P) = glass }}", "?",
     "the mean kg of parcels with kind = glass is unknown"),
    ("sum { X : @item(S, loads, _) = X }", "12", "the total loads is 12"),
    ("count { P : parcels(S, P), kind(P) = toys, kg(P) <= 0.2, maker(P, M), land(M) = 'CN' }", "1",
     "the number of parcels with kind = toys and kg at most 0.2 and maker.land = 'CN' is 1"),
    ("max { X : parcels(S, P), listed(P) = Y, kg(P) = Z, @ratio(Y, Z) = X }", "4",
     "the highest listed / kg of parcels is 4"),
    ("count { P : parcels(S, P), listed(P) = Y, kg(P) = Z, @same(Y, Z) = false }", "1",
     "the number of parcels with listed different from kg is 1"),
    (f"the {{ R : sum {{ X : {PARCEL} }} = T, @ratio(declared, T) = R }}", "50", None),
    ("@difference(declared, 'scan.kg')", "-10", "declared - scan.kg is -10"),
    ("@product('scan.kg', declared)", "1200", "scan.kg * declared is 1200"),
    ("@ratio(declared, 'parcels.kg')", "?", "declared / parcels.kg is unknown"),
    ("@same(origin, 'scan.port')", "true", "origin is the same as scan.port"),
    ("@pair(origin, 'scan.port')", "'CN & CN'", "origin & scan.port is 'CN & CN'"),
    ("@before(route, 'SG', 'CN')", "true", "'SG' is before 'CN' in route"),
    ("@before(route, 'NL', 'CN')", "false", "'NL' is not before 'CN' in route"),
    ("@before('legs.port', 'AE', 'SG')", "false", "'AE' is not before 'SG' in legs.port"),
    ("@before(stops, 'AE', 'SG')", "?", "'AE' is not known to be before 'SG' in stops"),
]


def test_what_an_expert_writes_has_one_value_from_data_and_from_facts(make_daemon, tmp_path):
    """Each program gives 0.9 only if its literal has the value worked out by hand."""
    programs = [HEAD + f"pinned anomalous(S) | {literal} {{ {value} : 0.9  _ : 0.1 }}.\n"
                for literal, value, _ in WRITTEN]
    for program in programs:
        assert predict(tmp_path, program, [{}, CASE])[1] == pytest.approx(0.9), program
    daemon = make_daemon()
    for program, (_, _, words) in zip(programs, WRITTEN):
        (tmp_path / "start.blp").write_text(program)
        daemon.kill()
        daemon.arguments = ["--set", f"learner.start={tmp_path / 'start.blp'}"]
        daemon.start()
        score = daemon.call("score", data=CASE, explain=True)
        assert score["p"] == pytest.approx(0.9) and "warnings" not in score, program
        assert words is None or score["summary"] == f"Raised because {words}."


RATIO = HEAD + "anomalous(S) | @ratio(declared, 'scan.kg') { < 0.8 : 0.6  _ : 0.4 }.\n"


def test_query_takes_each_clause_s_measure_from_the_facts_of_its_own_subject(tmp_path):
    (tmp_path / "p.blp").write_text(RATIO)
    (tmp_path / "f").write_text("declared(a) = 7. declared(b) = 9. scan(a, s). scan(b, s).\n"
                                "kg(s) = 10.")
    answers = [ctl_json("query", "--program", "p.blp", "--facts", "f", "--atom",
                        f"anomalous({name})", cwd=tmp_path)["posterior"]["true"]
               for name in "ab"]
    assert answers == pytest.approx([0.6, 0.4])


def test_estimate_fits_the_table_of_a_measure(tmp_path):
    chance = random.Random(1)
    cases = [{"data": {"declared": declared, "scan": {"kg": 10}},
              "label": chance.random() < (0.9 if declared < 8 else 0.2)}
             for declared in chance.choices(range(5, 12), k=200)]
    (tmp_path / "p.blp").write_text(RATIO.replace("combine", "%").replace("anomalous(S) {", "%"))
    ctl("estimate", write_jsonl(tmp_path / "c.jsonl", cases), "--program", "p.blp",
        "--out", "q.blp", cwd=tmp_path)
    low = [case["label"] for case in cases if case["data"]["declared"] < 8]
    fitted = re.search(r"< 0.8 +: ([\d.]+)", (tmp_path / "q.blp").read_text())[1]
    assert float(fitted) == pytest.approx(sum(low) / len(low), abs=1e-3)


def test_a_measure_reads_lasting_facts(make_daemon, tmp_path):
    (tmp_path / "p.blp").write_text(RATIO)
    daemon = make_daemon("--set", f"learner.start={tmp_path / 'p.blp'}")
    daemon.call("assert", facts=["scan(c1, s)", "kg(s) = 10"])
    daemon.call("sync")
    assert [daemon.call("score", id=name, data={"declared": 7})["p"]
            for name in ("c1", "c2")] == pytest.approx([0.6, 0.4])


@pytest.mark.parametrize("literal, complaint", [
    ("@ratoi(a, b)", "the nearest is @ratio"),
    ("@before(route, 'CN')", "it takes a field, then a value, then a value"),
    ("@ratio(a, Y)", "binds the variable Y"),
    ("sum { X, Y : p(S, X, Y) }", "only count takes several variables")])
def test_a_misused_measure_is_refused_with_its_place(tmp_path, literal, complaint):
    (tmp_path / "p.blp").write_text(HEAD + f"anomalous(S) | {literal} {{ _ : 0.5 }}.")
    done = ctl("query", "--program", "p.blp", "--atom", "anomalous(a)", cwd=tmp_path, status=1)
    assert "p.blp:4:" in done.stderr and complaint in done.stderr
