"""The checks that need only the engine. They make the playthrough's moves as they go."""

import pickle
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from random import Random
from typing import Any, Final

from google.protobuf import json_format

from cardhall.engine import CardsMoved, Chance, Event, IllegalMove, Move, Place, State
from cardhall.engine.events import RoundStarted
from cardhall.engine.features import Features
from cardhall.engine.model import TableView
from cardhall.engine.places import DECK
from cardhall.engine.protobuf import codec_for
from cardhall.engine.sampling import Sampler
from cardhall.engine.states.state import ranks_by
from cardhall.engine.text import Narrator
from cardhall.match.game_faults import check_step
from cardhall.testing.playthrough import (
    Playthrough,
    attempted_moves,
    checking,
    random_move,
    require,
)

# The costlier checks run at the first moves, at a share of the early ones, and then now and then.
_FIRST_MOVES: Final = 3
_EARLY_MOVES: Final = 40
_EARLY_SHARE: Final = 0.2
_THEN_EVERY: Final = 37
_MOVES_TRIED: Final = 3
_LARGEST_OBSERVATION: Final = 10_000
_LISTED: Final = "a move applies if and only if it is listed"


def check_rules(play: Playthrough) -> State:
    """Returns the last state."""
    random, history = Random(f"{play.seed} moves"), list[Event]()
    picks = Random(f"{play.seed} positions")
    tracked: defaultdict[Place, Counter[int]] = defaultdict(Counter)
    with checking("the game ends", 0, play.game):
        state = play.start(history)
        check_step(play.game, state, history)
    events = history.copy()
    while True:
        made = len(play.moves)
        with checking("cards are conserved", made, play.game):
            _check_cards(state, events, tracked)
        is_picked = made < _EARLY_MOVES and picks.random() < _EARLY_SHARE
        if made < _FIRST_MOVES or is_picked or made % _THEN_EVERY == 0 or state.is_over:
            _check_position(play, state, events, history)
        if state.is_over or made == play.most_moves:
            return state
        play.moves.append((state.turn, random_move(state, random)))
        with checking(_LISTED, made + 1, play.game):
            events = []
            state.apply(play.moves[-1][1], events)
        with checking("the game ends", made + 1, play.game):
            check_step(play.game, state, events)
        history += events


def snapshot(state: State) -> object:
    views = [state.view(viewer) for viewer in (None, *range(state.seat_count))]
    result = state.result if state.is_over else None
    # As text, since a view could share a list with the state.
    return repr((state.piles(), views, state.seats_to_act, state.round, result))


def _check_position(
    play: Playthrough, state: State, events: list[Event], history: list[Event]
) -> None:
    made = len(play.moves)
    random = Random(f"{play.seed} checks {made}")
    with checking("messages round-trip", made, play.game):
        _check_messages(play, state, events, random)
    with checking("clones are independent", made, play.game):
        _check_clones(state, random)
    with checking(_LISTED, made, play.game):
        for seat in state.seats_to_act or [state.turn]:
            _check_moves(state.for_seat(seat), random)
    with checking("seats that are asked at once may answer in any order", made, play.game):
        _check_any_order(state)
    with checking("the optional parts work", made, play.game):
        _check_parts(play, state, events, history)


def _check_cards(state: State, events: list[Event], tracked: dict[Place, Counter[int]]) -> None:
    lying = {it.place: Counter(card.code for card in it.cards) for it in state.piles()}
    deck, found = Counter(state.deck()), sum(lying.values(), Counter[int]())
    lost, added = (state.notation.faces(list(it.elements())) for it in (deck - found, found - deck))
    require(not lost, f"these cards are nowhere: {lost}")
    require(not added, f"these cards are in the game too often: {added}")
    for event in events:
        if isinstance(event, RoundStarted):
            tracked.clear()
        elif isinstance(event, CardsMoved):
            codes = Counter(card.code for card in event.cards)
            tracked[event.source] -= codes
            tracked[event.target] += codes
    for place in {*lying, *tracked} - {DECK}:
        same = lying.get(place, Counter()) == tracked[place]
        require(same, f"cards came to or left {place} with no CardsMoved event")


def _check_moves(state: State, random: Random) -> None:
    before, legal = snapshot(state), state.legal_moves()
    require(len(set(legal)) == len(legal), "a legal move is listed twice")
    for move in _some(legal, random):
        require(state.notation.parse(str(move)) == move, f"{move} is not read back as itself")
        state.clone().apply(move)
    for move in [] if state.is_over else attempted_moves(state, random):
        try:
            state.clone().apply(move)
        except IllegalMove:
            require(not state.allows(move), f"{move} is listed, but is refused")
        else:
            require(state.allows(move), f"{move} is not listed, but is accepted")
    require(snapshot(state) == before, "trying a move on a clone changed the original")


