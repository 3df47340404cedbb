"""A move with a range, and a game's own move on a timeout, through hold'em."""

import pickle
from dataclasses import replace
from random import Random

import pytest

from cardhall import v1
from cardhall.analysis.review import real_choices, review_decision
from cardhall.bots import RemoteBot, get_bot, play_game, update_text
from cardhall.client import Player
from cardhall.client._lines import WrongAnswer, choice_in
from cardhall.engine import BadGame, IllegalMove, MalformedMove, Move, new_game
from cardhall.engine.chance.secret import seed_from_text
from cardhall.engine.history import Transcript
from cardhall.engine.protobuf import codec_for
from cardhall.engine.sampling import Sampler
from cardhall.match.log import log_lines, read_matches, verify
from cardhall.match.updates.encoding import encoded_events, encoded_update
from cardhall.rl import as_bot, env
from cardhall.testing import GameCheckFailed, check_game
from cardhall.testing.playthrough import Playthrough, after_move, random_move
from example_games import holdem
from tests.games.sources import example, game_from
from tests.support.play import about, history, look, moves_in, random_bot, refused, timing

CODEC = codec_for(holdem.GAME)
RAISE = 2  # Its index, for a seat that faces a bet.


@pytest.fixture(autouse=True)
def game(installed):
    return installed(holdem.GAME)


async def table(client, seats=None, game="holdem", **settings):
    """Seat 1 deals, and with two seats it acts first."""
    settings = {"seed": "test", "options": {"stack": 20_000, "hands": 2}, **settings}
    return await client.create_match(game, seats or [Player(), Player()], **settings)


async def made(client, match):
    return [str(CODEC.decode_move(it.move)) for it in moves_in(await history(client, match))]


def test_the_engine_lists_a_few_sizes_and_takes_any():
    state = pickle.loads(pickle.dumps(new_game("holdem", 2, stack=20_000)))
    sizes = [f"raise {size}" for size in (4, 6, 10, 20_000)]
    assert list(map(str, state.legal_moves())) == ["fold", "call", *sizes]
    assert {state.index_of(it) for it in (*sizes, "raise 57")} == {RAISE}
    for size in (3, 20_001, -4):
        with pytest.raises(IllegalMove, match=f"raise takes a number from 4 to 20000, not {size}"):
            state.apply(f"raise {size}")
    for text in ("raise", "raise 1000000005700", "raise 5.5"):
        with pytest.raises(MalformedMove):
            state.apply(text)
    state.apply("raise 57")
    assert state.view(None).bet == (2, 57)


@pytest.mark.parametrize("arguments", [(5, 4, [1, 2, 3]), (4, 2**31, [1, 2, 3]), (4, 9, [5])])
def test_a_range_that_cannot_be_sent_is_refused(arguments):
    with pytest.raises(BadGame):
        holdem.NOTATION.between("raise", *arguments)


@pytest.mark.parametrize("described", [False, True])
async def test_an_update_lists_the_range_once(site, described):
    match = await table(site.client)
    update = await look(site.client, match.seats[1], include_descriptions=described)
    assert [it.label for it in update.legal_moves] == ["fold", "call", "raise 4 to 20000"]
    names = ["lowest", "pot", "twice the pot", "highest"]
    assert update.legal_moves[RAISE].range == v1.NumberRange(
        lowest=4, highest=20_000, suggested=[4, 6, 10, 20_000], name="raise", suggested_names=names
    )
    assert str(CODEC.decode_move(update.legal_moves[RAISE].move)) == "raise 4"
    assert 'amount after it, as in "2 4"' in update_text(
        update, holdem.GAME, holdem.HoldemOptions()
    )


