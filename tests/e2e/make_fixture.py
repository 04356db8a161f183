"""Saves a database, a model and their answers in the format that this build writes.

Each format version has two: one with its whole log, and one whose name ends in "-trimmed", which
only a checkpoint can rebuild. Make them once, and never again for a version that has been released:
    BLPD_BIN=build/release /usr/bin/python3 tests/e2e/make_fixture.py tests/fixtures/v2
    BLPD_BIN=build/release /usr/bin/python3 tests/e2e/make_fixture.py tests/fixtures/v2-trimmed
"""
import json
import lzma
import random
import shutil
import sys
import tempfile
from pathlib import Path

from harness import ROOT, Daemon, ctl_json, sql, toy, wait_until

SETTINGS = """\
alarms: {max_false_rate: 0.3, max_missed_rate: 0.3}
maintenance.examples: 200
detectors:
  cargo:
    alarms: {audit_share: 0.2, audit_seed: 1}
  expert:
    learner.start: container.blp
    knowledge.forbidden: colour
  paper:
    learner: {admission: greedy, cpt: binary}
"""
PROBES = [{"heat": heat, "port": port, "vessel": {"id": "v3", "crew": [{"cleared": cleared}]}}
          for heat, port, cleared in [(-1.2, "Åbo", True), (0.3, "Riga", False), (2, None, True)]]
EVIDENCE = ["--atom", "anomalous(c)", "--evidence", "heat(c)=0.3", "--evidence", "port(c)='Riga'"]
TRIMMED_SETTINGS = """\
alarms: {max_false_rate: 0.3, max_missed_rate: 0.3}
maintenance.examples: 400
storage.keep_entries: 400
detectors:
  cargo:
    alarms.audit_share: 0.3
  expert:
    learner.start: container.blp
    knowledge.forbidden: colour
"""
CHECKPOINT_EXAMPLES = 2400
ERASED = "s7-erased"


def shipments(count):
    chance = random.Random(1)
    for number in range(count):
        heat, port = round(chance.gauss(0, 1), 2), chance.choice(["Åbo", "Riga", "Kiel"])
        crew = [{"cleared": chance.random() > 0.2} for _ in range(chance.randrange(1, 3))]
        odds = 3 ** (heat + 2 * (port == "Riga") + 3 * any(not p["cleared"] for p in crew) - 3)
        yield {"id": f"c{number}", "time": 1_700_000_000 + 60 * number,
               "label": chance.random() < odds / (1 + odds),
               "data": {"heat": heat, "port": port,
                        "vessel": {"id": f"v{chance.randrange(300)}", "crew": crew}}}


def fill(daemon, lessons):
    """Every kind of log entry, before the checkpoint and after it."""
    daemon.teach(lessons[:600])
    daemon.call("approve", by="day shift", note="first", force=True)
    daemon.teach(lessons[600:900])
    daemon.teach(toy(60), detector="paper")
    daemon.teach([{"data": {"seal_intact": n % 4 > 0}, "label": n % 8 == 0} for n in range(80)],
                 detector="expert")
    daemon.call("assert", detector="expert", facts=["licence(s1) = expired", "sanctioned(s2)"])
    daemon.call("forget", entity="v7")  # so the log cannot stand in for the checkpoint
    daemon.stop()
    daemon.start().teach(lessons[900:])
    daemon.call("approve", by="night shift", force=True)
    daemon.call("rollback", by="day shift", note="second thoughts")
    daemon.call("approve", by="day shift", force=True)
    for number, data in enumerate(PROBES):
        daemon.call("score", id=f"scored{number}", data=data)
    daemon.call("label", id="scored0", label=True)
    daemon.call("label", id="c5", label=not lessons[5]["label"])
    daemon.call("label", id="c6", label=None)
    daemon.call("retract", detector="expert", facts=["sanctioned(s2)"])


def questions(daemon, lessons):
    """Requests whose answers rest on what was stored, however a later release learns."""
    history = daemon.call("history")
    yield from ({"op": "score", "data": data, "explain": True} for data in PROBES)
    yield from ({"op": "history", "id": f"scored{number}", "only": ["decisions"]}
                for number in range(len(PROBES)))
    yield {"op": "history", "only": ["approvals"]}
    yield {"op": "history", "to": 900, "only": ["models"]}
    yield {"op": "model", "model": history["approvals"][0]["model"]}
    yield {"op": "report", "at": 800}
    yield {"op": "report", "approval": history["approvals"][0]["seq"]}
    yield {"op": "learn", **lessons[1]}
    for detector in "cargo", "expert", "paper":
        yield {"op": "status", "detector": detector, "only": ["examples", "anomalies"]}
    for detector in "expert", "paper":
        yield {"op": "model", "detector": detector, "only": ["program", "fields"]}
    for sender in "s1", "s2":
        yield {"op": "query", "detector": "expert", "atom": f"front({sender})"}


