"""Origins, hosts, pages, health and metrics."""

import gzip
import socket
from types import SimpleNamespace

import pytest

from cardhall.service import StartupError
from tests.http.wire import fetch, post_json
from tests.support.play import new_match
from tests.support.servers import ServerProcess, cardhall, running_site

FRONTEND = "http://localhost:5173"
CREATE = "MatchService/CreateMatch", '{"gameId": "junipoak"}'


@pytest.mark.parametrize("origin", ["https://other.example", "http://localhost:5174", "null"])
async def test_a_call_from_another_origin_has_no_effect(start, origin):
    site = await start(allowed_origins=(FRONTEND,))
    answer = await post_json(site, *CREATE, {"origin": origin})
    assert answer.status == 403
    assert "--allow-origin" in answer.json["message"]
    assert "access-control-allow-origin" not in answer.headers
    assert not [match async for match in site.client.list_matches()]


async def test_only_the_servers_own_origin_is_allowed_by_default(site):
    own = {"origin": f"http://{site.server.http_address}"}
    assert (await post_json(site, *CREATE, own)).status == 200
    assert (await post_json(site, *CREATE, {"origin": FRONTEND})).status == 403


@pytest.mark.parametrize("allowed", [FRONTEND, "*"])
async def test_an_allowed_origin_may_call_and_read_refusals(start, allowed):
    site, origin = await start(allowed_origins=(allowed,)), {"origin": FRONTEND}
    preflight = await fetch(site, f"/cardhall.v1.{CREATE[0]}", headers=origin, method="OPTIONS")
    assert "authorization" in preflight.headers["access-control-allow-headers"]
    answers = [
        preflight,
        await post_json(site, *CREATE, origin),
        await post_json(site, CREATE[0], "{", origin),
    ]
    assert [answer.status for answer in answers] == [204, 200, 400]
    assert {answer.headers["access-control-allow-origin"] for answer in answers} == {FRONTEND}


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8080", 200),
        ("LOCALHOST", 200),
        ("[::1]:8080", 200),
        ("cards.example", 200),
        ("rebound.example:8080", 403),
        ("127.0.0.1.rebound.example", 403),
        ("localhost.rebound.example", 403),
        ("", 403),
    ],
)
async def test_a_loopback_server_answers_only_to_its_own_names(start, host, status):
    site = await start(allowed_hosts=("cards.example",))
    headers = {"host": host, "origin": f"http://{host}"}
    assert (await post_json(site, *CREATE, headers)).status == status
    assert (await fetch(site, "/metrics", headers=headers)).status == status


@pytest.fixture
def web_folder(tmp_path):
    (tmp_path / "web/assets").mkdir(parents=True)
    (tmp_path / "secret.txt").write_text("not for the web")
    for name in ("index.html", "assets/app.js", "assets/app.css", "assets/icon.svg"):
        (tmp_path / "web" / name).write_text(f"this is {name}")
    return tmp_path / "web"


@pytest.mark.parametrize(
    ("path", "name", "content_type"),
    [
        ("/", "index.html", "text/html"),
        ("/assets/app.js?v=1", "assets/app.js", "text/javascript"),
        ("/assets/app.css", "assets/app.css", "text/css"),
        ("/assets/icon.svg", "assets/icon.svg", "image/svg+xml"),
    ],
)
async def test_pages_are_served_under_a_strict_policy(start, web_folder, path, name, content_type):
    answer = await fetch(await start(web_folder=web_folder), path)
    assert answer.body.decode() == f"this is {name}"
    assert answer.headers.get_content_type() == content_type
    policy = answer.headers["content-security-policy"]
    assert {"default-src 'self'", "frame-ancestors 'none'"} <= set(policy.split("; "))
    assert "unsafe" not in policy
    assert answer.headers["referrer-policy"] == "no-referrer"


async def test_a_page_is_sent_zipped_and_only_once(start, web_folder):
    site = await start(web_folder=web_folder)
    first = await fetch(site, "/", headers={"accept-encoding": "gzip"})
    assert gzip.decompress(first.body) == b"this is index.html"
    assert (await fetch(site, "/", headers={"if-none-match": first.headers["etag"]})).status == 304


async def test_nothing_outside_the_folder_is_served(start, web_folder):
    site = await start(web_folder=web_folder)
    for path in ("/../secret.txt", "/assets/%2e%2e/%2e%2e/secret.txt", "/assets", "/%00"):
        assert (await fetch(site, path)).status == 404


async def test_a_server_runs_without_the_folder(start, tmp_path):
    assert (await fetch(await start(web_folder=tmp_path / "absent"), "/")).status == 404


async def test_health_follows_the_store(site):
    assert (await fetch(site, "/healthz")).body == b"ok\n"
    site.store.healthy = False
    answer = await fetch(site, "/healthz")
    assert answer.status == 503
    assert "database" in answer.json["message"]


async def test_metrics_count_calls_on_both_ports(site):
    await new_match(site.client)
    await post_json(site, *CREATE)
    metrics = (await fetch(site, "/metrics")).body.decode()
    assert 'cardhall_calls_total{code="OK",method="CreateMatch"} 2.0' in metrics


async def test_a_port_in_use_names_its_flag(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        taken = holder.getsockname()[1]
        with pytest.raises(StartupError, match=r"in use.*--http-port"):
            async with running_site(tmp_path / "site.db", http_port=taken):
                pass


async def test_the_flags_reach_the_server(tmp_path):
    flags = "--allow-origin", "HTTPS://App.example:443/", "--allow-host", "Cards.example"
    with ServerProcess(tmp_path / "served.db", *flags) as process:
        headers = {"origin": "https://app.example", "host": "cards.example"}
        site = SimpleNamespace(server=process)
        assert (await post_json(site, *CREATE, headers)).status == 200
        assert f"http://{process.http_address}" in process.process.stdout.readline()


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("--trusted-proxy", "nginx"),
        ("--allow-origin", "app.example"),
        ("--allow-host", "https://app.example"),
    ],
)
def test_a_flag_of_the_wrong_form_is_explained(tmp_path, flag, value):
    done = cardhall("serve", "--port", 0, "--http-port", 0, flag, value, cwd=tmp_path)
    assert done.returncode == 2
    assert done.stderr.startswith(f"cardhall: {flag} takes")
