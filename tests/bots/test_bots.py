import doctest
import pickle
from dataclasses import replace
from functools import partial
from importlib import import_module
from itertools import count, cycle, islice
from types import SimpleNamespace

import numpy as np
import pytest

from cardhall.bots import (
    BOT_NAMES,
    Expert,
    Search,
    Turn,
    UnknownBot,
    get_bot,
    greedy,
    play_game,
    random,
    search,
    thinks,
)
from cardhall.bots.direct import best_of
from cardhall.bots.playouts import Playouts
from cardhall.bots.policies import direct_form
from cardhall.engine import CardsMoved, Chance, get_game, new_game
from cardhall.engine.chance.secret import seed_from_text
from cardhall.engine.places import DECK, DISCARD_PILE, HAND_OF
from cardhall.engine.sampling.deals import seen_since_deal
from tests.engine.positions import arrange, snapshot
from tests.engine.setups import Setup, every_game, every_setup
from tests.engine.test_docs import run_examples

SEED = seed_from_text("bots")


def turn_in(setup, state, events):
    seat, legal = state.turn, state.legal_moves()
    history = [event.seen_by(seat) for event in events]
    view, number = state.view(seat), state.move_number
    return Turn(setup.game, setup.options, view, legal, number, setup.chance, seat, history)


def choices(setup):
    """The turns of a random game in which there is more than one legal move."""
    events = []
    for state, _ in setup.positions(events):
        if len(state.legal_moves()) > 1:
            yield turn_in(setup, state, events)


def open_choice():
    """A turn in which greedy is not sure."""
    return next(choices(Setup(get_game("joker-poker"), 2)))


class TestNames:
    def test_plain_names(self):
        assert BOT_NAMES == ("random", "greedy", "search", "expert")
        assert [get_bot(name) for name in BOT_NAMES] == [random, greedy, Search(), Expert()]
        assert [thinks(name) for name in (*BOT_NAMES, "search:5ms")] == [False] * 2 + [True] * 3

    def test_budgets(self):
        assert get_bot("search:2000") == Search(iterations=2000)
        assert get_bot("search:50ms") == Search(iterations=float("inf"), seconds=0.05)

    @pytest.mark.parametrize(
        "name", ["", "Search", "greedy:5", "search:", "search:-1", "search:5s", "search:5\n"]
    )
    def test_an_unknown_name_is_refused_with_the_known_ones(self, name):
        with pytest.raises(UnknownBot, match="the bots are random, greedy, search"):
            get_bot(name)

    @pytest.mark.parametrize("name", ["search:0", "search:2001", "search:0ms", "search:1001ms"])
    def test_a_budget_is_capped(self, name):
        with pytest.raises(UnknownBot, match=r"a budget of 1 to (2000 iterations|1000 ms), not"):
            get_bot(name)

    def test_a_huge_name_gets_a_short_refusal(self):
        with pytest.raises(UnknownBot) as raised:
            get_bot("search:" + "9" * 10_000)
        assert len(str(raised.value)) < 200


@pytest.mark.slow
@every_setup
def test_every_bot_finds_a_legal_move_in_every_setup(setup):
    for turn in islice(choices(setup), 0, 30, 15):
        for bot in (random, greedy, Search(iterations=6)):
            assert 0 <= bot(turn) < len(turn.legal_moves)


@pytest.mark.slow
@every_setup
def test_bots_answer_from_a_state_just_as_from_its_view(setup):
    heuristic, options = setup.game.heuristic, setup.options
    direct = {bot: direct_form(bot, setup.game, options) for bot in (random, greedy)}
    for state, move in islice(setup.positions(), 120):
        assert heuristic.standings_in(state) == heuristic.standings(state.view(None))
        if move:
            turn = turn_in(setup, state, [])
            worths = [heuristic.worth(each, turn.view, options) for each in turn.legal_moves]
            assert heuristic.worths_in(state) == worths
            assert [it.choose(state, turn.chance) for it in direct.values()] == [
                bot(turn) for bot in direct
            ]
            best = [turn.legal_moves[index] for index in best_of(worths)]
            if plain := heuristic.plain_move_in and heuristic.plain_move_in(state):
                assert [plain] == best
            if first := heuristic.first_best_in and heuristic.first_best_in(state):
                assert first == best[0]


def test_numpy_scalars_and_whole_number_seeds_are_taken():
    game = get_game("joker-poker")
    options = game.resolve_options({})

    def with_numpy(turn):
        turn = replace(turn, seat=np.int64(turn.seat), move_number=np.int32(turn.move_number))
        return np.int64(Search(np.int64(14), np.float32(1000))(turn))

    def at_random(turn):
        return turn.pick(np.arange(len(turn.legal_moves)))

    expected = snapshot(play_game(game, options, "42", [Search(14), random]))
    assert snapshot(play_game(game, options, np.uint8(42), [with_numpy, at_random])) == expected


