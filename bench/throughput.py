#!/usr/bin/env python3
"""Rows per CPU second of `blpctl replay`, beside River and Vowpal Wabbit.

blpd's time is its whole process's, parsing included. River's leaves out reading the file. The
forest is timed on the first rows only, while its trees are small.

A shared machine changes speed from second to second, and taking each side's best would favour the
shorter run. So each run of a peer stands between runs of blpd, and the median ratio counts.
"""
import time
from collections.abc import Callable
from statistics import harmonic_mean, median

import peers
from tables import Stream, print_header, print_row, replay, streams

TURNS = 5
REPLAYS = 3
FOREST_ROWS = 1500


def rate_of(run: Callable[[list[peers.Example]], list[float]],
            examples: list[peers.Example]) -> float:
    started = time.process_time()
    run(examples)
    return len(examples) / (time.process_time() - started)


def replay_rate(stream: Stream, rows: int) -> float:
    seconds: float = sum(replay(stream)["cpu_s"] for _ in range(REPLAYS))
    return REPLAYS * rows / seconds


def measure(stream: Stream) -> list[float]:
    examples = peers.examples_of(stream)
    rivals: list[tuple[Callable[[], float], int]] = [
        (lambda: rate_of(peers.hoeffding_tree, examples), TURNS),
        (lambda: rate_of(peers.forest, examples[:FOREST_ROWS]), 1),
        (lambda: len(examples) / peers.vowpal_wabbit_seconds(examples), 1)]
    ours = [replay_rate(stream, len(examples))]

    def turn(rival: Callable[[], float]) -> float:
        theirs = rival()
        ours.append(replay_rate(stream, len(examples)))
        return harmonic_mean(ours[-2:]) / theirs

    ratios = [median(turn(rival) for _ in range(turns)) for rival, turns in rivals]
    print_row(stream.name, f"{round(median(ours), -3):,.0f}", *formatted(ratios))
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
