"""Planted rules about behaviour in time, among fields of noise.

Each world yields (time, data, whether the rule holds), and is sent the label that was drawn. Its
rule is worked out here by plain search of the past.
"""
import heapq
import math
import random
from collections import defaultdict
from datetime import datetime, timezone

MINUTE, HOUR, DAY = 60, 3600, 86400
BEGAN = 1_760_000_000
RISKY, SAFE = 0.7, 0.02


def draw(world, rows, seed, noise=8):
    """The true probabilities, and the situations."""
    chance = random.Random(seed)
    truth, situations = [], []
    stream, label = world(chance), None
    for row in range(rows):
        time, data, holds = stream.send(label)
        data |= {f"n{i}": round(chance.expovariate(0.1), 2) if i % 4 else chance.choice("uvwx")
                 for i in range(noise)}
        truth.append(RISKY if holds else SAFE)
        label = chance.random() < truth[-1]
        situations.append({"id": f"e{row}", "time": BEGAN + time, "label": label, "data": data})
    return truth, situations


def events(chance, count, gap):
    """(time, entity, its past), where `gap` draws an entity's wait. Append to the past."""
    due = [(gap() * chance.random(), entity) for entity in range(count)]
    heapq.heapify(due)
    pasts = defaultdict(list)
    while True:
        time, entity = due[0]
        heapq.heapreplace(due, (time + gap(), entity))
        yield round(time), entity, pasts[entity]


def steady(chance, count, mean):
    return events(chance, count, lambda: 1 + chance.expovariate(1 / mean))


def within(past, time, window):
    """The values of the (time, value) pairs in the window."""
    found = []
    for then, value in reversed(past):
        if then <= time - window:
            break
        found.append(value)
    return found


def card(number, **fields):
    return {"card": {"id": f"c{number}"}, **fields}


def count(chance):
    def gap():
        return 1 + chance.expovariate(1 / (90 if chance.random() < 0.45 else 12 * HOUR))
    for time, who, past in events(chance, 300, gap):
        past.append((time, 1))
        yield time, card(who), len(within(past, time, 10 * MINUTE)) >= 4


def total(chance):
    for time, who, past in steady(chance, 300, 6 * HOUR):
        past.append((time, round(chance.expovariate(1 / 50))))
        yield time, card(who, amount=past[-1][1]), sum(within(past, time, DAY)) > 480


def mean(chance):
    for time, who, past in steady(chance, 40, 6 * MINUTE):
        past.append((time, round(chance.gauss(60, 10), 1)))
        heats = within(past, time, HOUR)
        yield time, {"pump": {"id": who, "heat": past[-1][1]}}, sum(heats) / len(heats) > 64.5


def distinct(chance):
    for time, who, past in steady(chance, 300, 4 * HOUR):
        past.append((time, (who + chance.choice([0] * 6 + [1, 2, 3, 4, 5, 6])) % 80))
        yield (time, card(who, shop={"id": f"s{past[-1][1]}"}),
               len(set(within(past, time, DAY))) >= 6)


def since_last(chance):
    for time, who, past in steady(chance, 100, 20 * MINUTE):
        past.append(time)
        yield time, card(who), len(past) > 1 and time - past[-2] > 50 * MINUTE


def since_first(chance):
    firsts = {}
    for time, seat, past in steady(chance, 300, 5 * HOUR):
        if not past or chance.random() < 0.02:
            past.append(len(firsts))
        yield time, card(past[-1]), time - firsts.setdefault(past[-1], time) < 12 * HOUR


def previous(chance):
    for time, who, past in steady(chance, 100, HOUR):
        past.append(chance.choice(["yard", "yard", "quay", "quay", "scanner", "gate"]))
        yield time, card(who, place=past[-1]), past[-2:] == ["quay", "gate"]


def change(chance):
    for time, who, past in steady(chance, 100, HOUR):
        past.append(round((past[-1] if past else chance.uniform(0, 900)) + chance.gauss(0, 3), 1))
        yield time, card(who, draught=past[-1]), len(past) > 1 and past[-1] - past[-2] < -4.5


def held(chance):
    for time, who, past in steady(chance, 60, 10 * MINUTE):
        if not past or chance.random() < 0.12:
            past.append((time, "shut" if past and past[-1][1] == "open" else "open"))
        since, state = past[-1]
        yield time, card(who, door=state), state == "open" and time - since > 2 * HOUR


def own_level(chance):
    levels = [(chance.uniform(20, 200), chance.uniform(0.5, 8)) for _ in range(60)]
    for time, who, _ in steady(chance, 60, 20 * MINUTE):
        off = chance.gauss(0, 1)
        flow = round(levels[who][0] + off * levels[who][1], 2)
        yield time, {"pump": {"id": who, "flow": flow}}, abs(off) > 1.9


def new_pair(chance):
    for time, who, past in steady(chance, 200, 5 * HOUR):
        buyer = chance.choice(past) if past and chance.random() < 0.93 else chance.randrange(900)
        is_new = buyer not in past
        past.append(buyer)
        yield time, {"sender": {"id": f"s{who}"}, "buyer": {"id": f"b{buyer}"}}, is_new


