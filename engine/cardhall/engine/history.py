"""What has happened in a game, and how much of it a seat saw."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cardhall.engine.events import Event, RoundStarted
from cardhall.engine.game import Game
from cardhall.engine.moves.notation import Move, Notation


class Step(NamedTuple):
    """A move and the events that it caused. The first deal has no seat and no move."""

    seat: int | None
    move: Move | None
    events: Sequence[Event]

    def seen_by(self, viewer: int | None, notation: Notation) -> "Step":
        move = self.move
        if move is not None and viewer != self.seat:
            move = notation.as_seen_by_others(move)
        return Step(self.seat, move, [event.seen_by(viewer) for event in self.events])


class Transcript:
    """Keeps as much of a game as sampling needs: all of it, or with a `sampler` the latest round.

    >>> from cardhall.engine import get_game, new_game
    >>> transcript, events = Transcript(get_game("joker-poker")), []
    >>> state = new_game("joker-poker", 2, events=events)
    >>> transcript.add(None, None, events)
    >>> transcript.seen_by(0)[0].count  # The cards of its own hand.
    7
    """

    def __init__(self, game: Game) -> None:
        self._game = game
        self._steps: list[Step] = []  # Only ever appended to, since histories share it.
        self._seen: dict[int, list[Step]] = {}
        self._held: list[Step] = []

    def add(
        self, seat: int | None, move: Move | None, events: Sequence[Event], is_held: bool = False
    ) -> None:
        """With no move, the events are those of the first deal or of a reseeding.

        `is_held` is the state's `holds_answers`. Nobody sees such a move until the last answer.
        """
        if is_held and move is not None:
            self._held.append(Step(seat, move, events))
            return
        if self._held and move is not None:
            self._steps += self._held
            self._held = []
        if self._game.sampler is not None and RoundStarted in map(type, events):
            self._steps, self._seen = [], {}
        if move is not None or events or not self._steps:
            self._steps.append(Step(seat, move, events))

    def seen_by(self, seat: int) -> "History":
        """Up to now. It is worked out only if it is read."""
        return History(self._game, seat, self._steps, self._seen.setdefault(seat, []))

    def copy(self) -> "Transcript":
        twin = Transcript(self._game)
        twin._steps, twin._held = self._steps.copy(), self._held.copy()
        twin._seen = {seat: steps.copy() for seat, steps in self._seen.items()}
        return twin


class History(Sequence[Event]):
    """The events that a seat has seen since the latest deal. Its `steps` have the moves too."""

    __slots__ = ("_count", "_events", "_game", "_seat", "_seen", "_steps")

    def __init__(self, game: Game, seat: int, steps: list[Step], seen: list[Step]) -> None:
        self._game, self._seat, self._steps, self._seen = game, seat, steps, seen
        self._count = len(steps)
        self._events: tuple[Event, ...] | None = None

    @property
    def steps(self) -> list[Step]:
        """As the seat saw them. In a game with no `sampler`, they go back to the first deal."""
        unseen = self._steps[len(self._seen) : self._count]
        self._seen += [step.seen_by(self._seat, self._game.notation) for step in unseen]
        return self._seen[: self._count]

    def __len__(self) -> int:
        return len(self._as_tuple())

    def __getitem__(self, index: Any) -> Any:
        return self._as_tuple()[index]

    def __iter__(self) -> Iterator[Event]:
        return iter(self._as_tuple())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, History | tuple | list) and self._as_tuple() == tuple(other)

    def __repr__(self) -> str:
        return repr(self._as_tuple())

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy holds nothing that the seat did not see."""
        steps = self.steps
        return History, (self._game, self._seat, steps, steps)

    def _as_tuple(self) -> tuple[Event, ...]:
        if self._events is None:
            latest_first: list[Event] = []
            for event in (it for step in reversed(self.steps) for it in reversed(step.events)):
                latest_first.append(event)
                if isinstance(event, RoundStarted):
                    break
            self._events = tuple(reversed(latest_first))
        return self._events
