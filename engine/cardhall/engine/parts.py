"""The optional parts of a game. A function's `Any` is the game's own view, options or state."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from cardhall.engine.cards import Place
from cardhall.engine.errors import BadGame
from cardhall.engine.events import Event
from cardhall.engine.features import CardCounts, Features
from cardhall.engine.moves.notation import Move
from cardhall.engine.style import Style
from cardhall.engine.tracking import CardTracker


@dataclass(frozen=True)
class Points:
    """Says that a game is played for its scores, of which more is better, and not for places.

    >>> chips = Points("chips", bounds=lambda seats, options: (-100, 100 * (seats - 1)))
    """

    unit: str  # A plural, as in "3 chips".
    # From the number of seats and the options: the least and the most that a seat can score.
    bounds: Callable[[int, Any], tuple[int, int]]


# From the legal moves and the seat's view: one of those moves, or None.
TimeoutMove: TypeAlias = Callable[[Sequence[Move], Any], Move | None]


def first_of(*kinds: str) -> TimeoutMove:
    """For Game.on_timeout: the first legal move of the first of these kinds that has one.

    >>> first_of("check", "fold")([Move("call"), Move("fold")], None)
    <fold>
    """

    def choose(legal: Sequence[Move], view: Any) -> Move | None:
        return next((move for kind in kinds for move in legal if move.kind == kind), None)

    return choose


@dataclass(frozen=True)
class Text:
    """A game in its own words. A function that is left out, or returns None, gets the default.

    >>> text = Text(ending=lambda result, style: "The last trick was played.")
    """

    describe: Callable[[Any, Style], str | None] | None = None  # One of the game's own events.
    table: Callable[[Any, Style], list[str] | None] | None = None  # A view, less the hand.
    ending: Callable[[Any, Style], str | None] | None = None  # A result.
    move: Callable[[Move, Style], str | None] | None = None  # As an order: "play Q♠".
    goal: Callable[[Any], str | None] | None = None  # From the options: what wins this match.
    notes: Callable[[Any, Place], Sequence[str] | None] | None = None  # From a view: one a card.
    teams: Sequence[str] = ()  # The name of each partnership.


class Outlook(Protocol):
    """Lets `search` stop a playout early. Its states are sampled, so it may look at every card.

    >>> class FewCards:
    ...     def plausibility(self, state):
    ...         return 1.0
    ...     def prospect(self, state, seat):
    ...         return -len(state.hands[seat])
    """

    def plausibility(self, state: Any) -> float:
        """A weight for how well these hidden cards explain the other seats' choices.

        It must neither change nor keep the state.
        """

    def prospect(self, state: Any, seat: int) -> float:
        """What the seat can expect this round to add to its standing."""


@dataclass(frozen=True)
class Heuristic:
    """Rules of thumb, which `greedy` needs and `search` uses. Higher is better throughout.

    >>> shed_most = Heuristic(worth=lambda move, view, options: len(move.cards))
    """

    worth: Callable[[Move, Any, Any], float]  # `inf` marks a move not worth searching against.
    standings: Callable[[Any], Sequence[float]] | None = None  # By seat. Only search needs it.
    outlook: Callable[[int, Sequence[Event]], Outlook] | None = None  # From a seat's history.
    # Optional, for speed: the same answers from a state, reading only what the views would show.
    worths_in: Callable[[Any], list[float]] | None = None  # Of each legal move.
    standings_in: Callable[[Any], list[float]] | None = None
    # The one best move, when that is plain without listing the legal ones, or else None.
    plain_move_in: Callable[[Any], Move | None] | None = None
    first_best_in: Callable[[Any], Move | None] | None = None  # The same, but the first of a tie.


# restore(state, view, events, cards) sets all of a blank state but its cards, from what the seat to
# act has seen since the deal, and shows each event to the tracker.
Restore: TypeAlias = Callable[[Any, Any, list[Event], CardTracker], None]


@dataclass(frozen=True)
class Encoding:
    """A view as numbers, which the training environments need. The hand is written for you.

    >>> from cardhall.engine import get_game
    >>> encoding = Encoding(
    ...     CardCounts(get_game("joker-poker").notation, most_copies=3),
    ...     table=lambda view, out: out.number(view.roll / 6),
    ...     seat=lambda view, seat, out: out.number(view.seats[seat].hand_size / 30),
    ... )
    """

    counts: CardCounts
    table: Callable[[Any, Features], None]
    seat: Callable[[Any, int, Features], None]
    numbers: Sequence[int] = ()  # Those that a move of Takes.NUMBER can have.
    # Optional, for speed: `table` and `seat` for a state, reading only what everybody sees.
    table_in: Callable[[Any, Features], None] | None = None
    seat_in: Callable[[Any, int, Features], None] | None = None


@dataclass(frozen=True)
class Rounds:
    """For a game whose rounds are all alike, but for who deals: each is then valued by itself.

    What a round adds to the standings must not depend on the rounds before it.

    >>> five_rounds = Rounds(
    ...     standings=lambda state: [float(score) for score in state.scores],
    ...     spread=lambda standings, rounds_scored, options: 12 * (5 - rounds_scored) ** 0.5,
    ...     dealer=lambda state: (state.round - 1) % state.seat_count,
    ... )
    """

    standings: Callable[[Any], list[float]]  # By seat, at a deal or the end. Higher is better.
    # The standard deviation of what the rounds to come add to a lead, or 0 if none is to come.
    spread: Callable[[list[float], int, Any], float]
    dealer: Callable[[Any], int]


@dataclass(frozen=True)
class Luck:
    """How a deal is valued for the luck adjustment. By default, a bot plays the whole game out.

    >>> high_card = Luck(value=lambda state: [hand == max(state.hands) for hand in state.hands])
    """

    samples: int = 3  # How many other deals it is compared with.
    rounds: Rounds | None = None
    # In place of playing out: each seat's chance to win, or the points that it can expect, from a
    # state that has just been dealt.
    value: Callable[[Any], Sequence[float]] | None = None

    def __post_init__(self) -> None:
        if self.samples < 1:
            raise BadGame(f"luck needs at least 1 sample, not {self.samples}")
        if self.rounds is not None and self.value is not None:
            raise BadGame("luck takes either rounds or a value function, not both")
