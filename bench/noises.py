"""Columns that mean nothing, in the ways that real sensors do. Each takes a count of rows."""
import math
import random
from collections.abc import Callable
from itertools import accumulate

Noise = Callable[[random.Random, int], list[float]]


def independent(chance: random.Random, rows: int) -> list[float]:
    return [chance.gauss(0, 1) for _ in range(rows)]


def autoregressive(kept: float) -> Noise:
    def noise(chance: random.Random, rows: int) -> list[float]:
        return list(accumulate(independent(chance, rows), lambda last, step: kept * last + step))
    return noise


def clockwork(chance: random.Random, rows: int) -> list[float]:
    """A counter, a clock with uneven ticks, or a slow sine."""
    kind = chance.randrange(4)
    if kind == 0:
        return [float(row) for row in range(rows)]
    if kind == 1:
        return list(accumulate(chance.expovariate(1) for _ in range(rows)))
    period, phase = 500 * 40 ** chance.random(), chance.uniform(0, 2 * math.pi)
    return [100 * math.sin(2 * math.pi * row / period + phase) for row in range(rows)]


def per_batch(chance: random.Random, rows: int) -> list[float]:
    values: list[float] = []
    while len(values) < rows:
        values += [chance.gauss(0, 1)] * chance.randint(250, 750)
    return values[:rows]


def vibration(chance: random.Random, rows: int) -> list[float]:
    """Its level stays, and its spread wanders."""
    return [chance.gauss(0, math.exp(swell / 32)) for swell in autoregressive(0.999)(chance, rows)]


def borrowed(sensors: list[list[float]]) -> Noise:
    """One of these, from a random place and around again."""
    def noise(chance: random.Random, rows: int) -> list[float]:
        sensor = chance.choice(sensors)
        start = chance.randrange(len(sensor))
        return [sensor[(start + row) % len(sensor)] for row in range(rows)]
    return noise


KINDS: dict[str, Noise] = {"walks": autoregressive(1), "AR(1) at 0.99": autoregressive(0.99),
                           "AR(1) at 0.999": autoregressive(0.999),
                           "counters, clocks, sines": clockwork, "constant per batch": per_batch,
                           "a spread that wanders": vibration}
