"""However its labels come and are put right, a stream gives about the model of the clean one."""
import math
import random

import pytest

from harness import settings, write_jsonl

FALSE_LIMIT = 0.05
LIMITS = settings(f"alarms.max_false_rate={FALSE_LIMIT}", "alarms.max_missed_rate=0.5")


def parcels(count, seed):
    chance = random.Random(seed)
    for number in range(count):
        data = {"kg": round(chance.uniform(0, 50), 1), "seal": chance.random() < 0.93,
                "lane": chance.choice("abcde")}
        risk = 0.85 if not data["seal"] else 0.5 if data["kg"] > 48 else 0.01
        yield {"id": f"p{seed}-{number}", "data": data, "label": chance.random() < risk}


def learn(item, label=None):
    return {"op": "learn", **item, "label": item["label"] if label is None else label}


def score(item):
    return {"op": "score", "id": item["id"], "data": item["data"]}


def label(item, value="true"):
    return {"op": "label", "id": item["id"], "label": item["label"] if value == "true" else value}


def send(daemon, requests):
    with daemon.client() as client:
        assert all(reply["ok"] for reply in client.pipeline([*requests, {"op": "sync"}]))


def judge(daemon, seed):
    """The log loss and the false rate on later items, with ids, as they would really be scored."""
    later = list(parcels(3000, seed + 1000))
    with daemon.client() as client:
        replies = client.pipeline([score(item) for item in later])
    pairs = list(zip(replies, later))
    loss = -sum(math.log(r["p"] if item["label"] else 1 - r["p"]) for r, item in pairs) / len(pairs)
    alarms = [reply["alarm"] for reply, item in pairs if not item["label"]]
    return loss, sum(alarms) / len(alarms)


def frauds_missed_at_first(daemon, items, chance):
    late = items[-len(items) // 5:]
    send(daemon, [*map(learn, items[:-len(late)]), *(learn(item, False) for item in late)])
    send(daemon, [label(item) for item in late if item["label"]])


def flipped_and_corrected(daemon, items, chance):
    start = chance.randrange(len(items) - 500)
    wrong = items[start:start + 500]
    send(daemon, [learn(item, item["label"] != (start <= n < start + 500))
                  for n, item in enumerate(items)])
    send(daemon, map(label, chance.sample(wrong, len(wrong))))


def flipped_and_withdrawn(daemon, items, chance):
    wrong = [{**item, "id": "wrong" + item["id"]} for item in items[:500]]
    send(daemon, [*map(learn, items), *(learn(item, not item["label"]) for item in wrong)])
    send(daemon, [label(item, None) for item in wrong])


def repeated(daemon, items, chance):
    send(daemon, [request for item in items
                  for request in [learn(item), *[learn(item), label(item)] * chance.randrange(2)]])


def by_days(order):
    def way(daemon, items, chance):
        for first in range(0, len(items), 500):
            day = items[first:first + 500]
            send(daemon, map(score, day))
            send(daemon, map(label, order(day, chance)))
    return way


def by_learn_after_the_score(daemon, items, chance):
    send(daemon, [*map(score, items), *map(learn, items)])


def by_a_results_file(daemon, items, chance):
    send(daemon, map(score, items))
    results = daemon.folder / "results.csv"
    results.write_text("id,label\n" + "".join(f"{item['id']},{item['label']:d}\n"
                                              for item in chance.sample(items, len(items))))
    daemon.ctl("send", results, "--id", "id")


WAYS = {"missed": frauds_missed_at_first, "corrected": flipped_and_corrected,
        "withdrawn": flipped_and_withdrawn, "repeated": repeated,
        "shuffled days": by_days(lambda day, chance: chance.sample(day, len(day))),
        "anomalies last": by_days(lambda day, _: sorted(day, key=lambda item: item["label"])),
        "anomalies first": by_days(lambda day, _: sorted(day, key=lambda item: not item["label"])),
        "learn": by_learn_after_the_score, "results": by_a_results_file}


@pytest.mark.parametrize("seed", [1, 2])
def test_every_way_of_labelling_gives_about_the_clean_model(make_daemon, seed):
    items = list(parcels(3000, seed))
    clean = make_daemon(*LIMITS)
    clean.ctl("send", write_jsonl(clean.folder / "clean.jsonl", items))
    clean.call("sync")
    clean_loss, _ = judge(clean, seed)
    assert clean_loss < 0.13  # the true risks have about 0.1, and the base rate 0.29
    for name, way in WAYS.items():
        daemon = make_daemon(*LIMITS)
        way(daemon, items, random.Random(seed))
        assert daemon.call("sync")["examples"] == len(items), name
        loss, false_rate = judge(daemon, seed)
        assert loss < 1.06 * clean_loss and false_rate <= FALSE_LIMIT, name
        daemon.stop()
