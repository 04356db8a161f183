#!/usr/bin/env python3
"""Raw events with late labels, beside LightGBM on window features that were made by hand.

The peer's script comes with the data. With BLPD_PEERS=recorded, or without that script, its results
are read from the data's baselines.csv instead, and its times are then from another machine.
"""
import csv
import gzip
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from locations import DATA
from tables import Stream, log_loss, print_header, print_row, replay, size_of

FOLDER = DATA / "events"
SCRIPT = DATA.parent / "tools/event_peers.py"
PEER = "lgbm_features_no_ids"
WARM_UP = 0.3


def peer(path: Path, name: str) -> Any:
    if os.environ.get("BLPD_PEERS") != "recorded" and SCRIPT.exists():
        return json.loads(subprocess.check_output([sys.executable, SCRIPT, path, "--method", PEER]))
    with open(FOLDER / "baselines.csv", newline="") as file:
        return next(row for row in csv.DictReader(file)
                    if (row["stream"], row["method"]) == (name, PEER))


def measure(name: str, spec: Any) -> tuple[float, float]:
    """Its log loss and its CPU time, over the peer's."""
    path = FOLDER / f"{name}.csv.gz"
    with gzip.open(path, "rt") as file:
        labels = [row["label"] == "1" for row in csv.DictReader(file)]
    with tempfile.NamedTemporaryFile("r") as file:
        result = replay(Stream(name, path, "label", [], spec["categories"], False),
                        "--time", "time", "--entity", ",".join(spec["entities"]),
                        "--delay", f"{spec['delay']}s", "--scores", file.name)
        scores = [float(line) for line in file]
    first = int(WARM_UP * len(labels))
    loss, theirs = log_loss(scores[first:], labels[first:]), peer(path, name)
    ratios = loss / float(theirs["log_loss"]), result["cpu_s"] / float(theirs["cpu_s"])
    print_row(name, f"{loss:.4f}", *(f"{ratio:.2f}" for ratio in ratios),
              size_of(result["program"]))
    return ratios


def main() -> None:
    if not FOLDER.is_dir():
        print(f"Skipped: there is no {FOLDER}; set BLPD_DATA.")
        return
    print_header("Stream", "Log loss", "Over the peer's", "CPU time over the peer's",
                 "Clauses / rows")
    losses, times = zip(*(measure(name, spec) for name, spec in
                          json.loads((FOLDER / "manifest.json").read_text()).items()))
    print(f"\nThe log losses' geometric mean is {geometric_mean(losses):.2f}, "
          f"and the times' median {median(times):.2f}.")


if __name__ == "__main__":
    main()
