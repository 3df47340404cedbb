"""Measure one built-in bot against another, on duplicate deals. docs/bots.md has the figures.

python benchmarks/bot_strength.py                       # Every row of that table.
python benchmarks/bot_strength.py --game junipoak --bots search:1000,greedy --deals 50
"""

from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from statistics import fmean, stdev
from time import process_time

from scipy.stats import t as student

from cardhall.bots import Bot, Turn, get_bot, greedy, play_game
from cardhall.bots.local_game import LocalGame
from cardhall.engine import GAME_IDS, Chance, Game, Result, get_game
from cardhall.engine.chance.secret import SEED_BYTES, seed_from_text
from cardhall.engine.options import Options

# Game, seats, bot, opponent, deals, rollouts.
TABLE = [
    *((game, seats, "greedy", "random", 1000 // seats, 0) for game in GAME_IDS for seats in (2, 4)),
    ("five-crowns-melds", 2, "search", "greedy", 300, 0),
    ("five-crowns-melds", 2, "expert", "greedy", 100, 0),
    ("five-crowns-junior", 2, "search", "greedy", 400, 0),
    ("five-crowns-junior", 2, "expert", "greedy", 100, 0),
    ("junipoak", 2, "search", "greedy", 800, 0),
    ("junipoak", 2, "expert", "greedy", 90, 50),
    ("joker-poker", 2, "search", "greedy", 500, 0),
    ("joker-poker", 2, "expert", "greedy", 100, 100),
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
    share_by_rollouts: Estimate | None  # The same with far less luck. docs/bots.md says how.
    score_gap: Estimate  # Its score less the opponents' mean.
    seconds_per_choice: float


class Observed:
    """A bot in one seat of one game, with what its real choices cost and what they gained."""

    def __init__(self, bot: Bot, rollouts: int, seeds: Random) -> None:
        self._bot = bot
        self._rollouts = rollouts
        self._seeds = seeds
        self.seconds: list[float] = []
        self.gain = 0.0  # In share, over the moves that greedy would have made.

    def play(
        self, game: Game, options: Options, cards: bytes, seat: int, table: list[Bot]
    ) -> Result:
        bots = [self._choose if each == seat else bot for each, bot in enumerate(table)]
        self._game = LocalGame(game, options, Chance(cards), bots)
        self._game.play_bots(forced_moves=False)
        return self._game.state.result

    def _choose(self, turn: Turn) -> int:
        if len(turn.legal_moves) == 1:
            return 0
        start = process_time()
        index = self._bot(turn)
        self.seconds.append(process_time() - start)
        if self._rollouts and index != (usual := greedy(turn)):
            chances = [Chance(self._seeds.randbytes(SEED_BYTES)) for _ in range(self._rollouts)]
            self.gain += fmean(
                self._share_after(turn, index, it) - self._share_after(turn, usual, it)
                for it in chances
            )
        return index

    def _share_after(self, turn: Turn, index: int, chance: Chance) -> float:
        """With the real hands and new cards to come, if every seat is greedy from here."""
        rollout = LocalGame(turn.game, turn.options, chance, [greedy] * len(turn.view.seats))
        rollout.state = self._game.state.clone()
        rollout.state.reseed(chance)
        rollout.apply(index)
        rollout.play_bots(forced_moves=False)
        return share_of(turn.seat, rollout.state.result)


def share_of(seat: int, result: Result) -> float:
    own, *others = result.ranks[seat:] + result.ranks[:seat]
    return fmean((own < other) + (own == other) / 2 for other in others)


def measure(
    game_id: str,
    seats: int,
    bot: str,
    opponent: str,
    deals: int,
    rollouts: int = 0,
    seed: str = "strength",
    **chosen: object,
) -> Strength:
    """Each deal is played once with the bot in each seat, and the opponent in all the others."""
    if rollouts and opponent != "greedy":
        raise ValueError("rollouts measure a bot only against greedy")
    game, table, seeds = get_game(game_id), [get_bot(opponent)] * seats, Random(seed)
    options = game.resolve_options(chosen)
    shares, by_rollouts, gaps, seconds = [], [], [], []
    for deal in range(deals):
        cards = seed_from_text(f"{seed} {deal}")
        seated = [Observed(get_bot(bot), rollouts, seeds) for _ in range(seats)]
        results = [each.play(game, options, cards, seat, table) for seat, each in enumerate(seated)]
        shares.append(fmean(share_of(seat, result) for seat, result in enumerate(results)))
        by_rollouts.append(0.5 + fmean(each.gain for each in seated))
        gaps.append(fmean(_gap(seat, result) for seat, result in enumerate(results)))
        seconds += [spent for each in seated for spent in each.seconds]
    sharper = Estimate.of(by_rollouts) if rollouts else None
    return Strength(Estimate.of(shares), sharper, Estimate.of(gaps), fmean(seconds or [0]))


def first_seats_share(game_id: str, deals: int, seed: str) -> Estimate:
    """Between two greedy bots."""
    game = get_game(game_id)
    games = (
        play_game(game, game.resolve_options({}), f"{seed} {deal}", [greedy, greedy])
        for deal in range(deals)
    )
    return Estimate.of([share_of(0, state.result) for state in games])


def _gap(seat: int, result: Result) -> float:
    own, *others = result.scores[seat:] + result.scores[:seat]
    return own - fmean(others)


def main() -> None:
    parser = ArgumentParser(description="Measure the built-in bots against each other.")
    parser.add_argument("--game", help="measure only this game")
    parser.add_argument("--seats", type=int, default=2, help="with --game")
    parser.add_argument("--bots", default="search,greedy", help="with --game: BOT,OPPONENT")
    parser.add_argument("--deals", type=int, default=100, help="with --game")
    parser.add_argument("--rollouts", type=int, default=0, help="with --game, against greedy")
    parser.add_argument("--seed", default="bot strength", help="tune a bot on another one")
    arguments = parser.parse_args()
    if arguments.deals < 2:
        parser.error("an interval takes at least 2 deals")
    bot, _, opponent = arguments.bots.partition(",")
    chosen = [(arguments.game, arguments.seats, bot, opponent, arguments.deals, arguments.rollouts)]

    print(
        "| game | seats | bot | against | deals | share | by rollouts | score gap | ms a choice |"
    )
    print("|---" * 9 + "|")
    for row in chosen if arguments.game else TABLE:
        try:
            strength = measure(*row, arguments.seed)
        except ValueError as error:
            parser.error(str(error))
        share, gap = strength.share.text(".1%"), strength.score_gap.text("+.2f")
        sharper = strength.share_by_rollouts.text(".1%") if strength.share_by_rollouts else ""
        cells = [*row[:-1], share, sharper, gap, f"{1000 * strength.seconds_per_choice:.2f}"]
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
    for game_id in () if arguments.game else GAME_IDS:
        share = first_seats_share(game_id, 5000, arguments.seed).text(".1%")
        print(f"\nBetween two greedy bots in {game_id}, seat 0's share is {share}.")


if __name__ == "__main__":
    main()
