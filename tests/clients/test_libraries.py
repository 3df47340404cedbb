"""Each client's own tests, against a real server, and their READMEs."""

import json
import re

import pytest

from cardhall import v1
from tests.support.servers import ServerProcess, cardhall
from tests.support.toolchains import (
    HEARTS,
    QUICK_JVM,
    ROOT,
    cargo,
    go_client,
    java_client,
    maven,
    run,
    rust_client,
    typescript_client,
)


def entrant_of_a_ladder(client):
    """Its token. The ladder's two built-in bots have been rated, and it is paused."""
    call, service = client.call, client.tournaments
    options = {"joker_poker": {"max_rolls": 4}}
    settings = {"game_id": "joker-poker", "options": options, "ladder": {}}
    owner = call(
        service.CreateTournament, v1.CreateTournamentRequest(settings=settings)
    ).owner_token
    entrants = [{"name": "ours"}, {"name": "random", "bot": "random"}]
    made = call(service.RegisterEntrants, v1.RegisterEntrantsRequest(entrants=entrants), owner)
    call(service.StartTournament, v1.StartTournamentRequest(), owner)
    next(_ for _ in client.watch_tournament(owner) if client.rating_history(owner))
    call(service.PauseTournament, v1.PauseTournamentRequest(), owner)
    return made.entrants[0].token


@pytest.fixture(scope="module")
def server_variables(tmp_path_factory):
    """For a server that admits anybody, and that also has a key, as feeds and pools need."""
    db = tmp_path_factory.mktemp("server") / "served.db"
    made = cardhall("keys", "create", "tests", "--db", db, "--json")
    games = "--load-game", HEARTS, "--load-game", "cardhall.conformance.drill"
    with ServerProcess(db, "--open", *games) as server, server.connect() as client:
        yield {
            "CARDHALL_SERVER": server.address,
            "CARDHALL_URL": f"http://{server.http_address}",
            "CARDHALL_KEY": json.loads(made.stdout)["key"],
            "CARDHALL_TOKEN": entrant_of_a_ladder(client),
        }


def test_typescript(server_variables):
    folder = typescript_client()
    env = {
        **server_variables,
        "NODE_OPTIONS": "--experimental-websocket",  # Node 20 has none without it.
    }
    tsx = folder / "node_modules/.bin/tsx"
    files = sorted(folder.glob("test/*.test.ts"))
    report = run(tsx, "--test", "--test-reporter=tap", *files, cwd=folder, env=env)
    assert re.search(r"^# pass [1-9]", report, re.M)


def test_go(server_variables):
    report = run(
        "go", "test", "-v", "-count=1", "-vet=off", ".", cwd=go_client(), env=server_variables
    )
    assert "--- PASS" in report
    assert "--- SKIP" not in report


def test_java(server_variables):
    report = maven("test", f"-DargLine={QUICK_JVM}", cwd=java_client(), env=server_variables)
    assert re.search(r"Tests run: [1-9]\d*, Failures: 0, Errors: 0, Skipped: 0", report)


def test_rust(server_variables):
    report = cargo("test", cwd=rust_client(), env=server_variables)
    assert len(re.findall(r"test result: ok\. [1-9]", report)) == 2  # Its tests and its docs.


@pytest.mark.parametrize(
    "example",
    [
        "python/examples/bot.py",
        "typescript/examples/bot.mts",
        "go/examples/bot/main.go",
        "java/examples/bot/src/main/java/MyBot.java",
        "rust/examples/bot.rs",
    ],
)
def test_the_readme_shows_the_example_that_runs(example):
    readme = ROOT / "clients" / example.split("/")[0] / "README.md"
    assert (ROOT / "clients" / example).read_text() in readme.read_text()
