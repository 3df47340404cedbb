"""Values as Python users pass them, and the examples in the docstrings."""

import asyncio
import doctest

import numpy as np
import pytest

import cardhall.client
from cardhall import v1
from cardhall.client import CardhallError, Client, Player, Retry
from cardhall.client._connection import is_loopback
from cardhall.tournaments.api import TournamentService
from tests.support.servers import running_site
from tests.tournaments.organizer import organize

GAME = "joker-poker"


@pytest.fixture
async def site(tmp_path):
    async with running_site(tmp_path / "site.db", [TournamentService]) as site:
        yield site


async def test_numpy_scalars_stand_for_pythons(site):
    yes, one = np.True_, np.int64(1)
    options = {"max_rolls": np.uint8(4), "ace_high": yes}
    organizer = await (await organize(site, "ada", "random", deals=1)).start()

    def use(client):
        match = client.create_match(GAME, np.int64(2), options=options, private=yes, seed=one)
        seats = [client.join_match(match, Player(), seat) for seat in np.arange(2)]
        client.play_many(lambda turn: np.int32(0), seats)
        facts = client.get_match(match)
        assert (facts.private, facts.options.joker_poker.ace_high) == (True, True)
        assert next(client.watch(match, after=one, each_move=yes)).events[0].sequence == 2
        assert client.get_log(match, player_ids=yes).header.options == facts.options
        assert list(client.export_logs(player_ids=np.False_)) == []
        assert client.quick_match(GAME, seats=np.int8(3), wait=np.float32(60)).token
        assert client.call(client.games.ListGames, v1.ListGamesRequest(), None, np.float32(30))
        token = organizer.tokens["ada"]
        assert client.play_tournament(lambda turn: 0, token, capacity=one, forced_moves=yes)

    with Client(site.address, tls=np.False_, retry=Retry(timeout=np.float32(30))) as client:
        await asyncio.to_thread(use, client)


async def test_a_whole_number_seeds_as_its_digits_do(site):
    async def deal(seed):
        match = await site.client.create_match(GAME, ["greedy", "greedy"], seed=seed)
        await site.settle()
        return (await site.client.get_log(match)).header.secret.seed

    assert await deal(0) == await deal(np.int64(0)) == await deal("0") != await deal(None)


def test_which_addresses_bypass_a_proxy():
    local = ["127.0.0.1:1", "127.8.8.8", "[::1]:1", "LocalHost:1", "a.localhost:1", "0.0.0.0:1"]
    remote = ["localhost.example:1", "127.0.0.1.example:1", "192.0.2.1:1", "[2001:db8::1]:1"]
    assert [it for it in [*local, *remote] if is_loopback(it)] == local
    assert is_loopback("dns:///localhost:1")


def test_a_missing_ssl_cert_file_is_named(monkeypatch, tmp_path):
    monkeypatch.delenv("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", raising=False)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
    with pytest.raises(CardhallError, match=r"absent\.pem, which SSL_CERT_FILE names"):
        Client(tls=True)


@pytest.mark.parametrize("name", ["Client", "AsyncClient", "CardhallError", "Retry"])
async def test_the_example_in_a_docstring(site, name):
    with Client(site.address) as client:
        names = {**vars(cardhall.client), "asyncio": asyncio, "v1": v1, "client": client}
        names |= {"address": site.address, "game_id": GAME}
        example = doctest.DocTestParser().get_doctest(names[name].__doc__, names, name, None, 0)
        outcome = await asyncio.to_thread(doctest.DocTestRunner().run, example)
    assert (outcome.attempted > 0, outcome.failed) == (True, 0)
