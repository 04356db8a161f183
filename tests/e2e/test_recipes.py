"""The manual's recipes, run as they are written on made-up records in each source's format."""
import gzip
import json
import os
import random
import re
import subprocess
import time

import pytest

from harness import BIN, ROOT, wait_until
from mosquitto import await_state, feeds_of

START = 1775116800
COUNT = 300


def blocks(page, heading):
    section = (ROOT / "docs" / page).read_text().split(f"# {heading}")[1].split("\n## ")[0]
    return re.findall(r"```\w+\n(.*?)```", section, re.S)


def shell(command, folder, daemon=None, broker=None, status=0):
    if broker is not None:
        command = command.replace("mosquitto_pub", f"mosquitto_pub -h 127.0.0.1 -p {broker.port}")
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True, env={
        **os.environ, "PATH": f"{BIN}:{os.environ['PATH']}",
        "BLPD_SOCKET": str(daemon.socket if daemon else "")})
    assert done.returncode == status, done.stderr
    return done


@pytest.fixture
def follow(broker, make_daemon, tmp_path):
    def start(yaml):
        (tmp_path / "a.yaml").write_text(yaml.replace("1883", str(broker.start().port)))
        return await_state(make_daemon("--config", tmp_path / "a.yaml"))
    return start


def settle(daemon, **accepted):
    wait_until(lambda: all(feeds_of(daemon)[feed]["received"] == count
                           for feed, count in accepted.items()))
    examples = daemon.call("sync")["examples"]
    assert {feed: feeds_of(daemon)[feed]["accepted"] for feed in accepted} == accepted
    assert daemon.complaints == []
    return examples


def clock(form, seconds):
    return time.strftime(form, time.gmtime(seconds))


def test_the_first_example_of_the_feeds(follow, broker, tmp_path):
    yaml, session = blocks("feeds.md", "Feeds over MQTT")
    follow(yaml)
    peer = broker.peer()
    for command, topic, reply in re.findall(r"\$ (mosquitto_pub.*)\nblpd/(\S+) (.*)", session):
        shell(command, tmp_path, broker=broker)
        assert peer.messages(topic, 1) == [json.loads(reply)]
    assert len(peer.replies("found")) == 1


def test_an_ais_file(tmp_path):
    chance = random.Random(1)
    text = ("# Timestamp,Type of mobile,MMSI,Latitude,Longitude,Navigational status,ROT,SOG,COG,"
            "Heading,IMO,Callsign,Name,Ship type,Cargo type,Width,Length,Type of position fixing "
            "device,Draught,Destination,ETA,Data source type,A,B,C,D,Incident\n")
    for i in range(COUNT):
        ship, knots = chance.randrange(40), chance.randrange(200) / 10
        text += (f"{clock('%d/%m/%Y %T', START + 9 * i)},Class A,{219000000 + ship},"
                 f"{chance.uniform(55, 56):.6f},{chance.uniform(10, 11):.6f},"
                 f"Under way using engine,0.0,{knots},{chance.randrange(3600) / 10},,Unknown,"
                 f"OX{ship},SHIP {ship},Cargo,,"
                 f"12,80,GPS,4.5,AARHUS,,AIS,60,20,6,6,{int(knots < 4 and i % 19 > 0)}\n")
    (tmp_path / "aisdk.csv.gz").write_bytes(gzip.compress(text.encode()))
    command = blocks("recipes.md", "Ships")[0].strip()
    result = json.loads(shell(f"{command} --json", tmp_path).stdout)
    assert (result["rows"], result["warnings"]) == (COUNT, []) and "SOG" in result["fields"]


def test_live_ais(follow, broker, tmp_path):
    _, yaml, label = blocks("recipes.md", "Ships")
    daemon = follow(yaml)

    def position(seconds, knots):
        return {"class": "AIS", "device": "AIS-catcher", "rxtime": clock("%Y%m%d%H%M%S", seconds),
                "scaled": True, "channel": "A", "nmea": ["!AIVDM,1,1,,A,13@ndih000,0*00"],
                "signalpower": -31.5, "ppm": 0.6, "type": 1, "repeat": 0, "mmsi": 219000007,
                "status": 0, "status_text": "Under way using engine", "turn": 0, "speed": knots,
                "accuracy": True, "lon": 10.4, "lat": 55.9, "course": 12.5, "heading": 13,
                "second": seconds % 60, "maneuver": 0, "raim": False, "radio": 81925}

    broker.pour("ais/data", [position(START, 12), position(START + 10, 0.5)])
    shell(label, tmp_path, broker=broker)
    assert settle(daemon, ships=2, incidents=1) == 1
    broker.pour("ais/data", [position(START + 20, 1)])
    settle(daemon, ships=3)
    *_, labelled, last = daemon.call("history", id="219000007")["decisions"]
    assert (labelled["label"], labelled["situation"]["time"]) == (True, START + 10)
    assert labelled["situation"]["data"]["status"] == "0"
    assert "nmea" not in last["situation"]["data"]
    assert any(re.match(r"recent_anomalies\(.*\) = 1", fact) for fact in last["situation"]["facts"])


