"""Runs every check over many playthroughs, and reports the shortest that fails."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Final, SupportsIndex

from cardhall.engine import Game, game_ids, get_game, register_game
from cardhall.engine.protobuf import codec_for
from cardhall.engine.registry import unregister_game, versions_of
from cardhall.match.game_faults import MOST_MOVES
from cardhall.match.repeatability import UNREPEATABLE, unrepeatable
from cardhall.testing.logs import check_log
from cardhall.testing.playthrough import Playthrough, Violation, checking
from cardhall.testing.revelations import Revelations
from cardhall.testing.rules import check_rules
from cardhall.testing.secrecy import check_secrecy

# Unless told how many games to play, it stops at whichever of these comes first.
_ENOUGH_GAMES: Final = 100
_ENOUGH_MOVES: Final = 4000
_OTHER_PROCESSES: Final = 3
_SEEDS_TO_SHORTEN: Final = 20
_LONGEST_TO_SHORTEN: Final = 2000  # Moves.
_MOVES_SHOWN: Final = 60


class GameCheckFailed(AssertionError):
    """Its message gives the check, the cause, the seed and the moves.

    try:
        check_game("hearts")
    except GameCheckFailed as failure:
        print(failure.check, failure.seed, len(failure.moves))
    """

    def __init__(self, play: Playthrough, violation: Violation) -> None:
        self.check, self.seed = violation.check, play.seed
        self.moves = [move for _, move in play.moves[: violation.moves]]
        options = "".join(f", {name}={value!r}" for name, value in play.chosen.items())
        made = enumerate(play.moves[: violation.moves], 1)
        lines = [f"{number:4}. seat {seat}: {move}" for number, (seat, move) in made]
        super().__init__(
            "\n".join(
                [
                    f'{play.game.id} fails the check "{self.check}": {violation}',
                    f"Seed {play.seed}, {play.seats} seats{options}.",
                    "The shortest playthrough found" + (":" if lines else " is the deal alone."),
                    *["      …"] * (len(lines) > _MOVES_SHOWN),
                    *lines[-_MOVES_SHOWN:],
                ]
            )
        )


def check_game(
    game: Game | str,
    games: SupportsIndex | None = None,
    seed: str | SupportsIndex = 0,
    *,
    report: Callable[[str], object] | None = None,
) -> int:
    """Check games of random play, and return how many moves were made in all.

    Raises GameCheckFailed. To play a failure again, pass its seed and games=1. `report`, such as
    print, is given the lines that say what each announcement and private event reveals.
    """
    moves = 0
    with _registered(game) as checked, ThreadPoolExecutor(1) as meanwhile:
        differing = meanwhile.submit(unrepeatable, [checked], _OTHER_PROCESSES)
        revealed = Revelations(checked)
        for number in range(_ENOUGH_GAMES if games is None else games):
            if games is None and moves >= _ENOUGH_MOVES:
                break
            play = Playthrough(checked, f"{seed}-{number}" if number else str(seed), MOST_MOVES)
            if violation := _violation_in(play, revealed):
                play, violation = _shortest(play, violation)
                raise GameCheckFailed(play, violation) from violation.__cause__
            moves += len(play.moves)
        if moves and differing.result():
            raise GameCheckFailed(play, Violation("logs replay", 0, UNREPEATABLE))
    if report is not None:
        for line in revealed.lines():
            report(line)
    return moves


def _violation_in(play: Playthrough, revealed: Revelations | None = None) -> Violation | None:
    try:
        with checking("messages round-trip", 0):
            codec_for(play.game)
        positions = check_log(play, check_rules(play))
        check_secrecy(play, positions, revealed or Revelations(play.game))
    except Violation as violation:
        return violation
    return None


def _shortest(play: Playthrough, violation: Violation) -> tuple[Playthrough, Violation]:
    """Tries other seeds, each stopped before the length of the shortest failure so far."""
    for seed in [f"{play.seed}.{number}" for number in range(_SEEDS_TO_SHORTEN)]:
        if violation.moves == 0:
            break
        if _violation_in(
            Playthrough(play.game, seed, min(violation.moves - 1, _LONGEST_TO_SHORTEN))
        ):
            whole = Playthrough(play.game, seed, MOST_MOVES)  # As its seed will play it again.
            found = _violation_in(whole)
            if found and found.check == violation.check and found.moves < violation.moves:
                play, violation = whole, found
    return play, violation


@contextmanager
def _registered(game: Game | str) -> Iterator[Game]:
    if isinstance(game, str):
        yield get_game(game)
    elif game.id in game_ids() and game in versions_of(game.id):
        yield game
    else:
        register_game(game)
        try:
            yield game
        finally:
            unregister_game(game.id)
