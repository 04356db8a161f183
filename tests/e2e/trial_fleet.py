"""What takes a fleet on three servers too long for every run. scripts/endure fleet runs it."""
import csv
import itertools
import json
import time

from cluster import settle, view
from harness import DATA, needs_data, settings, stream_arguments, wait_until
from test_fleet import send


def probes(name, spec):
    def value(column, cell):
        try:
            return cell if column in spec["category"] else float(cell)
        except ValueError:
            return cell

    with open(DATA / f"streams/{name}.csv", encoding="utf-8") as file:
        return [{"op": "score", "detector": name, "observe": False, "clock": False,
                 "data": {column: value(column, cell) for column, cell in row.items()
                          if cell and column not in (spec["label"], *spec["ignore"])}}
                for row in itertools.islice(csv.DictReader(file), 0, None, 37)]


def scores(daemon, requests):
    """Without the novelty, which is of each daemon's own traffic."""
    return [{**reply, "novelty": None} for reply in send(daemon, requests)]


@needs_data
def test_the_model_of_each_stream_reaches_the_gates(make_fleet):
    names = json.loads((DATA / "streams/manifest.json").read_text())
    detectors = settings(f"detectors={','.join(names)}")
    fleet = make_fleet(3)
    hub = fleet.hub(*detectors)
    north, south = fleet.gate("north", *detectors), fleet.gate("south", *detectors)
    for name in names:
        north.ctl("send", *stream_arguments(name), "--detector", name)
        settle(hub, north, south)
        started = time.monotonic()
        model = hub.call("approve", detector=name, by="a", force=True)["model"]
        wait_until(lambda: all(gate.call("status", detector=name)["status"] == "approved"
                               for gate in (north, south)))
        delay = time.monotonic() - started
        settle(hub, north, south)
        asked = probes(name, names[name])
        expected = scores(hub, asked)
        assert scores(north, asked) == scores(south, asked) == expected
        assert len({reply["p"] for reply in expected}) > 1
        program = hub.call("model", detector=name, model=model)["program"]
        print(f"{name}: a model of {len(program):,} bytes reached both gates in {delay:.2f} s")


def test_an_erasure_waits_for_a_server_that_is_away(make_fleet):
    fleet = make_fleet(3)
    hub, gate = fleet.hub(), fleet.gate("north")
    name = "Zanzibar_Trading"
    gate.teach([{"data": {"firm": name}, "label": True}])
    settle(hub, gate)
    away = fleet.cluster.nodes[0]
    away.kill()
    time.sleep(3)
    hub.call("forget", entity=name)
    wait_until(lambda: "waits for the NATS server n0" in str(view(hub)["problems"]))
    gate.teach([{"data": {}, "label": False}])
    settle(hub, gate)
    assert hub.call("status")["examples"] == 2 and view(hub)["erasures"] == 1
    assert fleet.cluster.files_with(name)
    away.start()
    wait_until(lambda: view(hub)["erasures"] == 0)
    settle(hub, gate)
    assert not fleet.cluster.files_with(name)
