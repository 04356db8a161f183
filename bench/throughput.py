#!/usr/bin/env python3
"""Rows per CPU second of `blpctl replay`, beside River and Vowpal Wabbit.

blpd's time is its whole process's, parsing included. River's leaves out reading the file. Each side
gets the best of its turns. The forest is timed on the first rows only, while its trees are small.
"""
import time
from collections.abc import Callable
from statistics import median

import peers
from tables import Stream, print_header, print_row, replay, streams

TURNS = 2
FOREST_ROWS = 1500


def rate_of(run: Callable[[list[peers.Example]], list[float]],
            examples: list[peers.Example]) -> float:
    started = time.process_time()
    run(examples)
    return len(examples) / (time.process_time() - started)


def measure(stream: Stream) -> list[float]:
    examples = peers.examples_of(stream)
    turns = [(len(examples) / min(replay(stream)["cpu_s"] for _ in range(3)),
              rate_of(peers.hoeffding_tree, examples),
              rate_of(peers.forest, examples[:FOREST_ROWS]),
              len(examples) / peers.vowpal_wabbit_natively(examples)[1]) for _ in range(TURNS)]
    best: list[float] = [max(rates) for rates in zip(*turns)]
    ours, *theirs = best
    ratios = [ours / rate for rate in theirs]
    print_row(stream.name, f"{round(ours, -3):,.0f}", *formatted(ratios))
    return ratios


def formatted(ratios: list[float]) -> list[str]:
    return [f"{ratio:.{digits}f}" for ratio, digits in zip(ratios, (1, 0, 2))]


def main() -> None:
    if chosen := streams():
        print_header("Stream", "Rows per CPU second", "Over the Hoeffding tree", "Over the forest",
                     "Over Vowpal Wabbit")
        print_row("Median", "",
                  *formatted([median(column) for column in zip(*map(measure, chosen))]))


if __name__ == "__main__":
    main()
