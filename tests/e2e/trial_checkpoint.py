"""A checkpoint that is larger than SQLite's largest blob. Only `scripts/endure checkpoint` runs
this, since it takes minutes, 5 GB of memory and 8 GB of disk."""
import random
import resource
import shutil
import time

import pytest

import harness
from harness import ctl_json, settings, sql, write_jsonl

DETECTORS = [f"d{number}" for number in range(7)]
FIELDS = 1024
WINDOW_ROWS = 32_768
LARGEST_BLOB = 10**9
# A field takes the same room in the window whether or not a row has it, so the noise takes turns.
TURNS = 16


def lessons(detector, count):
    """Each detector has a cause of its own. An eighth of the noise mixes numbers and categories."""
    chance = random.Random(detector)
    for row in range(count):
        data = {f"f{field}": chance.choice("ab") if field % 8 == 0 and chance.random() < 0.5
                else chance.randrange(100) for field in range(1 + row % TURNS, FIELDS, TURNS)}
        data[f"{detector}_kg"] = kg = chance.randrange(100)
        yield {"data": data, "label": chance.random() < (0.8 if kg >= 75 else 0.05)}


def programs_and_scores(daemon):
    with daemon.client() as client:
        return {name: (client.call("model", detector=name)["program"],
                       [client.call("score", detector=name, data=s["data"])["p"]
                        for s in lessons(name, 200)]) for name in DETECTORS}


def seconds(action):
    started = time.monotonic()
    action()
    return time.monotonic() - started


@pytest.fixture
def large_daemon(make_daemon, monkeypatch):
    monkeypatch.setattr(harness, "PATIENCE_S", 600)
    daemon = make_daemon(*settings("detectors=" + ",".join(DETECTORS)))
    yield daemon
    daemon.kill()
    shutil.rmtree(daemon.folder)


def test_seven_full_detectors_restart_from_their_checkpoint(large_daemon, tmp_path):
    daemon = large_daemon
    for name in DETECTORS:
        daemon.teach(list(lessons(name, WINDOW_ROWS)), detector=name)
        assert daemon.call("status", detector=name)["fields_seen"] == FIELDS
        assert f"{name}_kg" in daemon.call("model", detector=name)["fields"]
    before = programs_and_scores(daemon)
    at_rest = harness.resident_mib(daemon)

    stop_s = seconds(daemon.stop)
    [(seq, size)] = sql(daemon, "SELECT seq, sum(length(state)) FROM checkpoints"
                                " GROUP BY seq ORDER BY seq DESC LIMIT 1")
    assert size > LARGEST_BLOB and [(seq,)] == sql(daemon, "SELECT max(seq) FROM log")
    start_s = seconds(daemon.start)
    assert f"loaded the checkpoint at entry {seq} and replayed 0 entries" in daemon.log
    assert programs_and_scores(daemon) == before

    # Scores do not depend on the window, but further learning does.
    last = DETECTORS[-1]
    unbroken = list(lessons(last, WINDOW_ROWS + 4000))
    daemon.teach(unbroken[WINDOW_ROWS:], detector=last)
    program = daemon.call("model", detector=last)["program"]
    assert program == ctl_json("replay", write_jsonl(tmp_path / "rows.jsonl", unbroken))["program"]
    assert "warning" not in daemon.log

    daemon.stop()
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
    print(f"\ncheckpoint {size / 1e9:.2f} GB, database {daemon.db.stat().st_size / 1e9:.2f} GB;"
          f" stop {stop_s:.1f} s, start {start_s:.1f} s;"
          f" memory {at_rest * 2**20 / 1e9:.2f} GB at rest, {peak / 1e9:.2f} GB at the peak")
    # The detectors, and one copy of them.
    assert peak < 2.5 * size
