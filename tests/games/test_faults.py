"""A game that misbehaves or is uninstalled harms only its own matches."""

import pytest

from cardhall import v1
from cardhall.client import Player
from cardhall.engine.registry import get_game, register_game, unregister_game
from cardhall.match.log import verify
from cardhall.match.rules import rules_for
from cardhall.tournaments.api import TournamentService
from example_games import kuhn_poker
from tests.games.sources import AUCTION, KUHN_POKER
from tests.games.test_serving import start
from tests.support.play import about, finished_match, look, random_bot, refused, timing
from tests.support.servers import running_site
from tests.tournaments.organizer import organize

BID = "self.bids[self.turn] = move.number"
SECOND_BID = "if self.bids: {}\n        " + BID
RESTORE = "state.round, state.chips = 1,"

# What the outcome must say, and the edits that plant the fault.
ON_A_MOVE = {
    "raises": ("raised KeyError in _make", BID, SECOND_BID.format("{}[self.cards_in(LOT)]")),
    "exits": ("raised SystemExit in _make", BID, SECOND_BID.format("raise SystemExit")),
    "recurses": ("raised RecursionError", BID, SECOND_BID.format("self._make(move)")),
    "no seat": ("there is no such seat", BID, SECOND_BID.format("self.turn = 9; return")),
    "no move": ("has no legal move", BID, SECOND_BID.format("self.chips = [-1, -1]; return")),
    "bad move": ("does not fit", BID, SECOND_BID.format("self.chips = [11, 11]; return")),
    "bad result": ("for each seat", BID, SECOND_BID.format("return self._finish([1])")),
    "unlisted event": ("BidsOpened is not in", "(Peeked, BidsOpened)", "(Peeked,)"),
}


async def fault_of(site, match):
    client = site.admin
    outcome = [update async for update in client.watch(match.match_id)][-1].outcome
    assert outcome.status == v1.MATCH_STATUS_ABORTED
    assert verify(await client.get_log(match)).outcome.game_fault == outcome.game_fault
    return outcome.game_fault


@pytest.mark.slow
async def test_a_move_that_the_game_fails_on_ends_that_match_alone(either_site, from_file):
    client, matches = either_site.client, {}
    for reason, *edits in ON_A_MOVE.values():
        match = matches[reason] = await start(client, from_file(AUCTION, *edits))
        first, second = match.seats
        await client.submit(first, await look(client, first), 0)
        with refused("FAILED_PRECONDITION", "MATCH_OVER", reason):
            await client.submit(second, await look(client, second), 0)
    await finished_match(client)

    await either_site.restart()
    for reason, match in matches.items():
        fault = await fault_of(either_site, match)
        assert reason in fault
        assert "♠" not in fault  # An exception's own message can name a hidden card.


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reason", "bots", "source", "edits"),
    [
        ("ValueError in _offer_a_card", "random", AUCTION, ["_deal(1, DECK", "_deal(99, DECK"]),
        ("AttributeError in worth", "greedy", AUCTION, [" if view.card_for_sale else 8", ""]),
        ("KeyError in view", "random", AUCTION, [".get(viewer)", "[viewer]"]),
        ("TypeError in restore", "search", KUHN_POKER, ["list(view.chips_in_pot)", "list(0)"]),
        ("PicklingError", "search", KUHN_POKER, ["\nGAME", "\nKuhnView.__qualname__ = 'x'\nGAME"]),
    ],
    ids=["the deal", "the heuristic", "the view", "the sampler, in a worker", "the way to it"],
)
async def test_a_fault_with_no_move_to_answer(site, from_file, reason, bots, source, edits):
    match = await site.client.create_match(from_file(source, *edits), [bots, bots])
    assert reason in await fault_of(site, match)


async def test_a_view_that_fails_for_a_spectator_ends_the_match(site, from_file):
    match = await start(
        site.client, from_file(AUCTION, "None if viewer is None", "{}[0] if viewer is None")
    )
    assert (await look(site.client, match.seats[0])).status == v1.MATCH_STATUS_RUNNING
    assert not (await look(site.client, match.match_id)).HasField("view")
    assert "KeyError in view" in await fault_of(site, match)


