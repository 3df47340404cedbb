"""Makes every call of the last release's Python client, which is on its path."""

import asyncio
import sys

import cardhall.client
from cardhall import v1
from cardhall.client import AsyncClient, CardhallError, Client, Player

GAME, SHORT = "joker-poker", {"max_rolls": 5}
address, key, folder = sys.argv[1:]
assert cardhall.client.__file__.startswith(folder)
assert v1.__file__.startswith(folder)


def first_move(turn):
    assert turn.view.joker_poker.hand
    return turn.legal_moves[0].move


def play_matches(client):
    assert GAME in [game.id for game in client.list_games()]
    match = client.create_match(GAME, [Player(name="A"), None], options=SHORT, labels={"k": "v"})
    seats = [match.seats[0], client.join_match(match.invitation_code, Player(name="B"))]
    (turn,) = [it for it in (next(client.watch(seat)) for seat in seats) if it.legal_moves]
    reason = None
    try:
        client.submit(seats[turn.seat], turn, 999)
    except CardhallError as error:
        reason = error.reason
    assert reason == "ILLEGAL_MOVE"
    assert client.submit(seats[turn.seat], turn, 0).move_number == 0
    outcome = client.play_many(first_move, seats)[match.match_id]
    assert outcome == client.get_match(match).outcome == list(client.watch(match))[-1].outcome
    assert client.get_log(match).entries[-1].HasField("end")

    quick = client.quick_match(GAME, wait=0, options=SHORT)
    assert client.play(first_move, quick).status == v1.MATCH_STATUS_FINISHED
    both = {match.match_id, quick.match_id}
    assert {it.match_id for it in client.list_matches()} == both
    assert {log.header.match_id for log in client.export_logs()} == both


def manage_tables(client):
    rules = v1.TableRules(hints=True, end_when_one_remains=True)
    match = client.create_match(GAME, [Player(), Player()], table_rules=rules)
    (turn,) = [it for it in (next(client.watch(seat)) for seat in match.seats) if it.legal_moves]
    assert client.get_hint(match.seats[turn.seat]) in turn.legal_moves
    assert client.get_seat_token(match, 1) == match.seats[1]
    client.resign(match.seats[0])
    *_, last = client.watch_many([match])
    assert last.outcome.ranks == [2, 1]
    assert match.match_id in [item.match.match_id for item in client.read_feed()]
    assert next(client.watch_feed()).cursor

    client.rematch(match.match_id)  # The owner opens it.
    again = [client.rematch(seat) for seat in match.seats]
    assert next(client.watch_rematch(match)).match_id == again[0].match_id
    client.forfeit_seat(again[0].match_id, 1)

    waiting = client.quick_match(GAME, no_bots=True)
    client.cancel_quick_match(waiting)
    quick = client.quick_match(GAME, wait=0)
    assert client.wait_for_start(quick) == quick


def enter_a_ladder(client):
    stub = client.tournaments
    settings = {"game_id": GAME, "options": {"joker_poker": SHORT}, "ladder": {}}
    made = client.call(stub.CreateTournament, v1.CreateTournamentRequest(settings=settings))
    request = v1.RegisterEntrantsRequest(entrants=[{"name": "mine"}])
    (mine,) = client.call(stub.RegisterEntrants, request, made.owner_token).entrants
    client.call(stub.StartTournament, v1.StartTournamentRequest(), made.owner_token)
    (outcome,) = client.play_many(first_move, client.start_practice(mine.token)).values()
    assert outcome.status == v1.MATCH_STATUS_FINISHED
    assert not any(version.points for version in client.rating_history(mine.token))


async def play_a_tournament():
    async with AsyncClient(address, api_key=key) as client:
        stub = client.tournaments
        settings = {"game_id": GAME, "options": {"joker_poker": SHORT}, "deals": 2}
        made = await client.call(
            stub.CreateTournament, v1.CreateTournamentRequest(settings=settings)
        )
        entrants = [{"name": "mine"}, {"name": "greedy", "bot": "greedy"}]
        request = v1.RegisterEntrantsRequest(entrants=entrants)
        mine, _ = (await client.call(stub.RegisterEntrants, request, made.owner_token)).entrants
        await client.call(stub.StartTournament, v1.StartTournamentRequest(), made.owner_token)
        assert len(await client.play_tournament(first_move, mine.token)) == 2
        *_, last = [it async for it in client.watch_tournament(made.tournament_id)]
        assert last.status == v1.TOURNAMENT_STATUS_FINISHED
        standings = (await client.get_tournament(mine.token)).standings
        assert [it.matches for it in standings] == [2, 2]


with Client(address, api_key=key) as client:
    play_matches(client)
    manage_tables(client)
    enter_a_ladder(client)
asyncio.run(play_a_tournament())
print("done")
