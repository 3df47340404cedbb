"""Clients with several addresses, whose servers are killed or frozen under them."""

import asyncio
import json
import signal
from contextlib import aclosing

import grpc
import pytest

from cardhall import v1
from cardhall.client import AsyncClient, CardhallError, Client, Player, Retry
from cardhall.client._retry import Attempts, Servers
from cardhall.tournaments.api import TournamentService
from tests.support.forwarders import forwarders_to
from tests.support.play import history, make_moves, new_match
from tests.support.servers import ServerProcess, cardhall, free_port, running_site
from tests.tournaments.organizer import organize

# A client that waited between servers, or for a call's own deadline, would time the test out.
NO_WAITING = Retry(first_delay=3600, longest_delay=3600, timeout=3600)


@pytest.fixture
async def site(tmp_path):
    async with running_site(tmp_path / "site.db", [TournamentService]) as site:
        yield site


@pytest.fixture
async def forwarders(site):
    async with forwarders_to(site.address, 3) as forwarders:
        yield forwarders


async def run(kind, forwarders, call, *arguments):
    """What the call gives, and the address that the client ends on."""
    addresses = [forwarder.address for forwarder in forwarders]
    if kind is AsyncClient:
        async with AsyncClient(addresses, retry=NO_WAITING) as client:
            return await getattr(client, call)(*arguments), client.address
    with Client(", ".join(addresses), retry=NO_WAITING) as client:
        return await asyncio.to_thread(getattr(client, call), *arguments), client.address


def wrecker(mishaps):
    """A bot that causes a mishap on every other turn, and the turns that it has been given."""
    loop, turns = asyncio.get_running_loop(), []

    def bot(turn):
        turns.append(turn)
        if mishaps and len(turns) % 2 == 0:
            loop.call_soon_threadsafe(mishaps.pop(0))
        return 0

    return bot, turns


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "mishap"), [(Client, "kill"), (AsyncClient, "freeze")])
async def test_a_bot_plays_on_and_sees_every_event_once(site, forwarders, kind, mishap):
    (seat,) = (await new_match(site.client, seats=["random", Player(name="A")])).seats
    bot, turns = wrecker([getattr(forwarders[0], mishap), forwarders[1].kill])
    outcome, address = await run(kind, forwarders, "play", bot, seat)
    assert (outcome.status, address) == (v1.MATCH_STATUS_FINISHED, forwarders[2].address)
    events = [event for turn in turns for event in turn.events]
    assert events == (await history(site.client, seat))[: len(events)]
    assert len({turn.move_number for turn in turns}) == len(turns)


@pytest.mark.parametrize("kind", [Client, AsyncClient])
async def test_an_entrant_finishes_its_tournament(site, forwarders, kind):
    organizer = await (await organize(site, "mine", "random")).start()
    bot, _ = wrecker([forwarders[0].kill])
    outcomes, address = await run(
        kind, forwarders, "play_tournament", bot, organizer.tokens["mine"]
    )
    assert set(outcomes) == {match.match_id for match in await organizer.matches()}
    assert address == forwarders[1].address
    assert (await organizer.standings())["mine"].faults.forfeits == 0


async def test_calls_that_fail_together_move_the_client_on_once(site, forwarders):
    match = await new_match(site.client)
    async with (
        AsyncClient([forwarder.address for forwarder in forwarders], retry=NO_WAITING) as client,
        aclosing(client.watch(match)) as one,
        aclosing(client.watch(match)) as other,
    ):
        seen = [await anext(one), await anext(other)]
        forwarders[0].kill()
        await make_moves(site.client, match, 1)
        for before, watch in zip(seen, [one, other], strict=True):
            while not (update := await anext(watch)).events:
                pass
            assert update.events[0].sequence == before.sequence + 1
        assert client.address == forwarders[1].address


def test_a_stopped_process_is_left_and_not_waited_for_again(server_process, tmp_path):
    with ServerProcess(tmp_path / "other.db") as other:
        addresses = [server_process.address, other.address]
        with Client(addresses, retry=NO_WAITING) as connected:
            games = connected.list_games()
            server_process.process.send_signal(signal.SIGSTOP)
            assert (connected.list_games(), connected.address) == (games, other.address)
        # The handshake outlasts the time given to a first contact, yet the next server is tried.
        with Client(addresses, retry=Retry(first_contact=0, timeout=3600)) as new:
            assert (new.list_games(), new.address) == (games, other.address)


def test_the_command_line_takes_several_addresses(server_process):
    nobody = [f"127.0.0.1:{free_port()}" for _ in range(2)]
    servers = f"{nobody[0]},{server_process.address}"
    flags = ["--seats", "greedy,random", "--option", "max_rolls=3", "--json"]
    played = cardhall("play", "joker-poker", *flags, "--server", servers)
    with server_process.connect() as client:
        match = client.get_match(json.loads(played.stdout)["match_id"])
    assert match.status == v1.MATCH_STATUS_FINISHED

    with (
        Client(nobody, retry=Retry(first_contact=0)) as client,
        pytest.raises(CardhallError, match=f"no answer from a server at {' or '.join(nobody)}"),
    ):
        client.list_games()
    with pytest.raises(CardhallError, match="no server's address was given"):
        Client(" , ")


def test_delays_come_only_between_tries_of_one_server():
    servers = Servers(["a", "b", "c"], Retry(first_delay=100, longest_delay=100))
    attempts = Attempts(servers)

    def fail(reason):
        attempts.begin()
        delay = attempts.delay_after(CardhallError(grpc.StatusCode.UNAVAILABLE, reason, ""))
        return servers.addresses[servers.current], delay > 0

    reasons = ["SHUTTING_DOWN", "WATCHER_TOO_SLOW", "STORE_UNAVAILABLE", ""]
    assert list(map(fail, reasons)) == [("b", False), ("b", True), ("c", False), ("a", True)]