def whole(daemon, folder):
    (folder / "blpd.yaml").write_text(SETTINGS)
    lessons = list(shipments(1000))
    fill(daemon.start(), lessons)
    return questions(daemon, lessons)


def consignments(count):
    """One sender in five is a habitual offender, which only its history shows."""
    chance = random.Random(2)
    for number in range(count):
        heat, port = round(chance.gauss(0, 1), 1), chance.choice(["Åbo", "Riga", "Kiel"])
        sender, flag = chance.randrange(200), chance.choice(["PA", "FI", "DE"])
        odds = 3 ** (heat + 2 * (port == "Riga") + 2 * (flag == "PA") + 4 * (sender % 5 == 0) - 4)
        yield {"id": f"c{number}", "time": 1_700_000_000 + 60 * number,
               "label": chance.random() < odds / (1 + odds),
               "data": {"heat": heat, "port": port, "vessel": {"flag": flag},
                        "sender": {"id": ERASED if sender == 7 else f"s{sender}"}}}


def parcels(count):
    chance = random.Random(3)
    for number in range(count):
        intact, kg = chance.random() > 0.25, chance.randrange(1, 40)
        label = chance.random() < 0.03 + 0.3 * (not intact) + 0.5 * (kg > 30)
        yield {"id": f"p{number}", "label": label,
               "data": {"seal_intact": intact, "kg": kg, "colour": "red" if label else "blue"}}


def consignment(sender, flag="FI"):
    return {"heat": 0.3, "port": "Åbo", "vessel": {"flag": flag}, "sender": {"id": sender}}


def leave_open(daemon, when):
    """Decisions that await a label, with entities and flat, for each detector."""
    for detector, name, data in [
            ("cargo", "offender", consignment("s5", "PA")), ("cargo", "honest", consignment("s6")),
            ("cargo", "flat", {"heat": 1.5, "port": "Riga"}),
            ("expert", "front", {"kg": 5, "sender": {"id": "s1"}}),
            ("expert", "parcel", {"kg": 35, "seal_intact": False})]:
        daemon.call("score", detector=detector, id=f"{when}-{name}", time=1_700_200_000, data=data)
        yield {"detector": detector, "id": f"{when}-{name}"}


def score_then_label(daemon, lessons, **members):
    for lesson in lessons:
        daemon.call("score", **members, **{k: v for k, v in lesson.items() if k != "label"})
    for lesson in lessons:
        daemon.call("label", **members, id=lesson["id"], label=lesson["label"])
    daemon.call("sync", **members)


def fill_and_trim(daemon, cargo, expert):
    daemon.call("assert", detector="expert",
                facts=["licence(s1) = expired", "sanctioned(s2)", "owns(s2, s3)", "owns(s2, s9)"])
    daemon.call("assert", facts=["registered(s5) = 1998"])
    daemon.teach(expert[:500], detector="expert")
    daemon.call("approve", detector="expert", by="day shift", force=True)
    daemon.teach(cargo[:800])
    daemon.call("approve", by="day shift", note="first", force=True)
    daemon.teach(cargo[800:2200])
    daemon.call("approve", by="night shift", note=f"after the visit to {ERASED}", force=True)
    daemon.call("forget", entity=ERASED)
    daemon.stop()
    daemon.start().teach(cargo[2200:CHECKPOINT_EXAMPLES - 10])
    score_then_label(daemon, cargo[CHECKPOINT_EXAMPLES - 10:CHECKPOINT_EXAMPLES])
    daemon.call("label", id="c2301", label=not cargo[2301]["label"])
    decisions = list(leave_open(daemon, "early"))
    daemon.stop()
    daemon.start().reload("settings reloaded")  # which trims at once
    wait_until(lambda: sql(daemon, "SELECT count(*) FROM log")[0][0] <= 400)
    return decisions


def add_tail(daemon, folder, cargo, expert):
    """Entries after the last checkpoint, which a start has to replay."""
    daemon.teach(cargo[CHECKPOINT_EXAMPLES:-40])
    (folder / "blpd.yaml").write_text(TRIMMED_SETTINGS + "learner.max_clauses: 20\n")
    daemon.reload("settings reloaded")
    score_then_label(daemon, cargo[-40:-20])
    daemon.teach(cargo[-20:])
    score_then_label(daemon, expert[500:], detector="expert")
    daemon.call("label", id="c2302", label=not cargo[2302]["label"])
    daemon.call("label", id="c2303", label=None)
    daemon.call("retract", detector="expert", facts=["owns(s2, s9)"])
    daemon.call("assert", detector="expert", facts=["licence(s8) = expired"])
    for detector in "cargo", "expert":
        daemon.call("sync", detector=detector)
    return list(leave_open(daemon, "late"))


