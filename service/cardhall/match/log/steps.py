"""A verified log in a compact form, from which its positions or just its moves are made again.

Keeping every position instead makes the garbage collector cost more than the replay does.
"""

from collections.abc import Iterator
from typing import TypeAlias

from cardhall.engine import Event, Move, State
from cardhall.engine.history import Transcript
from cardhall.match import referee
from cardhall.match.position import Cause, Position, Seat

# The opening or the position after an entry, or else a move's time, seat, choice and cause.
Step: TypeAlias = Position | tuple[int, int, int | Move, Cause]


def positions_in(steps: list[Step]) -> Iterator[Position]:
    position = None
    for step in steps:
        if isinstance(step, Position):
            position = step
        else:
            assert position is not None
            position = referee.move(position, step[0], step[1], step[2], step[3])
        yield position


class MoveCursor:
    """Stands just before each move of a match in turn. All that it shows changes as it moves on.

    It plays on the game's state alone where it can, which is far cheaper than making positions.
    """

    state: State
    seats: tuple[Seat, ...]  # Only who is in each is kept up to date.
    time: int
    made: Move
    cause: Cause
    transcript: Transcript

    def walk(self, steps: Iterator[Step]) -> Iterator["MoveCursor"]:
        for step in steps:
            if isinstance(step, Position):
                if (move := step.recorded_move) is not None:
                    self.time, self.made, self.cause = step.time, move.move, move.cause
                    yield self
                if step.state is not None:
                    self.state, self.seats = step.state.clone(), step.seats
                if step.number == 0:
                    self.transcript = Transcript(step.setup.game)
                step.add_to(self.transcript)
            else:
                self.time, seat, choice, self.cause = step
                made = choice if isinstance(choice, Move) else self.state.legal_moves()[choice]
                self.made = made
                yield self
                events: list[Event] = []
                self.state.apply(made, events)
                self.transcript.add(seat, made, events, self.state.holds_answers)
