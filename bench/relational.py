#!/usr/bin/env python3
"""Runs fit and predict on every fold of the relational tasks, beside RDN-Boost's recorded results.

Usage: bench/relational.py [BUILD_FOLDER] [TASK]...
"""
import resource
import statistics
import subprocess
import sys
import tempfile
from bisect import bisect_left, bisect_right
from pathlib import Path

from locations import BLPCTL, DATA

TASKS = DATA / "relational"
# SRLBoost's RDN-Boost, 10 trees of depth 3: mean ROC AUC, and CPU seconds a fold as recorded.
PEER = {"uwcse": (0.983, 21), "imdb": (0.997, 9), "mutagenesis": (0.946, 68),
        "caviar": (0.972, 47), "financial": (0.825, 14)}


def auc(positives: list[float], negatives: list[float]) -> float:
    ranked = sorted(negatives)
    wins = sum(bisect_left(ranked, p) + bisect_right(ranked, p) for p in positives) / 2
    return wins / (len(positives) * len(negatives))


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_fold(fold: Path, model: Path) -> float:
    subprocess.check_output([
        BLPCTL, "fit", "--facts", fold / "train_facts.txt", "--pos", fold / "train_pos.txt",
        "--neg", fold / "train_neg.txt", "--modes", fold.parent / "modes.txt", "--out", model])
    positives, negatives = (
        [float(line) for line in subprocess.check_output([
            BLPCTL, "predict", model, "--facts", fold / "test_facts.txt",
            "--examples", fold / f"test_{kind}.txt"]).split()]
        for kind in ("pos", "neg"))
    return auc(positives, negatives)


def main() -> None:
    if not TASKS.is_dir():
        print(f"Skipped: there is no {TASKS}; set BLPD_DATA.")
        return
    print("| Task | ROC AUC | RDN-Boost's | CPU s a fold | RDN-Boost's over ours |")
    print("|---|---|---|---|---|")
    for task in sys.argv[2:] or PEER:
        folds = sorted((TASKS / task).glob("fold*"))
        started = children_cpu_s()
        with tempfile.TemporaryDirectory() as folder:
            mean = statistics.mean(run_fold(fold, Path(folder) / "m.blp") for fold in folds)
        seconds = (children_cpu_s() - started) / len(folds)
        print(f"| {task} | {mean:.3f} | {PEER[task][0]} | {seconds:.2f} "
              f"| {PEER[task][1] / seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()
