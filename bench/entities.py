#!/usr/bin/env python3
"""The planted relational worlds of the tests, over many seeds.

Usage: bench/entities.py [BUILD_FOLDER]
"""
import importlib
import json
import subprocess
import sys
import tempfile
from typing import Any

from locations import BLPCTL, ROOT

sys.path.append(str(ROOT / "tests/e2e"))
worlds: Any = importlib.import_module("worlds")


def replay_drawn(truth: list[float], situations: list[Any], *options: str) -> tuple[Any, float]:
    """The result, and by how much its AUC on the last half falls short of the true model's."""
    with tempfile.NamedTemporaryFile("r") as file:
        result = json.loads(subprocess.check_output(
            [BLPCTL, "replay", "-", "--json", "--scores", file.name, *options], text=True,
            input="".join(json.dumps(situation) + "\n" for situation in situations)))
        scores = [float(line) for line in file]
    half = slice(len(truth) // 2, None)
    return result, (worlds.auc(truth[half], situations[half])
                    - worlds.auc(scores[half], situations[half]))


def replay(world: Any, rows: int, seed: int) -> tuple[Any, float]:
    return replay_drawn(*worlds.draw(world, rows, seed))


def main() -> None:
    print("| World, 10 runs of 20,000 | Runs that end on the planted fields alone "
          "| Worst shortfall in AUC |\n|---|---|---|")
    for world, fields in [(worlds.two_links, ["vessel.owner.licence"]),
                          (worlds.count_of_members, ["items.declared"]),
                          (worlds.repeat_offender, ["sender.recent_anomalies"]),
                          (worlds.exclusive_or, ["f13", "f7"]),
                          (worlds.change_of_tactics, ["vessel.new"])]:
        runs = [replay(world, 20_000, seed) for seed in range(10)]
        print(f"| {world.__name__} | {sum(result['fields'] == fields for result, _ in runs)} "
              f"| {max(shortfall for _, shortfall in runs):.3f} |", flush=True)
    print("\n| World, 40 runs of 5,000 | Runs that ever admit the field |\n|---|---|")
    for name, world, words in [
            ("20 irrelevant fields of 50 senders", worlds.senders(50), ["junk"]),
            ("Irrelevant fields of a crew whose size matters", worlds.crew_size, ["junk", "age"]),
            ("A relevant field of 300 senders", worlds.senders(300, True), ["shell"])]:
        admitted = sum(any(word in field for word in words
                           for field in replay(world, 5000, seed)[0]["fields_ever"])
                       for seed in range(40))
        print(f"| {name} | {admitted} |", flush=True)


if __name__ == "__main__":
    main()
