"""The console's jobs, done in a browser against a live daemon, and who may do them."""
import http.server
import json
import os
import pwd
import re
import threading
import time
from urllib.parse import urlencode, urlsplit

import pytest

from harness import LOOSE, ctl, settings, toy
from test_roles import ask_as_stranger

HTTP = ("--http", "127.0.0.1:0")
MARKUP = "<img src=x onerror=\"alert(1)\">&amp;'{{id}} é+%41#"
ACCOUNT = pwd.getpwuid(os.getuid()).pw_name
READER, INSPECTOR, SCORER = "r" * 20, "i" * 20, "s" * 20
PROGRAM = """target anomalous/1.
threshold 0.5.
combine anomalous/1 log_odds.
input kg/1.
anomalous(S) { 0.05 }.
anomalous(S) | kg(S) { <= 100 : 0.01  <= 200 : 0.6  > 200 : 0.9 }.
"""


def address(daemon, path=""):
    return f"http://127.0.0.1:{daemon.port}/{path}"


def sign_in(browser, daemon, *options):
    return browser.open(daemon.ctl("console", *options).stdout.strip())


def ship(daemon, id, kg, vessel="v1", **members):
    daemon.call("score", id=id, data={"kg": kg, "vessel": {"id": vessel}}, **members)


def labelled(daemon, id):
    return daemon.call("history", id=id).get("labelled")


@pytest.fixture
def tokens(tmp_path):
    path = tmp_path / "tokens"
    path.write_text(f"reader read {READER}\ninspector read,label {INSPECTOR}\n"
                    f"gate score {SCORER}\n")
    path.chmod(0o600)
    return path


@pytest.fixture
def make_gate(make_daemon, tmp_path):
    (tmp_path / "start.blp").write_text(PROGRAM)

    def make(*assignments):
        daemon = make_daemon(*HTTP, *settings(f"learner.start={tmp_path}/start.blp", *assignments))
        daemon.call("approve", by="a", force=True)
        return daemon
    return make


def test_the_first_screen_from_empty_to_sound_to_broken(make_daemon, browser):
    daemon = make_daemon(*HTTP, *LOOSE, "--set", "detectors=cargo,<img>&'é+%41#")
    assert "How to begin" in browser.open(address(daemon))
    daemon.teach(toy(2000))
    assert "No model is approved yet" in browser.open(address(daemon))
    daemon.call("approve", by="a")
    text = browser.open(address(daemon))
    cause = daemon.call("report")["alarm_summary"]["causes"][0]
    for part in ("shows no fault", "Nothing needs doing", "When x0 is true",
                 f"100% of the alarms; {cause['precision']:.0%} of these were anomalies"):
        assert part in text
    assert "seven checks" not in text and "seven checks" in browser.click("Statistics")
    with daemon.client() as client:
        client.pipeline([{"op": "score", "data": {"x1": True}}] * 600)
    assert "The field x0 has been missing" in browser.click("Overview")
    assert "How to begin" in browser.click("<img", ".tabs a")
    assert browser.texts(".tabs a")[0] == "cargo ⚠ needs attention"


def test_an_inspector_works_through_the_queue(make_gate, browser):
    daemon = make_gate("alarms.audit_share=1")
    ship(daemon, "quiet", 5)
    for number in range(30):
        ship(daemon, f"c{number}", 150, vessel=f"w{number}")
    daemon.call("score", id=MARKUP, data={"kg": 250, "vessel": {"id": "v1"}, MARKUP: [MARKUP],
                                          "crew": [{"cleared": False, "role": "cook"}]})
    sign_in(browser, daemon, "--by", "night shift")
    browser.click("alarms wait")
    assert browser.texts(".queue a")[:2] == [MARKUP, "c0"]
    assert "90% chance" in browser.text(".queue li")
    browser.click("Less urgent")
    assert browser.texts(".queue a")[-2:] == ["c29", "quiet"]
    browser.click("Audits (1)")
    assert browser.texts(".queue a") == ["quiet"]

    browser.type("c99", "#id")
    assert 'No item has the id "c99"' in browser.click("Find") and browser.status == 404
    browser.type(MARKUP, "#id")
    browser.click("Find")
    assert browser.text("#summary") == "Raised because kg is 250 (over 200)."
    assert browser.text("#input").count(MARKUP) == 2 and not browser.texts("img")
    assert re.search(r"cleared\s+false\s+role\s+cook", browser.text("#input"))
    assert browser.texts("#related a") == ["quiet"] and "vessel v1" in browser.text("#related")

    browser.type(MARKUP + "\nsecond line", "#note")
    assert f"{MARKUP} is recorded as an anomaly" in browser.click("It was an anomaly")
    assert MARKUP not in browser.texts(".queue a")
    assert labelled(daemon, MARKUP) | {"seq": 0} == {
        "seq": 0, "label": True, "by": f"night shift ({ACCOUNT})",
        "note": MARKUP + " second line"}
    browser.click("Correct it")
    assert "an anomaly by night shift" in browser.text("#result") and not browser.texts("img")
    browser.click("It was normal")
    assert labelled(daemon, MARKUP)["label"] is False
    browser.click("Correct it")
    browser.click("Withdraw")
    assert browser.texts(".queue a")[0] == MARKUP

    ship(daemon, "c0", 5)
    assert "has been scored since" in browser.click("c0", ".queue a")
    assert "kg is 150" in browser.text("#summary")
    browser.click("Sign out")
    assert "not signed in" in browser.open(address(daemon, "queue")) and browser.status == 401


