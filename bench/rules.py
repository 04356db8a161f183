#!/usr/bin/env python3
"""ai4i with its rows shuffled, beside the rules that made it (Matzka, 2020), on the last half."""
import math
import random
import tempfile
from pathlib import Path
from statistics import mean

from tables import Stream, log_loss, print_header, print_row, replay_with_scores, size_of, streams

SEEDS = range(1, 11)
AIR, PROCESS = "Air temperature [K]", "Process temperature [K]"
SPEED, TORQUE, WEAR = "Rotational speed [rpm]", "Torque [Nm]", "Tool wear [min]"
STRAIN_LIMITS = {"L": 11_000, "M": 12_000, "H": 13_000}
QUANTITIES = [("difference", AIR, PROCESS), ("product", SPEED, TORQUE), ("product", TORQUE, WEAR)]


def case_of(record: dict[str, str]) -> str:
    air, process, speed, torque, wear = (float(record[name])
                                         for name in (AIR, PROCESS, SPEED, TORQUE, WEAR))
    if (process - air < 8.6 and speed < 1380 or not 3500 <= torque * speed * math.pi / 30 <= 9000
            or torque * wear > STRAIN_LIMITS[record["Type"]]):
        return "fails"
    return "worn" if 200 <= wear <= 240 else "sound"


def published_scores(records: list[dict[str, str]], labels: list[bool]) -> list[float]:
    """Each case's share of failures over the whole file."""
    cases = [case_of(record) for record in records]
    shares = {case: mean(label for own, label in zip(cases, labels) if own == case)
              for case in set(cases)}
    return [shares[case] for case in cases]


def measure(stream: Stream, seed: int) -> float:
    records = stream.records()
    random.Random(seed).shuffle(records)
    with tempfile.TemporaryDirectory() as folder:
        shuffled = stream.rewritten(Path(folder) / "shuffled.csv", records)
        result, scores = replay_with_scores(shuffled)
        labels = shuffled.labels()
    half = len(labels) // 2
    ratio = (log_loss(scores[half:], labels[half:])
             / log_loss(published_scores(records, labels)[half:], labels[half:]))
    read = sum(any(f"@{kind}('{one}', '{other}')" in result["program"]
                   for one, other in ((first, second), (second, first)))
               for kind, first, second in QUANTITIES)
    print_row(seed, f"{ratio:.2f}", f"{read} of {len(QUANTITIES)}", size_of(result["program"]))
    return ratio


def main() -> None:
    for stream in streams():
        if stream.name == "ai4i":
            print_header("Seed", "Log loss over the published rules'", "Derived quantities",
                         "Clauses / rows")
            print(f"\nThe ratios' mean is {mean([measure(stream, seed) for seed in SEEDS]):.2f}.")


if __name__ == "__main__":
    main()
