"""River and Vowpal Wabbit, untuned, scoring each row and learning it `delay` rows later.

Linear models get clipped running z-scores and indicators. Trees get each category as its share of
anomalies so far, which serves them better than the category itself.
"""
import importlib
import math
import tempfile
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from tables import Stream

VW_OPTIONS = "--quiet --loss_function logistic --link logistic -b 22"
RARE_CATEGORY_ROWS = 10


@dataclass
class Example:
    numbers: dict[str, float]
    categories: list[tuple[str, str]]
    label: bool


Features = Iterator[tuple[dict[str, float], bool]]


def examples_of(stream: Stream) -> list[Example]:
    def number(text: str) -> float:
        value = float(text)
        return math.copysign(math.log1p(abs(value)), value) if stream.heavy_tails else value

    others = {stream.label, *stream.ignore, *stream.category}
    return [Example({name: number(text)
                     for name, text in record.items() if text and name not in others},
                    [(name, record[name]) for name in stream.category],
                    float(record[stream.label]) == 1)
            for record in stream.records()]


def river(module: str) -> Any:
    return importlib.import_module(f"river.{module}")


def for_linear_models(examples: list[Example]) -> Features:
    scaler = river("preprocessing").StandardScaler()
    for example in examples:
        scaler.learn_one(example.numbers)
        features = {name: min(max(z, -5.0), 5.0)
                    for name, z in scaler.transform_one(example.numbers).items()}
        features.update((f"{name}={value}", 1.0) for name, value in example.categories)
        yield features, example.label


def for_trees(examples: list[Example], delay: int) -> Features:
    tallies: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0])
    anomalies = 0
    for row, example in enumerate(examples):
        pull = RARE_CATEGORY_ROWS * (anomalies + 0.5) / (max(0, row - delay) + 1)
        features = dict(example.numbers)
        for category in example.categories:
            tally = tallies[category]
            features[category[0]] = (tally[1] + pull) / (tally[0] + RARE_CATEGORY_ROWS)
        if row >= delay:
            known = examples[row - delay]
            anomalies += known.label
            for category in known.categories:
                tallies[category][0] += 1
                tallies[category][1] += known.label
        yield features, example.label


def run_river(model: Any, rows: Features, delay: int) -> list[float]:
    scores = []
    waiting: deque[tuple[dict[str, float], bool]] = deque()
    for features, label in rows:
        scores.append((model.predict_proba_one(features) or {True: 0.5}).get(True, 0.0))
        waiting.append((features, label))
        if len(waiting) > delay:
            model.learn_one(*waiting.popleft())
    return scores


def hoeffding_tree(examples: list[Example], delay: int = 0) -> list[float]:
    return run_river(river("tree").HoeffdingTreeClassifier(), for_trees(examples, delay), delay)


def forest(examples: list[Example], delay: int = 0) -> list[float]:
    return run_river(river("ensemble").AdaptiveRandomForestClassifier(n_models=10, seed=0),
                     for_trees(examples, delay), delay)


def softmax(examples: list[Example], delay: int, optimiser: Any = None) -> list[float]:
    rows = (({**features, "intercept": 1.0}, label)
            for features, label in for_linear_models(examples))
    return run_river(river("linear_model").SoftmaxRegression(optimiser), rows, delay)


def vw_lines(examples: list[Example]) -> Iterator[str]:
    tokens: dict[str, int] = {}
    for features, label in for_linear_models(examples):
        words = (f"f{tokens.setdefault(name, len(tokens))}"
                 + ("" if value == 1 else f":{value:.6g}")
                 for name, value in features.items())
        yield f"{1 if label else -1} | {' '.join(words)}\n"


def vowpal_wabbit_on(lines: list[str]) -> tuple[list[float], float]:
    workspace = importlib.import_module("vowpalwabbit").Workspace
    with tempfile.NamedTemporaryFile("w") as data, tempfile.NamedTemporaryFile("r") as scores:
        data.writelines(lines)
        data.flush()
        workspace(f"{VW_OPTIONS} -d {data.name} -p {scores.name}").finish()
        started = time.process_time()
        workspace(f"{VW_OPTIONS} -d {data.name}").finish()
        return [float(line) for line in scores], time.process_time() - started


def vowpal_wabbit_seconds(examples: list[Example]) -> float:
    """The CPU time that it takes over a file that is already in its format."""
    return vowpal_wabbit_on(list(vw_lines(examples)))[1]


def vowpal_wabbit(examples: list[Example], delay: int) -> list[float]:
    """A line without a label is only scored."""
    labelled = list(vw_lines(examples))
    lines = []
    for row, line in enumerate(labelled):
        lines.append(line[line.index("|"):])
        if row >= delay:
            lines.append(labelled[row - delay])
    return [p for p, line in zip(vowpal_wabbit_on(lines)[0], lines) if line.startswith("|")]


PEERS: dict[str, Callable[[list[Example], int], list[float]]] = {
    "Hoeffding tree": hoeffding_tree,
    "forest": forest,
    "softmax": softmax,
    "softmax, AdaGrad": lambda rows, delay: softmax(rows, delay, river("optim").AdaGrad(0.1)),
    "Vowpal Wabbit": vowpal_wabbit,
}
