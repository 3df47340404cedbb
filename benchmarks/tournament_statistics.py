"""Checks the tournament statistics by simulation. docs/statistics.md has the figures.

python benchmarks/tournament_statistics.py [coverage] [sprt] [duplicate]
"""

import sys
from dataclasses import dataclass
from hashlib import sha256
from math import log

import numpy as np
from scipy.special import log_ndtr

from cardhall import v1
from cardhall.bots import greedy, play_game, random
from cardhall.engine import GAME_IDS, get_game
from cardhall.tournaments.scheduling import pairings
from cardhall.tournaments.state.tables import round_robin
from cardhall.tournaments.statistics import ratings
from cardhall.tournaments.statistics.scoring import Played, Scoring
from cardhall.tournaments.statistics.sprt import Sprt
from cardhall.tournaments.statistics.tally import Tally

ELO = 400 / log(10)


@dataclass(frozen=True)
class Field:
    """Bots whose true ratings are known, in a game of which `luck` comes with the seat's cards."""

    elo: tuple[float, ...]
    deals: int
    seats: int = 2
    duplicate: bool = True
    luck: float = 0.7
    swiss_rounds: int = 0

    def ranks(self, rng, table, deals):
        """By deal, match and entrant. Gumbel noise makes each match exactly Plackett–Luce."""
        matches = self.seats if self.duplicate else 1
        cards = rng.standard_normal((deals, self.seats))
        held = np.stack([np.roll(cards, turn, axis=1) for turn in range(matches)], axis=1)
        normal = self.luck**0.5 * held + (1 - self.luck) ** 0.5 * rng.standard_normal(held.shape)
        merit = np.array(self.elo)[list(table)] / ELO - np.log(-log_ndtr(normal))
        return (-merit).argsort().argsort()

    def play(self, rng):
        tally, count, played = Tally(Scoring()), len(self.elo), []
        for _ in range(self.swiss_rounds or 1):
            tables = list(round_robin(count, self.seats))
            if self.swiss_rounds:
                shares = tally.shares()
                ranking = sorted(rng.permutation(count).tolist(), key=lambda e: -shares.get(e, 0.5))
                tables = pairings.swiss_round(ranking, self.seats, played)
            played += [entrant for table in tables for entrant in table]
            for table in tables:
                for deal in self.ranks(rng, table, self.deals).tolist():
                    tally.add([by_rank(ranks, table) for ranks in deal])
        return tally


def by_rank(ranks, entrants=(0, 1), luck=()):
    return Played(entrants, [-rank for rank in ranks], luck)


def fit(tally, entrant_count):
    return ratings.fit(ratings.Deals(tally.totals(), entrant_count))


def spread(count, width):
    return tuple(np.linspace(width / 2, -width / 2, count))


FIELDS = {
    "2 equal bots, 200 duplicate deals": Field((0, 0), 200),
    "2 bots 100 apart, 200 single deals": Field(spread(2, 100), 200, duplicate=False),
    "2 bots 100 apart, 30 duplicate deals": Field(spread(2, 100), 30),
    "2 bots 400 apart, 100 duplicate deals": Field(spread(2, 400), 100),
    "4 bots over 300, 50 duplicate deals": Field(spread(4, 300), 50),
    "5 bots over 300, tables of 4, 20 duplicate deals": Field(spread(5, 300), 20, seats=4),
    "20 bots over 400, 2 single deals": Field(spread(20, 400), 2, duplicate=False),
    "15 bots over 400, Swiss, 5 rounds of 20 single deals": Field(
        spread(15, 400), 20, duplicate=False, swiss_rounds=5
    ),
}


def coverage(tallies, truth):
    """The share of intervals that hold the true rating."""
    hits = []
    for tally in tallies:
        intervals = map(fit(tally, len(truth)).interval, range(len(truth)))
        hits += [low <= true <= high for (low, high), true in zip(intervals, truth, strict=True)]
    return np.mean(hits)


def field_coverage(field, trials, seed=1):
    rng = np.random.default_rng(seed)
    return coverage((field.play(rng) for _ in range(trials)), field.elo - np.mean(field.elo))


