"""Headless Chromium, driven by its DevTools protocol over a pipe, so that no port is opened."""

import base64
import json
import os
import select
import subprocess

FLAGS = (
    "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run "
    "--disable-background-networking --disable-component-update --disable-sync"
)
DESKTOP, PHONE = (1366, 768), (375, 667)
KEYS = {"ArrowLeft": 37, "ArrowRight": 39, "Home": 36, "End": 35, "Tab": 9, "Enter": 13}
KEYS |= {"PageUp": 33, "PageDown": 34}
PATIENCE = 120


class Browser:
    def __init__(self, program, profile):
        flags = [*FLAGS.split(), f"--user-data-dir={profile}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        # Chromium reads commands from descriptor 3, and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.events, self.unread, self.count, self.session = [], b"", 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Log", "Runtime"):
            self.call(f"{domain}.enable")

    def close(self):
        self.process.terminate()
        self.process.communicate()

    def call(self, method, **params):
        self.count += 1
        command = {"id": self.count, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        while (message := self._read()).get("id") != self.count:
            pass
        assert "error" not in message, message
        return message["result"]

    def _read(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "Chromium is silent"
            more = self.process.stdout.read(2**20)
            assert more, "Chromium has ended"
            self.unread += more
        text, _, self.unread = self.unread.partition(b"\0")
        if "method" in (message := json.loads(text)):
            self.events.append(message)
        return message

    def _seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path, size=DESKTOP, scripts=True):
        width, height = size
        is_phone = width < 500
        screen = {"width": width, "height": height, "deviceScaleFactor": 1 + is_phone}
        self.call("Emulation.setDeviceMetricsOverride", mobile=is_phone, **screen)
        self.call("Emulation.setTouchEmulationEnabled", enabled=is_phone)
        self.call("Emulation.setScriptExecutionDisabled", value=not scripts)
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self._seen("Page.loadEventFired"):
            self._read()
        return self

    @property
    def requests(self):
        """The addresses that were asked for since the page was opened, with its own."""
        self.run("0")
        asked = (seen["request"]["url"] for seen in self._seen("Network.requestWillBeSent"))
        return [url for url in asked if not url.startswith("data:")]

    @property
    def complaints(self):
        """Errors of scripts, of markup and of the content security policy."""
        self.run("0")
        logged = [seen["entry"] for seen in self._seen("Log.entryAdded")]
        errors = [entry["text"] for entry in logged if entry["level"] == "error"]
        return errors + self._seen("Runtime.exceptionThrown")

    def run(self, script):
        answer = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector, expression="e.textContent"):
        """Evaluate the expression for each element `e` that matches."""
        return self.run(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {expression})"
        )

    def press(self, selector, *keys):
        self.run(f"document.querySelector({json.dumps(selector)}).focus()")
        for key in keys:
            for kind in ("rawKeyDown", "keyUp"):
                code = KEYS[key]
                self.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code)

    def _place(self, selector, share):
        where = "(e.scrollIntoView({block: 'center'}), e.getBoundingClientRect().toJSON())"
        box = self.each(selector, where)[0]
        return {"x": box["x"] + share * box["width"], "y": box["y"] + box["height"] / 2}

    def click(self, selector, share=0.5):
        place = self._place(selector, share)
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    def swipe(self, selector, *shares):
        """Move a finger through these shares of the element's width."""
        places = [self._place(selector, share) for share in shares]
        for index, place in enumerate(places):
            kind = "touchMove" if index else "touchStart"
            self.call("Input.dispatchTouchEvent", type=kind, touchPoints=[place])
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def screenshot(self):
        """Return the whole page as a PNG."""
        page = self.call("Page.getLayoutMetrics")["cssContentSize"] | {"scale": 1}
        picture = self.call("Page.captureScreenshot", captureBeyondViewport=True, clip=page)
        return base64.b64decode(picture["data"])

    def pdf(self):
        return base64.b64decode(self.call("Page.printToPDF")["data"])
