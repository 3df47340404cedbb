"""The sampler derived from a game's rules, and search with it. docs/bots.md has the figures.

python -m benchmarks.derived_sampler                    # Every part.
python -m benchmarks.derived_sampler ismcts --deals 50
"""

import sys
from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from random import Random
from statistics import fmean
from time import process_time
from typing import Any

import pyspiel

from benchmarks.bot_strength import Estimate
from cardhall.bots import Bot, Turn, get_bot, greedy, play_game
from cardhall.engine import Chance, Game
from cardhall.engine.playing_cards import Suit
from example_games import euchre, hearts
from tests.support.deductions import Table, contradictions

POSITIONS, SAMPLES = 200, 50
THEIR_SUITS = [Suit.CLUBS, Suit.DIAMONDS, Suit.HEARTS, Suit.SPADES]
SEATS = range(4)


class Timed:
    """Adds up the CPU time of a bot's real choices."""

    def __init__(self) -> None:
        self.seconds: list[float] = []

    def __call__(self, choose: Callable[[], Any]) -> Any:
        began = process_time()
        choice = choose()
        self.seconds.append(process_time() - began)
        return choice

    def bot(self, bot: Bot) -> Bot:
        return lambda turn: self(lambda: bot(turn)) if len(turn.legal_moves) > 1 else 0

    def __str__(self) -> str:
        return f"{1000 * fmean(self.seconds):.0f} ms a choice"


def sound(deals: int) -> None:
    """At random points of the first two rounds of random play."""
    for game, moves in (hearts.GAME, 112), (euchre.GAME, 50):
        random, wrong, finding, sampling = Random(0), 0, Timed(), Timed()
        for seed in range(POSITIONS):
            table = Table(game, seed).play_at_random(random.randrange(moves), random)
            sampler = finding(table.sampler)
            samples = [sampling(partial(sampler.sample, random)) for _ in range(SAMPLES)]
            wrong += contradictions(table, samples)
        print(
            f"{game.id}: {wrong} contradictions in {POSITIONS * SAMPLES:,} samples; "
            f"{1000 * fmean(finding.seconds):.1f} ms for the first deal, and then "
            f"{1000 * fmean(sampling.seconds):.2f} ms a sample"
        )


def against_greedy(deals: int) -> None:
    """One round of each deal from each side, less what greedy makes of the same cards."""
    for game, sides in (hearts.GAME, 4), (euchre.GAME, 2):
        timed = Timed()
        search, gains = timed.bot(get_bot("search")), []
        for seed in range(deals * 4 // sides):
            tables = [[search if it % sides == side else greedy for it in SEATS] for side in SEATS]
            gains.append(fmean(_lead(game, seed, tables[side], side) for side in range(sides)))
        print(f"{game.id}: search leads greedy by {Estimate.of(gains).text('+.2f')}; {timed}")


def _lead(game: Game, seed: int, bots: list[Bot], seat: int) -> float:
    scores = play_game(game, game.resolve_options({"target": 1}), seed, bots).result.scores
    lead = scores[seat] - fmean(scores[it] for it in SEATS if game.team_of(it) != seat)
    return -lead if game is hearts.GAME else lead


def against_ismcts(deals: int, simulations: int = 1000) -> None:
    """Two of each bot at a table, in both seatings. ISMCTS gets as much CPU as search takes."""
    ours, theirs, leads = Timed(), Timed(), []
    for seed in range(deals):
        leads.append(fmean(_mixed_round(seed, it, simulations, ours, theirs) for it in (0, 1)))
        print(f"{seed + 1} of {deals} deals: {fmean(leads):+.2f}", end="\r", file=sys.stderr)
        lately = fmean(ours.seconds) / fmean(theirs.seconds[-50:])
        simulations = round(simulations * lately**0.5)
    print(
        f"hearts: search takes {Estimate.of(leads).text('+.2f')} points a round fewer than ISMCTS; "
        f"search {ours}, ISMCTS {theirs} (about {simulations} simulations)"
    )


def _mixed_round(seed: int, side: int, simulations: int, ours: Timed, theirs: Timed) -> float:
    """With no passing, during which OpenSpiel 2.0.2's ISMCTS crashes."""
    table = Table(hearts.GAME, seed, target=1, passing="nowhere")
    state, mirror = table.state, pyspiel.load_game("hearts").new_initial_state()
    deal = [state.hand(seat)[place] for place in range(13) for seat in SEATS]
    for action in [0, *map(_their_number, deal)]:
        mirror.apply_action(action)
    # An exploration constant of the scale of the points, and the final choice by visits.
    evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
    final = pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
    ismcts = pyspiel.ISMCTSBot(seed, evaluator, 13.0, simulations, -1, final, False, False)
    search = get_bot("search")
    while legal := state.legal_moves():
        if len(legal) == 1:
            move = legal[0]
        elif state.turn % 2 == side:
            seen = state.view(state.turn), legal, state.move_number
            turn = Turn(table.game, table.options, *seen, Chance(seed), state.turn, table.history())
            move = legal[ours(partial(search, turn))]
        else:
            action = theirs(partial(ismcts.step, mirror))
            (move,) = (it for it in legal if _their_number(it.cards[0]) == action)
        table.play(move)
        mirror.apply_action_with_legality_check(_their_number(move.cards[0]))
    scores = state.result.scores
    return fmean(scores[1 - side :: 2]) - fmean(scores[side::2])


def _their_number(card: Any) -> int:
    return int(4 * (card.rank - 2) + THEIR_SUITS.index(card.suit))


PARTS = {"sound": sound, "greedy": against_greedy, "ismcts": against_ismcts}

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(PARTS), default=list(PARTS))
    parser.add_argument("--deals", type=int, default=100)
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](arguments.deals)
