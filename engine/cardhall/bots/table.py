"""Whole games between bots, in process."""

from collections.abc import Sequence

from cardhall.bots.turn import Bot, Turn
from cardhall.engine import Chance, Event, Game, State
from cardhall.engine.options import Options


def play_game(game: Game, options: Options, seed: bytes, bots: Sequence[Bot]) -> State:
    """The finished game, with one bot a seat."""
    chance = Chance(seed)
    events: list[Event] = []
    state = game.start(len(bots), options, chance, events)
    histories: list[list[Event]] = [[] for _ in bots]
    while (seat := state.seat_to_act) is not None:
        history = histories[seat]
        history += [event.seen_by(seat) for event in events[len(history) :]]
        legal = state.legal_moves()
        view = state.view(seat)
        turn = Turn(game, options, view, legal, state.move_number, chance, seat, tuple(history))
        state.apply(legal[bots[seat](turn)], events)
    return state
