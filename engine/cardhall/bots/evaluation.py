"""What each legal move is worth, as far as the seat to act can tell."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import index as as_integer
from operator import sub
from random import Random
from typing import NamedTuple, SupportsIndex

from cardhall.bots.playouts import Playouts, RunningMean
from cardhall.bots.turn import Turn


class Estimate(NamedTuple):
    """A mean over sampled deals, and its standard error."""

    mean: float
    error: float


@dataclass(frozen=True)
class Evaluation:
    """Moves played out in the same sampled deals. evaluate_moves() has an example."""

    # By a move's index: in each deal, how far the seat ended above the other seats' mean, or in a
    # game played for points, the seat's points.
    leads: Mapping[int, Sequence[float]]

    @property
    def best(self) -> int:
        """The move with the highest mean, which luck has probably helped too."""
        return max(self.leads, key=lambda move: sum(self.leads[move]))

    def value(self, move: int) -> Estimate:
        return _estimate(self.leads[move])

    def difference(self, move: int, other: int) -> Estimate:
        """How much better one move is than another. Luck that they shared is not in the error."""
        return _estimate(map(sub, self.leads[move], self.leads[other]))


def evaluate_moves(
    turn: Turn,
    samples: SupportsIndex = 200,
    seed: SupportsIndex = 0,
    moves: Iterable[SupportsIndex] | None = None,
) -> Evaluation:
    """Play every legal move out as search does, or only the moves with these indexes.

    It reads the seat's view and history, and never the turn's chance.

    >>> from cardhall.bots import play_game
    >>> from cardhall.engine import get_game
    >>> def careful(turn):
    ...     return evaluate_moves(turn, samples=5).best
    >>> game = get_game("joker-poker")
    >>> play_game(game, game.resolve_options({}), 1, [careful, careful]).is_over
    True
    """
    legal = range(len(turn.legal_moves))
    leads: dict[int, list[float]] = {
        as_integer(it): [] for it in (legal if moves is None else moves)
    }
    if not leads or not all(move in legal for move in leads):
        raise ValueError(f"moves must be some of the indexes 0 to {legal[-1]}, not {list(leads)}")
    if as_integer(samples) < 2:
        raise ValueError(f"a standard error takes at least 2 samples, not {samples}")
    playouts = Playouts(turn, Random(as_integer(seed)).getrandbits(32))
    for _ in range(samples):
        deal = playouts.deal()
        for move, so_far in leads.items():
            so_far.append(playouts.lead_after(deal, move))
    return Evaluation(leads)


def _estimate(values: Iterable[float]) -> Estimate:
    running = RunningMean()
    for value in values:
        running.add(value)
    return Estimate(running.mean(), running.error())
