"""Every game has descriptions, and only a client that asks is sent them."""

from random import Random

import pytest

from cardhall import v1
from cardhall.engine import GAME_IDS, Chance, get_game
from cardhall.engine.events import RoundScored
from cardhall.engine.moves.families import MoveFamily
from cardhall.engine.protobuf import codec_for
from cardhall.match.updates.encoding import ALL_CARDS, encoded_events, encoded_update
from cardhall.testing.playthrough import Playthrough, after_move
from example_games import euchre, hearts, kuhn_poker
from tests.support.play import about, finished_match, look
from tests.write_golden import golden_log

GAMES = [*map(get_game, GAME_IDS), euchre.GAME, hearts.GAME, kuhn_poker.GAME]


def without_descriptions(message):
    """The message, and how many were taken out of it."""
    count = 0
    for field, value in message.ListFields():
        if field.name == "description":
            message.ClearField(field.name)
            count += 1
        elif field.message_type:
            count += sum(
                without_descriptions(it)[1] for it in (value if field.is_repeated else [value])
            )
    return message, count


def sent(position, viewer, described):
    events = encoded_events(position, viewer, described)
    return v1.Update.FromString(encoded_update(position, viewer, events, 0, True, None, described))


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.id)
def test_asking_adds_a_description_to_each_view_move_and_event_and_nothing_else(game, installed):
    play = Playthrough(game if game.id in GAME_IDS else installed(game), "test", 12)
    position = play.start_match()[-1]
    while position.seat_to_act is not None and position.move_number < 12:
        position = after_move(position, position.state.legal_moves()[0])
        for viewer in [*play.viewers, ALL_CARDS]:
            plain, described = sent(position, viewer, False), sent(position, viewer, True)
            hand = position.state.hand_of(None if viewer is ALL_CARDS else viewer)
            assert [it.name for it in described.view.description.hand] == [it.name for it in hand]
            expected = 1 + len(plain.events) + len(plain.legal_moves)
            described, count = without_descriptions(described)
            if isinstance(position.state.legal_moves(), MoveFamily):  # It adds their typed moves.
                for legal in described.legal_moves:
                    legal.ClearField("move")
            assert (described, count) == (plain, expected)


@pytest.mark.parametrize("game", GAMES[:4], ids=GAME_IDS)
def test_no_fact_repeats_a_pile_the_round_or_a_score(game):
    position = Playthrough(game, "test", 12).start_match()[-1]
    for _ in range(6):
        position = after_move(position, position.state.legal_moves()[0])
    table = sent(position, 0, described=True).view.description
    facts = [*table.facts, *(fact for seat in table.seats for fact in seat.facts)]
    repeats = {"pile", "centre", "round", "total", "treasure"}
    assert facts
    assert [it.name for it in facts if repeats & set(it.name.split())] == []


@pytest.mark.parametrize(("game", "words"), [(hearts.GAME, "moon"), (euchre.GAME, "a march")])
def test_a_round_is_explained_in_words_that_no_log_holds(game, words, installed):
    random, events = Random(1), []
    while not any(words in it.summary for it in events if isinstance(it, RoundScored)):
        events = []
        state = game.start(
            4, game.resolve_options({"target": 1}), Chance(random.random().hex()), events
        )
        while not state.is_over:
            state.apply(random.choice(state.legal_moves()), events)
    scored, codec = events[-1], codec_for(installed(game))
    assert sorted(scored.scores) in ([0, 26, 26, 26], [0, 0, 2, 2], [0, 0, 4, 4])
    assert codec.event_bytes(scored) == codec.event_bytes(RoundScored(scored.round, scored.scores))


async def test_a_watch_a_position_and_a_log_are_described_on_request(site):
    client = site.client
    match = await finished_match(client, "joker-poker")
    for asks in (False, True):
        vantage = v1.Vantage(include_descriptions=asks)
        request = about(v1.GetPositionRequest, match, vantage=vantage)
        position = (await client.call(client.logs.GetPosition, *request)).update
        for update in (position, await look(client, match, include_descriptions=asks)):
            assert update.view.HasField("description") == asks
            assert bool(update.outcome.result.description.text) == asks
        request = about(v1.GetLogRequest, match, include_descriptions=asks)
        chunks = [it async for it in client.stream(client.logs.GetLog, *request)]
        assert bool(without_descriptions(chunks[-1].log)[1]) == asks


@pytest.mark.slow
async def test_a_position_of_a_file_is_described_on_request(site):
    client, file = site.client, golden_log("joker-poker").read_bytes()
    opened = await client.call(client.logs.OpenLogFile, v1.OpenLogFileRequest(file=file))
    for source in ({"file": file}, {"log_id": opened.matches[0].log_id}):
        request = v1.ReplayLogRequest(vantage={"include_descriptions": True}, **source)
        assert (await client.call(client.logs.ReplayLog, request)).update.view.description.seats


async def test_a_move_that_nobody_watches_makes_only_the_view_for_its_checksum(
    site, installed, monkeypatch
):
    viewers, view = [], hearts.Hearts.view
    monkeypatch.setattr(hearts.Hearts, "view", lambda it, to: viewers.append(to) or view(it, to))
    client, game = site.client, installed(hearts.GAME)
    match = await client.create_match(game.id, 4 * [v1.Player()], options={"passing": "nowhere"})
    first = (await client.get_match(match)).seat_to_act
    viewers.clear()
    await client.submit(match.seats[first], v1.Update(move_number=0), 0)
    assert viewers == [(first + 1) % 4]
    await look(client, match.seats[first])
    assert viewers[1:] == [first]
