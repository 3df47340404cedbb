"""Tables and reviews of plug-in games."""

import csv
import io
import json
from pathlib import Path

import duckdb
import pytest

from cardhall.cli.own_server import own_server
from cardhall.match.log import read_decisions
from cardhall.workers import jobs as parallel
from tests.games.sources import AUCTION, HEARTS, KUHN_POKER
from tests.support.servers import cardhall


def played(run, game_id, seats, *flags):
    path = Path(f"{game_id}.jsonl")
    bots = ",".join(["random"] * seats)
    assert run("play", game_id, "--seats", bots, "--seed", "a", "--log", path, *flags).code == 0
    return path


@pytest.mark.slow
def test_each_game_has_a_typed_view_in_parquet(run, examples, from_file):
    auction = from_file(AUCTION)
    logs = {
        "kuhn-poker": played(run, "kuhn-poker", 2),
        auction: played(run, auction, 2),
        **{it: played(run, it, 4, "--option", "target=1") for it in ("hearts", "euchre")},
    }
    sources = [word for path in logs.values() for word in ("--from", path)]
    assert run("export", *sources, "--format", "decisions-parquet", "-o", "d.parquet").code == 0
    for game_id, path in logs.items():
        query = f"select view.{game_id.replace('-', '_')}.hand, choice from 'd.parquet'"
        assert duckdb.sql(f"{query} where game_id = '{game_id}'").fetchall() == [
            ([card.name for card in it.view.hand], str(it.choice)) for it in read_decisions(path)
        ]


@pytest.mark.slow
def test_a_client_that_lacks_the_game_still_exports_results(run, from_file):
    hearts = played(run, from_file(HEARTS), 4, "--option", "target=1")
    with own_server(Path("served.db")) as server:
        address = server.address
        assert run("import", hearts, "--server", address).code == 0
        flags = "export", "--server", address, "--db", "served.db", "--format"
        with_rules, moves = run(*flags, "matches-csv").out, run(*flags, "moves-csv").out
        without = cardhall(*flags, "matches-csv").stdout
    rows = [list(csv.DictReader(io.StringIO(it))) for it in (with_rules, without)]
    assert [json.loads(it.pop("options"))["target"] for it in rows[0] + rows[1]] == [1] * 8
    assert rows[0] == rows[1]
    assert moves == run("export", "--from", hearts, "--format", "moves-csv").out


@pytest.mark.slow
def test_a_game_from_a_file_is_reviewed_on_several_cores(run, from_file, monkeypatch):
    log = played(run, from_file(KUHN_POKER), 2)
    monkeypatch.setattr(parallel, "_SECONDS_BEFORE_WORKERS", 0)
    alone, shared = (run("review", log, "--json", "--jobs", jobs).json for jobs in (1, 2))
    assert alone == shared
    assert alone["moves"]


@pytest.mark.slow
def test_a_game_with_no_sampler_is_reviewed(run, examples):
    log = played(run, "euchre", 4, "--option", "target=1")
    reviewed = run("review", log, "--json", "--samples", 30, "--seat", 1)
    assert (reviewed.code, "Left out" in reviewed.err) == (0, False)
    assert reviewed.json["moves"]
