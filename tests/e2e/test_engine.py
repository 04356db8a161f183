"""Queries, against brute force, published answers and closed forms."""
import collections
import itertools
import json
import math
import random
import re

import pytest

import oracle
from harness import DATA, ROOT, ctl, ctl_json, needs_data, write_jsonl

EXAMPLES = ROOT / "docs/examples"


def posterior(program, atom, *evidence):
    options = [word for item in evidence for word in ("--evidence", item)]
    return ctl_json("query", "--program", program, "--atom", atom, *options)["posterior"]


@pytest.fixture
def program(tmp_path):
    def write(text, name="p.blp"):
        (tmp_path / name).write_text(text)
        return tmp_path / name
    return write


@needs_data
@pytest.mark.parametrize("name", ["asia", "alarm", "child", "insurance"])
def test_the_public_networks(name):
    cases = (DATA / f"networks/{name}.queries.jsonl").read_text().splitlines()
    assert len(cases) == 25
    for case in map(json.loads, cases):
        evidence = [f"{key}={value}" for key, value in case["evidence"].items()]
        answer = posterior(DATA / f"networks/{name}.bif", case["query"], *evidence)
        assert answer == pytest.approx(case["posterior"], abs=1e-6)


@pytest.mark.parametrize("rules", list(itertools.product(oracle.RULES, repeat=2)), ids="-".join)
def test_random_programs_agree_with_brute_force(program, rules):
    chance = random.Random(str(rules))
    for _ in range(6):
        world = oracle.World(chance, [chance.choice(oracle.RULES), *rules])
        query, *others = chance.sample(world.atoms(), 1 + chance.randrange(2, 7))
        evidence = {(p, x): chance.randrange(world.sizes[p]) for p, x in others}
        answer = posterior(program(world.text()), "p%d(e%d)" % query,
                           *(f"p{p}(e{x})=v{v}" for (p, x), v in evidence.items()))
        assert list(answer.values()) == pytest.approx(world.posterior(query, evidence), abs=1e-9)


def test_a_cycle_through_a_ground_clause_that_does_not_exist_is_none(program):
    path = program("""
        town(x). town(y). town(z). town(w). combine route/2 noisy_or.
        road(x, y) { 0.9 }. road(y, z) { 0.5 }. road(x, z) { 0.2 }.
        road(x, w) { 0.7 }. road(w, w) { 0.7 }.  % a loop that leads nowhere
        route(A, B) | road(A, B) { true : 1  _ : 0 }.
        route(A, B) | town(C), road(A, C), route(C, B) { true, true : 1  _, _ : 0 }.
    """)
    assert posterior(path, "route(x, z)")["true"] == pytest.approx(1 - 0.8 * (1 - 0.9 * 0.5))
    assert "cyclic" in ctl("query", "--program", path, "--atom", "route(x, w)", status=1).stderr


def test_tangled_programs_agree_with_brute_force(program):
    chance = random.Random(1)
    seen = collections.Counter()
    for _ in range(150):
        tangle = oracle.Tangle(chance)
        expected = tangle.answer()
        path = program(tangle.text())
        if isinstance(expected, str):
            assert expected in ctl("query", "--program", path, "--atom", "a(0)", status=1).stderr
        else:
            assert posterior(path, "a(0)")["true"] == pytest.approx(expected), tangle.text()
        seen[expected if isinstance(expected, str) else tangle.is_cyclic(tangle.clauses)] += 1
    assert len(seen) == 4 and min(seen.values()) >= 10, seen


def star(rule, neighbours):
    return (f"combine alarm/0 {rule}. burglary(Y) {{ 0.01 }}.\n"
            "alarm | near(Y), burglary(Y) { true : 0.5  false : 0.001 }.\n"
            + "".join(f"near(n{i}).\n" for i in range(neighbours)))


@pytest.mark.parametrize("rule, expected", [
    ("noisy_or", 1 - (1 - 0.01 * 0.5 - 0.99 * 0.001) ** 500),
    ("max", 0.5 - 0.499 * 0.99 ** 500),
    ("average", 0.01 * 0.5 + 0.99 * 0.001)])
def test_500_hidden_parents_are_decomposed(program, rule, expected):
    assert posterior(program(star(rule, 500)), "alarm")["true"] == pytest.approx(expected, abs=1e-9)


