"""Checks the luck adjustment by simulation. docs/statistics.md has the figures.

python -m benchmarks.luck [savings] [sprt] [kuhn] [cost]
"""

import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from math import log10
from typing import Any, Final, NamedTuple

import numpy as np

from benchmarks import kuhn_equilibrium
from benchmarks.commands import CARDHALL, cpu_seconds_of
from benchmarks.load import EXAMPLE_GAMES
from cardhall import v1
from cardhall.bots.direct import DirectBot, DirectGreedy, DirectRandom
from cardhall.bots.luck import LuckMeter
from cardhall.engine import GAME_IDS, Chance, Game, State, get_game, load_games
from cardhall.engine.chance.secret import seed_from_text
from cardhall.engine.options import Options
from cardhall.tournaments.statistics.adjusted import fit_adjusted
from cardhall.tournaments.statistics.ratings import Deals, fit
from cardhall.tournaments.statistics.scoring import LUCK_UNITS, Scoring
from cardhall.tournaments.statistics.sprt import new_sprt
from cardhall.tournaments.statistics.tally import Totals

POOL_DEALS: Final = 10_000

Choose = Callable[[State, Chance], int]


def bots_of(game: Game, options: Options) -> dict[str, Choose]:
    """They choose from the state, which is many times quicker than from a Turn."""
    assert game.heuristic is not None
    greedy: DirectBot = DirectGreedy(game.heuristic, options)
    random = DirectRandom()

    def careless(state: State, chance: Chance) -> int:
        slips = chance.stream(f"bot slip {state.move_number}").below(10) == 0
        return (random if slips else greedy).choose(state, chance)

    return {
        "greedy": greedy.choose,
        "careless": careless,
        "random": random.choose,
        "first": lambda state, chance: 0,
    }


@dataclass(frozen=True)
class Pool:
    """Single deals, to draw tournaments from. Each array is by deal and then by bot."""

    ranks: Any
    luck: Any
    seats: Any

    @property
    def wins(self) -> Any:
        above = np.sign(self.ranks[:, None, :] - self.ranks[:, :, None])
        return (above.sum(2) + self.ranks.shape[1] - 1) / 2

    def centred_luck(self) -> Any:
        """In a finite pool luck averages nearly 0, and what is left would look like a bias."""
        return self.luck - self.luck.mean(0)

    def deals(self, chosen: Any, wins: Any, luck: Any) -> Deals:
        count, bots = len(chosen), self.ranks.shape[1]
        columns = np.tile(np.arange(bots), (count, 1)), 2 * wins[chosen], luck[chosen] * LUCK_UNITS
        rows: Any = np.hstack([*columns, np.ones((count, 2))])
        return Deals(Totals(bots, rows, []), bots)


@cache
def played_pool(game_id: str, names: Sequence[str], deals: int) -> Pool:
    game, seats = get_game(game_id), len(names)
    options = game.resolve_options({})
    bots, rows = [bots_of(game, options)[name] for name in names], []
    for deal in range(deals):
        chance = Chance(seed_from_text(f"luck {game_id} {names} {deal}"))
        state, meter = game.start(seats, options, chance), LuckMeter(game, options, chance)
        rounds = -1
        while legal := state.legal_moves():
            if len(state.score_sheet) > rounds:
                rounds += 1
                meter.see(state)
            bot = bots[(state.turn - deal) % seats]
            state.apply(legal[bot(state, chance) if len(legal) > 1 else 0])
        seat_of = [(bot + deal) % seats for bot in range(seats)]
        rows.append(
            [
                [by_seat[seat] for seat in seat_of]
                for by_seat in (state.result.ranks, meter.luck, range(seats))
            ]
        )
    return Pool(*np.array(rows, float).transpose(1, 0, 2))


class Findings(NamedTuple):
    saved: float  # The share of matches, for an interval of the same width.
    covered: float
    bias: float  # In Elo, of the first bot's adjusted rating less its plain one.
    bias_margin: float


def tournaments_from(pool: Pool, deals: int, trials: int, seed: int = 1) -> Findings:
    """The plain rating of the whole pool is the truth."""
    rng, wins, luck = np.random.default_rng(seed), pool.wins, pool.centred_luck()
    whole = pool.deals(np.arange(len(wins)), wins, luck)
    truth = fit(whole)
    saved = 1 - fit_adjusted(whole, truth).covariance.trace() / truth.covariance.trace()
    hits, gaps = [], []
    for _ in range(trials):
        drawn = pool.deals(rng.integers(len(wins), size=deals), wins, luck)
        adjusted = fit_adjusted(drawn, plain := fit(drawn))
        intervals = enumerate(map(adjusted.interval, range(len(truth.rating))))
        hits += [low <= truth.rating[bot] <= high for bot, (low, high) in intervals]
        gaps.append(adjusted.rating[0] - plain.rating[0])
    return Findings(saved, float(np.mean(hits)), *mean_and_margin(gaps))


