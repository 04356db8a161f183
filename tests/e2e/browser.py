"""Headless Chromium, driven through its DevTools pipe with the mouse and the keyboard."""
import base64
import fcntl
import json
import os
import select
import subprocess

from harness import PATIENCE_S

KEY_CODES = {"Tab": 9, "Enter": 13}


class Browser:
    def __init__(self, folder):
        commands, self.commands = os.pipe()
        self.answers, answers = os.pipe()

        def connect():
            ends = [fcntl.fcntl(end, fcntl.F_DUPFD, 5) for end in (commands, answers)]
            os.dup2(ends[0], 3)
            os.dup2(ends[1], 4)

        self.process = subprocess.Popen(
            ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
             "--disable-background-networking", "--disable-component-update", "--disable-sync",
             "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
             "--remote-debugging-pipe", f"--user-data-dir={folder}",
             *["--no-sandbox"] * (os.geteuid() == 0)],
            preexec_fn=connect, close_fds=False, stderr=subprocess.DEVNULL)
        os.close(commands)
        os.close(answers)
        self.unread, self.sent, self.events, self.tab = b"", 0, [], None
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.tab = self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        self.call("Page.enable")

    def close(self):
        os.close(self.commands)
        self.process.wait(PATIENCE_S)
        os.close(self.answers)

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.answers], [], [], 2 * PATIENCE_S)[0], "Chromium is silent"
            piece = os.read(self.answers, 1 << 20)
            assert piece, "Chromium has gone"
            self.unread += piece
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        self.events.append(message.get("method"))
        return message

    def call(self, method, **parameters):
        self.sent += 1
        command = {"id": self.sent, "method": method, "params": parameters,
                   **({"sessionId": self.tab} if self.tab else {})}
        os.write(self.commands, json.dumps(command).encode() + b"\0")
        while (message := self.receive()).get("id") != self.sent:
            pass
        assert "error" not in message, message
        return message["result"]

    def reset(self, width=1280, dark=False):
        self.call("Network.clearBrowserCookies")
        self.resize(width, dark)

    def resize(self, width, dark=False):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=800,
                  deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[
            {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}])

    def value(self, expression):
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

    def load(self, action):
        """Returns the text of the page that the action leads to."""
        self.events.clear()
        action()
        while "Page.loadEventFired" not in self.events:
            self.receive()
        return self.text()

    def open(self, url):
        return self.load(lambda: self.call("Page.navigate", url=url))

    def text(self, selector="body"):
        return self.value(f"document.querySelector({json.dumps(selector)}).innerText")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})]"
                          ".map(element => element.innerText)")

    @property
    def status(self):
        return self.value("performance.getEntriesByType('navigation')[0].responseStatus")

    def point_at(self, selector, words=""):
        """Clicks the first such element that has those words."""
        x, y = self.value(f"""{{
            const element = [...document.querySelectorAll({json.dumps(selector)})]
                .find(element => element.innerText.includes({json.dumps(words)}));
            element.scrollIntoView({{block: "center"}});
            const box = element.getClientRects()[0];
            [box.x + box.width / 2, box.y + box.height / 2]}}""")
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def click(self, words, selector="a, button"):
        return self.load(lambda: self.point_at(selector, words))

    def type(self, text, selector=None):
        if selector:
            self.point_at(selector)
        self.call("Input.insertText", text=text)

    def press(self, key):
        for kind in "keyDown", "keyUp":
            self.call("Input.dispatchKeyEvent", type=kind, key=key,
                      windowsVirtualKeyCode=KEY_CODES[key], text="\r" if key == "Enter" else "")

    def tab_to(self, selector):
        for _ in range(40):
            self.press("Tab")
            if self.value(f"document.activeElement.matches({json.dumps(selector)})"):
                return
        raise AssertionError(f"the keyboard does not reach {selector}")

    def screenshot(self, **options):
        return base64.b64decode(self.call("Page.captureScreenshot", **options)["data"])

    def pdf(self):
        return base64.b64decode(self.call("Page.printToPDF")["data"])
