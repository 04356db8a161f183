"""Each public stream through a gate of a fleet on three servers. scripts/endure fleet runs it."""
import csv
import itertools
import json
import time

from cluster import settle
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
        expected = send(hub, asked)
        assert send(north, asked) == send(south, asked) == expected
        assert len({reply["p"] for reply in expected}) > 1
        program = hub.call("model", detector=name, model=model)["program"]
        print(f"{name}: a model of {len(program):,} bytes reached both gates in {delay:.2f} s")
