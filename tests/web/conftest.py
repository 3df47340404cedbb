import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.servers import ServerProcess
from tests.support.toolchains import need
from tests.web.threaded_server import ThreadedServer
from tests.web.visitor import TIMEOUT_MS, Visitor

NO_BACKGROUND_TRAFFIC = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
]


# Playwright holds an event loop while it runs, so it must stop before another file's async tests.
@pytest.fixture(scope="module")
def browser():
    how = "install Chromium, or set CHROMIUM to the path of Chrome"
    # The shell is Chromium without its windows, and takes a third less time.
    shell = shutil.which("chromium-headless-shell")
    program = need(os.environ.get("CHROMIUM", shell or "chromium"), how)
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=NO_BACKGROUND_TRAFFIC)


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with ServerProcess(tmp_path_factory.mktemp("web") / "web.db") as server:
        yield server


@pytest.fixture
def own_server(tmp_path):
    """An empty server, whose clock stands still until the test advances it."""
    with ThreadedServer(tmp_path / "own.db") as server:
        yield server


@pytest.fixture
def client(server):
    with server.connect() as client:
        yield client


@pytest.fixture
def visit(browser, server):
    """Opens a browser of its own. A script error or a breach of the policy fails the test."""
    visitors = []

    def visit(address="", *, at=server, **options):
        visitors.append(Visitor(browser, f"http://{at.http_address}/", **options))
        return visitors[-1].go(address)

    yield visit
    for visitor in visitors:
        visitor.page.context.close()
    assert [error for visitor in visitors for error in visitor.errors] == []
