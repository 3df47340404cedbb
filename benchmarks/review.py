"""How many planted blunders a review finds, and how many of search's own moves it flags.

python -m benchmarks.review [MATCHES [GAME...]]
"""

import sys

from cardhall.analysis.review import real_choices, review_decision
from cardhall.bots import evaluate_moves
from cardhall.engine import GAME_IDS
from cardhall.match.log import Decision, LoggedMatch
from tests.support.blunders import log_with_blunders

_MATCHES = 10
_DEALS_FOR_A_TRUE_COST = 1000
_HEAD = "Game", "Planted, flagged", "Their cost, flagged", "Search's own, flagged", "Top ten"


def main(matches: int, game_ids: list[str]) -> None:
    print("|", " | ".join(_HEAD), "|\n" + "|---" * len(_HEAD) + "|")
    for game_id in game_ids:
        print("|", " | ".join([game_id, *_figures(game_id, matches)]), "|", flush=True)


def _figures(game_id: str, matches: int) -> list[str]:
    planted, own, true_costs = [], [], []
    for seed in range(matches):
        log, replaced = log_with_blunders(game_id, seed)
        for decision in real_choices(LoggedMatch(log)):
            if decision.move_number in replaced:
                planted.append(review_decision(decision))
                true_costs.append(_true_cost(decision, replaced[decision.move_number]))
            else:
                own.append(review_decision(decision))
    found = sum(cost for cost, move in zip(true_costs, planted, strict=True) if move.is_mistake)
    costliest = sorted((it for it in planted + own if it.is_mistake), key=lambda it: -it.cost)[:10]
    return [
        _flagged(planted),
        f"{found / sum(max(0, cost) for cost in true_costs):.0%}",
        _flagged(own),
        f"{sum(move in planted for move in costliest)} planted",
    ]


def _true_cost(decision: Decision, replaced: int) -> float:
    """Against the move that the bot would have made, in deals that the review did not see."""
    played = decision.legal_moves.index(decision.choice)
    evaluation = evaluate_moves(decision.turn(), _DEALS_FOR_A_TRUE_COST, 1, [replaced, played])
    return evaluation.difference(replaced, played).mean


def _flagged(moves: list) -> str:
    flagged = sum(move.is_mistake for move in moves)
    return f"{flagged} of {len(moves):,} ({flagged / len(moves):.1%})"


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else _MATCHES, sys.argv[2:] or list(GAME_IDS))
