"""A trained policy as a bot for a server."""

from collections.abc import Callable

from cardhall import v1
from cardhall.engine import get_game
from cardhall.engine.protobuf import codec_for
from cardhall.rl.spaces import Choice, Policy, spaces_for


def as_bot(policy: Policy) -> Callable[[v1.Update], v1.LegalMove]:
    """The policy is given just what the game's environment would give it, pick by pick."""

    def bot(update: v1.Update) -> v1.LegalMove:
        if not update.legal_moves:
            raise ValueError("the update has no legal moves: it is not this seat's turn")
        game = get_game(str(update.view.WhichOneof("game")).replace("_", "-"))
        codec, spaces = codec_for(game), spaces_for(game)
        view = codec.decode_view(update.view)
        choice = Choice(spaces, [codec.decode_move(legal.move) for legal in update.legal_moves])
        index = None
        while index is None:
            observation = spaces.observe(view, update.seat, choice.picked)
            index = choice.take(policy(observation, choice.mask()))
        return update.legal_moves[index]

    return bot
