"""Logs as training data: each move, with what its seat knew."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Final

from cardhall import v1
from cardhall.bots import Turn
from cardhall.engine import Chance, Event, Move, View, get_game
from cardhall.engine.chance.secret import SEED_BYTES
from cardhall.engine.options import Options
from cardhall.match.log.matches import LoggedMatch, read_matches
from cardhall.match.log.reading import Source

CAUSE_NAMES: Final = {
    number: name.removeprefix("CAUSE_").lower() for name, number in v1.MoveMade.Cause.items()
}


@dataclass(frozen=True, slots=True)
class Decision:
    """One move of a logged match, and all that its seat knew when it chose.

    >>> from cardhall.bots import greedy
    >>> decisions = list(read_decisions("tests/golden/logs/joker-poker.rules-1.format-1.jsonl"))
    >>> first = decisions[0]
    >>> first.seat, first.player, first.choice in first.legal_moves
    (0, 'player 0', True)
    >>> first.legal_moves[greedy(first.turn())] in first.legal_moves
    True
    """

    match_id: str
    game_id: str
    move_number: int
    seat: int
    view: View
    legal_moves: tuple[Move, ...]  # Of a range, the suggested sizes and the one that was chosen.
    choice: Move
    cause: str  # "player", "forced", "timeout", "stand_in", "bot", "copied" or "no_reaction".
    rank: int | None  # Where the seat finished. None if the match was not played to its end.
    options: Options | None = None
    # The game's events since the round began, as the seat saw them.
    history: Sequence[Event] = field(default=(), repr=False, hash=False)
    player: str = ""  # The seat's display name, or else the name of its built-in bot.
    player_id: str = ""  # Empty unless the log was exported with player ids.
    rules_version: int | None = None

    def turn(self, seed: bytes = bytes(SEED_BYTES)) -> Turn:
        """The decision as a bot takes it. The seed is for its own use, not that of the deal."""
        game = get_game(self.game_id, self.rules_version)
        options = game.resolve_options({}) if self.options is None else self.options
        return Turn(
            game,
            options,
            self.view,
            self.legal_moves,
            self.move_number,
            Chance(seed),
            self.seat,
            self.history,
        )


def read_decisions(*sources: Source) -> Iterator[Decision]:
    """Every move in some exported files, verified on the way. One match is in memory at a time."""
    for source in sources:
        for match in read_matches(source):
            yield from decisions_of(match)


def decisions_of(match: LoggedMatch) -> Iterator[Decision]:
    header, ranks = match.header, list(match.stated_outcome().ranks)
    match_id, game_id, rules_version = header.match_id, header.game_id, header.rules_version
    occupants = {n: (it.name, it.player_id) for n, it in enumerate(match.notes.occupants)}
    options = next(match.positions()).setup.options
    for move in match.moves():
        state = move.state
        seat, legal_moves = state.turn, state.legal_moves()
        if move.made.range is not None and move.made not in legal_moves:
            legal_moves = (*legal_moves, move.made)
        name, player_id = occupants.get(seat, ("", ""))
        yield Decision(
            match_id,
            game_id,
            state.move_number,
            seat,
            state.view(seat),
            tuple(legal_moves),
            move.made,
            CAUSE_NAMES[move.cause],
            ranks[seat] if seat < len(ranks) else None,
            options,
            move.transcript.seen_by(seat),
            name or move.seats[seat].bot,
            player_id,
            rules_version,
        )


def cause_name(move: v1.MoveMade) -> str:
    return CAUSE_NAMES[move.cause]
