"""Saves a database, a model and their answers in the format that this build writes.

Run it once for each new format version, and never again for one that has been released:
    BLPD_BIN=build/release /usr/bin/python3 tests/e2e/make_fixture.py tests/fixtures/v2
"""
import json
import lzma
import random
import shutil
import sys
import tempfile
from pathlib import Path

from harness import ROOT, Daemon, ctl_json, sql, toy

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


def answer(daemon, question):
    keys = question.pop("only", None)
    reply = daemon.call(**question)
    return {"request": question, "reply": {key: reply[key] for key in keys or reply}}


def main(folder, scratch):
    folder.mkdir()
    (folder / "blpd.yaml").write_text(SETTINGS)
    shutil.copy(ROOT / "docs/examples/container.blp", folder)
    daemon = Daemon(scratch, ["--config", folder / "blpd.yaml"]).start()
    lessons = list(shipments(1000))
    try:
        fill(daemon, lessons)
        (folder / "model.blp").write_text(daemon.program())
        answers = [answer(daemon, question) for question in questions(daemon, lessons)]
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
