"""Has a function of a Turn play on a server, as an ordinary client."""

import secrets
from collections import defaultdict
from collections.abc import Mapping, Sequence

from cardhall import v1
from cardhall.bots.names import get_bot, thinks
from cardhall.bots.turn import Bot, Turn
from cardhall.client import Choice, run_bot
from cardhall.engine import Chance, Event, Game, Move, get_game
from cardhall.engine.chance.secret import SEED_BYTES
from cardhall.engine.history import History, Transcript
from cardhall.engine.protobuf import codec_for


class _Follower:
    """Follows one seat's updates, to keep its history."""

    def __init__(self, game: Game) -> None:
        self._codec = codec_for(game)
        self._transcript = Transcript(game)

    def history_after(self, update: v1.Update) -> History:
        """A move and the events that it caused always come in one update."""
        steps: list[tuple[v1.MoveMade | None, list[Event]]] = []
        for event in update.events:
            if event.HasField("move_made"):
                steps.append((event.move_made, []))
            elif event.HasField("match_started") or event.HasField("reseeded"):
                steps.append((None, []))
            elif event.HasField("game_event") and steps:
                steps[-1][1].append(self._codec.decode_event(event.game_event))
        for made, events in steps:
            if made is None:
                self._transcript.add(None, None, events)
            else:
                self._transcript.add(made.seat, self._codec.decode_move(made.move), events)
        return self._transcript.seen_by(update.seat)


def choice_for(answer: int | Move, moves: Sequence[Move], game: Game) -> Choice:
    """A bot's answer as a client takes it. An update does not list the sizes of a range."""
    if isinstance(answer, Move):
        return codec_for(game).encode_move(answer)
    if game.notation.has_ranges and answer in range(len(moves)) and moves[answer].is_above_lowest:
        return codec_for(game).encode_move(moves[answer])
    return answer


def _number_of_move(update: v1.Update) -> int:
    """Bots draw their random choices by it, so those that are asked at once each need their own."""
    return update.move_number + [*update.seats_to_act, update.seat].index(update.seat)


class RemoteBot:
    """Makes a bot for a client, which is given updates, of a bot that takes a Turn.

    >>> from cardhall.bots import greedy
    >>> bot = RemoteBot(greedy)
    >>> client.play(bot, seat, on_update=bot.forget_if_over)  # doctest: +SKIP

    `chance` is for the bot's own choices and samples. Without it they differ on every run.
    """

    def __init__(self, bot: Bot, chance: Chance | None = None) -> None:
        self._bot = bot
        self._chance = chance or Chance(secrets.token_bytes(SEED_BYTES))
        self._followers: dict[tuple[str, int], _Follower] = {}  # By match and seat.

    def __call__(self, update: v1.Update) -> Choice:
        game = get_game(update.game_id, update.rules_version)
        codec = codec_for(game)
        key = update.match_id, update.seat
        # After a failover that lost moves, the match is told from its start.
        if key not in self._followers or (update.events and update.events[0].sequence == 1):
            self._followers[key] = _Follower(game)
        history = self._followers[key].history_after(update)
        options, view = codec.decode_options(update.options), codec.decode_view(update.view)
        moves = codec.decode_legal_moves(update)
        facts = view, moves, _number_of_move(update), self._chance, update.seat, history
        return choice_for(self._bot(Turn(game, options, *facts)), moves, game)

    def forget_if_over(self, update: v1.Update) -> None:
        """Frees a finished match's history, which matters to a bot that plays very many."""
        if update.HasField("outcome"):
            self._followers.pop((update.match_id, update.seat), None)


def run_remote(
    bot: Bot, *, capacity: int = 1, forced_moves: bool = False, version: str = ""
) -> dict[str, v1.Outcome]:
    """As cardhall.client.run_bot(), for a bot that takes a Turn."""
    remote = RemoteBot(bot)
    return run_bot(
        remote,
        capacity=capacity,
        forced_moves=forced_moves,
        version=version,
        on_update=remote.forget_if_over,
    )


class RemoteBots:
    """Answers the updates of one match, with the named bot for each seat."""

    def __init__(self, match: v1.Match, names: Mapping[int, str], chance: Chance) -> None:
        self._game = get_game(match.game_id, match.rules_version)
        self._codec = codec_for(self._game)
        self._options = self._codec.decode_options(match.options)
        self._names = names
        self._chance = chance
        self._followers: dict[int, _Follower] = defaultdict(lambda: _Follower(self._game))

    def __call__(self, update: v1.Update) -> Choice:
        codec, name = self._codec, self._names[update.seat]
        history = self._followers[update.seat].history_after(update) if thinks(name) else ()
        if len(update.legal_moves) == 1 and not update.legal_moves[0].HasField("range"):
            return 0
        view = codec.decode_view(update.view)
        moves = codec.decode_legal_moves(update)
        facts = view, moves, _number_of_move(update), self._chance, update.seat, history
        return choice_for(get_bot(name)(Turn(self._game, self._options, *facts)), moves, self._game)
