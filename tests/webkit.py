"""WebKit, the engine of every iPhone, driven by the W3C WebDriver protocol on a virtual screen.

Playwright drives only its own build of WebKit, which no package offers.
"""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress

import requests

from tests.services import Service, missing
from tests.sites import wait_for

# To the middle, since the player at the foot of the screen would cover what is only just in view.
BRING_INTO_VIEW = """
const [selector, done] = arguments;
document.querySelector(selector).scrollIntoView({block: "center"});
requestAnimationFrame(() => requestAnimationFrame(done));
"""


class PageLeftError(Exception):
    """The next page came while a command ran on the last one."""


@contextmanager
def virtual_screen():
    """Yield its DISPLAY. Xvfb picks a free number, and prints it when it is ready."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "800x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as screen:
        try:
            yield f":{int(screen.stdout.readline())}"
        finally:
            screen.terminate()


class Driver(Service):
    stop_signal = signal.SIGTERM

    def __init__(self, display):
        super().__init__()
        self.display, self.http = display, requests.Session()
        self.http.trust_env = False  # No proxy.

    def command(self):
        variables = {
            "PATH": os.environ["PATH"],
            "HOME": self.folder,
            "DISPLAY": self.display,
            "NO_AT_BRIDGE": 1,
            "WEBKIT_DISABLE_COMPOSITING_MODE": 1,  # There is no graphics card.
        }
        settings = [f"{name}={value}" for name, value in variables.items()]
        return ["env", "-i", *settings, "WebKitWebDriver", f"--port={self.port}"]

    def answers(self):
        with suppress(requests.ConnectionError):
            return self.call("GET", "status")

    def call(self, method, path, **body):
        url = f"http://127.0.0.1:{self.port}/{path}"
        reply = self.http.request(method, url, json=body if method == "POST" else None, timeout=90)
        if not reply.ok and reply.json()["value"]["error"] == "no such frame":
            raise PageLeftError
        assert reply.ok, reply.text
        return reply.json()["value"]


class Browser:
    def __init__(self, driver):
        self.driver = driver
        wanted = {"alwaysMatch": {"timeouts": {"implicit": 30_000}}}
        self.session = "session/" + driver.call("POST", "session", capabilities=wanted)["sessionId"]

    def send(self, path, **body):
        return self.driver.call("POST", f"{self.session}/{path}", **body)

    def open(self, url):
        self.send("url", url=url)

    def evaluate(self, expression):
        return self.send("execute/sync", script=f"return {expression}", args=[])

    def find(self, selector):
        (element,) = self.send("element", using="css selector", value=selector).values()
        return f"element/{element}"

    def tap(self, selector):
        element = self.find(selector)
        self.send("execute/async", script=BRING_INTO_VIEW, args=[selector])
        self.send(f"{element}/click")

    def follow(self, selector):
        """Tap a link. The driver itself does not always wait for the next page to come to rest."""
        self.evaluate("window.isLeft = true")
        self.tap(selector)
        self.wait_until("!window.isLeft && document.readyState === 'complete'")

    def type(self, selector, text):
        self.send(f"{self.find(selector)}/value", text=text)

    def wait_until(self, expression):
        def holds():
            with suppress(PageLeftError):
                return self.evaluate(expression)

        try:
            wait_for(holds, timeout_s=30)
        except AssertionError as error:
            error.add_note(f"The page says: {self.evaluate('document.body.innerText')}")
            raise

    def wait_for_text(self, selector, *texts):
        shown = f"document.querySelector({selector!r})?.textContent"
        self.wait_until(f"{list(texts)}.some(text => {shown}?.includes(text))")


@contextmanager
def webkit():
    if not (shutil.which("WebKitWebDriver") and shutil.which("Xvfb")):
        missing("no WebKitWebDriver or Xvfb on PATH")
    with virtual_screen() as display, Driver(display) as driver:
        browser = Browser(driver)
        try:
            browser.send("window/rect", width=420, height=900)
            yield browser
        finally:
            driver.call("DELETE", browser.session)