@every_game
def test_a_seed_repeats_a_whole_game_and_each_bot_sees_its_own_seats_history(game):
    turns = []

    def recorded(turn):
        turns.append(turn)
        return greedy(turn)

    options, events = game.resolve_options({}), []
    finished = play_game(game, options, SEED, [recorded] * 2)
    assert snapshot(finished) == snapshot(play_game(game, options, SEED, [greedy] * 2))
    state = game.start(2, options, Chance(SEED), events)
    for turn in turns[:60]:
        assert (turn.seat, turn.view) == (state.turn, state.view(state.turn))
        assert list(turn.history) == seen_since_deal(events, turn.seat)
        state.apply(turn.legal_moves[greedy(turn)], events)


@every_game
def test_a_turn_and_a_bot_can_go_to_a_worker_process(game):
    turn, bot = next(islice(choices(Setup(game, 3)), 2, None)), get_bot("search:40")
    sent_turn, sent_bot = pickle.loads(pickle.dumps((turn, bot)))
    assert sent_turn.game is game
    assert (sent_turn.view, sent_turn.history) == (turn.view, turn.history)
    assert sent_bot(sent_turn) == bot(turn)


@every_game
def test_bots_read_only_their_own_streams_of_the_matchs_chance(game):
    labels = []

    class Watched(Chance):
        def stream(self, label, expected_draws=8):
            labels.append(label)
            return super().stream(label, expected_draws)

    for turn in islice(choices(Setup(game, 2)), 12):
        for bot in (random, greedy, Search(iterations=12)):
            bot(replace(turn, chance=Watched(SEED)))
    assert {label.rsplit(" ", 1)[0] for label in labels} == {"bot move", "bot search"}


def script_playouts(monkeypatch, lead_after):
    """Have search take each playout's result from `lead_after(real playouts, deal, index)`."""

    def scripted(turn, seed):
        real = Playouts(turn, seed)
        return SimpleNamespace(deal=real.deal, lead_after=partial(lead_after, real))

    monkeypatch.setattr(search, "Playouts", scripted)


class TestSearch:
    @pytest.fixture
    def playouts(self, monkeypatch):
        """The move and outcome of every playout."""
        made = []

        def recorded(real, deal, index):
            made.append((index, real.lead_after(deal, index)))
            return made[-1][1]

        script_playouts(monkeypatch, recorded)
        return made

    def test_a_forced_move_takes_no_thought(self, playouts):
        turn = open_choice()
        assert Search()(replace(turn, legal_moves=turn.legal_moves[:1], history=())) == 0
        assert playouts == []

    def test_an_iteration_budget_is_kept_and_repeats_exactly(self, playouts):
        Search(iterations=11)(open_choice())
        first = playouts.copy()
        Search(iterations=11)(open_choice())
        assert 6 <= len(first) <= 11
        assert playouts == first * 2

    def test_a_time_budget_is_kept(self, playouts, monkeypatch):
        milliseconds = count()
        monkeypatch.setattr(search, "perf_counter", lambda: next(milliseconds) / 1000)
        turn = open_choice()
        assert get_bot("search:3ms")(turn) == greedy(turn)  # Two deals are too few to doubt it.
        assert [index for index, _ in playouts].count(greedy(turn)) == 2

    @pytest.mark.parametrize(("worths", "choice"), [((1, 1), "rival"), ((1, 0), "favourite")])
    def test_a_narrow_lead_is_enough_only_if_greedy_has_no_preference(
        self, worths, choice, monkeypatch
    ):
        turn = open_choice()
        turn = replace(turn, legal_moves=turn.legal_moves[:2])
        worth = dict(zip(turn.legal_moves, worths, strict=True))
        heuristic = replace(turn.game.heuristic, worth=lambda it, *_: worth[it])
        turn = replace(turn, game=replace(turn.game, heuristic=heuristic))
        favourite, gains = greedy(turn), cycle([1.01, -1])
        script_playouts(monkeypatch, lambda *args: 0 if args[-1] == favourite else next(gains))
        assert Search(iterations=20)(turn) == (
            favourite if choice == "favourite" else 1 - favourite
        )

    def test_it_leaves_the_dearest_meld_for_two_that_add_up_to_more(self):
        setup = Setup(get_game("five-crowns-melds"), 2, {"rounds": 1})
        state, events = setup.start(), []
        hand = [state.notation.card(name) for name in ("7h", "8h", "9h", "10h", "10c", "10s")]
        rest = [card for card in state.notation.faces(state.deck()) if card not in hand]
        for place, cards in ((HAND_OF[0], hand), (HAND_OF[1], rest[:1]), (DISCARD_PILE, rest[1:])):
            events.append(CardsMoved(DECK, place, len(cards), tuple(cards)))
        state.lay_out({event.target: [card.code for card in event.cards] for event in events})
        turn = turn_in(setup, arrange(state, turn=0), events)
        assert str(turn.legal_moves[greedy(turn)]) == "meld 7♥ 8♥ 9♥ 10♥"
        assert str(turn.legal_moves[Search()(turn)]) in ("meld 7♥ 8♥ 9♥", "meld 10♥ 10♣ 10♠")

    def test_it_lets_melds_grow_without_a_thought(self, playouts):
        setup = Setup(get_game("five-crowns-melds"), 2)
        state = arrange(setup.start(), turn=0, hands=["4h 5h 6h 9c"], has_drawn=True)
        turn = turn_in(setup, state, [])
        assert (str(turn.legal_moves[Search()(turn)]), playouts) == ("end turn", [])


