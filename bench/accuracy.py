#!/usr/bin/env python3
"""Log loss on the streams, over the best online peer's, with default settings.

The peers are run too, which takes minutes. With BLPD_PEERS=recorded, their results are read from
the data's baselines.csv instead.
"""
import csv
import os
from statistics import geometric_mean

import peers
from tables import Stream, log_loss, print_header, print_row, replay_with_scores, streams

CALIBRATION_BINS = 10


def best_online_loss(stream: Stream) -> float:
    if os.environ.get("BLPD_PEERS") != "recorded":
        examples, labels = peers.examples_of(stream), stream.labels()
        return min(log_loss(run(examples), labels) for run in peers.PEERS.values())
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


def measure(stream: Stream) -> float:
    result, scores = replay_with_scores(stream)
    ratio: float = result["log_loss"] / best_online_loss(stream)
    structures = result["report"]["structures"] or [{"size": 0, "lifetime": 0}]
    lines = result["program"].splitlines()
    print_row(stream.name, f"{result['auc']:.3f}", f"{result['log_loss']:.4f}", f"{ratio:.2f}",
              f"{calibration_error(scores, stream.labels()):.3f}",
              f"{sum(line.endswith(' {') for line in lines)} / {structures[-1]['size']} / "
              f"{sum(line.startswith('    ') and ' : ' in line for line in lines)}",
              f"{max(structure['lifetime'] for structure in structures):,}")
    return ratio


def main() -> None:
    if chosen := streams():
        print_header("Stream", "ROC AUC", "Log loss", "Over the best peer's", "Calibration error",
                     "Clauses / literals / rows", "Longest lifetime")
        ratios = [measure(stream) for stream in chosen]
        print(f"\nThe ratios' geometric mean is {geometric_mean(ratios):.3f}, "
              f"and the largest is {max(ratios):.2f}.")


if __name__ == "__main__":
    main()
