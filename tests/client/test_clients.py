"""Both clients against real servers."""

import asyncio
import inspect
import re
import subprocess
import sys

import pytest

from cardhall import v1
from cardhall.client import AsyncClient, Client, Player, Retry
from tests.support.play import history, new_match, refused


def test_the_readme_bot_fits_in_ten_lines_and_plays_a_match(server_process, pytestconfig):
    readme = (pytestconfig.rootpath / "README.md").read_text()
    (program,) = [it for it in re.findall(r"```python\n(.*?)```", readme, re.S) if "Client(" in it]
    assert len(program.splitlines()) <= 10
    program = program.replace("127.0.0.1:50051", server_process.address)
    printed = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    with server_process.connect() as client:
        (match,) = client.list_matches()
    assert match.status == v1.MATCH_STATUS_FINISHED
    assert printed.stdout.strip() == str(match.outcome.ranks)


def test_the_two_clients_offer_the_same_calls():
    def calls(kind):
        members = inspect.getmembers(kind, inspect.isfunction)
        return {
            name: list(inspect.signature(it).parameters) for name, it in members if name[0] != "_"
        }

    assert calls(Client) == calls(AsyncClient)


async def test_an_async_bot_sees_every_event_once_through_faults_and_a_restart(site):
    client = site.connect(retry=Retry(first_delay=0.001))
    match = await new_match(client, seats=["random", Player(name="A")])
    events, names = [], set()
    site.store.faults += [None, "fail", "land", None, "fail"]

    async def bot(update):
        events.extend(update.events)
        names.update(seat.name for seat in update.seats)
        if update.move_number == 8:
            await site.restart()
        return update.legal_moves[-1].move

    outcome = await client.play(bot, match.seats[0])
    assert outcome.status == v1.MATCH_STATUS_FINISHED
    assert events == (await history(client, match.seats[0]))[: len(events)]
    assert (len(events) > 50, "A" in names) == (True, True)


async def test_a_bots_mistakes_reach_its_author(site):
    seat = (await new_match(site.client)).seats[1]
    with refused("INVALID_ARGUMENT", "ILLEGAL_MOVE", "no legal move 7"):
        await site.client.play(lambda update: 7, seat)
    words = "a move is a LegalMove, its index, either with a number, or a GameMove, not None"
    with pytest.raises(TypeError, match=words):
        await site.client.play(lambda update: None, seat)
    with pytest.raises(ZeroDivisionError):
        await site.client.play(lambda update: 1 // 0, seat)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_runs": 3}, "it has min_run, ace_high"),
        ({"ace_high": 1}, "true or false"),
        ({"min_run": "3"}, "a whole number"),
    ],
)
async def test_a_misspelt_or_mistyped_option_is_named(site, options, message):
    with refused("INVALID_ARGUMENT", "BAD_OPTION", message):
        await site.client.create_match("joker-poker", 2, options=options)


async def test_the_blocking_client_joins_and_quick_matches(site):
    def session():
        with Client(site.address) as client:
            assert len(client.list_games()) == 4
            joined = client.join_match(
                client.create_match("junipoak", 2).invitation_code, Player(name="A"), 1
            )
            quick = client.quick_match("joker-poker", wait=0, options={"max_rolls": 1})
            client.play(lambda update: 0, quick)
            return (
                client.get_match(joined).seats[1].name,
                [log.header.match_id for log in client.export_logs()],
                quick,
            )

    name, exported, quick = await asyncio.to_thread(session)
    assert (name, exported) == ("A", [quick.match_id])
