"""Anomalies that are "any one of these" come out as one short clause for each."""
import math
import random
import re

import pytest
from harness import ctl_json, write_jsonl


def pump(chance):
    """Speed falls as load rises, so that a cut-off on load alone comes close to one on power."""
    load = chance.uniform(10, 60)
    inlet = chance.gauss(80, 4)
    data = {"load": load, "speed": chance.gauss(160 - load, 12), "inlet": inlet,
            "outlet": inlet + chance.gauss(10, 1.5), "flow": chance.uniform(0, 50),
            "hum": chance.random()}
    data = {name: round(value, 2) for name, value in data.items()}
    fails = (data["load"] * data["speed"] > 6700
             or data["outlet"] - data["inlet"] > 11.2 and data["flow"] < 6)
    return {"data": data, "label": fails or chance.random() < 0.003}, fails


def loss(scores, rows):
    return -sum(math.log(p if row["label"] else 1 - p) for p, row in zip(scores, rows))


@pytest.mark.parametrize("seed", [1, 2])
def test_each_planted_rule_gets_a_clause_with_its_cut_offs(tmp_path, seed):
    chance = random.Random(seed)
    rows, failures = zip(*(pump(chance) for _ in range(7000)))
    program = ctl_json("replay", write_jsonl(tmp_path / "a.jsonl", rows),
                       "--scores", tmp_path / "scores")["program"]
    scores = [float(line) for line in open(tmp_path / "scores")]
    truth = [1 - 1e-9 if fails else 0.003 for fails in failures]
    assert loss(scores[4000:], rows[4000:]) < 1.6 * loss(truth[4000:], rows[4000:])
    bodies = re.findall(r"\|\s+(.*?) \{", program, re.S)
    assert sorted(sorted(re.findall(r"@\w+|flow", body)) for body in bodies) == [
        ["@difference", "flow"], ["@product"]]
    cuts = [abs(float(cut)) for cut in re.findall(r"(?:<=|>) (-?[\d.]+)", program)]
    assert all(any(abs(cut / planted - 1) < 0.015 for cut in cuts) for planted in (6700, 11.2, 6))
    assert program.count(" : ") <= 12
