"""A trained policy as a bot."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from cardhall import v1
from cardhall.bots import Bot, Turn
from cardhall.engine import Game, Move, View
from cardhall.engine.moves.ranges import find
from cardhall.engine.protobuf import codec_for, game_in
from cardhall.rl.spaces import Choice, Policy, spaces_for

Answer: TypeAlias = v1.LegalMove | tuple[v1.LegalMove, int]


def as_bot(policy: Policy) -> Callable[[v1.Update], Answer]:
    """For a client of a server. The policy gets just what an environment would give it."""

    def bot(update: v1.Update) -> Answer:
        if not update.legal_moves:
            raise ValueError("the update has no legal moves: it is not this seat's turn")
        game = game_in(update.view)
        codec = codec_for(game)
        moves = codec.decode_legal_moves(update)
        view = codec.decode_view(update.view)
        move = moves[index := _choose(policy, game, view, update.seat, moves)]
        if move.is_above_lowest:
            return update.legal_moves[find(move, tuple(moves))], move.number
        return update.legal_moves[index]

    return bot


def as_opponent(policy: Policy) -> Bot:
    """For gym_env() and play_game(). The policy is not asked about a forced move."""

    def bot(turn: Turn) -> int:
        if len(turn.legal_moves) == 1:
            return 0
        return _choose(policy, turn.game, turn.view, int(turn.seat), turn.legal_moves)

    return bot


def _choose(policy: Policy, game: Game, view: View, seat: int, moves: Sequence[Move]) -> int:
    spaces = spaces_for(game)
    choice, index = Choice(spaces, tuple(moves)), None
    while index is None:
        index = choice.take(policy(spaces.observe(view, seat, choice.picked), choice.mask()))
    return index
