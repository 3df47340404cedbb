"""The one way in which a match calls its game."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Final

from cardhall.engine import Chance, Event, Game, IllegalMove, MalformedMove, Move, Options, State
from cardhall.engine.protobuf import codec_for
from cardhall.engine.schema.oneofs import is_built_in
from cardhall.match.game_faults import GAME_ERRORS, GameFailed, check_step, describe_fault
from cardhall.workers.time_limit import NoLimit, TimeLimit

_NO_LIMIT: Final = NoLimit()


class Rules:
    """Each step leaves the state that it is given alone. Whatever it raises goes to fault().

    This class is for the games that are tested with the server, whose faults are the server's.
    """

    def __init__(self, game: Game) -> None:
        self.game = game
        self.codec = codec_for(game)
        self.is_guarded = False
        # Copied, since every update reads them and this class is compiled.
        self.notation = game.notation
        self.only_hands_are_private = game.only_hands_are_private

    def start(self, seats: int, options: Options, chance: Chance, events: list[Event]) -> State:
        with self.time_limit():
            state = self.game.start(seats, options, chance, events)
            self._check(state, events)
        return state

    def move(self, before: State, move: Move, events: list[Event]) -> State:
        with self.time_limit():
            state = before.clone()
            state.apply(move, events)
            self._check(state, events)
        return state

    def reseed(self, before: State, chance: Chance, events: list[Event]) -> State:
        with self.time_limit():
            state = before.clone()
            state.reseed(chance, events)
            self._check(state, events)
        return state

    def index_of(self, state: State, move: Move) -> int:
        """A game that fails to say why a move is illegal plays on, or a loser could end it."""
        try:
            with self.time_limit():
                return state.index_of(move)
        except (IllegalMove, MalformedMove):
            raise
        except GAME_ERRORS as error:
            self.fault(error)
            raise IllegalMove(f"the rules do not allow {move} now") from None

    def time_limit(self, each_call: bool = False) -> NoLimit:
        """To put around any other call into the game."""
        return _NO_LIMIT

    def fault(self, error: BaseException) -> GameFailed:
        """Log what the game has raised, and say it in words that any viewer may be told."""
        raise error

    def _check(self, state: State, events: Sequence[Event]) -> None:
        pass


class GuardedRules(Rules):
    """For anybody's game. One that raises, hangs or misbehaves harms only its own match."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.is_guarded = True

    def time_limit(self, each_call: bool = False) -> NoLimit:
        return TimeLimit(each_call)

    def fault(self, error: BaseException) -> GameFailed:
        return GameFailed(describe_fault(self.game, error))

    def _check(self, state: State, events: Sequence[Event]) -> None:
        check_step(self.game, state, events)


@cache
def rules_for(game: Game) -> Rules:
    return Rules(game) if is_built_in(game.id) else GuardedRules(game)


@contextmanager
def catching_faults(game: Game) -> Iterator[None]:
    """For a search or other long work. Raises GameFailed if a guarded game raises or hangs."""
    rules = rules_for(game)
    try:
        with rules.time_limit(each_call=True):
            yield
    except GAME_ERRORS as error:
        raise rules.fault(error) from None
