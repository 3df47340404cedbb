"""Tries each move in several deals of the hidden cards, and plays the one that ranks best."""

import random

from cardhall.bots import Turn, run_remote
from cardhall.engine import Move, State


def rank_after(state: State, move: Move, seat: int) -> int:
    """Where the seat finishes if it makes the move, and everybody then plays at random."""
    state.apply(move)
    chance = random.Random(0)
    while not state.is_over:
        state.apply(chance.choice(state.legal_moves()))
    return state.result.ranks[seat]


def bot(turn: Turn) -> int:
    if len(turn.legal_moves) == 1:
        return 0
    deals = [turn.sample_state() for _ in range(4)]
    totals = [
        sum(rank_after(deal.clone(), move, turn.seat) for deal in deals)
        for move in turn.legal_moves
    ]
    return totals.index(min(totals))


if __name__ == "__main__":
    run_remote(bot)
