#!/usr/bin/env python3
"""The planted worlds in time, with late labels; and runs in which time means nothing.

Usage: bench/behaviour.py [BUILD_FOLDER [WORLD]...]
"""
import importlib
import json
import os
import subprocess
import sys
import tempfile
from typing import Any

from locations import BLPCTL, ROOT

sys.path.append(str(ROOT / "tests/e2e"))
worlds: Any = importlib.import_module("worlds")
timed: Any = importlib.import_module("timed_worlds")

ROWS = 30_000
SEEDS = range(int(os.environ.get("BLPD_SEEDS", 3)))
NULL_RUNS = int(os.environ.get("BLPD_NULL_RUNS", 60))


def replay(world: Any, rows: int, seed: int, delay: str) -> tuple[Any, float]:
    """The result, and by how much its AUC on the last half falls short of the true rule's."""
    truth, situations = timed.draw(world, rows, seed)
    with tempfile.NamedTemporaryFile("r") as file:
        result = json.loads(subprocess.check_output(
            [BLPCTL, "replay", "-", "--json", "--scores", file.name, "--delay", delay], text=True,
            input="".join(json.dumps(situation) + "\n" for situation in situations)))
        scores = [float(line) for line in file]
    half = slice(rows // 2, None)
    return result, (worlds.auc(truth[half], situations[half])
                    - worlds.auc(scores[half], situations[half]))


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