def _check_any_order(state: State) -> None:
    viewers = [None, *range(state.seat_count)]
    for seat in state.seats_to_act[1:]:
        first = state.for_seat(seat)
        same = all(first.view(viewer) == state.view(viewer) for viewer in viewers)
        require(same, "a view depends on `turn`, which means nothing while several seats are asked")
        after = state.clone()
        after.apply(after.legal_moves()[0])
        same = after.for_seat(seat).legal_moves() == first.legal_moves()
        require(same, f"seat {seat}'s legal moves change when another seat has answered")


def _check_clones(state: State, random: Random) -> None:
    before = snapshot(state)
    copies: list[Callable[[], State]] = [state.clone, lambda: pickle.loads(pickle.dumps(state))]
    twins = [make() for make in copies]
    require(all(snapshot(it) == before for it in twins), "a copy differs from its original")
    for _ in range(_MOVES_TRIED):
        for move in _some(twins[0].legal_moves(), random)[:1]:
            with checking(_LISTED, state.move_number):
                twins[0].apply(move)
            twins[1].apply(move)
    require(snapshot(state) == before, "a move on a clone changed the original")
    require(snapshot(twins[0]) == snapshot(twins[1]), "a clone plays on unlike its original")
    if not state.is_over:
        reseeded = state.clone()
        reseeded.reseed(Chance(random.randbytes(32)))
        require(snapshot(state) == before, "reseeding a clone changed the original")


def _check_messages(play: Playthrough, state: State, events: list[Event], random: Random) -> None:
    codec = codec_for(play.game)
    viewer = random.choice(play.viewers)
    seen = [*events, *(event.seen_by(viewer) for event in events)]
    cases: list[tuple[Any, Callable[[Any], Any], Callable[[Any], Any]]] = [
        ([play.options], codec.encode_options, codec.decode_options),
        ([state.view(viewer), state.open_view()], codec.encode_view, codec.decode_view),
        (_some(state.legal_moves(), random), codec.encode_move, codec.decode_move),
        (seen, codec.encode_event, codec.decode_event),
        ([state.result] if state.is_over else [], codec.encode_result, codec.decode_result),
    ]
    for values, encode, decode in cases:
        for value in values:
            message = encode(value)
            require(decode(message) == value, f"{value} comes back as {decode(message)}")
        if values:
            again = json_format.ParseDict(json_format.MessageToDict(message), type(message)())
            require(again == message, f"{value} is changed by being written as JSON")


def _check_parts(
    play: Playthrough, state: State, events: list[Event], history: list[Event]
) -> None:
    game, narrator, view = play.game, Narrator(play.game), state.view(state.turn)
    narrator.table(view)
    narrator.goal(play.options)
    narrator.team(state.turn)
    for pile in view.piles if isinstance(view, TableView) else ():
        narrator.notes(view, pile.place)
    if not state.is_over:
        narrator.move(state.legal_moves()[-1])
    for event in events:
        narrator.event(event)
    if game.encoding:
        game.encoding.table(view, Features(_LARGEST_OBSERVATION))
        game.encoding.seat(view, state.turn, Features(_LARGEST_OBSERVATION))
    if state.is_over:
        narrator.ending(state.result)
        _check_points(play, state)
        return
    if game.on_timeout and (late := game.on_timeout(state.legal_moves(), view)) is not None:
        require(state.allows(late), f"on_timeout gives {late}, which is not a legal move")
    for move in state.legal_moves() if game.heuristic else ():
        assert game.heuristic is not None
        float(game.heuristic.worth(move, view, play.options))
    if game.sampler:
        sampled = Sampler(game, play.options, state.turn, view, history).sample(Random(0))
        require(sampled.legal_moves() == state.legal_moves(), "a sampled state has other moves")


def _check_points(play: Playthrough, state: State) -> None:
    if play.game.points is not None:
        least, most = play.game.points.bounds(state.seat_count, play.options)
        scores = state.result.scores
        require(least < most, f"the bounds of the points, {least} and {most}, must rise")
        inside = all(least <= score <= most for score in scores)
        require(inside, f"the scores {scores} are outside the points' bounds, {least} to {most}")
        in_order = state.result.ranks == ranks_by([-score for score in scores])
        require(in_order, f"more points must rank higher, but {scores} do not")


def _some(moves: Sequence[Move], random: Random) -> list[Move]:
    return random.sample(moves, min(len(moves), _MOVES_TRIED))