async def test_a_number_is_checked_and_a_retry_must_repeat_it(either_site):
    client = either_site.client
    match = await table(client)
    seat = match.seats[1]
    update, typed = await look(client, seat), CODEC.encode_move(Move("raise", number=57))
    for choice, why in [
        ((RAISE, 3), "from 4 to 20000, not 3"),
        ((RAISE, 20_001), "from 4 to 20000"),
        ((0, 57), "fold has no range"),
        (RAISE + 1, "the indexes are 0 to 2"),
    ]:
        with refused("INVALID_ARGUMENT", "ILLEGAL_MOVE", why):
            await client.submit(seat, update, choice)
    with refused("INVALID_ARGUMENT", "BAD_REQUEST", "goes with an index"):
        await client.submit(seat, update, (typed, 57))
    same = (RAISE, 57), (update.legal_moves[RAISE], 57), typed
    assert len({(await client.submit(seat, update, it)).sequence for it in same}) == 1
    for other in (RAISE, (RAISE, 58), (1, 57)):
        with refused("ABORTED", "STALE_MOVE"):
            await client.submit(seat, update, other)

    update = await look(client, match.seats[0])
    for lowest in (RAISE, RAISE, (RAISE, 112)):
        await client.submit(match.seats[0], update, lowest)
    assert await made(client, match) == ["raise 57", "raise 112"]


async def test_a_seat_that_runs_out_of_time_checks_or_folds(site):
    client = site.client
    match = await table(client, timing=timing(move_limit=5, max_timeouts=9))
    await client.submit(match.seats[1], await look(client, match.seats[1]), 1)
    await site.advance(5)
    await client.submit(match.seats[0], await look(client, match.seats[0]), (1, 19_998))
    await site.advance(5)
    assert await made(client, match) == ["call", "check", "raise 19998", "fold"]


async def test_an_illegal_move_on_a_timeout_is_the_games_fault(site, installed):
    edit = 'first_of("check", "fold")', "lambda legal, view: CHECK"
    faulty = installed(game_from(example("holdem"), *edit))
    with pytest.raises(GameCheckFailed, match="on_timeout gives check"):
        check_game(faulty)
    match = await table(site.client, game=faulty.id, timing=timing(move_limit=5))
    await site.advance(5)
    assert "on_timeout must give" in (await site.client.get_match(match)).outcome.game_fault


async def test_a_hint_has_its_number(site, installed):
    heuristic = replace(holdem.GAME.heuristic, worth=lambda move, *_: move.number == 10)
    game = installed(replace(holdem.GAME, id="tens", heuristic=heuristic))
    match = await table(site.client, game=game.id, table_rules=v1.TableRules(hints=True))
    hint = await site.client.call(
        site.client.matches.GetHint, *about(v1.GetHintRequest, match.seats[1])
    )
    assert (hint.move.index, hint.move.label, hint.number) == (RAISE, "raise 4 to 20000", 10)


async def test_a_size_that_is_not_suggested_replays_forks_and_is_reviewed(site, tmp_path):
    def bot(update):
        last = update.legal_moves[-1]
        if update.move_number < 2:
            return last, last.range.lowest + 53
        return next(it for it in update.legal_moves if it.label in ("call", "check"))

    client, file = site.admin, tmp_path / "log.jsonl"
    match = await table(
        client, options={"stack": 20_000, "hands": 1}, table_rules=v1.TableRules(open_cards=True)
    )
    await client.play_many(bot, match.seats)
    file.write_text("".join(log_lines(await client.get_log(match))))
    (logged,) = read_matches(file)
    assert [str(it.made) for it in logged.moves()][:3] == ["raise 57", "raise 165", "call"]
    assert list(logged.positions())[-1].digest == verify(await client.get_log(match)).digest
    reviewed = review_decision(next(real_choices(logged)), samples=5)
    assert reviewed.choice == "raise 57"

    asks = about(v1.ForkMatchRequest, match, move_number=2)
    fork = (await client.call(client.logs.ForkMatch, *asks)).match
    assert await made(client, fork) == ["raise 57", "raise 165"]
    await client.play_many(random_bot(), fork.seats)
    assert verify(await client.get_log(fork)).status == v1.MATCH_STATUS_FINISHED


async def test_bots_play_alike_on_a_server_through_a_client_and_in_process(site, game):
    def sevens(turn):
        last = turn.legal_moves[-1]
        return last.with_number(min(last.range.lowest + 7, last.number)) if last.range else 0

    def last_size(turn):
        return len(turn.legal_moves) - 1 - (len(turn.legal_moves) > 4)

    options = game.resolve_options({"stack": 20_000, "hands": 2})
    for bot in (sevens, last_size):
        match = await table(site.client, [Player(), "random", "greedy"])
        outcome = await site.client.play(RemoteBot(bot), match.seats[0])
        bots = [bot, get_bot("random"), get_bot("greedy")]
        local = play_game(game, options, seed_from_text("test"), bots)
        assert tuple(outcome.result.scores) == local.result.scores


