"""Planted worlds. Each yields (true probability, data), and is sent the label drawn from it."""
import random
from bisect import bisect_left, bisect_right


def draw(world, rows, seed):
    chance = random.Random(seed)
    truth, situations = [], []
    stream, label = world(chance), None
    for _ in range(rows):
        p, data = stream.send(label)
        label = chance.random() < p
        truth.append(p)
        situations.append({"label": label, "data": data})
    return truth, situations


def auc(scores, situations):
    normal = sorted(p for p, s in zip(scores, situations) if not s["label"])
    ranks = [bisect_left(normal, p) + bisect_right(normal, p)
             for p, s in zip(scores, situations) if s["label"]]
    return sum(ranks) / 2 / len(ranks) / len(normal)


def two_links(chance):
    owners = [{"id": f"o{i}", "licence": chance.choices(["valid", "expired"], [4, 1])[0],
               "town": chance.choice("abcd")} for i in range(200)]
    vessels = [{"id": f"v{i}", "owner": chance.choice(owners), "length": chance.randrange(300)}
               for i in range(500)]
    while True:
        vessel = chance.choice(vessels)
        yield (0.6 if vessel["owner"]["licence"] == "expired" else 0.05,
               {"vessel": vessel, "kg": chance.random()})


def count_of_members(chance):
    while True:
        items = [{"declared": chance.random() > 0.25, "colour": chance.choice("rgb")}
                 for _ in range(chance.randrange(1, 9))]
        undeclared = sum(not item["declared"] for item in items)
        yield 0.7 if undeclared >= 2 else 0.05, {"items": items}


def repeat_offender(chance):
    recent = [[] for _ in range(1500)]
    while True:
        sender = chance.randrange(len(recent))
        p = 0.6 if sum(recent[sender][-8:]) >= 2 else 0.08
        recent[sender].append((yield p, {"sender": {"id": f"s{sender}"}, "kg": chance.random()}))


def exclusive_or(chance):
    while True:
        data = {f"f{i}": chance.random() < 0.5 for i in range(22)}
        yield 0.8 if data["f7"] != data["f13"] else 0.1, data


def senders(count, relevant=False):
    """Senders who differ in risk, with 20 fixed attributes that say nothing about it."""
    def world(chance):
        everyone = []
        for i in range(count):
            sender = {"id": f"s{i}", **{f"junk{j}": chance.choice("abc") if j % 2
                                        else chance.random() for j in range(20)}}
            risk = chance.betavariate(1, 4)
            if relevant:
                sender["shell"] = chance.random() < 0.3
                risk = risk / 2 + 0.4 * sender["shell"]
            everyone.append((risk, {"sender": sender}))
        while True:
            yield chance.choice(everyone)
    return world


def crew_size(chance):
    while True:
        crew = [{"junk": chance.choice("uvw"), "age": chance.randrange(20, 60)}
                for _ in range(chance.randrange(1, 12))]
        yield 0.7 if len(crew) > 6 else 0.1, {"crew": crew}


def change_of_tactics(chance):
    for row in range(10**9):
        data = {"old": chance.random() < 0.3, "vessel": {"new": chance.random() < 0.3}}
        yield 0.7 if (data["old"] if row < 10_000 else data["vessel"]["new"]) else 0.05, data