async def test_a_sentence_that_fails_is_logged_and_costs_only_itself(site, from_file, caplog):
    broken = "text=__import__('cardhall.engine').engine.Text(ending=lambda *_: 1 / 0),"
    match = await start(site.client, from_file(KUHN_POKER, "rules=RULES,", broken))
    outcomes = await site.client.play_many(random_bot(), match.seats, include_descriptions=True)
    assert outcomes[match.match_id].result.description.text == "The game is over."
    assert "ZeroDivisionError" in caplog.text


@pytest.mark.slow
@pytest.mark.parametrize("caught", ["ValueError", "Exception", ""])
async def test_code_that_never_returns_is_interrupted_whatever_it_catches(site, from_file, caught):
    lines = "while True:", "try: sum(range(10**5)); int('')", f"except {caught}: continue"
    game_id = from_file(AUCTION, BID, "\n            ".join(lines))
    match = await site.client.create_match(game_id, ["random", "random"])
    assert "took over 0.3 seconds" in await fault_of(site, match)
    await finished_match(site.client)


@pytest.mark.slow
async def test_a_game_that_keeps_stalling_is_withdrawn_and_its_matches_go_on(site, from_file):
    client, make = site.client, "    def _make("
    edits = make, f"    def _why_not(self, move):\n        while True: pass\n\n{make}"
    game_id = from_file(AUCTION, *edits, "[CHIPS] * seat_count", "[5, 10]")
    match = await start(client, game_id)
    seat, update = match.seats[0], await look(client, match.seats[0])
    too_much = update.legal_moves[5].move
    too_much.plug_in.value = too_much.plug_in.value[:-1] + bytes([2 * 9])
    for _ in range(10):
        with refused("INVALID_ARGUMENT", "ILLEGAL_MOVE", "do not allow bid 9"):
            await client.submit(seat, update, too_much)
    assert rules_for(get_game(game_id)).stalls == 3
    with refused("FAILED_PRECONDITION", "GAME_WITHDRAWN", "interrupted 3 times"):
        await start(client, game_id)
    assert [it.id for it in await client.list_games() if it.withdrawn] == [game_id]
    outcomes = await client.play_many(random_bot(), match.seats)
    assert outcomes[match.match_id].status == v1.MATCH_STATUS_FINISHED


@pytest.mark.slow
async def test_a_sampler_that_never_returns_is_interrupted_in_its_worker(site, from_file):
    game_id = from_file(KUHN_POKER, RESTORE, f"while True: pass\n    {RESTORE}")
    match = await site.client.create_match(game_id, ["search", "search"])
    assert "took over 0.3 seconds" in await fault_of(site, match)


async def test_a_review_that_the_game_fails_in_names_the_fault(site, from_file):
    game_id = from_file(KUHN_POKER, "list(view.chips_in_pot)", "list(0)")
    match = await start(site.client, game_id)
    await site.client.play_many(random_bot(), match.seats)
    request, token = about(v1.ReviewMatchRequest, match.seats[0])
    with refused("INTERNAL", "SERVER_FAULT", "TypeError in restore"):
        await site.client.call(site.client.logs.ReviewMatch, request, token)


async def test_a_failing_hint_or_explanation_leaves_the_match_running(site, from_file):
    make = "    def _make("
    edits = make, f"    def _why_not(self, move): return 1 / 0\n\n{make}", "rank / 3", "rank / 0"
    game_id = from_file(AUCTION, *edits, "[CHIPS] * seat_count", "[5, 10]")
    match = await start(site.client, game_id, table_rules=v1.TableRules(hints=True))
    seat, update = match.seats[0], await look(site.client, match.seats[0])
    with refused("INTERNAL", "SERVER_FAULT", "ZeroDivisionError in worth"):
        await site.client.get_hint(seat)
    too_much = update.legal_moves[5].move
    too_much.plug_in.value = too_much.plug_in.value[:-1] + bytes([2 * 9])
    with refused("INVALID_ARGUMENT", "ILLEGAL_MOVE", "do not allow bid 9"):
        await site.client.submit(seat, update, too_much)
    assert (await site.client.get_match(match)).status == v1.MATCH_STATUS_RUNNING


@pytest.mark.slow
async def test_games_from_files_of_one_name_both_reach_a_worker(site, from_file):
    game_ids = [from_file(KUHN_POKER, "Kuhn poker:", f"{name}:") for name in ("One", "Two")]
    for game_id in game_ids:
        match = await site.client.create_match(game_id, ["search", "search"])
        updates = [update async for update in site.client.watch(match.match_id)]
        assert updates[-1].outcome.status == v1.MATCH_STATUS_FINISHED


