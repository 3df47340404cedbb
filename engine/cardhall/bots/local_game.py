"""A game among bots in this process, with no server and no log."""

from collections.abc import Sequence
from operator import index as as_integer
from typing import Any

from mypy_extensions import mypyc_attr

from cardhall.bots.policies import direct_form
from cardhall.bots.turn import Bot, Turn
from cardhall.engine.chance.secret import Chance
from cardhall.engine.events import Event
from cardhall.engine.game import Game
from cardhall.engine.history import Transcript
from cardhall.engine.moves.notation import Move
from cardhall.engine.options import Options


@mypyc_attr(serializable=True)
class LocalGame:
    def __init__(
        self, game: Game, options: Options, chance: Chance, bots: Sequence[Bot | None]
    ) -> None:
        """The caller moves for a seat whose bot is None."""
        self._game = game
        self._options = options
        self._chance = chance
        self._bots: list[Any] = list(bots)  # Compiled, a Bot could not return a NumPy integer.
        self._direct = [direct_form(bot, game, options) for bot in bots]
        self._transcript: Transcript | None = None  # Kept only if some bot is given a history.
        for seat, bot in enumerate(self._bots):
            if bot is not None and self._direct[seat] is None:
                self._transcript = Transcript(game)
        events: list[Event] = []
        self.state = game.start(len(bots), options, chance, events if self._transcript else None)
        if self._transcript is not None:
            self._transcript.add(None, None, events)

    def apply(self, index: int) -> None:
        self._make(self.state.legal_moves()[index])

    def _make(self, move: Move) -> None:
        seat = self.state.turn
        if self._transcript is None:
            self.state.apply(move)
            return
        events: list[Event] = []
        self.state.apply(move, events)
        self._transcript.add(seat, move, events, self.state.holds_answers)

    def play_bots(self, forced_moves: bool) -> None:
        """Until the game ends or the caller is to move, making its forced moves too if asked."""
        state = self.state
        while not state.is_over:
            direct, bot = self._direct[state.turn], self._bots[state.turn]
            if direct is not None:
                self.apply(direct.choose(state, self._chance))
            elif bot is not None:
                if isinstance(answer := bot(self._turn()), Move):
                    self._make(answer)
                else:
                    self.apply(as_integer(answer))
            elif forced_moves and len(state.legal_moves()) == 1:
                self.apply(0)
            else:
                return

    def _turn(self) -> Turn:
        state, seat = self.state, self.state.turn
        assert self._transcript is not None
        history = self._transcript.seen_by(seat)
        seen = state.view(seat), state.legal_moves(), state.move_number
        return Turn(self._game, self._options, *seen, self._chance, seat, history)
