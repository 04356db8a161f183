"""The streams of a data folder, and blpd's results on them."""
import csv
import json
import math
import os
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from locations import BLPCTL, DATA


@dataclass(frozen=True)
class Stream:
    name: str
    path: Path
    label: str
    ignore: list[str]
    category: list[str]
    heavy_tails: bool

    def records(self) -> list[dict[str, str]]:
        with open(self.path, newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def labels(self) -> list[bool]:
        return [float(record[self.label]) == 1 for record in self.records()]

    def rewritten(self, path: Path, records: list[dict[str, str]]) -> "Stream":
        with open(path, "w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(records[0]))
            writer.writeheader()
            writer.writerows(records)
        return replace(self, path=path)


def streams() -> list[Stream]:
    """None if the data is absent, which it says."""
    folder = DATA / "streams"
    if not folder.is_dir():
        print(f"Skipped: there is no {folder}; set BLPD_DATA.")
        return []
    return [Stream(name, folder / f"{name}.csv", spec["label"], spec["ignore"], spec["category"],
                   spec["heavy_tails"])
            for name, spec in json.loads((folder / "manifest.json").read_text()).items()]


def replay(stream: Stream, *options: str) -> Any:
    """The result of `blpctl replay`, with the process's CPU time as `cpu_s`."""
    command = [str(BLPCTL), "replay", str(stream.path), "--json", "--label", stream.label,
               "--ignore", ",".join(stream.ignore), "--category", ",".join(stream.category)]
    with tempfile.TemporaryFile("w+") as warnings, subprocess.Popen(
            [*command, *options], stdout=subprocess.PIPE, stderr=warnings) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            warnings.seek(0)
            raise SystemExit(warnings.read())
    return {**json.loads(output), "cpu_s": usage.ru_utime + usage.ru_stime}


def replay_with_scores(stream: Stream, *options: str) -> tuple[Any, list[float]]:
    with tempfile.NamedTemporaryFile("r") as scores:
        return replay(stream, "--scores", scores.name, *options), list(map(float, scores))


def log_loss(scores: list[float], labels: list[bool]) -> float:
    return -sum(math.log(min(max(p if label else 1 - p, 1e-6), 1 - 1e-6))
                for p, label in zip(scores, labels)) / len(labels)


def size_of(program: str) -> str:
    """Its clauses and their rows, the base rate aside."""
    lines = program.splitlines()
    return (f"{sum(line.endswith(' {') for line in lines)} / "
            f"{sum(line.startswith('    ') and ' : ' in line for line in lines)}")


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|" + "---|" * len(titles))