def test_an_operator_reviews_approves_and_rolls_back(make_daemon, browser):
    daemon = make_daemon(*HTTP, *LOOSE)
    daemon.teach(toy(2000))
    first = daemon.call("report")["candidate"]
    sign_in(browser, daemon, "--by", "day shift")
    browser.click("Review the candidate")
    browser.type("clauses read", "#approval-note")
    assert f"Model {first} is the approved model now" in browser.click("Approve model")
    [approval] = daemon.call("history")["approvals"]
    assert [approval[key] for key in ("model", "by", "account", "note", "forced")] == [
        first, "day shift", ACCOUNT, "clauses read", False]

    daemon.teach([{"label": s["data"]["x1"], "data": s["data"]} for s in toy(600, seed=2)])
    browser.type("an old page", "#approval-note")
    assert "not ready" in browser.click("Approve model") and browser.status == 409
    text = browser.click("Review the candidate as it is now")
    assert "x0 is true" in browser.text("#serving") and "x1 is true" in browser.text("#candidate")
    assert re.search(r"\+ New: the clause on .*x1", text)
    browser.type("urgent", "#approval-note")
    browser.point_at("[name=force]")
    assert "day shift forced model" in browser.click("Approve model")
    browser.type(MARKUP, "#rollback-note")
    assert f"rolled back to model {first}: {MARKUP}" in browser.click("Roll back")
    assert daemon.call("status")["model"] == first
    assert "A stored blpd report" in browser.click("entry", "#approvals a")


