#!/usr/bin/env python3
"""Log loss with late labels and with no more labels, over that of a base rate that fares alike."""
import tempfile
from itertools import accumulate
from pathlib import Path

from tables import Stream, log_loss, print_header, print_row, replay, replay_with_scores, streams

DELAYS = [0, 100, 1000]
FROZEN_AT = 0.6


def base_rates(labels: list[bool], delay: int) -> list[float]:
    anomalies = [0, *accumulate(map(int, labels))]
    known = (max(0, row - delay) for row in range(len(labels)))
    return [(anomalies[count] + 0.5) / (count + 1) for count in known]


def beside(loss: float, base: float) -> str:
    return f"{loss:.4f} ({loss / base:.2f})"


def late(stream: Stream, labels: list[bool], delay: int) -> str:
    return beside(replay(stream, "--delay", str(delay))["log_loss"],
                  log_loss(base_rates(labels, delay), labels))


def frozen(stream: Stream, labels: list[bool]) -> str:
    end = int(FROZEN_AT * len(labels))
    records = stream.records()
    for record in records[end:]:
        record[stream.label] = ""
    with tempfile.TemporaryDirectory() as folder:
        scores = replay_with_scores(stream.rewritten(Path(folder) / "frozen.csv", records))[1]
    rest = labels[end:]
    return beside(log_loss(scores[end:], rest),
                  log_loss([base_rates(labels, 0)[end]] * len(rest), rest))


def main() -> None:
    if chosen := streams():
        print_header("Stream", *(f"{delay:,} rows late" for delay in DELAYS),
                     f"Frozen at {FROZEN_AT:.0%}")
        for stream in chosen:
            labels = stream.labels()
            print_row(stream.name, *(late(stream, labels, delay) for delay in DELAYS),
                      frozen(stream, labels))


if __name__ == "__main__":
    main()