async def test_work_for_a_worker_is_refused_if_workers_lack_the_game(site, installed):
    client, game_id = site.client, installed(kuhn_poker.GAME).id
    match = await start(client, game_id, table_rules=v1.TableRules(hints=True))
    refusal = "INVALID_ARGUMENT", "BAD_REQUEST", "lacks kuhn-poker because it came from register"
    with refused(*refusal):
        await client.create_match(game_id, ["search", "random"])
    with refused(*refusal):
        await client.get_hint(match.seats[0], "search")
    await client.play_many(random_bot(), match.seats)
    with refused(*refusal):
        await client.call(client.logs.ReviewMatch, *about(v1.ReviewMatchRequest, match.seats[0]))


async def test_a_table_of_built_in_bots_is_refused_if_workers_lack_the_game(tmp_path, installed):
    game_id = installed(kuhn_poker.GAME).id
    async with running_site(tmp_path / "site.db", [TournamentService]) as site:
        organizer = await organize(site, "random", "outsider", game_id=game_id, options=None)
        with refused("INVALID_ARGUMENT", "BAD_REQUEST", "lacks kuhn-poker"):
            await organizer.register("random 2")


async def test_the_matches_of_an_uninstalled_game_stay_stored_and_listed(either_site, installed):
    site, game = either_site, installed(kuhn_poker.GAME)
    over = await start(site.client, game.id)
    await site.client.play_many(random_bot(), over.seats)
    running = await start(site.client, game.id, timing=timing(move_limit=5))
    waiting = await site.client.create_match(game.id, [Player(), None])
    other = await finished_match(site.client)
    ids = {it.match_id for it in (over, running, waiting)}

    await site.stop()
    unregister_game(game.id)
    try:
        await site.start()
        await site.advance(10)
        client = site.client
        assert {it.match_id async for it in client.list_matches()} == {*ids, other.match_id}
        of_game = v1.MatchFilter(game_id=game.id)
        assert {it.match_id async for it in client.list_matches(of_game)} == ids
        for match in (over, running):
            with refused("NOT_FOUND", "UNKNOWN_GAME", "'kuhn-poker'"):
                await client.get_match(match)
        sent = []
        with refused("DATA_LOSS", "MATCH_DAMAGED", over.match_id):
            async for response in site.admin.stream(
                site.admin.logs.ExportLogs, v1.ExportLogsRequest()
            ):
                sent.append(response)
        assert {it.log.header.match_id for it in sent} - {""} == {other.match_id}
        assert ["kuhn-poker" in str(left) for it in sent for left in it.damaged] == [True]
        assert [it for it in site.log_lines() if "damaged" in it["event"]] == []
        bare = client.stream(client.logs.ExportLogs, v1.ExportLogsRequest(omit_events=True))
        assert [each async for it in bare for each in it.hidden_match_ids] == [over.match_id]
    finally:
        register_game(game)

    await site.restart()
    await site.advance(30)
    assert (await site.client.get_match(running)).status == v1.MATCH_STATUS_FINISHED
    assert verify(await site.admin.get_log(over)).is_over


async def test_a_match_of_an_uninstalled_game_can_be_deleted(either_site, installed):
    site, game = either_site, installed(kuhn_poker.GAME)
    match = await site.client.create_match(game.id, ["random", "random"])
    await site.stop()
    unregister_game(game.id)
    try:
        await site.start()
        admin = site.connect(api_key=await site.key("admin"))
        await admin.call(admin.admin.DeleteMatch, about(v1.DeleteMatchRequest, match)[0])
        assert [it async for it in admin.list_matches()] == []
    finally:
        register_game(game)


@pytest.mark.slow
async def test_a_fault_on_a_forced_move_in_a_tournaments_worker_aborts_the_match(
    tmp_path, from_file
):
    game_id = from_file(AUCTION, "[CHIPS] * seat_count", "[0] * seat_count", BID, "1 / 0")
    async with running_site(tmp_path / "site.db", [TournamentService]) as site:
        organizer = await organize(site, "random", "greedy", game_id=game_id, options=None)
        await organizer.start()
        *_, last = [it async for it in site.client.watch_tournament(organizer.token)]
    assert last.game_failed
