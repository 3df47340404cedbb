"""What counts as a fault of a game, and how one is reported."""

import logging
from collections.abc import Sequence
from pathlib import Path
from traceback import extract_tb
from typing import Final

from cardhall.engine import BadGame, Event, Game, State
from cardhall.engine.protobuf import codec_for
from cardhall.engine.states.state import ranks_by
from cardhall.workers.watchdog import TookTooLong

GAME_ERRORS: Final = (Exception, SystemExit, TookTooLong)
MOST_MOVES = 100_000  # Not Final, so that a test can lower it in the compiled module.
LONGEST_FAULT: Final = 300

_OWN_CODE: Final = "cardhall"


class GameFailed(Exception):
    """A plug-in game's fault in describe_fault()'s words, which any viewer may be told."""


def check_step(game: Game, state: State, events: Sequence[Event]) -> None:
    """Raises unless play can go on from here, and the log can hold what has happened."""
    codec = codec_for(game)
    for event in events:
        codec.event_bytes(event)
    if state.is_over:
        _check_result(game, state)
    elif not isinstance(state.turn, int) or not 0 <= state.turn < state.seat_count:
        raise BadGame(f"it is the turn of seat {state.turn!r}, and there is no such seat")
    elif state.move_number >= MOST_MOVES:
        raise BadGame(f"the game has not ended after {MOST_MOVES:,} moves")
    else:
        for seat in state.seats_to_act:
            _check_moves(game, state.for_seat(seat))


def describe_fault(game: Game, error: BaseException) -> str:
    """For every viewer. An exception's message could name a card, so it is only logged."""
    if isinstance(error, GameFailed):
        return str(error)
    logging.getLogger("cardhall.games").error("the game %s failed", game.id, exc_info=error)
    if isinstance(error, BadGame | TookTooLong):
        return f"{game.id} broke a rule of every game: {error}"[:LONGEST_FAULT]
    frames = extract_tb(error.__traceback__)
    theirs = [it for it in frames if _OWN_CODE not in Path(it.filename).parts[-5:-1]] or frames
    where = f" in {theirs[-1].name}, line {theirs[-1].lineno}" if theirs else ""
    return f"{game.id} raised {type(error).__name__}{where}"[:LONGEST_FAULT]


def _check_moves(game: Game, state: State) -> None:
    """A move that its own notation refuses would be logged, and then never be read back."""
    notation, legal = game.notation, state.legal_moves()
    if not legal:
        raise BadGame(f"the game is not over, but seat {state.turn} has no legal move")
    for move in legal if isinstance(legal, tuple) else (legal[0],):  # A family has one form.
        form, number = notation.forms.get(move.kind), move.number if move.has_number else None
        if form is None or not form.fits(len(move.cards), number, move.choice):
            raise BadGame(f"a legal move of the kind {move.kind!r} does not fit its Notation")


def _check_result(game: Game, state: State) -> None:
    result, seats = state.result, state.seat_count
    if any(len(row) != seats for row in (result.scores, result.ranks, *result.rounds)):
        raise BadGame("the result must have a score and a rank for each seat")
    if result.ranks != ranks_by(result.ranks):
        raise BadGame(f"ranks count from 1 and ties share one, as in 1, 1, 3, not {result.ranks}")
    if any(rank != result.ranks[game.team_of(seat)] for seat, rank in enumerate(result.ranks)):
        raise BadGame(f"partners must share a rank, but the ranks are {result.ranks}")
    if game.points and any(
        it != result.scores[game.team_of(n)] for n, it in enumerate(result.scores)
    ):
        raise BadGame(f"partners must share their points, but the scores are {result.scores}")
    if game.has_opponents(seats) != (result.team_won is None):
        raise BadGame("_finish_together() ends a game with one team or one seat, and no other")
    codec_for(game).encode_result(result)