async def test_training_has_an_action_for_each_size_at_any_stack(site):
    sizes = ["lowest", "half pot", "pot", "twice the pot", "highest"]
    for stack in (200, 20_000):
        table_env = env("holdem", 2, stack=stack)
        table_env.reset(seed=1)
        assert table_env.action_names == ["fold", "check", "call", *(f"raise {it}" for it in sizes)]
        assert list(table_env.last()[0]["action_mask"]) == [1, 0, 1, 1, 0, 1, 1, 1]
        table_env.step(table_env.action_names.index("raise pot"))
        assert table_env.game_state.view(None).bet == (2, 6)
    match = await table(site.client)
    update = await look(site.client, match.seats[1])
    await site.client.submit(match.seats[1], update, as_bot(lambda *_: 5)(update))
    assert await made(site.client, match) == ["raise 6"]


def test_a_hidden_number_is_sampled_from_its_whole_range(installed):
    sealed = installed(
        game_from(
            example("holdem"),
            *('"twice the pot"])', '"twice the pot"], hides=["number"])'),
            *("pot=sum(self.staked)", "pot=0", "stack=tuple(self.stacks)", "stack=()"),
            *("bet=tuple(self.bets)", "bet=()", "to_call=min(", "to_call=0 * min("),
        )
    )
    events, transcript = [], Transcript(sealed)
    state = new_game(sealed.id, 2, events=events)
    transcript.add(None, None, events)
    state.apply("raise 57", events := [])
    transcript.add(1, Move("raise", number=57), events)
    sampler = Sampler(sealed, state.options, 0, state.view(0), transcript.seen_by(0))
    random = Random(0)
    sizes = {sampler.sample(random).bets[1] for _ in range(40)}
    assert len(sizes) > 10
    assert all(4 <= size <= 200 for size in sizes)


@pytest.mark.parametrize(
    ("answer", "choice"),
    [("2", 2), ("raise 4 to 20000", 2), ("RAISE 57", (2, 57)), ("2 20000", (2, 20_000))]
    + [(it, None) for it in ("raise 3", "2 20001", "57 2", "1 57", "raise", "raise 5 7", "57")],
)
def test_a_program_answers_with_the_number(answer, choice):
    numbers = v1.NumberRange(lowest=4, highest=20_000, name="raise")
    moves = [v1.LegalMove(index=at, label=it) for at, it in enumerate(["fold", "call"])]
    moves.append(v1.LegalMove(index=2, label="raise 4 to 20000", range=numbers))
    if choice is None:
        with pytest.raises(WrongAnswer):
            choice_in(answer.encode(), moves)
    else:
        assert choice_in(answer.encode(), moves) == choice


@pytest.mark.parametrize("typed", ["raise 3\nraise 57", "3 x\n3 57", "3\n\n3\n57"])
def test_a_person_types_the_number(run, typed):
    flags = "--seats", "greedy,me", "--option", "stack=20000"
    out = run("play", "holdem", *flags, typed=f"{typed}\nq\n").out
    assert "3) raise 4 to 20000 (pot is 6, twice the pot is 10)" in out
    assert out.count("No: the number must be from 4 to 20000.") == 1
    assert ": raise 57" in out


def largest_update(seats, stack, seed):
    """Of a seat that is sent each move, when all call an all-in or play at random."""
    play, random = Playthrough(holdem.GAME, seed, 0), Random(seed)
    play.seats, play.options = seats, holdem.HoldemOptions(stack=stack)
    position, sizes = play.start_match()[-1], []
    while (state := position.state).seat_to_act is not None:
        legal = state.legal_moves()
        calls = legal[min(1, len(legal) - 1)] if legal[0].kind == "fold" else legal[0]
        position = after_move(position, calls if seed == "calls" else random_move(state, random))
        for seat in range(seats):
            events = encoded_events(position, seat)
            sizes.append(len(encoded_update(position, seat, events, 0, True, None)))
    return max(sizes)


@pytest.mark.parametrize("stack", [200, 20_000, 100_000_000])
def test_an_update_is_small_at_any_stack(stack):
    sizes = [largest_update(holdem.GAME.max_seats, stack, seed) for seed in ("calls", *"abcdef")]
    assert max(sizes) < 2000 - 150  # Which leaves room for a clock and real times.
