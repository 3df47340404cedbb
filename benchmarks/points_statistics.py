"""Checks the statistics of games played for points. docs/statistics.md has the figures.

python -m benchmarks.points_statistics
"""

from dataclasses import dataclass

import numpy as np

from benchmarks.tournament_statistics import fit
from cardhall import v1
from cardhall.tournaments.reports.standings import with_results
from cardhall.tournaments.state.tables import round_robin
from cardhall.tournaments.statistics.meetings import LadderTotals, Meetings
from cardhall.tournaments.statistics.scoring import LUCK_UNITS, Played, Scoring
from cardhall.tournaments.statistics.sprt import new_sprt
from cardhall.tournaments.statistics.tally import Tally

SMALL_POTS = {1: 0.5, 2: 0.5}
RARE_ALL_INS = {2: 0.8, 20: 0.17, 200: 0.03}


@dataclass(frozen=True)
class Poker:
    """Each seat stakes the same, and one takes the pot. In most hands the cards decide which."""

    edges: tuple[float, ...]  # What each bot adds to its chance to take a pot. They average 0.
    stakes: dict[int, float]  # The chance of each.
    seats: int = 2
    duplicate: bool = False
    cards_decide: float = 0.6

    @property
    def scoring(self):
        return Scoring(True, -max(self.stakes), max(self.stakes) * (self.seats - 1))

    @property
    def truth(self):
        return self.seats * sum(it * p for it, p in self.stakes.items()) * np.array(self.edges)

    def tables(self):
        return round_robin(len(self.edges), self.seats)

    def deals(self, rng, table, count):
        seats, edges = self.seats, np.array(self.edges)[list(table)]
        by_skill = 1 / seats + (edges - edges.mean()) / (1 - self.cards_decide)
        stakes = rng.choice(list(self.stakes), count, p=list(self.stakes.values()))[:, None, None]
        turns = np.arange(seats if self.duplicate else 1)
        best_cards = (rng.integers(seats, size=(count, 1)) + turns) % seats
        skilled = rng.choice(seats, best_cards.shape, p=by_skill)
        winners = np.where(rng.random(best_cards.shape) < self.cards_decide, best_cards, skilled)
        chips, luck = (
            stakes * (seats * np.eye(seats, dtype=int)[it] - 1) for it in (winners, best_cards)
        )
        for deal in zip(chips.tolist(), (luck * LUCK_UNITS).tolist(), strict=True):
            yield [Played(table, *match) for match in zip(*deal, strict=True)]


@dataclass(frozen=True)
class Fireworks:
    """The table scores up to 25 together, and as in Hanabi its worst player sets the pace."""

    skills: tuple[float, ...]
    seats: int = 2

    @property
    def scoring(self):
        return Scoring(True, 0, 25, together=True, alone=self.seats == 1)

    @property
    def truth(self):
        """The ratings that the tables' expected scores would give, with no end of deals."""
        tally = Tally(self.scoring)
        for table in self.tables():
            tally.add([Played(table, [25 * self._pace(table)] * self.seats)] * 10_000)
        return fit(tally, len(self.skills)).rating

    def tables(self):
        return round_robin(len(self.skills), self.seats, range(len(self.skills)))

    def deals(self, rng, table, count):
        pace = self._pace(table)
        cards = rng.choice([-1, 1], count) * min(pace, 1 - pace) / 2
        lucks = np.round(25 * cards * LUCK_UNITS).tolist()
        for score, luck in zip(rng.binomial(25, pace + cards).tolist(), lucks, strict=True):
            yield [Played(table, [score] * self.seats, [luck] * self.seats)]

    def _pace(self, table):
        return min(self.skills[it] for it in table)


