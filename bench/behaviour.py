#!/usr/bin/env python3
"""The planted worlds in time, with late labels; and runs in which time means nothing.

Usage: bench/behaviour.py [BUILD_FOLDER [WORLD]...]
"""
import importlib
import os
import sys
from typing import Any

from entities import replay_drawn

timed: Any = importlib.import_module("timed_worlds")

ROWS = 30_000
SEEDS = range(int(os.environ.get("BLPD_SEEDS", 3)))
NULL_RUNS = int(os.environ.get("BLPD_NULL_RUNS", 60))


def replay(world: Any, rows: int, seed: int, delay: str) -> tuple[Any, float]:
    truth, situations = timed.draw(world, rows, seed)
    return replay_drawn(truth, situations, "--delay", delay)


def main() -> None:
    print(f"| World, {len(SEEDS)} runs of {ROWS:,} | Labels late by "
          "| Runs with the planted measure | Worst shortfall in AUC |\n|---|---|---|---|")
    for world, delay, measures in timed.PLANTED:
        if world.__name__ in (sys.argv[2:] or [world.__name__]):
            runs = [replay(world, ROWS, seed, delay) for seed in SEEDS]
            found = sum(any(measure in result["program"] for measure in measures)
                        for result, _ in runs)
            print(f"| {world.__name__} | {delay} | {found} "
                  f"| {max(shortfall for _, shortfall in runs):.3f} |", flush=True)
    entered = [[field for field in replay(timed.nothing, 10_000, seed, "1h")[0]["fields_ever"]
                if field.startswith("@")] for seed in range(NULL_RUNS)]
    print(f"\nWhere time means nothing, a measure entered in {sum(map(bool, entered))} of "
          f"{NULL_RUNS} runs.", *sorted({field for fields in entered for field in fields}))


if __name__ == "__main__":
    main()
