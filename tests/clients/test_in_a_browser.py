"""The TypeScript client in Chromium, on a page that the server did not serve."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.async_api import Error, async_playwright

from cardhall import v1
from tests.support.servers import running_site
from tests.support.toolchains import need, run, typescript_client

PLAY = """async (url) => {
  const client = new cardhall.Client(url, { retry: { patienceMs: 0 } });
  const match = await client.createMatch("joker-poker", [{}, "greedy"], { seed: "browser" });
  let hadSocket = false;
  const onUpdate = () => { hadSocket ||= client.hasSocket; };
  const outcome = await client.play(() => 0, match.seats[0], { onUpdate });
  const reason = await client.getMatch("absent").catch((error) => error.reason);
  return [hadSocket, outcome.status, reason];
}"""


@pytest.fixture
def frontend_port(tmp_path):
    client, folder = typescript_client(), tmp_path / "frontend"
    bundle = "--bundle", "--global-name=cardhall", f"--outfile={folder / 'client.js'}"
    run(client / "node_modules/.bin/esbuild", client / "dist/index.js", *bundle)
    (folder / "index.html").write_text('<script src="client.js"></script>')
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as frontend:
        threading.Thread(target=frontend.serve_forever).start()
        yield frontend.server_port
        frontend.shutdown()


async def test_only_a_page_on_an_allowed_origin_can_play(frontend_port, tmp_path):
    chromium, allowed = need("chromium", "install Chromium"), f"http://localhost:{frontend_port}"
    async with (
        running_site(tmp_path / "site.db", http_port=0, allowed_origins=(allowed,)) as site,
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=chromium) as browser,
    ):
        page, server = await browser.new_page(), f"http://{site.server.http_address}"
        await page.goto(f"http://127.0.0.1:{frontend_port}")
        with pytest.raises(Error, match="no answer from a server"):
            await page.evaluate(PLAY, server)
        assert not [match async for match in site.client.list_matches()]

        await page.goto(allowed)
        assert await page.evaluate(PLAY, server) == [
            True,
            v1.MATCH_STATUS_FINISHED,
            "UNKNOWN_MATCH",
        ]