def test_frigate(follow, broker, tmp_path):
    yaml, label = blocks("recipes.md", "Cameras")
    daemon = follow(yaml)
    chance = random.Random(2)

    def event(i, kind, thing):
        state = {"id": f"{START + i}.5-k{i}", "camera": chance.choice(["quay", "gate"]),
                 "frame_time": START + i + .9, "snapshot": {"frame_time": START + i + .7},
                 "label": thing, "sub_label": chance.choice([None, ["crane", .8]]),
                 "top_score": chance.random(),
                 "false_positive": False, "start_time": START + i + .5, "end_time": None,
                 "score": chance.random(), "box": [4, 5, 90, 200], "area": chance.randrange(9000),
                 "ratio": .4, "region": [0, 0, 320, 320], "stationary": False,
                 "motionless_count": 0, "position_changes": 1, "current_zones": ["fence"],
                 "entered_zones": ["fence"], "has_clip": True, "has_snapshot": True,
                 "attributes": {}, "current_attributes": [],
                 "path_data": [[[.2, chance.random()], START + i + .6]]}
        return {"type": kind, "before": {**state, "score": .5}, "after": state}

    things = [chance.choice(["person", "car", "cat", "cat"]) for _ in range(COUNT)]
    broker.pour("frigate/events", [event(i, kind, thing) for i, thing in enumerate(things)
                                   for kind in ("new", "end")])
    shell(label, tmp_path, broker=broker)
    broker.pour("guards/verdicts", [
        {"event": f"{START + i}.5-k{i}", "verdict": "thief" if thing == "person" else "harmless"}
        for i, thing in enumerate(things) if i != 7])
    assert settle(daemon, cameras=2 * COUNT, guards=COUNT) == COUNT
    assert "after.label" in daemon.call("model")["fields"]
    peer = broker.peer()
    assert not peer.ask("cameras", "frigate/events", event(900, "new", "cat"))["alarm"]
    peer.publish("frigate/events", event(901, "new", "person"))
    assert peer.messages("events/alarms", 1)[0]["id"] == f"{START + 901}.5-k901"


def test_suricata(daemon, tmp_path):
    chance = random.Random(3)
    log, triage = "", "flow_id,finding\n"
    for i in range(COUNT):
        flow, rule = chance.getrandbits(51), chance.choice([2000001, 2000002, 2000003])
        stamp = clock("%FT%T.250000+0000", START + i)
        alert = {"timestamp": stamp, "flow_id": flow, "in_iface": "eth0", "event_type": "alert",
                 "src_ip": f"192.0.2.{chance.randrange(30)}", "src_port": chance.randrange(2**16),
                 "dest_ip": "198.51.100.4", "dest_port": chance.choice([22, 443]), "proto": "TCP",
                 "alert": {"action": "allowed", "gid": 1, "signature_id": rule, "rev": 1,
                           "signature": "LOCAL probe", "category": "Misc activity", "severity": 3},
                 "flow": {"pkts_toserver": 4, "bytes_toserver": chance.randrange(900),
                          "start": stamp}}
        for record in alert, {"timestamp": stamp, "event_type": "stats", "stats": {"uptime": i}}:
            log += json.dumps(record, separators=",:") + "\n"
        triage += f"{flow},{chance.choice(['scan', 'exploit']) if rule == 2000002 else 'benign'}\n"
    (tmp_path / "eve.json").write_text(log[20:log.index("\n") + 1] + log)
    (tmp_path / "triage.csv").write_text(triage)
    score, label = blocks("recipes.md", "Networks")
    done = shell(score.replace("tail -F /var/log/suricata/", "cat "), tmp_path, daemon, status=1)
    assert f"{COUNT} accepted" in done.stdout and "stdin:1: invalid JSON" in done.stderr
    assert f"The daemon has {COUNT} examples" in shell(label, tmp_path, daemon).stdout
    assert "alert.signature_id" in daemon.call("model")["fields"]
