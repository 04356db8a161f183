#!/usr/bin/env python3
"""Novelty with no labels, beside an isolation forest; and labels for flagged items alone."""
import csv
import importlib
import json
import random
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from locations import BLPCTL
from tables import Stream, print_header, print_row, replay, streams

pandas, ensemble, metrics = map(importlib.import_module,
                                ["pandas", "sklearn.ensemble", "sklearn.metrics"])

MAIN = ["mammography", "ai4i", "nslkdd"]
REFITS = 10
SEEDS = range(1, 6)
FLAGGED = ["--inspect", "flagged"]
FRUGAL = ["--set", "alarms.budget=0.025", "--set", "alarms.audit_share=0.005"]
NOISE_FIELDS = 20


def thinned(stream: Stream, folder: Path) -> Stream:
    """Where anomalies are common, 3% of nslkdd's are kept, and of others' as many as make 2.5%."""
    share = statistics.mean(stream.labels())
    kept = 1 if share < 0.05 else 0.03 if stream.name == "nslkdd" else 0.025 * (1 - share) / share
    chance = random.Random(0)
    return stream.rewritten(folder / stream.path.name, [
        record for record in stream.records()
        if float(record[stream.label]) != 1 or chance.random() < kept])


def forest_scores(stream: Stream, ends: list[int]) -> list[float]:
    """Each part is scored by a forest of all the rows before it."""
    table = pandas.read_csv(stream.path).drop(columns=[*stream.ignore, stream.label])
    for name in stream.category:
        table[name] = pandas.factorize(table[name])[0]
    rows = table.fillna(table.median()).to_numpy()
    return [score for start, end in zip(ends, ends[1:]) for score in
            -ensemble.IsolationForest(random_state=0).fit(rows[:start])
            .score_samples(rows[start:end])]


def read_marks(path: Path) -> list[dict[str, str]]:
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def compare(stream: Stream, folder: Path) -> tuple[float, float]:
    labels = stream.labels()
    ends = [len(labels) * part // (REFITS + 1) for part in range(1, REFITS + 2)]
    replay(stream, *FLAGGED, "--set", "novelty.share=0", "--marks", str(folder / "marks"))
    novelty = [float(mark["novelty"]) for mark in read_marks(folder / "marks")[ends[0]:]]
    return (metrics.roc_auc_score(labels[ends[0]:], novelty),
            metrics.roc_auc_score(labels[ends[0]:], forest_scores(stream, ends)))


def inspect(stream: Stream, *options: str) -> tuple[float, float]:
    halves = [replay(stream, *FLAGGED, *FRUGAL, "--set", f"alarms.audit_seed={seed}",
                     *options)["inspection"]["second_half"] for seed in SEEDS]
    return (statistics.mean(half["caught"] / half["anomalies"] for half in halves),
            statistics.mean(half["inspected"] / half["rows"] for half in halves))


def admits_noise(stream: Stream, folder: Path, seed: int) -> bool:
    """With no audit, so that only picks and alarms get labels."""
    chance = random.Random(seed)
    noisy = stream.rewritten(folder / "noisy.csv", [
        {**record, **{f"noise{i}": f"{chance.lognormvariate(0, 1):.3f}"
                      for i in range(NOISE_FIELDS)}} for record in stream.records()])
    return any(name.startswith("noise") for name in replay(noisy, *FLAGGED)["fields_ever"])


def print_figures(name: str, figures: list[float]) -> None:
    print_row(name, *(f"{auc:.3f}" for auc in figures[:2]),
              *(f"{caught:.0%}, {inspected:.1%}"
                for caught, inspected in zip(figures[2::2], figures[3::2])))


def measure_streams(folder: Path) -> None:
    chosen = {stream.name: thinned(stream, folder) for stream in streams()}
    if not chosen:
        return
    print_header("Stream", "Novelty's AUC", "The forest's", "Caught, inspected",
                 "With labels 500 rows late", "Without novelty")
    for names in MAIN, [name for name in chosen if name not in MAIN]:
        rows = []
        for stream in map(chosen.__getitem__, names):
            rows.append([*compare(stream, folder), *inspect(stream),
                         *inspect(stream, "--delay", "500"),
                         *inspect(stream, "--set", "novelty.share=0")])
            print_figures(stream.name, rows[-1])
        print_figures("Mean", list(map(statistics.mean, zip(*rows))))
    runs = [admits_noise(chosen[name], folder, seed) for name in MAIN for seed in SEEDS]
    print(f"\nWith {NOISE_FIELDS} fields of heavy-tailed noise, {sum(runs)} of {len(runs)} runs "
          "admitted one.")


def follow_tactic(folder: Path, seed: int) -> tuple[Any, ...]:
    port = folder / "port.jsonl"
    port.write_bytes(subprocess.check_output([BLPCTL, "simulate", "port", "--rows", "30000",
                                              "--delay", "1d", "--seed", str(seed)]))
    subprocess.run([BLPCTL, "replay", port, *FLAGGED, "--marks", folder / "marks", "--set",
                    "alarms.budget=0.06", "--set", "alarms.audit_share=0.03"],
                   stdout=subprocess.DEVNULL, check=True)
    rows = [row for row in map(json.loads, port.read_text().splitlines()) if "data" in row]
    heavy = [mark["why"] for row, mark in zip(rows, read_marks(folder / "marks"))
             if row["data"]["weight_kg"] > 30000]
    learned = next((at for at in range(len(heavy)) if heavy[at:at + 3] == ["alarm"] * 3),
                   len(heavy))
    return (len(heavy), learned, sum(map(bool, heavy[:learned])), heavy[learned:].count("alarm"))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        measure_streams(Path(name))
        print_header("Port", "Overloaded containers", "Before the rule", "Of those, in the queue",
                     "Alarms after it")
        for seed in SEEDS:
            print_row(f"Seed {seed}", *follow_tactic(Path(name), seed))


if __name__ == "__main__":
    main()
