"""Where a match was lost: each choice compared with what search would have played."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import stdev
from typing import Final

from cardhall.bots import Search, Turn, evaluate_moves
from cardhall.engine.chance.secret import seed_from_text
from cardhall.engine.sampling import NoDealFound
from cardhall.match.log import Decision, LoggedMatch
from cardhall.match.log.decisions import decisions_of
from cardhall.match.rules import catching_faults

DEFAULT_SAMPLES: Final = 200
SECONDS_FOR_A_CHOICE: Final = 0.02  # Roughly, to share the work between processes.

_CLEAR_AT: Final = 3  # Standard errors. Luck alone does this to one equally good move in 700.
_DOUBTFUL_AT: Final = 1  # A cost between the two gets a second look,
_SECOND_LOOK: Final = 5  # with this many times the samples.
# Of the standard deviation of the round's outcome. With enough samples, any cost would be clear.
_LEAST_SHARE_OF_LUCK: Final = 0.05
_ROUNDING_ERROR: Final = 1e-9
_CHOSEN_BY_THE_SEAT: Final = ("player", "bot")


@dataclass(frozen=True, slots=True)
class ReviewedMove:
    """A choice, and how much less it was worth than search's.

        >>> from cardhall.engine.sampling import NoDealFound
    from cardhall.match.log import read_matches
        >>> (match,) = read_matches("tests/golden/logs/joker-poker.rules-1.format-1.jsonl")
        >>> reviewed = review_decision(next(real_choices(match)), samples=20)
        >>> reviewed.move_number, reviewed.is_mistake
        (0, False)
    """

    match_id: str
    move_number: int
    seat: int
    player: str
    choice: str
    suggestion: str
    # How much smaller the seat's lead over the others is at the end of the round, on average,
    # in the game's own score. In a game played for points, how many fewer the seat gets.
    # Below zero if the choice did better than the suggestion.
    cost: float
    standard_error: float
    is_mistake: bool


@dataclass(slots=True)
class PlayerSummary:
    choices: int = 0
    mistakes: int = 0
    total_cost: float = 0

    @property
    def mean_cost(self) -> float:
        return self.total_cost / self.choices


def real_choices(match: LoggedMatch, seat: int | None = None) -> Iterator[Decision]:
    """The decisions with more than one legal move, less those that the server made for a seat."""
    for decision in decisions_of(match):
        chosen = decision.cause in _CHOSEN_BY_THE_SEAT and len(decision.legal_moves) > 1
        if chosen and seat in (None, decision.seat):
            yield decision


def review_decision(decision: Decision, samples: int = DEFAULT_SAMPLES) -> ReviewedMove | None:
    """Uses only what the seat knew, and gives the same answer every time.

    None if no deal is found that agrees with that. Raises GameFailed if the game misbehaves.
    """
    turn = decision.turn(seed_from_text(f"review {decision.match_id}"))
    with catching_faults(turn.game):
        try:
            turn.sampler.deals()
        except NoDealFound:
            return None
        return _compare_with_search(decision, turn, samples)


def _compare_with_search(decision: Decision, turn: Turn, samples: int) -> ReviewedMove:
    played, suggested = decision.legal_moves.index(decision.choice), Search()(turn)
    cost = error = luck = 0.0
    if played != suggested:
        # Each look has new deals, since those that picked out a move flatter it.
        seeds = turn.chance.stream(f"bot review {decision.move_number}")
        for count in (samples, samples * _SECOND_LOOK):
            evaluation = evaluate_moves(turn, count, seeds.below(2**64), [suggested, played])
            cost, error = evaluation.difference(suggested, played)
            luck = stdev(evaluation.leads[suggested])
            if not _DOUBTFUL_AT * error < cost <= _CLEAR_AT * error:
                break
    return ReviewedMove(
        decision.match_id,
        decision.move_number,
        decision.seat,
        decision.player,
        str(decision.choice),
        str(decision.legal_moves[suggested]),
        cost,
        error,
        is_mistake=cost > max(_CLEAR_AT * error, _LEAST_SHARE_OF_LUCK * luck, _ROUNDING_ERROR),
    )


def costliest_mistakes(moves: Iterable[ReviewedMove], count: int) -> list[ReviewedMove]:
    return sorted((it for it in moves if it.is_mistake), key=lambda it: -it.cost)[:count]


def summaries_by_player(moves: Iterable[ReviewedMove]) -> dict[str, PlayerSummary]:
    """A seat with no name is called by its number."""
    summaries: dict[str, PlayerSummary] = {}
    for move in moves:
        summary = summaries.setdefault(move.player or f"seat {move.seat}", PlayerSummary())
        summary.choices += 1
        summary.mistakes += move.is_mistake
        summary.total_cost += move.cost
    return summaries