def sprt_trials(true_elo, terms, duplicate, trials, seed=1):
    """The share of tests that accept H1, and the matches that one takes on average."""
    rng = np.random.default_rng(seed)
    field, per_deal = Field((true_elo, 0), 0, duplicate=duplicate), 1 + duplicate
    accepted = deals = 0
    for _ in range(trials):
        test = Sprt(terms, per_deal, Scoring())
        while not test.verdict:
            for points in (2 * field.ranks(rng, (0, 1), 100)[:, :, 1].sum(1)).tolist():
                test.add(points)
                if test.verdict:
                    break
        accepted += test.verdict == v1.SprtProgress.VERDICT_H1
        deals += sum(test.counts)
    return accepted / trials, per_deal * deals / trials


def careless(turn):
    """Greedy, but for one move in ten: a near relation, as the next version of a bot is."""
    slips = turn.chance.stream(f"bot slip {turn.move_number}").below(10) == 0
    return random(turn) if slips else greedy(turn)


def real_scores(game_id, opponent, deals):
    """Greedy's score, by deal and by the seat that it had."""
    game = get_game(game_id)
    options, scores = game.resolve_options({}), np.zeros((deals, 2))
    for deal, seat in np.ndindex(scores.shape):
        bots = [opponent, greedy] if seat else [greedy, opponent]
        ranks = play_game(
            game, options, sha256(f"deal {deal}".encode()).digest(), bots
        ).result.ranks
        scores[deal, seat] = (1 + np.sign(ranks[1 - seat] - ranks[seat])) / 2
    return scores


def saving(scores):
    """The share of matches that duplicate play saves, for an interval of the same width."""
    return 1 - scores.mean(1).var(ddof=1) / (scores.var(0, ddof=1).mean() / 2)


def resampled_coverage(scores, deals, trials, rng):
    """Draws tournaments from real deals, so the rating over all of them is the truth."""

    def tally_of(sample):
        tally = Tally(Scoring())
        for deal in sample:
            tally.add([by_rank([score < 0.5, score > 0.5]) for score in deal])
        return tally

    lead = ELO * log(scores.mean() / (1 - scores.mean()))
    tallies = (tally_of(rng.choice(scores, deals).tolist()) for _ in range(trials))
    return coverage(tallies, (lead / 2, -lead / 2))


def report_coverage():
    for name, field in FIELDS.items():
        trials = 4000 if len(field.elo) == 2 else 8000 // len(field.elo)
        print(f"| {name} | {trials} | {field_coverage(field, trials):.1%} |", flush=True)


def report_sprt(trials=5000):
    terms = v1.TournamentSettings.Sprt(elo0=0, elo1=40, alpha=0.05, beta=0.05)
    for duplicate in (True, False):
        false_h1, under_h0 = sprt_trials(terms.elo0, terms, duplicate, trials)
        true_h1, under_h1 = sprt_trials(terms.elo1, terms, duplicate, trials, seed=2)
        cells = f"{false_h1:.1%} | {1 - true_h1:.1%} | {(under_h0 + under_h1) / 2:.0f}"
        print(f"| {'duplicate' if duplicate else 'single'} | {cells} |", flush=True)


def report_duplicate(deals=1500):
    rng = np.random.default_rng(1)
    for game_id in GAME_IDS:
        for opponent in (careless, random):
            scores = real_scores(game_id, opponent, deals)
            cells = [game_id, opponent.__name__, f"{scores.mean():.1%}"]
            if scores.mean() < 0.99:  # Beyond that, there is next to no variance to save.
                again = [saving(rng.choice(scores, deals)) for _ in range(500)]
                cells.append(f"{saving(scores):.0%} ± {1.96 * np.std(again):.0%}")
                cells.append(f"{resampled_coverage(scores, 200, 2000, rng):.1%}")
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    reports = {"coverage": report_coverage, "sprt": report_sprt, "duplicate": report_duplicate}
    for name in sys.argv[1:] or reports:
        print(name)
        reports[name]()