def test_5000_observations_do_not_underflow(program):
    text = "cause { 0.3 }. sign(X) | cause { true : 0.9  false : 0.1 }.\n" + "".join(
        f"sign({i}) = {'true' if i <= 2500 else 'false'}.\n" for i in range(5001))
    assert posterior(program(text), "cause")["true"] == pytest.approx(0.27 / 0.34, abs=1e-9)


def test_long_chains_of_rules_and_of_random_variables(program):
    path = program("on(0) { 1 }. on(T) | next(S, T), on(S) { true : 0.9999  false : 0 }.\n"
                   "before(A, B) :- next(A, B). before(A, C) :- next(A, B), before(B, C).\n"
                   + "".join(f"next({i}, {i + 1}).\n" for i in range(5000)))
    assert posterior(path, "on(5000)")["true"] == pytest.approx(0.9999 ** 5000)
    assert posterior(path, "before(0, 5000)")["true"] == 1
    assert posterior(path, "before(7, 3)")["true"] == 0


def test_logic_comparisons_aggregates_and_names(program):
    path = program("""
        kg(a) = 5. kg('Å b') = 12. kg(c) = 12. in(a, box). in('Å b', box). in(c, box).
        heavy(X) :- kg(X) = W, 10 < W.
        crowded(B) :- in(_, B), N = count { X : in(X, B), heavy(X), a != X }, N = 2.
        light(B) :- in(_, B), min { W : in(X, B), kg(X) = W } < 5.
        seed(a) { 0.5 }. seed(c) { 0.5 }. combine grows/0 noisy_or.
        grows | seed(X) { true : 1  false : 0 }.
    """)
    assert posterior(path, "heavy('Å b')")["true"] == 1
    assert posterior(path, "crowded(box)")["true"] == 1
    assert posterior(path, "light(box)")["true"] == 0
    assert posterior(path, "kg(a)") == {"5": 1}
    assert posterior(path, "grows")["true"] == pytest.approx(0.75)


@pytest.mark.parametrize("text, atom, evidence, cause", [
    ("a { 0.5 }.\nb | a { true 0.5 }.", "b", [], "p.blp:2:14: expected ',' or ':', found '0.5'"),
    ("a('x) { 0.5 }.", "a", [], "p.blp:1:3: expected a name or a number, found a quote"),
    ("domain a/0 = {x, y}.\na {\n0.5, 0.6 }.", "a", [], "p.blp:3:1: this row of a sums to 1.1"),
    ("a { 0.5 }. b | a { ture : 1  false : 0 }.", "b", [], "ture is not a value of a"),
    ("a { 0.5 }. b | a { true : 1 }.", "b", [], "no row for (false)"),
    ("b(S) | kg(S) { > 5 : 1 }.", "b(x)", [], "declared as an input"),
    ("p(X) :- not q(X).", "p(a)", [], "p.blp:1:1: this rule for p is unsafe"),
    ("a(X) { 0.5 }. b | a(Y) { _ : 1 }.", "b", [], "binds the variable Y"),
    ("q(a). p(X) :- q(X), not p(X).", "p(a)", [], "not stratified"),
    ("f(a, b). f(b, a). combine s/1 max. s(b) { 0.1 }. s(X) | f(X, Y), s(Y) { _ : 0.5 }.", "s(a)",
     [], "cyclic: s(a) depends on s(b) depends on s(a)"),
    ("f(a, b). f(b, a). s(X) | f(X, Y), s(Y) { _ : 0.5 }.", "s(a)", [],
     "no clause applies to s(a)"),
    ("a { 0.5 }. a { 0.2 }.", "a", [], "needs a 'combine' line"),
    ("a(X) | q(X) { 0.5 }.", "a(b)", [], "no clause applies to a(b)"),
    ("a { 1 }. b | a { true : 1  false : 0 }. c { 0.5 }.", "c", ["b=false"],
     "impossible: given the rest of it, b = false"),
    ("a { 0.5 }. c { 0.5 }.", "c", ["a=maybe"], "a = maybe is outside its domain {false, true}"),
    ("alarm { 0.5 }.", "alarm", ["alram=true"], "nearest name is alarm"),
    (star("log_odds", 60), "alarm", [], "(limits.inference_cells), at alarm"),
    ("a | n(X), n(Y), n(Z), n(W), X < W { 0.5 }." + "".join(f"n({i})." for i in range(99)), "a", [],
     "(limits.grounding_steps), at a"),
], ids=lambda value: str(value)[:20])
def test_errors_name_the_culprit(program, text, atom, evidence, cause):
    options = [word for item in evidence for word in ("--evidence", item)]
    assert cause in ctl("query", "--program", program(text), "--atom", atom, *options,
                        status=1).stderr