def since_met(chance):
    for time, who, past in steady(chance, 100, 3 * HOUR):
        gate = f"g{chance.randrange(6)}"
        last = next((then for then, met in reversed(past) if met == gate), None)
        past.append((time, gate))
        yield time, card(who, gate=gate), last is not None and time - last > 2 * DAY


def recent_anomalies(chance):
    for time, who, past in steady(chance, 400, 8 * HOUR):
        known = [label for then, label in past[-40:] if time - DAY < then <= time - 6 * HOUR]
        holds = 2 * sum(known) > len(known)
        past.append((time, (yield time, card(who), holds)))


def night(chance):
    for time, who, _ in steady(chance, 100, 3 * HOUR):
        door = chance.choice(["front", "side", "store"])
        yield time, card(who, door=door), door == "store" and (BEGAN + time) % DAY < 5 * HOUR


def weekend(chance):
    for time, who, _ in steady(chance, 100, 12 * HOUR):
        yield time, card(who), datetime.fromtimestamp(BEGAN + time, timezone.utc).weekday() == 6


def age(chance):
    for time, who, _ in steady(chance, 100, 3 * HOUR):
        days = chance.uniform(0, 400)
        issued = datetime.fromtimestamp(BEGAN + time - days * DAY, timezone.utc)
        yield time, card(who, issued=issued.strftime("%Y-%m-%dT%H:%M:%SZ")), days > 365


def metres(one, other):
    return 111_195 * math.hypot(one[0] - other[0],
                                (one[1] - other[1]) * math.cos(math.radians(one[0])))


def sail(chance, count, mean_gap, pace, spread=0.2):
    """Walks at a speed in m/s that `pace` draws from the last, as (time, data, past)."""
    for time, who, past in steady(chance, count, mean_gap):
        then, (lat, lon), speed = past[-1] if past else (
            time, (57 + chance.uniform(0, spread), 11 + chance.uniform(0, 2 * spread)), 3)
        speed, turn = pace(speed), chance.uniform(0, 2 * math.pi)
        step = speed * (time - then) / 111_195
        place = (round(lat + step * math.cos(turn) + (57 + spread / 2 - lat) / 500, 6),
                 round(lon + step * math.sin(turn) / 0.545 + (11 + spread - lon) / 500, 6))
        past.append((time, place, speed))
        yield time, {"vessel": {"id": who}, "lat": place[0], "lon": place[1]}, past


def jump(chance):
    for time, data, past in sail(chance, 60, 5 * MINUTE, lambda _: chance.expovariate(1 / 4)):
        yield time, data, len(past) > 1 and (metres(past[-1][1], past[-2][1])
                                             > 11 * (time - past[-2][0]))


def loiter(chance):
    def pace(last):
        return last if chance.random() < 0.97 else chance.choice([0.3, 4, 5, 6, 7, 8])
    for time, data, past in sail(chance, 60, 5 * MINUTE, pace):
        first = next(place for then, place, _ in past[-60:] if then > time - HOUR)
        yield time, data, len(past) > 3 and metres(first, past[-1][1]) < 500


def rendezvous(chance):
    latest = {}
    for time, data, past in sail(chance, 60, 5 * MINUTE, lambda _: 2):
        latest.pop(data["vessel"]["id"], None)
        near = any(metres(past[-1][1], place) < 500 for then, place in latest.values()
                   if time - then < HOUR)
        latest[data["vessel"]["id"]] = time, past[-1][1]
        yield time, data, near


def nothing(chance):
    """Entities, times and positions that mean nothing, beside a field that does."""
    for time, data, _ in sail(chance, 60, 5 * MINUTE, lambda _: 2):
        kg = round(chance.uniform(0, 100), 1)
        yield time, data | {"kg": kg, "owner": {"id": f"o{chance.randrange(40)}"}}, kg > 90


# Each world, the delay of its labels, and the measures that would state its rule.
PLANTED = [
    (count, "6h", ["@count(card"]), (total, "1d", ["@sum(card, amount"]),
    (mean, "1h", ["@mean(pump, 'pump.heat'"]), (distinct, "1d", ["@distinct(card, shop"]),
    (since_last, "2h", ["@since_last(card"]), (since_first, "1d", ["@since_first(card"]),
    (previous, "6h", ["@previous(card, place"]), (change, "6h", ["@change(card, draught"]),
    (held, "1h", ["@held(card, door"]), (own_level, "3h", ["@deviation(pump, 'pump.flow'"]),
    (new_pair, "1d", ["@meetings(", "@since_met("]), (since_met, "1d", ["@since_met(card, gate"]),
    (recent_anomalies, "6h", ["@anomaly_share(card"]), (night, "1d", ["@hour"]),
    (weekend, "1d", ["@weekday"]), (age, "1d", ["@age(issued"]),
    (jump, "1h", ["@speed(vessel"]), (loiter, "1h", ["@displacement(vessel", "@mean_speed(vessel"]),
    (rendezvous, "1h", ["@nearest(vessel"]),
]
