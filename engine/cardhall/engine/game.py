"""A game: its rules, the types that they use, and its optional parts."""

import re
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Final, SupportsIndex, TypeVar

from cardhall.engine.chance.secret import Chance
from cardhall.engine.errors import BadGame, BadOption, MissingPart
from cardhall.engine.events import Event
from cardhall.engine.model import Result, TableResult, TableView, View
from cardhall.engine.moves.notation import Notation
from cardhall.engine.options import Option, Options
from cardhall.engine.parts import Encoding, Heuristic, Luck, Points, Restore, Text, TimeoutMove
from cardhall.engine.places import MOST_SEATS
from cardhall.engine.states.state import State
from cardhall.engine.values import plain

GAME_ID: Final = re.compile(r"(?=.{1,40}$)[a-z][a-z0-9]*(-[a-z0-9]+)*")

_Part = TypeVar("_Part")


@dataclass(frozen=True, eq=False)
class Game:
    """One version of a game's rules. docs/adding-a-game.md shows how to write one.

    >>> from cardhall.engine import get_game
    >>> game = get_game("junipoak")
    >>> game.start(3, game.resolve_options({}), Chance(bytes(32))).seat_count
    3
    """

    id: str
    title: str
    summary: str
    min_seats: int
    max_seats: int
    rules_version: int
    notation: Notation = field(repr=False)
    options_type: type[Options] = field(repr=False)
    state_type: Callable[[int, Any, Chance], State] = field(repr=False)
    _: KW_ONLY
    view_type: type[View] = field(default=TableView, repr=False)
    event_types: tuple[type[Event], ...] = field(default=(), repr=False)
    result_type: type[Result] = field(default=TableResult, repr=False)
    # With partnerships, how many. Partners sit apart: seat N is in team N % team_count.
    # With 1, the game is co-operative.
    team_count: int = field(default=0, repr=False)
    points: Points | None = field(default=None, repr=False)  # Without, it is played for places.
    # Whether anybody may see every card once a match is over. In poker, nobody may.
    opens_cards: bool = field(default=False, repr=False)
    # Whether a seat's view is a spectator's with a hand added. One encoding then serves them all.
    only_hands_are_private: bool = field(default=False, repr=False)
    rules: str = field(default="", repr=False)  # How to play, in a few short paragraphs.
    # The move for a seat that runs out of time. Without it, or if it gives None, a bot chooses.
    on_timeout: TimeoutMove | None = field(default=None, repr=False)
    text: Text = field(default=Text(), repr=False)
    heuristic: Heuristic | None = field(default=None, repr=False)
    sampler: Restore | None = field(default=None, repr=False)
    encoding: Encoding | None = field(default=None, repr=False)
    luck: Luck = field(default=Luck(), repr=False)

    def __post_init__(self) -> None:
        if not GAME_ID.fullmatch(self.id):
            raise BadGame(f"a game's id is like 'kuhn-poker', up to 40 long, not {self.id!r}")
        if not 1 <= self.min_seats <= self.max_seats <= MOST_SEATS:
            raise BadGame(f"{self.id} must be for some of 1 to {MOST_SEATS} seats")
        if self.rules_version < 1:
            raise BadGame(f"the rules versions of {self.id} must count from 1")
        teams = self.team_count
        if teams and (teams < 0 or self.min_seats % teams or self.max_seats % teams):
            raise BadGame(f"the seats of {self.id} must divide into equal teams")
        if self.points is None and not self.has_opponents(self.min_seats):
            raise BadGame(f"with one team or one seat there are no places: give {self.id} points")

    @property
    def options(self) -> tuple[Option, ...]:
        return self.options_type.describe()

    @property
    def seat_counts(self) -> range:
        return range(self.min_seats, self.max_seats + 1, self.team_count or 1)

    def team_of(self, seat: int) -> int:
        """Without partnerships, each seat is a team of its own."""
        return seat % self.team_count if self.team_count else seat

    def has_opponents(self, seats: int) -> bool:
        """If not, the table plays together or alone, and wins or loses against the game."""
        return (self.team_count or seats) > 1

    def require(self, part: _Part | None, name: str, needed_by: str) -> _Part:
        """An optional part, as in `game.require(game.sampler, "sampler", "search")`."""
        if part is None:
            raise MissingPart(f"{self.id} has no {name}, which {needed_by} needs")
        return part

    def resolve_options(self, chosen: Mapping[str, object]) -> Options:
        """The chosen options, checked, with defaults for the rest."""
        names = [option.name for option in self.options]
        for name in chosen:
            if name not in names:
                known = f"its options are {', '.join(names)}" if names else "it has no options"
                raise BadOption(name, f"{self.id} has no option {name!r}; {known}")
        return self.options_type(**chosen)

    def check_seats(self, seats: SupportsIndex) -> None:
        count = seats if type(seats) is int else plain(seats)
        if not isinstance(count, int) or not self.min_seats <= count <= self.max_seats:
            most = "" if self.min_seats == self.max_seats else f" to {self.max_seats}"
            message = f"{self.id} is for {self.min_seats}{most} seats, not {count!r}"
            raise BadOption("seats", message)
        if self.team_count and count % self.team_count:
            message = f"{self.id} is for {self.team_count} equal teams, so not for {count} seats"
            raise BadOption("seats", message)

    def start(
        self,
        seats: SupportsIndex,
        options: Options,
        chance: Chance,
        events: list[Event] | None = None,
    ) -> State:
        """A game just dealt. What happened is appended to `events`, if given."""
        self.check_seats(seats)
        state = self.state_type(int(seats), options, chance)
        state.begin(events)
        return state