def test_bif_tables_defaults_and_errors(program):
    text = """network n { } // a comment
        variable A { type discrete [ 2 ] { <5, 5+ }; property x = 1; }
        variable B { type discrete [ 2 ] { y, n }; }
        variable C { type discrete [ 2 ] { y, n }; }
        probability ( A ) { table 0.25, 0.75; }
        probability ( B | A ) { table 0.9, 0.2, 0.1, 0.8; }
        probability ( C | B ) { default 0.5, 0.5; (y) 1, 0; }"""
    assert posterior(program(text, "n.bif"), "C", "A=<5")["y"] == pytest.approx(0.95)
    broken = program(text.replace("( C | B )", "( C | D )"), "n.bif")
    assert "n.bif:7:27: expected a variable" in ctl("query", "--program", broken, "--atom", "C",
                                                    status=1).stderr


def test_the_worked_examples():
    blood = EXAMPLES / "bloodtype.blp"
    assert posterior(blood, "bloodtype(child)") == pytest.approx(  # Hardy and Weinberg
        {"a": 0.45, "b": 0.13, "ab": 0.06, "o": 0.36})
    assert posterior(blood, "bloodtype(mum)", "bloodtype(granny)=ab", "bloodtype(grandpa)=o") == (
        pytest.approx({"a": 0.5, "b": 0.5, "ab": 0, "o": 0}))

    def calls(burglary):
        quiet = 0.999 * (1 - 0.002 * 0.29) * (0.06 if burglary else 1)
        return (1 - quiet) * 0.8 ** 2 + quiet * 0.03 ** 2

    answer = posterior(EXAMPLES / "burglary.blp", "burglary(home)", "calls(north)", "calls(south)")
    assert answer["true"] == pytest.approx(1 / (1 + 999 * calls(False) / calls(True)))


PLANTED = """combine effect/1 {rule}.
    cause(X) {{ {0} }}.
    effect(X) {{ {1} }}.
    effect(X) | near(X, Y), cause(Y) {{ true : {2}  false : {3} }}.
    sign(X) | effect(X) {{ true : {4}  false : {5} }}."""


@pytest.mark.parametrize("rule", oracle.RULES)
def test_em_recovers_planted_tables_with_30_percent_hidden(program, tmp_path, rule):
    planted = [0.4, 0.1, 0.7, 0.25, 0.85, 0.2]
    chance = random.Random(rule)
    cases = []
    for _ in range(40):
        facts = []
        for x in range(150):
            causes = [chance.random() < planted[0] for _ in range(x % 3)]
            rows = [[1 - p, p] for p in (planted[2 if cause else 3] for cause in causes)]
            effect = chance.random() < oracle.combine(rule, [0.9, 0.1], rows)[1]
            values = {f"effect({x})": effect,
                      f"sign({x})": chance.random() < planted[4 if effect else 5],
                      **{f"cause(c{x}_{i})": cause for i, cause in enumerate(causes)}}
            facts += [f"near({x}, c{x}_{i})" for i in range(len(causes))]
            facts += [f"{atom} = {json.dumps(value)}" for atom, value in values.items()
                      if chance.random() >= 0.3]
        cases.append({"facts": facts})
    guess = program(PLANTED.format(0.5, 0.3, 0.6, 0.4, 0.6, 0.4, rule=rule))
    result = ctl_json("estimate", write_jsonl(tmp_path / "cases.jsonl", cases), "--program", guess,
                      "--out", tmp_path / "out.blp")
    found = [float(p) for p in re.findall(r"0\.\d+", (tmp_path / "out.blp").read_text())]
    assert result["converged"] and math.isfinite(result["log_likelihood"])
    assert found == pytest.approx(planted, abs=0.03)