def standings(field, rng, deals, as_ladder):
    count, scoring = len(getattr(field, "edges", None) or field.skills), field.scoring
    tally, meetings = Tally(scoring), Meetings(scoring)
    for table in field.tables():
        for deal in field.deals(rng, table, deals):
            meetings.add_match(deal[0]) if as_ladder else tally.add(deal)
    entrants = range(count)
    versions = [(entrant, "", 1) for entrant in entrants]
    ladder = LadderTotals(field.seats, versions, list(entrants), meetings.rows, 0, scoring)
    listed = [v1.Standing(entrant=entrant) for entrant in entrants]
    tournament = v1.Tournament(settings={"measure_luck": True}, standings=listed)
    return with_results(tournament, ladder if as_ladder else tally.totals()).standings


def coverage(field, deals, as_ladder, trials):
    """The share of intervals that hold the true rating: the plain ones, and the adjusted."""
    rng, truth = np.random.default_rng(1), field.truth
    truth = truth - truth[0] * as_ladder
    hits = [
        [each.low <= truth[it.entrant] <= each.high for each in (it, it.adjusted)]
        for _ in range(trials)
        for it in standings(field, rng, deals, as_ladder)
        if it.entrant or not as_ladder
    ]
    return tuple(np.mean(hits, axis=0))


def sprt_errors(field, adjusted, trials):
    """With no lead as H0 and the field's as H1: each rate of error, and the mean deals."""
    rng, errors, taken = np.random.default_rng(1), [0, 0], 0
    lead, scoring = field.truth[0] - field.truth[1], field.scoring
    terms = v1.TournamentSettings.Sprt(lead1=lead, alpha=0.05, beta=0.05, adjusted=adjusted)
    level = Poker((0, 0), field.stakes, duplicate=field.duplicate)
    for is_h1, playing in enumerate([level, field]):
        for _ in range(trials):
            test, tally = new_sprt(terms, 1 + field.duplicate, scoring), Tally(scoring)
            while not test.verdict:
                for deal in playing.deals(rng, (0, 1), 50):
                    credit, luck = tally.add(deal)
                    test.add(credit[0], luck[0] * scoring.luck_in_wins(2))
                    if test.verdict:
                        break
            errors[is_h1] += is_h1 != (test.verdict == v1.SprtProgress.VERDICT_H1)
            taken += sum(test.counts)
    return errors[0] / trials, errors[1] / trials, taken / (2 * trials)


_TWO, _FOUR, _SKILLS = (0.05, -0.05), (0.04, 0.02, -0.02, -0.04), (0.7, 0.6, 0.04)
FIELDS = {
    "2 bots, small pots, 100 single deals": (Poker(_TWO, SMALL_POTS), 100, False),
    "2 bots, small pots, 100 duplicate deals": (Poker(_TWO, SMALL_POTS, 2, True), 100, False),
    "2 bots, rare all-ins, 100 single deals": (Poker(_TWO, RARE_ALL_INS), 100, False),
    "2 bots, rare all-ins, 1,000 single deals": (Poker(_TWO, RARE_ALL_INS), 1000, False),
    "4 bots, small pots, tables of 3, 50 single deals": (Poker(_FOUR, SMALL_POTS, 3), 50, False),
    "The same, as a ladder": (Poker(_FOUR, SMALL_POTS, 3), 50, True),
    "3 bots, co-operative, tables of 2, 100 deals": (Fireworks(_SKILLS), 100, False),
    "3 bots, co-operative, tables of 3, 100 deals": (Fireworks(_SKILLS, 3), 100, False),
    "3 bots, co-operative ladder, tables of 3, 100 deals": (Fireworks(_SKILLS, 3), 100, True),
    "3 bots, solo, 100 deals": (Fireworks(_SKILLS, 1), 100, False),
}


def main():
    for name, terms in FIELDS.items():
        print("| {} | {:.1%} | {:.1%} |".format(name, *coverage(*terms, trials=1000)), flush=True)
    for name, duplicate, adjusted in [
        ("single", False, False),
        ("duplicate", True, False),
        ("single, adjusted", False, True),
    ]:
        found = sprt_errors(Poker(_TWO, SMALL_POTS, 2, duplicate), adjusted, trials=500)
        print("| {} | {:.1%} | {:.1%} | {:.0f} |".format(name, *found), flush=True)


if __name__ == "__main__":
    main()
