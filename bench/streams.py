#!/usr/bin/env python3
"""Replays the public streams with default settings, and compares with the peers' recorded results.

Usage: bench/streams.py [BUILD_FOLDER]
"""
import csv
import json
import subprocess
from typing import Any

from locations import BLPCTL, DATA

STREAMS = DATA / "streams"


def best_online_loss(stream: str) -> float:
    """Of the peers that learn row by row and are not given the previous label."""
    with open(STREAMS / "baselines.csv", newline="") as file:
        return min(float(row["logloss"]) for row in csv.DictReader(file)
                   if row["dataset"] == stream
                   and (row["peer"] == "vw" or row["peer"].startswith("river")))


def replay(stream: str, spec: dict[str, Any]) -> Any:
    return json.loads(subprocess.check_output([
        BLPCTL, "replay", STREAMS / f"{stream}.csv", "--json", "--label", spec["label"],
        "--ignore", ",".join(spec["ignore"]), "--category", ",".join(spec["category"])]))


def main() -> None:
    if not STREAMS.is_dir():
        print(f"Skipped: there is no {STREAMS}; set BLPD_DATA.")
        return
    print("| Stream | ROC AUC | Log loss | Over the best online peer's | Clauses |")
    print("|---|---|---|---|---|")
    for stream, spec in json.loads((STREAMS / "manifest.json").read_text()).items():
        result = replay(stream, spec)
        clauses = sum(line.endswith(" {") for line in result["program"].splitlines())
        print(f"| {stream} | {result['auc']:.3f} | {result['log_loss']:.4f} "
              f"| {result['log_loss'] / best_online_loss(stream):.2f} | {clauses} |")


if __name__ == "__main__":
    main()