def sprt_errors(pool: Pool, gap: float, trials: int, adjusted: bool) -> tuple[float, float, float]:
    """With the pool's true lead as H0 and then as H1: each rate of error, and the mean deals."""
    rng, points, luck = np.random.default_rng(1), 2 * pool.wins[:, 0], pool.centred_luck()[:, 0]
    lead = 400 * log10(points.mean() / (2 - points.mean()))
    deals = list(zip(points.astype(int).tolist(), luck.tolist(), strict=True))
    errors, taken = [0, 0], 0
    for truth, right in enumerate([v1.SprtProgress.VERDICT_H0, v1.SprtProgress.VERDICT_H1]):
        elo0 = lead - truth * gap
        terms = v1.TournamentSettings.Sprt(
            elo0=elo0, elo1=elo0 + gap, alpha=0.05, beta=0.05, adjusted=adjusted
        )
        for _ in range(trials):
            test = new_sprt(terms, 1, Scoring())
            while not test.verdict:
                for index in rng.integers(len(deals), size=100).tolist():
                    test.add(*deals[index])
                    if test.verdict:
                        break
            errors[truth] += test.verdict != right
            taken += sum(test.counts)
    return errors[0] / trials, errors[1] / trials, taken / (2 * trials)


def mean_and_margin(values: Any) -> tuple[float, float]:
    return float(np.mean(values)), float(1.96 * np.std(values, ddof=1) / len(values) ** 0.5)


def report_savings() -> None:
    fields = [
        (("greedy", "careless"), POOL_DEALS),
        (("random", "first"), POOL_DEALS // 4),
        (("greedy", "careless", "careless", "careless"), POOL_DEALS // 4),
    ]
    for names, deals in fields:
        for game_id in GAME_IDS:
            pool = played_pool(game_id, names, deals)
            found = tournaments_from(pool, deals=200, trials=1500)
            lucks = pool.luck[:, 0], pool.luck[pool.seats == 0]
            cells = [game_id, ", ".join(names), f"{found.saved:.0%}", f"{found.covered:.1%}"]
            cells += ["{:+.1%} ± {:.1%}".format(*mean_and_margin(each)) for each in lucks]
            cells.append(f"{found.bias:+.1f} ± {found.bias_margin:.1f}")
            print(f"| {' | '.join(cells)} |", flush=True)


def report_sprt() -> None:
    for game_id in GAME_IDS:
        pool = played_pool(game_id, ("greedy", "careless"), POOL_DEALS)
        false_h1, false_h0, deals = sprt_errors(pool, 40, 1500, adjusted=True)
        plain_deals = sprt_errors(pool, 40, 150, adjusted=False)[2]
        cells = f"{false_h1:.1%} | {false_h0:.1%} | {deals:.0f} | {plain_deals:.0f}"
        print(f"| {game_id} | {cells} |", flush=True)


def report_kuhn() -> None:
    game = get_game(load_games(EXAMPLE_GAMES / "kuhn_poker.py")[0])
    chips, luck = np.array(
        kuhn_equilibrium.first_seats_chips(kuhn_equilibrium.with_value(game), 60_000)
    ).T
    for name, values in ("plain", chips), ("adjusted", chips - luck):
        print("| {} | {:+.4f} ± {:.4f} |".format(name, *mean_and_margin(values)), flush=True)


def report_cost(deals: int = 600) -> None:
    """The CPU of a tournament with luck over that of one without, start-up aside."""

    def seconds(game_id: str, count: int, flag: str) -> float:
        flags = f"--game={game_id}", f"--deals={count}", "--no-duplicate", "--seed=bench", flag
        bots = "--bots=greedy,tournament_statistics:careless"
        with tempfile.TemporaryDirectory() as folder:
            return cpu_seconds_of(CARDHALL, "tournament", bots, *flags, f"--folder={folder}")

    start = seconds("joker-poker", 10, "--no-luck")  # Enough deals to start every worker.
    for game_id in GAME_IDS:
        with_luck, without = (seconds(game_id, deals, it) - start for it in ("--luck", "--no-luck"))
        print(f"| {game_id} | {with_luck / without:.2f} |", flush=True)


if __name__ == "__main__":
    reports = {
        "savings": report_savings,
        "sprt": report_sprt,
        "kuhn": report_kuhn,
        "cost": report_cost,
    }
    for name in sys.argv[1:] or reports:
        print(name)
        reports[name]()