def test_a_phone_a_keyboard_the_dark_and_a_printer(make_gate, browser):
    daemon = make_gate()
    rows = ctl("simulate", "port", "--rows", 1200).stdout.splitlines()
    daemon.teach(map(json.loads, rows))
    ship(daemon, "x" * 300, 250)
    sign_in(browser, daemon)
    browser.resize(390, dark=True)
    for path in "", "queue", "item?id=" + "x" * 300, "review", "report", "signin", "nothing":
        browser.open(address(daemon, path))
        assert browser.value("document.documentElement.scrollWidth") <= 390, path
        assert browser.value("getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 27)"
        assert len(browser.texts("h1")) == 1 and browser.value(
            "[...document.querySelectorAll('textarea, input:not([type=hidden])')]"
            ".every(field => field.labels.length)")
    for link in "a[href*=queue]", ".queue a":
        browser.tab_to(link)
        browser.load(lambda: browser.press("Enter"))
    browser.call("Emulation.setEmulatedMedia", media="print",
                 features=[{"name": "prefers-color-scheme", "value": "dark"}])
    assert browser.value("getComputedStyle(document.body).color") == "rgb(27, 31, 36)"
    assert "kg is 250" in browser.text() and "It was normal" not in browser.text()
    browser.resize(390)
    browser.tab_to("#note")
    browser.type("by keyboard")
    browser.tab_to("button[value=false]")
    browser.load(lambda: browser.press("Enter"))
    assert labelled(daemon, "x" * 300)["note"] == "by keyboard"


ACTIONS = {"label": "label?id=c1&label=true", "approve": "approve?force=true",
           "rollback": "rollback"}


def post_anyway(browser, path):
    """As if the page had the form, with whatever guard the page has."""
    return browser.load(lambda: browser.value(f"""{{
        const form = document.querySelector("header form") ?? document.createElement("form");
        Object.assign(form, {{method: "post", action: {json.dumps(path)}}});
        document.body.append(form);
        form.submit()}}"""))


def test_each_page_and_action_needs_its_role(make_gate, browser, tokens):
    daemon = make_gate(f"http.tokens={tokens}")
    ship(daemon, "c1", 250)
    for token, reads, refused in [(None, 401, ACTIONS), (SCORER, 403, ACTIONS),
                                  (READER, 200, ACTIONS),
                                  (INSPECTOR, 200, ["approve", "rollback"])]:
        if token:
            browser.open(address(daemon, "signin"))
            browser.type(token, "#token")
            browser.click("Sign in", "button")
        for path in "", "queue", "review", "item?id=c1":
            text = browser.open(address(daemon, path))
            assert browser.status == reads and (reads == 200 or "250" not in text)
            assert bool(browser.texts("main textarea")) == (token == INSPECTOR and "item" in path)
        for action in refused:
            text = post_anyway(browser, ACTIONS[action])
            assert (browser.status == 403 and f"may not use {action}" in text if token
                    else browser.status == 401)
        assert labelled(daemon, "c1") is None and len(daemon.call("history")["approvals"]) == 1
    post_anyway(browser, ACTIONS["label"])
    assert labelled(daemon, "c1")["by"] == "token inspector"
    tokens.write_text(f"inspector read {INSPECTOR}\n")
    daemon.reload("settings reloaded")
    assert "may not use label" in post_anyway(browser, ACTIONS["label"])
    tokens.write_text(f"reader read {READER}\n")
    daemon.reload("settings reloaded")
    assert "not signed in" in browser.open(address(daemon, "queue"))


def test_a_form_on_another_site_does_nothing(make_gate, browser):
    daemon = make_gate()
    ship(daemon, "c1", 250)
    sign_in(browser, daemon)
    guard = browser.value("document.querySelector('[name=guard]').value")

    class Site(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(f"""HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n
                <form method=post action="{address(daemon, ACTIONS['label'])}">
                <button name=guard value={guard}>Go</button></form>""".encode())

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Site) as site:
        threading.Thread(target=site.serve_forever, args=[0.01]).start()
        try:
            browser.open(f"http://127.0.0.1:{site.server_port}/")
            assert "another site" in browser.click("Go")
        finally:
            site.shutdown()
    assert labelled(daemon, "c1") is None


def follow(daemon, url, method="GET"):
    """The status, and the headers that carry the new sign-in."""
    status, _, headers = daemon.http(method, f"/signin?{urlsplit(url).query}")
    return status, {"Cookie": headers.get("Set-Cookie", "").split(";")[0]}


def test_a_link_works_once_and_briefly_and_a_form_needs_its_guard(make_gate):
    daemon = make_gate()
    ship(daemon, "c1", 250)
    brief = daemon.call("console", seconds=1)["url"]
    url = daemon.call("console")["url"]
    assert follow(daemon, url, "HEAD") == (200, {"Cookie": ""})
    status, cookie = follow(daemon, url)
    assert status == 303 and follow(daemon, url)[0] == 401
    assert daemon.http("GET", "/item?id=c1")[0] == daemon.http("GET", "/queue")[0] == 401
    assert daemon.http("POST", "/v1/rpc", '{"op": "status"}', cookie)[0] == 401
    guard = re.search(r'name=guard value="(\w+)"', daemon.http("GET", "/", None, cookie)[1])[1]

    def post(headers={}, **form):
        body = urlencode({"id": "c1", "label": "true", "guard": guard, **form})
        status, text, _ = daemon.http("POST", "/label", body, {**cookie, **headers})
        assert status == 303 or text.startswith("<!doctype html>")
        return status

    assert [post(guard=""), post(guard="0" * 32), post({"Origin": "http://127.0.0.1:1"}),
            post(label="maybe"), post(note=b"\xff"), post(note="a\0b"), post(id="none"),
            post(note="n" * 5000)] == [403, 403, 403, 400, 400, 400, 404, 413]
    assert daemon.http("GET", f"/label?id=c1&label=true&guard={guard}", None, cookie)[0] == 405
    assert labelled(daemon, "c1") is None
    assert post({"Origin": address(daemon)[:-1]}) == 303
    time.sleep(1)
    assert follow(daemon, brief)[0] == 401 and urlsplit(url).query not in daemon.log


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_a_link_has_its_caller_s_roles_until_they_change(make_daemon, tmp_path):
    config = tmp_path / "blpd.yaml"
    config.write_text("roles: {read: ['65534']}")
    daemon = make_daemon(*HTTP, "--config", config)
    [link] = ask_as_stranger(daemon, [{"op": "console", "by": "root"}])
    assert link["roles"] == ["score", "read"]
    cookie = follow(daemon, link["url"])[1]
    daemon.reload("settings reloaded")
    guard = re.search(r'name=guard value="(\w+)"', daemon.http("GET", "/queue", None, cookie)[1])[1]
    assert daemon.http("POST", "/approve", f"force=true&guard={guard}", cookie)[0] == 403
    config.write_text("roles: {read: []}")
    daemon.reload("settings reloaded")
    assert daemon.http("GET", "/queue", None, cookie)[0] == 401


def test_errors_are_pages_for_browsers_and_json_for_programs(make_daemon, daemon):
    assert "--http" in daemon.ctl("console", status=1).stderr
    daemon = make_daemon(*HTTP)
    assert "from 1 to 3600" in daemon.refusal("console", seconds=0)["message"]
    for path, status in ("/report?detector=x", 400), ("/report?at=x", 400), ("/nothing", 404):
        found, text, _ = daemon.http("GET", path)
        message = json.loads(text)["error"]["message"]
        page = daemon.http("GET", path, headers={"Accept": "text/html"})
        assert found == page[0] == status and message.replace('"', "&#34;") in page[1]
