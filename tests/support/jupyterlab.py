"""A real JupyterLab on loopback, started by `coursework start`, in a headless browser."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sysconfig
import time
from pathlib import Path

import requests
from playwright.sync_api import sync_playwright

BROWSERS = [
    "chromium-headless-shell",  # the same engine without the browser's own interface
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
]
BROWSER = next(filter(None, map(shutil.which, BROWSERS)), None)
SERVER_CONFIGURATION = {
    "LabApp": {"open_browser": False, "expose_app_in_browser": True},  # as `jupyterapp`
    "LanguageServerManager": {"autodetect": False},  # which would run npm
}
# JupyterLab draws the cells below the screen when the browser is idle, which a headless one may not
# report for minutes. Long idle periods also spare a frame after every few cells.
ALWAYS_IDLE = """
requestIdleCallback = callback => setTimeout(callback, 0, {timeRemaining: () => 1000});
cancelIdleCallback = handle => clearTimeout(handle);
"""


def jupyter_lab(home, *options):
    """Give the server's address and token. The notebooks are in home/work."""
    command = [Path(sysconfig.get_path("scripts"), "coursework"), "start", home / "work", *options]
    return serving(command, home)


@contextlib.contextmanager
def serving(command, home, variables=None, patience=90):
    """Run a command that starts JupyterLab, with its user's Jupyter folders and its log in home."""
    (home / "jupyter_server_config.json").write_text(json.dumps(SERVER_CONFIGURATION))
    own = {
        "JUPYTER_PORT": free_port(),  # servers that start together would race for 8888
        "JUPYTER_CONFIG_DIR": home,
        "JUPYTER_DATA_DIR": home / "data",
        "JUPYTER_RUNTIME_DIR": home / "runtime",
        "JUPYTERLAB_SETTINGS_DIR": home / "settings",
        "JUPYTERLAB_WORKSPACES_DIR": home / "workspaces",
    }
    variables = {name: str(value) for name, value in (own | (variables or {})).items()}
    with (home / "log").open("w") as log:
        process = subprocess.Popen(command, env=os.environ | variables, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + patience
        while not ("is running at" in logged(home) and listens(resolved(home)["port"])):
            assert process.poll() is None and time.monotonic() < deadline, logged(home)
            time.sleep(0.1)
        info = resolved(home)
        server = info["url"], info["token"]
        try:
            yield server
        finally:
            ask(server, "POST", "api/shutdown")  # on Windows, a signal would leave the kernels
            process.wait(60)
    finally:
        process.terminate()
        process.wait(60)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        return holder.getsockname()[1]


def listens(port):
    """Jupyter says that it is running a moment before it does."""
    with contextlib.suppress(OSError), socket.create_connection(("localhost", port)):
        return True
    return False


def logged(home):
    return (home / "log").read_text("utf-8", errors="replace")


def resolved(home):
    """What the running server has recorded about itself."""
    return json.loads(next((home / "runtime").glob("jpserver-*.json")).read_bytes())


def ask(server, method, path):
    with requests.Session() as session:
        session.trust_env = False  # no proxy
        return session.request(method, server[0] + path, params={"token": server[1]}, timeout=60)


@contextlib.contextmanager
def launch_browser():
    with sync_playwright() as playwright:
        # Emulating a GPU in software costs more than drawing without one.
        browser = playwright.chromium.launch(executable_path=BROWSER, args=["--disable-gpu"])
        yield browser
        browser.close()


@contextlib.contextmanager
def browser_page(height=1000):
    with launch_browser() as browser:
        page = browser.new_page(viewport={"width": 1400, "height": height})
        page.set_default_timeout(90_000)
        page.add_init_script(ALWAYS_IDLE)
        yield page


def open_notebook(page, server, name):
    page.goto(f"{server[0]}lab/tree/{name}?reset&token={server[1]}")
    page.get_by_text("| Idle").wait_for()


def choose(page, menu, item):
    page.locator(".lm-MenuBar-itemLabel").get_by_text(menu, exact=True).click()
    page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()
