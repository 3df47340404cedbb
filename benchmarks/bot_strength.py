"""Measure one built-in bot against another, on duplicate deals. docs/bots.md has the figures.

python benchmarks/bot_strength.py                       # Every row of that table.
python benchmarks/bot_strength.py --game junipoak --bots search:1000,greedy --deals 50
"""

from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from time import process_time

from scipy.stats import t as student

from cardhall.bots import Bot, Turn, get_bot, play_game
from cardhall.engine import GAME_IDS, get_game
from cardhall.engine.chance import seed_from_text

# Game, seats, bot, opponent, deals. Search's rows take minutes each.
TABLE = [
    *((game, seats, "greedy", "random", 1000 // seats) for game in GAME_IDS for seats in (2, 4)),
    ("five-crowns-junior", 2, "search", "greedy", 400),
    ("five-crowns-melds", 2, "search", "greedy", 50),
    ("joker-poker", 2, "search", "greedy", 500),
    ("junipoak", 2, "search", "greedy", 800),
    ("five-crowns-junior", 4, "search", "greedy", 60),
]


@dataclass(frozen=True)
class Estimate:
    """A mean over deals, with its 95% interval."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, by_deal: Sequence[float]) -> "Estimate":
        mean, count = fmean(by_deal), len(by_deal)
        margin = float(student.ppf(0.975, count - 1)) * stdev(by_deal) / count**0.5
        return cls(mean, mean - margin, mean + margin)

    def text(self, spec: str) -> str:
        return f"{self.mean:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


@dataclass(frozen=True)
class Strength:
    share: Estimate  # Of opponents that the bot finished above, a tie counting half.
    score_gap: Estimate  # Its score less the opponents' mean.
    seconds_per_choice: float


class Timed:
    """A bot, and the processor time that it has spent on moves that were not forced."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self.seconds: list[float] = []

    def __call__(self, turn: Turn) -> int:
        start = process_time()
        index = self._bot(turn)
        if len(turn.legal_moves) > 1:
            self.seconds.append(process_time() - start)
        return index


def measure(
    game_id: str,
    seats: int,
    bot: str,
    opponent: str,
    deals: int,
    seed: str = "strength",
    **options: bool | int,
) -> Strength:
    """Each deal is played once with the bot in each seat, and the opponent in all the others."""
    game, timed = get_game(game_id), Timed(get_bot(bot))
    shares, gaps = [], []
    for deal in range(deals):
        cards = seed_from_text(f"{seed} {deal}")
        beaten, ahead = [], []
        for seat in range(seats):
            bots = [timed if each == seat else get_bot(opponent) for each in range(seats)]
            result = play_game(game, game.resolve_options(options), cards, bots).result
            for other in set(range(seats)) - {seat}:
                own, theirs = result.ranks[seat], result.ranks[other]
                beaten.append((own < theirs) + (own == theirs) / 2)
                ahead.append(result.scores[seat] - result.scores[other])
        shares.append(fmean(beaten))
        gaps.append(fmean(ahead))
    return Strength(Estimate.of(shares), Estimate.of(gaps), fmean(timed.seconds or [0]))


def main() -> None:
    parser = ArgumentParser(description="Measure the built-in bots against each other.")
    parser.add_argument("--game", choices=GAME_IDS, help="measure only this game")
    parser.add_argument("--seats", type=int, default=2, help="with --game")
    parser.add_argument("--bots", default="search,greedy", help="with --game: BOT,OPPONENT")
    parser.add_argument("--deals", type=int, default=100, help="with --game")
    parser.add_argument("--seed", default="bot strength", help="tune a bot on another one")
    arguments = parser.parse_args()
    if arguments.deals < 2:
        parser.error("an interval takes at least 2 deals")
    bot, _, opponent = arguments.bots.partition(",")
    chosen = [(arguments.game, arguments.seats, bot, opponent, arguments.deals)]

    print("| game | seats | bot | against | deals | share | score gap | ms a choice |")
    print("|---" * 8 + "|")
    for row in chosen if arguments.game else TABLE:
        try:
            strength = measure(*row, arguments.seed)
        except ValueError as error:
            parser.error(str(error))
        share, gap = strength.share.text(".1%"), strength.score_gap.text("+.2f")
        cells = [*row, share, gap, f"{1000 * strength.seconds_per_choice:.2f}"]
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