class TestExpert:
    def choice_given(self, monkeypatch, gains):
        """Whether it chose the rival, and after how many deals."""
        turn = open_choice()
        turn, gains, deals = replace(turn, legal_moves=turn.legal_moves[:2]), cycle(gains), count()
        favourite = greedy(turn)

        def lead_after(real, deal, index):
            return 0 * next(deals) if index == favourite else next(gains)

        script_playouts(monkeypatch, lead_after)
        return Expert()(turn) != favourite, next(deals)

    def test_an_unlucky_start_does_not_rule_a_move_out(self, monkeypatch):
        assert self.choice_given(monkeypatch, [-1] * 6 + [1] * 100)[0]

    def test_it_stops_early_when_the_rival_is_clearly_behind(self, monkeypatch):
        assert self.choice_given(monkeypatch, [-3, -1]) == (False, 30)

    def test_it_spends_its_whole_budget_when_the_evidence_is_not(self, monkeypatch):
        assert self.choice_given(monkeypatch, [1, -1.01]) == (False, Expert().iterations / 2)

    def test_it_is_search_with_a_larger_budget(self):
        turns = list(islice(choices(Setup(get_game("junipoak"), 2)), 4))
        assert list(map(Expert(), turns)) == list(map(get_bot("search:1200"), turns))


@pytest.mark.parametrize(
    ("game_id", "position", "move"),
    [
        ("junipoak", {"hands": ["2 5 7 9"], "count": 6}, "play 7"),
        ("junipoak", {"hands": ["2 5 7 9"], "count": 6, "holder": 0, "may_call": True}, "call"),
        ("junipoak", {"hands": ["2 5 7 9"], "count": 6, "holder": 1, "bustable": True}, "bust"),
        ("five-crowns-junior", {"hands": ["pink1 pink2 pink3 pink4 pink5 blue1"]}, "go out blue1"),
        (
            "five-crowns-junior",
            {"hands": ["pink1 pink2 pink3 blue4 blue5"], "discard_pile": "pink5"},
            "take",
        ),
        (
            "five-crowns-junior",
            {"hands": ["pink1 pink2 pink3 blue4 blue5"], "discard_pile": "blue3"},
            "draw",
        ),
        ("five-crowns-melds", {"hands": ["4h 5h 6h 9c"], "has_drawn": True}, "end turn"),
        ("five-crowns-melds", {"hands": ["4h 5h 6h"], "has_drawn": True}, "meld 4♥ 5♥ 6♥"),
        ("five-crowns-melds", {"hands": ["4h 5h 6h 9c"], "draw_pile": ""}, "meld 4♥ 5♥ 6♥"),
        ("joker-poker", {"hands": ["4h 5h 6h 9h"], "roll": 1}, "play 4♥ 5♥ 6♥"),
        ("joker-poker", {"hands": ["4h 5h Kh 9d"], "roll": 5}, "play K♥"),
    ],
)
def test_greedys_rules_of_thumb(game_id, position, move):
    state = arrange(new_game(game_id, 2, seed=SEED), turn=0, **position)
    turn = turn_in(Setup(get_game(game_id), 2), state, [])
    assert str(turn.legal_moves[greedy(turn)]) == move


def test_the_example_in_the_manual():
    run_examples("bots.md")


@pytest.mark.parametrize("module", ["evaluation", "names", "search", "table", "turn"])
def test_the_examples_in_the_docstrings(module):
    outcome = doctest.testmod(import_module(f"cardhall.bots.{module}"))
    assert outcome.attempted
    assert not outcome.failed
