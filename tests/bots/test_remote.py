"""One function of a Turn, imported and on a server."""

import json
import shlex
import sys

import pytest

from cardhall.bots import RemoteBot, get_bot, play_game
from cardhall.client import Player
from cardhall.engine import GAME_IDS, Chance, get_game
from cardhall.engine.chance.secret import seed_from_text
from tests.support.play import SHORT, new_match
from tests.support.servers import cardhall
from tests.support.toolchains import ROOT

EXAMPLE = ROOT / "examples/monte_carlo.py"


@pytest.mark.slow
@pytest.mark.parametrize("game_id", GAME_IDS)
async def test_a_remote_turn_is_the_turn_that_an_imported_bot_gets(site, game_id):
    def recording(turns):
        def bot(turn):
            sample = turn.sample_state()
            assert sample.view(turn.seat) == turn.view
            turns.append((turn.options, turn.view, list(turn.legal_moves), sample.piles()))
            return get_bot("random")(turn)

        return bot

    game, seed, imported, remote = get_game(game_id), seed_from_text("test"), [], []
    play_game(game, game.resolve_options(SHORT[game_id]), seed, [recording(imported)] * 2)
    bot = RemoteBot(recording(remote), Chance(seed))
    match = await new_match(site.client, game_id, [Player(), Player()])
    await site.client.play_many(bot, match.seats, bot.forget_if_over)
    assert len(remote) > 5
    assert [turn for turn in remote if len(turn[2]) > 1] == [
        it for it in imported if len(it[2]) > 1
    ]


def test_the_monte_carlo_bot_is_the_manuals_and_plays_both_ways_in_a_tournament():
    assert EXAMPLE.read_text() in (ROOT / "docs/remote-search.md").read_text()
    assert len(EXAMPLE.read_text().splitlines()) <= 30
    remote = "--command", f"remote={shlex.join([sys.executable, str(EXAMPLE)])}"
    game = "--game", "joker-poker", "--option", "max_rolls=10", "--deals", 2, "--json"
    for bots in [(*remote, "--bots", "random"), ("--bots", "monte_carlo:bot,random")]:
        done = cardhall("tournament", *game, *bots, cwd=EXAMPLE.parent)
        assert done.returncode == 0, done.stderr
        standings = json.loads(done.stdout)["standings"]
        assert [it["matches"] >= 2 and not any(it["faults"].values()) for it in standings] == [
            True
        ] * 2
