"""The report's page, opened in a browser."""
import json
import random
import re
from html.parser import HTMLParser

import pytest

from harness import LOOSE, ctl, toy, write_jsonl

MARKUP = "<img src=x onerror=\"document.body.remove()\"></style>&amp;\x1b[2J\u202e'"
SHOWN = MARKUP.replace("\x1b", "?").replace("\u202e", "???")


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data if self.tags[-1:] != ["style"] else ""


@pytest.fixture
def browse(browser):
    def open_page(url):
        browser.open(url)
        return Page(browser.value("document.documentElement.outerHTML"))
    return open_page


def test_a_live_daemon_s_page_from_empty_to_ready_to_stale(make_daemon, browse, browser, tmp_path):
    daemon = make_daemon(*LOOSE, "--http", "127.0.0.1:0")
    url = f"http://127.0.0.1:{daemon.port}/report"
    page = browse(url)
    assert "✕ Not ready" in page.text and "Nothing has been learned yet" in page.text

    rows = [{"label": s["label"],
             "data": {MARKUP: MARKUP if s["data"]["x0"] else "plain", "x1": s["data"]["x1"]}}
            for s in toy(2600)]
    daemon.teach(rows[:2000])
    daemon.call("score", data=rows[0]["data"])
    page = browse(url)
    candidate = daemon.call("report")["candidate"]
    assert re.search(f"✓ Ready.*blpctl approve --model {candidate} .*seven checks", page.text, re.S)
    assert page.tags.count("svg") == 6 and "beat chance by example" in page.text
    assert browser.pdf().startswith(b"%PDF")

    daemon.call("approve", by=MARKUP, note=MARKUP)
    daemon.teach([{"label": s["data"]["x1"], "data": {"x1": s["data"]["x1"]}} for s in rows[2000:]])
    page = browse(url)
    for part in ("✕ Not ready", "older than one maintenance interval",
                 f"{SHOWN} has been missing for 600 examples", "Approved: model"):
        assert part in page.text
    # x1 may get a clause of its own, or join the one on the field that went missing.
    assert re.search(r"\+ New: the clause on ('<img .*' and )?x1\.$", page.text, re.M)
    assert page.text.count(SHOWN) >= 3
    assert not {"img", "script", "link"} & set(page.tags)
    assert not {"src", "onerror"} & page.attributes
    daemon.ctl("report", "--html", tmp_path / "page.html")
    file = browse((tmp_path / "page.html").as_uri())
    assert file.text.count(SHOWN) == page.text.count(SHOWN) and "What raises an alarm" in file.text
    assert not {"img", "script", "link", "form"} & set(file.tags)
    assert not {"src", "href", "onerror"} & file.attributes
    for command in "report", "history", "model", "status":
        assert not re.search("[\x1b\u202e]", daemon.ctl(command).stdout)
    assert not re.search("[\x1b\u202e]", daemon.log)


def test_blpctl_writes_the_page_and_the_one_that_the_approver_saw(make_daemon, tmp_path):
    daemon = make_daemon(*LOOSE)
    rows = toy(2000)
    daemon.teach(rows)
    daemon.ctl("report", "--html", tmp_path / "now.html")
    seen = Page((tmp_path / "now.html").read_text()).text
    entry = daemon.call("approve", by="a")["seq"]
    daemon.teach([{**s, "label": not s["label"]} for s in toy(500, seed=2)])
    assert "Not ready" in daemon.ctl("report", "--html").stdout
    stored = Page(daemon.ctl("report", "--html", "--approval", entry).stdout).text
    assert stored[stored.index("✓ Ready"):] == seen[seen.index("✓ Ready"):]
    assert "A stored report has no clauses" in daemon.ctl("report", "--html", "--at", 2000).stdout

    ctl("replay", write_jsonl(tmp_path / "rows.jsonl", rows), *LOOSE, "--html",
        tmp_path / "replay.html")
    replayed = Page((tmp_path / "replay.html").read_text()).text
    about_the_model = re.compile("The seven checks.*Alarm load", re.S)
    assert about_the_model.search(replayed)[0] == about_the_model.search(seen)[0]


def test_each_row_counts_the_examples_that_met_it_since_the_freeze(make_daemon):
    daemon = make_daemon(*LOOSE)
    rows = [json.loads(line) for line in ctl("simulate", "port", "--rows", 3000, "--change-at",
                                             9999).stdout.splitlines()]
    daemon.teach(rows)
    program = daemon.call("report")["program"]
    later = rows[program["frozen_at"]:]
    clause = next(c for c in program["clauses"]
                  if c["columns"] == ["number of vessel.crew with cleared = false"])
    none = [s for s in later if all(member["cleared"] for member in s["data"]["vessel"]["crew"])]
    row = clause["rows"][0]
    assert (row["when"], row["examples"], row["anomalies"]) == (["0"], len(none),
                                                                sum(s["label"] for s in none))
    assert sum(row["examples"] for row in clause["rows"]) == len(later) > 0


def test_faulty_fields_are_named_and_merely_odd_ones_are_not(daemon):
    chance = random.Random(1)

    def data(broken):
        return {"sound": chance.random(), "constant": 1, "rarely_true": chance.random() < 0.01,
                "rarely_there": 1 if chance.random() < 0.02 else None,
                "mixed": chance.choice([1, 2, "off"]), "frozen": 0.5 if broken else chance.random(),
                "gone": None if broken else chance.random(),
                "pump": {"rpm": f"{chance.random()} rpm" if broken else chance.random()}}

    daemon.teach([{"label": chance.random() < 0.2, "data": data(False)} for _ in range(3000)])
    assert daemon.call("report")["faults"] == []
    daemon.teach([{"label": chance.random() < 0.2, "data": data(True)} for _ in range(150)])
    assert sorted((f["field"], f["fault"], f["examples"])
                  for f in daemon.call("report")["faults"]) == [
        ("frozen", "frozen", 150), ("gone", "vanished", 150), ("pump.rpm", "now_categories", 150)]
    assert 0 < daemon.call("score", data=data(True))["p"] < 1
