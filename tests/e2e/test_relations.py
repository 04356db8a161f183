"""Learning relational structure, on worlds whose rules are planted."""
import json
import random

import pytest

import worlds
from harness import DATA, ctl, ctl_json, needs_data, write_jsonl


@pytest.fixture
def replay(tmp_path):
    def run(situations, *arguments):
        result = ctl_json("replay", write_jsonl(tmp_path / "w.jsonl", situations),
                          "--scores", tmp_path / "scores", *arguments)
        return result, [float(p) for p in (tmp_path / "scores").read_text().split()]
    return run


def port(rows, *arguments):
    return [json.loads(line)
            for line in ctl("simulate", "port", "--rows", rows, *arguments).stdout.splitlines()]


@pytest.mark.parametrize("world, fields", [
    (worlds.two_links, ["vessel.owner.licence"]),
    (worlds.count_of_members, ["items.declared"]),
    (worlds.repeat_offender, ["sender.recent_anomalies"]),
    (worlds.exclusive_or, ["f13", "f7"]),
    (worlds.change_of_tactics, ["vessel.new"])])
def test_planted_rules_are_found(replay, world, fields):
    truth, situations = worlds.draw(world, 20_000, 1)
    result, scores = replay(situations)
    assert result["fields"] == fields
    half = situations[10_000:]
    assert worlds.auc(scores[10_000:], half) >= worlds.auc(truth[10_000:], half) - 0.02


@pytest.mark.parametrize("seed", [5, 8])
def test_a_new_cause_enters_soon_though_the_first_look_at_it_failed(replay, seed):
    result, _ = replay(worlds.draw(worlds.change_of_tactics, 11_000, seed)[1])
    assert "vessel.new" in result["fields"]


@pytest.mark.parametrize("world", [worlds.senders(50), worlds.crew_size], ids=["senders", "crew"])
def test_irrelevant_fields_of_entities_stay_out(replay, world):
    for seed in range(3):
        result, _ = replay(worlds.draw(world, 2500, seed)[1])
        assert result["fields"]
        assert not [field for field in result["fields_ever"] if "junk" in field or "age" in field]


def test_greedy_admission_takes_the_senders_junk(replay):
    situations = worlds.draw(worlds.senders(50), 1000, 0)[1]
    result, _ = replay(situations, "--set", "learner.admission=greedy")
    assert any("junk" in field for field in result["fields_ever"])


def test_a_relevant_field_of_300_senders_enters(replay):
    result, _ = replay(worlds.draw(worlds.senders(300, relevant=True), 3000, 0)[1])
    assert "sender.shell" in result["fields"]


def test_in_a_joined_table_the_entities_are_still_the_sample(replay):
    nested = worlds.draw(worlds.senders(50), 2500, 0)[1]
    joined = [{"label": s["label"], "data": s["data"]["sender"]} for s in nested]
    assert any("junk" in field for field in replay(joined, "--ignore", "id")[0]["fields_ever"])
    result, _ = replay(joined, "--entity", "id")
    assert result["fields"] and not any("junk" in field for field in result["fields_ever"])


@pytest.mark.parametrize("setting", ["learner.temperature=3", "learner.miss_cost=5",
                                     "learner.penalty=mdl", "learner.penalty=soft",
                                     "learner.max_body=1"])
def test_no_remedy_hides_the_rule_or_bypasses_the_guard(replay, setting):
    situations = worlds.draw(worlds.count_of_members, 2000, 2)[1]
    result, _ = replay(situations, "--set", setting)
    assert result["fields"] == ["items.declared"]
    # The number of items does tell of the label, so it may stand in until the rule is found.
    assert set(result["fields_ever"]) <= {"items", "items.declared"}


def test_facts_and_the_knowledge_base_are_one_view(replay, tmp_path):
    chance = random.Random(3)
    expired = {f"s{i}": chance.random() < 0.3 for i in range(400)}
    (tmp_path / "kb.pl").write_text("".join(
        f"licence({name}) = {'expired' if bad else 'valid'}.\n" for name, bad in expired.items()))
    senders = chance.choices(list(expired), k=2000)
    situations = [{"id": f"c{i}", "facts": [f"sent_by(c{i}, {name})"],
                   "label": chance.random() < (0.6 if expired[name] else 0.05)}
                  for i, name in enumerate(senders)]
    knowledge = ["--set", f"knowledge.facts={tmp_path / 'kb.pl'}"]
    result, _ = replay(situations, *knowledge)
    assert "sent_by(S, Sent_by), licence(Sent_by) = X" in result["program"]
    (tmp_path / "modes").write_text("sent_by(+container, -sender).\n")
    result, _ = replay(situations, *knowledge, "--set", f"learner.modes={tmp_path / 'modes'}")
    assert "licence" not in result["fields_ever"]


def test_a_relation_with_hundreds_of_members_is_learned_from(replay):
    chance = random.Random(6)
    labels = [chance.random() < 0.4 for _ in range(120)]
    situations = [{"label": label, "data": {"readings": list(range(300 + 50 * label))}}
                  for label in labels]
    assert replay(situations)[0]["fields"] == ["readings"]


