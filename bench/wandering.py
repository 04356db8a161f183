#!/usr/bin/env python3
"""Twenty columns of each kind of wandering noise, beside a stream's own fields and alone."""
import os
import random
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from noises import KINDS, Noise, borrowed
from tables import Stream, print_header, print_row, replay, streams

SEEDS = range(int(os.environ.get("BLPD_SEEDS", 10)))
COLUMNS = 20
NAMES = ["occupancy", "skab", "elec2", "scms", "nslkdd"]
REAL = "another stream's sensors"
# So loose that only the guard stands between noise and the verdict.
LIMITS = ["--set", "alarms.max_false_rate=0.5", "--set", "alarms.max_missed_rate=0.5"]


@dataclass(frozen=True)
class Outcome:
    entered: bool
    ready_alone: bool


def sensors_of(stream: Stream) -> Noise:
    records = stream.records()
    return borrowed([[float(record[name]) for record in records] for name in records[0]
                     if name not in [stream.label, *stream.ignore]])


def measure(stream: Stream, donor: Stream, kind: str, seed: int) -> Outcome:
    chance = random.Random(f"{stream.name} {kind} {seed}")
    noise = sensors_of(donor) if kind == REAL else KINDS[kind]
    records = stream.records()
    own = [name for name in records[0] if name != stream.label]
    for column in range(COLUMNS):
        for record, value in zip(records, noise(chance, len(records))):
            record[f"noise_{column}"] = f"{value:.7g}"
    with tempfile.TemporaryDirectory() as folder:
        noisy = stream.rewritten(Path(folder) / "noisy.csv", records)
        beside = replay(noisy)
        alone = replay(replace(noisy, ignore=own, category=[]), *LIMITS)
    return Outcome(any(field.startswith("noise_") for field in beside["fields_ever"]),
                   alone["report"]["first_ready"] is not None)


def main() -> None:
    known = {stream.name: stream for stream in streams()}
    if not known:
        return
    print_header("Runs that admit noise", *NAMES, "Ready on noise alone")
    everything: list[Outcome] = []
    with ProcessPoolExecutor(2) as pool:
        for kind in [*KINDS, REAL]:
            runs = [[pool.submit(measure, known[name],
                                 known["occupancy" if name == "skab" else "skab"], kind, seed)
                     for seed in SEEDS] for name in NAMES]
            outcomes = [[run.result() for run in row] for row in runs]
            everything += (flat := [outcome for row in outcomes for outcome in row])
            print_row(kind, *(f"{sum(o.entered for o in row)} of {len(row)}" for row in outcomes),
                      f"{sum(o.ready_alone for o in flat)} of {len(flat)}")
    print(f"\nNoise entered in {sum(o.entered for o in everything)} of {len(everything)} runs. "
          f"Alone, it was ever ready in {sum(o.ready_alone for o in everything)}.")


if __name__ == "__main__":
    main()
