"""Whether a game plays alike in every process, as one that iterates over a set may not."""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from random import Random
from typing import Final

from cardhall.engine import Chance, Event, Game
from cardhall.engine.registry import is_only_in_this_process
from cardhall.match.game_faults import GAME_ERRORS
from cardhall.match.rules import rules_for

UNREPEATABLE: Final = (
    "the same seed and moves give another game in another process. The rules must not depend on "
    "the order of a set, on hash() or id(), on `random` or on the clock"
)

_MOVES: Final = 400
_MOST_GAMES: Final = 20
_PROGRAM: Final = f"from {__name__} import _answer; _answer()"


def unrepeatable(games: Sequence[Game], processes: int) -> list[Game]:
    """Each of the other processes orders its sets in its own way."""
    games = [game for game in games if not is_only_in_this_process(game.id)]
    if not games:
        return []
    others = [_start(hash_seed, games) for hash_seed in range(1, processes + 1)]
    ours = list(map(_checksums, games))
    answers = [pickle.loads(answer) for it in others if (answer := it.communicate()[0])]
    return [game for n, game in enumerate(games) if any(it[n] != ours[n] for it in answers)]


def _start(hash_seed: int, games: Sequence[Game]) -> "subprocess.Popen[bytes]":
    variables = {**os.environ, "PYTHONHASHSEED": str(hash_seed)}
    command = [sys.executable, "-P", "-c", _PROGRAM, pickle.dumps(games).hex()]
    return subprocess.Popen(command, env=variables, stdout=subprocess.PIPE)


def _answer() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr  # A game may print.
    pickle.dump(list(map(_checksums, pickle.loads(bytes.fromhex(sys.argv[1])))), answers)


def _checksums(game: Game) -> list[int | None]:
    """Of each step of a few random games, up to any fault."""
    rules, options, random = rules_for(game), game.resolve_options({}), Random(0)
    found: list[int | None] = []
    with suppress(*GAME_ERRORS):
        for number in range(_MOST_GAMES):
            events: list[Event] = []
            seats = game.max_seats if number % 2 else game.min_seats
            state = rules.start(seats, options, Chance(random.randbytes(32)), events)
            found.append(rules.checksum(state, events, is_new_deal=True, views={}))
            while not state.is_over and len(found) < _MOVES:
                events = []
                state = rules.move(state, random.choice(state.legal_moves()), events)
                found.append(rules.checksum(state, events, is_new_deal=True, views={}))
    return found
