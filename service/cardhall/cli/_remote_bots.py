"""Built-in bots that play as ordinary clients."""

from collections import defaultdict
from collections.abc import Mapping

from cardhall import v1
from cardhall.bots import Turn, get_bot, thinks
from cardhall.engine import Chance, Event, get_game
from cardhall.engine.protobuf import codec_for


class RemoteBots:
    """Answers the updates of one match, with the named bot for each seat."""

    def __init__(self, match: v1.Match, names: Mapping[int, str], chance: Chance) -> None:
        self._game = get_game(match.game_id, match.rules_version)
        self._codec = codec_for(self._game)
        self._options = self._codec.decode_options(match.options)
        self._names = names
        self._chance = chance
        self._histories: dict[int, list[Event]] = defaultdict(list)

    def __call__(self, update: v1.Update) -> int:
        codec, name, history = self._codec, self._names[update.seat], self._histories[update.seat]
        if thinks(name):
            seen = (event.game_event for event in update.events if event.HasField("game_event"))
            history += map(codec.decode_event, seen)
        if len(update.legal_moves) == 1:
            return 0
        view = codec.decode_view(update.view)
        moves = [codec.decode_move(each.move) for each in update.legal_moves]
        facts = view, moves, update.move_number, self._chance, update.seat, history
        return get_bot(name)(Turn(self._game, self._options, *facts))
