"""A game's entry in the registry."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from cardhall.engine.chance import Chance
from cardhall.engine.errors import BadOption
from cardhall.engine.events import Event
from cardhall.engine.moves import Notation
from cardhall.engine.options import Option, Options
from cardhall.engine.state import State


@dataclass(frozen=True, eq=False)
class Game:
    id: str
    title: str
    summary: str
    min_seats: int
    max_seats: int
    rules_version: int
    notation: Notation = field(repr=False)
    options_type: type[Options] = field(repr=False)
    state_type: Callable[[int, Any, Chance], State] = field(repr=False)
    package: str = field(repr=False)  # Where game_module() finds the modules beside its rules.

    @property
    def options(self) -> tuple[Option, ...]:
        return self.options_type.describe()

    def resolve_options(self, chosen: Mapping[str, object]) -> Options:
        """The chosen options, checked, with defaults for the rest."""
        names = [option.name for option in self.options]
        for name in chosen:
            if name not in names:
                message = f"{self.id} has no option {name!r}; its options are {', '.join(names)}"
                raise BadOption(name, message)
        return self.options_type(**chosen)

    def check_seats(self, seats: int) -> None:
        if not self.min_seats <= seats <= self.max_seats:
            message = f"{self.id} is for {self.min_seats} to {self.max_seats} seats, not {seats}"
            raise BadOption("seats", message)

    def start(
        self, seats: int, options: Options, chance: Chance, events: list[Event] | None = None
    ) -> State:
        """A game just dealt. What happened is appended to `events`, if given."""
        self.check_seats(seats)
        state = self.state_type(seats, options, chance)
        state.begin(events)
        return state
