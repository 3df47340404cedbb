"""The commands of docs/operations.md back up a live server, and restore what it had."""

import os
import re
import sys
from pathlib import Path

import pytest

from cardhall import v1
from cardhall.client import AsyncClient
from cardhall.match.log import verify
from tests.support.play import finished_match, history, make_moves, new_match, random_bot
from tests.support.postgres import postgres_program
from tests.support.servers import ServerProcess, cardhall
from tests.support.toolchains import ROOT, run


def documented(heading):
    """The command that backs up, and the one that restores."""
    section = (ROOT / "docs/operations.md").read_text().partition(f"### {heading}\n")[2]
    return re.search(r"```sh\n(.*?)```", section, re.S)[1].splitlines()


@pytest.mark.parametrize("kind", ["SQLite", "PostgreSQL"])
async def test_a_restored_server_carries_on_from_the_backup(kind, tmp_path, request):
    programs = [Path(sys.executable).parent]
    if kind == "SQLite":
        old, new = str(tmp_path / "old.db"), str(tmp_path / "new.db")
    else:
        old, new = (request.getfixturevalue("postgres").new_database() for _ in range(2))
        programs.append(postgres_program("pg_dump").parent)
    path = os.pathsep.join([*map(str, programs), os.environ["PATH"]])
    env = {"CARDHALL_DB": old, "NEW_DB": new, "PATH": path}
    back_up, restore = documented(kind)
    key = cardhall("keys", "create", "test", "--db", old).stdout.strip()

    with ServerProcess(old, log_path=tmp_path / "old.log") as server:
        async with AsyncClient(server.address, api_key=key) as client:
            over, live = await finished_match(client), await new_match(client)
            await make_moves(client, live, 3)
            log, events = await client.get_log(over), await history(client, live.seats[0])
            run("bash", "-c", back_up, env=env, cwd=tmp_path)
            await make_moves(client, live, 1)
    (backup,) = tmp_path.glob("backup.*")
    assert backup.stat().st_mode & 0o077 == 0

    run("bash", "-c", restore, env=env, cwd=tmp_path)
    with ServerProcess(new, log_path=tmp_path / "new.log") as server:
        async with AsyncClient(server.address, api_key=key) as client:
            assert await client.get_log(over) == log
            assert await history(client, live.seats[0]) == events
            outcomes = await client.play_many(random_bot(), live.seats)
            assert outcomes[live.match_id].status == v1.MATCH_STATUS_FINISHED
            verify(await client.get_log(live))
            await finished_match(client)
            assert len([match async for match in client.list_matches()]) == 3
