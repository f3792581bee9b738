import shutil
from pathlib import Path

import pytest

# So that it asks no host but the stack.
_QUIET = ("background-networking", "component-update", "sync", "quic", "gpu")


def pytest_ignore_collect(config):
    """These need Chromium, so they run only when asked for: `make test-browser`."""
    asked = any(Path(argument).resolve().is_relative_to(Path(__file__).resolve().parent) for argument in config.args)
    return None if asked else True


@pytest.fixture(scope="session")
def chromium():
    from playwright.sync_api import expect, sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Put Chromium on the PATH. On Debian: apt-get install chromium"
    # The limit only keeps a broken test from hanging.
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        flags = ["--no-first-run", "--no-proxy-server", *(f"--disable-{name}" for name in _QUIET)]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def new_page(chromium):
    """A page of a new profile. The test fails if a script does, or if the page's policy has to block something."""
    contexts, faults = [], []

    def make(**options):
        contexts.append(chromium.new_context(locale="en-GB", **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        return page

    yield make
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def signed_in(new_page, live):
    def make(**options):
        page = new_page(**options)
        page.goto(live.post("/console-links").data["url"])
        return page

    return make


@pytest.fixture
def page(signed_in):
    return signed_in()