def trimmed_questions(daemon, cargo, expert, decisions):
    for detector, learned in ("cargo", CHECKPOINT_EXAMPLES), ("expert", 500):
        to = {"detector": detector}
        yield {"op": "status", **to, "only": ["examples", "anomalies", "detectors"]}
        yield {"op": "history", **to, "only": ["approvals"]}
        yield {"op": "history", **to, "to": learned, "only": ["models", "structures"]}
        yield {"op": "history", **to, "after": 0, "limit": 14, "only": ["decisions"]}
        for approval in daemon.call("history", **to)["approvals"]:
            yield {"op": "model", **to, "model": approval["model"]}
            yield {"op": "report", **to, "approval": approval["seq"]}
    yield {"op": "report", "at": 2000}
    for decision in *decisions, {"id": "c2395"}, {"id": cargo[-30]["id"]}:
        yield {"op": "history", **decision, "only": ["decisions"]}
    # Histories that the checkpoint holds, that the tail changes, that were erased, and none.
    for sender in *(f"s{n}" for n in range(0, 30, 3)), cargo[-1]["data"]["sender"]["id"], "new":
        yield {"op": "score", "data": consignment(sender, "PA"), "explain": True}
    yield {"op": "score", "data": consignment(ERASED), "explain": True}
    yield {"op": "score", "data": {"heat": 1.5, "port": "Riga"}, "explain": True}
    for data in {"kg": 35, "seal_intact": False}, {"kg": 5, "sender": {"id": "s3"}}:
        yield {"op": "score", "detector": "expert", "data": data, "explain": True}
    for number in range(20):  # the audit's choice rests on the database's secret
        yield {"op": "score", "id": f"quiet{number}", "data": consignment("s6"), "only": ["audit"]}
    for sender in "s1", "s3", "s8", "s9":
        yield {"op": "query", "detector": "expert", "atom": f"front({sender})"}
    yield from ({"op": "learn", **cargo[n]} for n in (2300, 2395, 2410, -30, -1))
    yield {"op": "learn", "detector": "expert", **expert[-1]}
    for n in 2301, 2302:
        yield {"op": "label", "id": f"c{n}", "label": not cargo[n]["label"]}
    yield {"op": "label", "id": "c2303", "label": None}


def trimmed(daemon, folder):
    (folder / "blpd.yaml").write_text(TRIMMED_SETTINGS)
    cargo, expert = list(consignments(CHECKPOINT_EXAMPLES + 80)), list(parcels(520))
    for lesson in cargo[2200:]:
        if lesson["data"]["sender"]["id"] == ERASED:
            del lesson["data"]["sender"]
    decisions = fill_and_trim(daemon.start(), cargo, expert)
    decisions += add_tail(daemon, folder, cargo, expert)
    approved = daemon.call("model", model=daemon.call("score")["model"])
    assert "vessel.flag" in approved["fields"], approved["program"]
    assert any(field.startswith("sender") for field in approved["fields"]), approved["program"]
    return trimmed_questions(daemon, cargo, expert, decisions)


def answer(daemon, question):
    keys = question.pop("only", None)
    reply = daemon.call(**question)
    if question["op"] == "history" and "structures" in keys:
        del reply["structures"][-1]["lifetime"]  # another learner may end it in the log's tail
    for decision in reply.get("decisions", []):
        decision.pop("summary", None)  # its wording may change
    reply.pop("summary", None)
    for key in "novelty", "novel":  # the later questions move the norms before they are saved
        reply.pop(key, None)
    return {"request": question, "reply": {key: reply[key] for key in keys or reply}}


def main(folder, scratch):
    folder.mkdir()
    shutil.copy(ROOT / "docs/examples/container.blp", folder)
    daemon = Daemon(scratch, ["--config", folder / "blpd.yaml"])
    try:
        asked = (trimmed if folder.name.endswith("-trimmed") else whole)(daemon, folder)
        (folder / "model.blp").write_text(daemon.program())
        answers = [answer(daemon, question) for question in asked]
    finally:
        daemon.kill()
    sql(daemon, "PRAGMA wal_checkpoint(TRUNCATE)")
    (folder / "blpd.db.xz").write_bytes(lzma.compress(daemon.db.read_bytes()))
    query = ctl_json("query", "--program", folder / "model.blp", *EVIDENCE)
    (folder / "answers.jsonl").write_text("".join(json.dumps(one) + "\n" for one in answers))
    (folder / "model.json").write_text(
        json.dumps({"arguments": EVIDENCE, "posterior": query["posterior"]}) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]).resolve(), Path(temporary))
