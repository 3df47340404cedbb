"""Tables for analysis, and exports that go on past a damaged match."""

import csv
import io
import json
import sqlite3
from datetime import UTC, datetime
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pytest

from cardhall.cli.own_server import own_server
from cardhall.client import CardhallError, Client
from cardhall.engine import GAME_IDS
from cardhall.exports import Exporter, Format, parquet_file
from cardhall.match.log import read_decisions, read_logs
from tests.write_golden import EVERY_ENTRY, golden_log

FILES = [EVERY_ENTRY, *map(golden_log, GAME_IDS)]
FROM_FILES = [word for path in FILES for word in ("--from", path)]
POKER = golden_log("joker-poker")


def rows_of(exported):
    assert exported.code == 0, exported.err
    return list(csv.DictReader(io.StringIO(exported.out)))


@pytest.mark.slow
@pytest.mark.parametrize("table", ["matches", "moves", "decisions", "luck"])
def test_a_server_and_its_log_files_give_the_same_table(run, address, table):
    run("import", *FILES)
    served, read = (
        rows_of(run("export", "--format", f"{table}-csv", *source)) for source in ([], FROM_FILES)
    )
    for row in served + read:
        row.pop("deal", None)  # A file's comes from its seed.
        row.pop("player_id", None)  # A server gives them only on request.
    assert sorted(map(str, served)) == sorted(map(str, read)) != []


def test_the_luck_table_splits_each_result_in_two(run):
    assert run("export", *FROM_FILES, "--format", "luck-parquet", "-o", "luck.parquet").code == 0
    table = pd.read_parquet("luck.parquet")
    assert len(set(table.match_id)) == len(GAME_IDS) + 1  # And one fork is left out.
    assert list(table.result) == pytest.approx(list(table.luck + table.adjusted))
    assert table.groupby("match_id").luck.sum().abs().max() < 0.001 < table.luck.abs().max()


def test_parquet_loads_in_duckdb_pandas_and_polars_with_its_types(run):
    for table in ("matches", "moves", "decisions"):
        flags = "--format", f"{table}-parquet", "-o", f"{table}.parquet"
        assert run("export", *FROM_FILES, *flags).code == 0
    types = dict(
        duckdb.sql("select column_name, column_type from (describe 'matches.parquet')").fetchall()
    )
    assert [types[it] for it in ("create_time", "rank", "forfeited", "labels", "options")] == [
        "TIMESTAMP WITH TIME ZONE",
        "BIGINT",
        "BOOLEAN",
        "MAP(VARCHAR, VARCHAR)",
        "VARCHAR",
    ]
    for table in ("matches", "moves", "decisions"):
        assert "Binary" not in str(pl.read_parquet_schema(f"{table}.parquet"))
    options = [
        list(pl.read_parquet("matches.parquet")["options"]),
        list(pd.read_parquet("matches.parquet").options),
        [text for (text,) in duckdb.sql("select options from 'matches.parquet'").fetchall()],
    ]
    as_csv = rows_of(run("export", *FROM_FILES, "--format", "matches-csv"))
    assert options == [[row["options"] for row in as_csv]] * 3
    found = duckdb.sql("""
        select view.junipoak.count, view.junipoak.hand, legal_moves[choice_index + 1], name
        from 'decisions.parquet' d join 'matches.parquet' m using (match_id, seat)
        where d.match_id = ? order by move_number
    """, params=[next(read_logs(golden_log("junipoak"))).header.match_id]).fetchall()  # fmt: skip
    assert found == [
        (it.view.count, [card.name for card in it.view.hand], str(it.choice), it.player)
        for it in read_decisions(golden_log("junipoak"))
    ]
    moves, decisions = pd.read_parquet("moves.parquet"), pd.read_parquet("decisions.parquet")
    assert len(moves) == len(decisions) == len(list(read_decisions(*FILES)))
    assert moves.time.min() == datetime(2027, 1, 15, 8, tzinfo=UTC)
    assert list(moves.legal_moves) == [len(each) for each in decisions.legal_moves]


def test_parquet_is_written_as_it_goes(monkeypatch):
    monkeypatch.setattr(parquet_file, "_ROWS_IN_A_GROUP", 30)
    file, sizes = io.BytesIO(), []
    with Exporter(
        file, Format.MOVES_PARQUET, on_progress=lambda _: sizes.append(file.tell())
    ) as exporter:
        exporter.add_file(io.BytesIO(POKER.read_bytes() * 6))
    assert sizes[0] < sizes[2] < sizes[4]


def test_a_decision_in_csv_has_its_view_and_legal_moves_as_json(run):
    rows = rows_of(run("export", "--from", POKER, "--format", "decisions-csv"))
    for row, decision in zip(rows, read_decisions(POKER), strict=True):
        assert json.loads(row["view"])["hand"] == [card.name for card in decision.view.hand]
        assert json.loads(row["legal_moves"]) == list(map(str, decision.legal_moves))


def test_wrong_uses(run):
    run("export", "--from", POKER, "--format", "moves-parquet").fails(2, "give --output")
    run("export", "--from", POKER, "--game", "junipoak").fails(2, "need a server")
    run("export", "--from", "absent.jsonl").fails(1, "absent.jsonl: No such file")


def test_a_damaged_match_in_a_file_is_named_and_the_rest_are_written(run):
    lines = POKER.read_text().splitlines(keepends=True)
    sound = golden_log("junipoak").read_text()
    Path("in.jsonl").write_text("".join(lines[:7] + lines[8:]) + sound + "oops\n")
    exported = run("export", "--from", "in.jsonl", "--from", POKER, "-o", "out.jsonl", "--json")
    assert exported.code == 1
    assert Path("out.jsonl").read_text() == sound + POKER.read_text()
    first, second = json.loads(exported.out)["left_out"]
    assert "entry 7: it is missing" in first["reason"] in exported.err
    assert "is not a JSON object: it begins 'oops'" in second["reason"]

    Path("in.jsonl").write_text("oops\n")
    run("export", "--from", "in.jsonl", "-o", "out.jsonl").fails(1, "line 1 is not a JSON object")
    assert Path("out.jsonl").read_text().startswith(sound)


@pytest.mark.slow
def test_a_damaged_match_on_a_server_is_named_and_the_rest_are_written(run, tmp_path):
    db, (log,) = tmp_path / "damaged.db", read_logs(POKER)
    damaged, seed = log.header.match_id, log.header.secret.seed.encode()
    with own_server(db) as server:
        run("import", *FILES, "--server", server.address)
    with sqlite3.connect(db) as connection:
        query = "select id, body from entries where instr(body, ?)"
        row, body = connection.execute(query, [damaged.encode()]).fetchone()
        changed = body.replace(seed, b"0" + seed[1:])
        connection.execute("update entries set body = ? where id = ?", [changed, row])
    connection.close()

    with own_server(db) as server, Client(server.address) as client:
        address = server.address
        sound = {it.header.match_id for path in FILES for it in read_logs(path)} - {damaged}
        for flags in (
            [],
            [damaged, *sound],
            ["--format", "moves-csv"],
            ["--format", "matches-csv"],
        ):
            exported = run("export", "--server", address, *flags)
            assert (exported.code, exported.err.count("left out")) == (1, 1)
            assert f"left out: the stored data of match {damaged} is damaged" in exported.err
            assert {it for it in [*sound, damaged] if it in exported.out} == sound

        received = []
        with pytest.raises(CardhallError, match=f"which cannot be read: {damaged}"):
            received += (it.header.match_id for it in client.export_logs())
        assert sorted(received) == sorted(sound)
