"""River and Vowpal Wabbit, untuned, scoring and then learning each row of a stream.

Linear models get clipped running z-scores and indicators. Trees get each category as its share of
anomalies so far, which serves them better than the category itself.
"""
import importlib
import math
import tempfile
import time
from collections import defaultdict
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


def for_trees(examples: list[Example]) -> Features:
    tallies: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0])
    anomalies = 0
    for row, example in enumerate(examples):
        pull = RARE_CATEGORY_ROWS * (anomalies + 0.5) / (row + 1)
        features = dict(example.numbers)
        for category in example.categories:
            tally = tallies[category]
            features[category[0]] = (tally[1] + pull) / (tally[0] + RARE_CATEGORY_ROWS)
            tally[0] += 1
            tally[1] += example.label
        anomalies += example.label
        yield features, example.label


def run_river(model: Any, rows: Features) -> list[float]:
    scores = []
    for features, label in rows:
        scores.append((model.predict_proba_one(features) or {True: 0.5}).get(True, 0.0))
        model.learn_one(features, label)
    return scores


def hoeffding_tree(examples: list[Example]) -> list[float]:
    return run_river(river("tree").HoeffdingTreeClassifier(), for_trees(examples))


def forest(examples: list[Example]) -> list[float]:
    return run_river(river("ensemble").AdaptiveRandomForestClassifier(n_models=10, seed=0),
                     for_trees(examples))


def softmax(examples: list[Example], optimiser: Any = None) -> list[float]:
    rows = (({**features, "intercept": 1.0}, label)
            for features, label in for_linear_models(examples))
    return run_river(river("linear_model").SoftmaxRegression(optimiser), rows)


def vw_lines(examples: list[Example]) -> Iterator[str]:
    tokens: dict[str, int] = {}
    for features, label in for_linear_models(examples):
        words = (f"f{tokens.setdefault(name, len(tokens))}"
                 + ("" if value == 1 else f":{value:.6g}")
                 for name, value in features.items())
        yield f"{1 if label else -1} | {' '.join(words)}\n"


def vowpal_wabbit_natively(examples: list[Example]) -> tuple[list[float], float]:
    """Its scores, and the CPU seconds that it takes over a file that is already in its format."""
    workspace = importlib.import_module("vowpalwabbit").Workspace
    with tempfile.NamedTemporaryFile("w") as data, tempfile.NamedTemporaryFile("r") as scores:
        data.writelines(vw_lines(examples))
        data.flush()
        workspace(f"{VW_OPTIONS} -d {data.name} -p {scores.name}").finish()
        started = time.process_time()
        workspace(f"{VW_OPTIONS} -d {data.name}").finish()
        return [float(line) for line in scores], time.process_time() - started


PEERS: dict[str, Callable[[list[Example]], list[float]]] = {
    "Hoeffding tree": hoeffding_tree,
    "forest": forest,
    "softmax": softmax,
    "softmax, AdaGrad": lambda examples: softmax(examples, river("optim").AdaGrad(0.1)),
    "Vowpal Wabbit": lambda examples: vowpal_wabbit_natively(examples)[0],
}