def test_a_sorted_list_does_not_give_its_length_away_as_a_value(replay):
    chance = random.Random(7)
    sizes = [chance.randrange(1, 9) for _ in range(1500)]
    situations = [{"label": chance.random() < size / 9,
                   "data": {"junk": sorted(chance.random() for _ in range(size))}}
                  for size in sizes]
    program = replay(situations)[0]["program"]
    assert "count {" in program and "min {" not in program and "max {" not in program


def test_no_later_label_reaches_an_example(daemon):
    """Each sender comes twice with one label, but the labels arrive in reverse. Were history read
    when the label came, the first situation's would give its label away."""
    chance = random.Random(4)
    requests = []
    for sender in range(500):
        ids = [f"{sender}a", f"{sender}b"]
        label = chance.random() < 0.5
        requests += [{"op": "score", "id": i, "data": {"sender": {"id": sender}}} for i in ids]
        requests += [{"op": "label", "id": i, "label": label} for i in reversed(ids)]
    with daemon.client() as client:
        assert all(reply["ok"] for reply in client.pipeline(requests))
    assert daemon.call("sync")["examples"] == 1000
    assert daemon.call("model")["fields"] == []


def test_the_daemon_learns_the_port_as_replay_does_through_restarts(make_daemon, replay):
    situations = port(3001, "--change-at", 9999)
    daemon = make_daemon("--set", "storage.checkpoint_every=400")
    for start in range(0, 3000, 1000):
        daemon.teach(situations[start:start + 1000])
        daemon.kill()
        daemon.start()
    result, _ = replay(situations[:3000])
    assert daemon.program() == result["program"]
    assert "vessel.crew.cleared" in result["fields"]
    assert daemon.call("score", data=situations[-1]["data"])["p"] == pytest.approx(
        replay(situations)[1][-1], abs=1e-12)


def test_fit_finds_a_shared_variable_and_its_output_starts_a_daemon(make_daemon, tmp_path):
    chance = random.Random(5)
    pairs = [(f"s{i}", f"t{chance.randrange(12)}") for i in range(60)]
    facts = "".join(f"wrote(paper{i}, {a}). wrote(paper{i}, {b}).\n"
                    for i, (a, b) in enumerate(pairs))
    others = [(f"s{i}", f"t{j}") for i in range(60) for j in range(12)
              if (f"s{i}", f"t{j}") not in pairs]
    files = {"facts": facts, "pos": "".join(f"advises({a}, {b}).\n" for a, b in pairs),
             "neg": "".join(f"advises({a}, {b}).\n" for a, b in others),
             "new": "wrote(x, u). wrote(x, v). wrote(y, w).",
             "ask": "advises(u, v). advises(u, w)."}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    ctl("fit", "--facts", "facts", "--pos", "pos", "--neg", "neg", "--out", "m.blp", cwd=tmp_path)
    yes, no = ctl_json("predict", "m.blp", "--facts", "new", "--examples", "ask", cwd=tmp_path)["p"]
    assert yes > 0.8 and no < 0.05
    daemon = make_daemon("--set", f"learner.start={tmp_path / 'm.blp'}",
                         "--set", f"knowledge.facts={tmp_path / 'new'}")
    assert daemon.call("score", id="advises(u, v)")["p"] == pytest.approx(yes, abs=0.01)
    daemon.call("learn", id="advises(u, w)", data={}, label=False)
    assert "must be its atom" in daemon.refusal("score", id="c1")["message"]


def test_fit_refuses_a_database_without_facts(tmp_path):
    for name, text in {"facts": "% to come\n", "pos": "bad(a).", "neg": "bad(b)."}.items():
        (tmp_path / name).write_text(text)
    result = ctl("fit", "--facts", "facts", "--pos", "pos", "--neg", "neg", "--out", "m.blp",
                 cwd=tmp_path, status=1)
    assert "facts has no facts" in result.stderr and not (tmp_path / "m.blp").exists()


@needs_data
@pytest.mark.parametrize("task", ["uwcse", "imdb", "mutagenesis", "caviar", "financial"])
def test_fit_on_the_first_fold_of_each_public_task(tmp_path, task):
    fold = DATA / "relational" / task / "fold1"
    ctl("fit", "--facts", fold / "train_facts.txt", "--pos", fold / "train_pos.txt",
        "--neg", fold / "train_neg.txt", "--modes", fold.parent / "modes.txt",
        "--out", tmp_path / "m.blp")
    scores, labels = [], []
    for kind in ("pos", "neg"):
        lines = ctl("predict", tmp_path / "m.blp", "--facts", fold / "test_facts.txt",
                    "--examples", fold / f"test_{kind}.txt").stdout.split()
        scores += map(float, lines)
        labels += [{"label": kind == "pos"}] * len(lines)
    assert worlds.auc(scores, labels) > 0.75
