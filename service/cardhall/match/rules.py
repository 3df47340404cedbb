"""The one way in which a match calls its game."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Final
from zlib import crc32

from cardhall.engine import (
    BadGame,
    Chance,
    Event,
    Game,
    IllegalMove,
    MalformedMove,
    Move,
    Options,
    State,
)
from cardhall.engine.moves.families import MoveFamily
from cardhall.engine.moves.ranges import without_sizes
from cardhall.engine.protobuf import codec_for
from cardhall.engine.schema.oneofs import is_built_in
from cardhall.match.game_faults import GAME_ERRORS, GameFailed, check_step, describe_fault
from cardhall.workers.time_limit import NoLimit, TimeLimit
from cardhall.workers.watchdog import TookTooLong

MOST_STALLS: Final = 3

_NO_LIMIT: Final = NoLimit()


class Rules:
    """Each step leaves the state that it is given alone. Whatever it raises goes to fault().

    This class is for the games that are tested with the server, whose faults are the server's.
    """

    def __init__(self, game: Game) -> None:
        self.game = game
        self.codec = codec_for(game)
        self.is_guarded = False
        self.stalls = 0  # How often this process has had to interrupt the game.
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
        if self.keeps_stalling and not state.allows(move):
            raise _unexplained(move)
        try:
            with self.time_limit():
                return state.index_of(move)
        except (IllegalMove, MalformedMove):
            raise
        except GAME_ERRORS as error:
            self.fault(error)
            raise _unexplained(move) from None

    def timeout_move(self, state: State) -> Move | None:
        """The game's own move for the seat to act, if it has one. Raises GameFailed."""
        if (choose := self.game.on_timeout) is None:
            return None
        try:
            with self.time_limit():
                move = choose(state.legal_moves(), state.view(state.turn))
                if move is not None and not state.allows(move):
                    raise BadGame("on_timeout must give one of the legal moves, or None")
        except GAME_ERRORS as error:
            raise self.fault(error) from None
        return move

    @property
    def keeps_stalling(self) -> bool:
        """Then it gets no new match, and no call that play can do without."""
        return self.stalls >= MOST_STALLS

    def checksum(
        self, state: State, events: Sequence[Event], is_new_deal: bool, views: dict[int, bytes]
    ) -> int | None:
        """Of what a step has shown to the seats, by which a replay notices changed rules.

        The views that it has had to encode are put in `views`, by seat.
        """
        return None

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
        self._package = game.state_type.__module__.partition(".")[0]

    def checksum(
        self, state: State, events: Sequence[Event], is_new_deal: bool, views: dict[int, bytes]
    ) -> int | None:
        """Logs depend on every detail. Between deals, a seat's view is taken at its turn."""
        codec, is_over = self.codec, state.is_over
        with self.time_limit():
            parts = [codec.event_bytes(event) for event in events]
            to_act = () if state.holds_answers else state.seats_to_act  # Each is covered once.
            for seat in range(state.seat_count) if is_new_deal or is_over else to_act:
                view = state.view(seat)
                views[seat] = codec.view_bytes(view.hand, codec.table_bytes(view))
                parts.append(views[seat])
            count = 0
            for seat in to_act:
                legal = without_sizes(state.for_seat(seat).legal_moves())  # They are only advice.
                count += len(legal)
                for move in (legal[0], legal[-1]) if isinstance(legal, MoveFamily) else legal:
                    parts.append(codec.move_bytes(move))
                    if move.range is not None:
                        parts.append(str(move.range).encode())
            if (question := state.open_question) is not None:
                parts.append(repr((to_act, question.first_wins, question.seconds)).encode())
        return crc32(b"".join(parts), count << 8 | (0 if is_over else state.turn))

    def time_limit(self, each_call: bool = False) -> NoLimit:
        return TimeLimit(self._package, each_call)

    def fault(self, error: BaseException) -> GameFailed:
        self.stalls += isinstance(error, TookTooLong)
        return GameFailed(describe_fault(self.game, error))

    def _check(self, state: State, events: Sequence[Event]) -> None:
        check_step(self.game, state, events)


def _unexplained(move: Move) -> IllegalMove:
    return IllegalMove(f"the rules do not allow {move} now")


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
