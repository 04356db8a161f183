#!/usr/bin/env python3
"""The streams with 40 columns of independent noise added, over five seeds."""
import random
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import mean

from tables import Stream, print_header, print_row, replay, streams

SEEDS = range(1, 6)
NUMBERS = [f"noise_number_{i}" for i in range(20)]
CATEGORIES = {f"noise_category_{i}": (2, 5, 20, 200)[i % 4] for i in range(20)}


def with_noise(stream: Stream, seed: int, path: Path) -> Stream:
    chance = random.Random(f"{stream.name} {seed}")
    records = stream.records()
    for record in records:
        record.update((name, f"{chance.gauss(0, 1):.3f}") for name in NUMBERS)
        record.update((name, str(chance.randrange(values))) for name, values in CATEGORIES.items())
    return replace(stream.rewritten(path, records), category=[*stream.category, *CATEGORIES])


def measure(stream: Stream) -> tuple[int, float]:
    with tempfile.TemporaryDirectory() as folder:
        runs = [replay(with_noise(stream, seed, Path(folder) / "noisy.csv")) for seed in SEEDS]
    admitted = sum(any(field.startswith("noise_") for field in run["fields_ever"]) for run in runs)
    rise: float = mean(run["log_loss"] for run in runs) / replay(stream)["log_loss"] - 1
    print_row(stream.name, f"{admitted} of {len(runs)}", f"{rise:+.1%}")
    return admitted, rise


def main() -> None:
    if chosen := streams():
        print_header("With noise", "Runs that admit any", "Change in log loss")
        admitted, rises = zip(*map(measure, chosen))
        print_row("All", f"{sum(admitted)} of {len(chosen) * len(SEEDS)}", f"{mean(rises):+.1%}")


if __name__ == "__main__":
    main()
