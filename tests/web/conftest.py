import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.servers import ServerProcess
from tests.support.toolchains import need
from tests.web.visitor import PATIENCE_MS, Visitor

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]


# Playwright holds an event loop while it runs, so it must stop before another file's async tests.
@pytest.fixture(scope="module")
def browser():
    how = "install Chromium, or set CHROMIUM to the path of Chrome"
    program = need(os.environ.get("CHROMIUM", "chromium"), how)
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with ServerProcess(tmp_path_factory.mktemp("web") / "web.db") as server:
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
    assert [fault for visitor in visitors for fault in visitor.faults] == []
