#!/usr/bin/env python3
"""Log loss on the streams, over that of the best online peer whose labels are as late.

The peers are run too, which takes minutes. With BLPD_PEERS=recorded, their results with no
delay are read from the data's baselines.csv instead, and no delay is tried.
"""
import csv
import os
from statistics import geometric_mean

import peers
from tables import Stream, log_loss, print_header, print_row, replay_with_scores, size_of, streams

CALIBRATION_BINS = 10
RECORDED = os.environ.get("BLPD_PEERS") == "recorded"
DELAYS = [0] if RECORDED else [100, 0]


def best_online_loss(stream: Stream, delay: int) -> float:
    if not RECORDED:
        examples, labels = peers.examples_of(stream), stream.labels()
        return min(log_loss(run(examples, delay), labels) for run in peers.PEERS.values())
    with open(stream.path.with_name("baselines.csv"), newline="") as file:
        return min(float(row["logloss"]) for row in csv.DictReader(file)
                   if row["dataset"] == stream.name
                   and (row["peer"] == "vw" or row["peer"].startswith("river")))


def calibration_error(scores: list[float], labels: list[bool]) -> float:
    """The mean gap between score and share of anomalies, over bins with equal numbers of rows."""
    ranked = sorted(zip(scores, labels), key=lambda pair: pair[0])
    edges = [len(ranked) * part // CALIBRATION_BINS for part in range(CALIBRATION_BINS + 1)]
    return sum(abs(sum(p - label for p, label in ranked[first:end]))
               for first, end in zip(edges, edges[1:])) / len(ranked)


def measure(stream: Stream, delay: int) -> float:
    result, scores = replay_with_scores(stream, "--delay", str(delay))
    ratio: float = result["log_loss"] / best_online_loss(stream, delay)
    print_row(stream.name, f"{result['auc']:.3f}", f"{result['log_loss']:.4f}", f"{ratio:.2f}",
              f"{calibration_error(scores, stream.labels()):.3f}", size_of(result["program"]))
    return ratio


def main() -> None:
    chosen = streams()
    for delay in DELAYS if chosen else []:
        print_header(f"{delay} rows late", "ROC AUC", "Log loss", "Over the best peer's",
                     "Calibration error", "Clauses / rows")
        ratios = [measure(stream, delay) for stream in chosen]
        print(f"\nThe ratios' geometric mean is {geometric_mean(ratios):.3f}, "
              f"and the largest is {max(ratios):.2f}.")


if __name__ == "__main__":
    main()
