"""A ladder with the real state, dealer and ratings, whose matches are drawn instead of played."""

from dataclasses import dataclass
from itertools import count
from random import Random
from types import SimpleNamespace

from cardhall import v1
from cardhall.match.milliseconds import SECOND, millis
from cardhall.service.tournament_host import Limits
from cardhall.tournaments.reports.ladder import history_rows
from cardhall.tournaments.reports.standings import with_entrants, with_results
from cardhall.tournaments.runtime.ladder_dealer import LadderDealer
from cardhall.tournaments.state import entries
from cardhall.tournaments.state.ladder import LadderState
from cardhall.tournaments.state.settings import resolve_settings
from cardhall.workers.slices import at_once
from tests.support.clock import START
from tests.tournaments.organizer import BUILT_IN, GAME


@dataclass
class Bot:
    elo: float = 0
    capacity: int = 1
    seconds: float = 1  # What it would like to spend on a match.
    throws_to: str = ""
    forced_moves = False


class SimulatedLadder:
    """It has the default settings, and is its own host."""

    def __init__(self, seed=1, **bots):
        settings = resolve_settings(v1.TournamentSettings(game_id=GAME, ladder={}), Limits())
        stored = settings.SerializeToString().hex()
        self.state = LadderState(
            "t", entries.Created(START, stored, 1, f"{seed:02x}", True, "", "")
        )
        self.bots, self.time = {"greedy": Bot()} | bots, START
        self.names, self.present = list(self.bots), {}
        self._random, self._ids, self._results = Random(seed), count(), []
        self._dealer = LadderDealer(self, self)
        self.apply(entries.Registered(name, name * (name in BUILT_IN)) for name in self.names)
        self.apply([entries.StatusChanged(START, v1.TOURNAMENT_STATUS_RUNNING)])
        for name in set(self.names) - set(BUILT_IN):
            self.enter(name)

    def now(self):
        return self.time

    def take_creations(self, creator, wanted):
        return wanted

    def new_match(self, draft):
        return SimpleNamespace(match_id=str(next(self._ids)))

    def apply(self, log):
        at_once(self.state.apply(log))

    def enter(self, name, version=""):
        entrant = self.names.index(name)
        self.apply(self.state.version_change(entrant, version, self.time, Limits()))
        self.present[entrant] = self.bots[name]

    def leave(self, name):
        del self.present[self.names.index(name)]

    def run(self, seconds):
        state = self.state
        for _ in range(seconds):
            self.time += SECOND
            self.apply([it for it in self._results if it.time <= self.time])
            self._results = [it for it in self._results if it.time > self.time]
            if self.time % (60 * SECOND) < SECOND:
                played = [number for number, it in enumerate(state.versions) if it.has_new_results]
                self.apply(
                    [entries.RatingsRecorded(self.time, history_rows(state.totals(), played))]
                )
            for dealt in at_once(self._dealer.deal(state.settings.concurrency))[0]:
                self.apply([dealt])
                self._results.append(self._result(state.by_match_id[dealt.match_id]))

    def record(self, versions, ranks):
        """A match that the dealer had no say in."""
        none, number = [0, 0], self.state.dealt_count
        dealt = entries.LadderDealt(self.time, str(next(self._ids)), versions)
        self.apply([dealt, entries.Ended(number, ranks, none, none, none)])

    def standings(self):
        """By name, best first."""
        shown = with_results(with_entrants(self.state, set()), self.state.totals())
        return {it.name: it for it in shown.standings}

    def _result(self, match):
        names = [self.names[entrant] for entrant in match.entrants]
        one, other = map(self.bots.get, names)
        first_wins = self._random.random() < 1 / (1 + 10 ** ((other.elo - one.elo) / 400))
        first_wins = (first_wins or other.throws_to == names[0]) and one.throws_to != names[1]
        timing = self.state.settings.timing
        wanted = max(one.seconds, other.seconds) * SECOND
        # With free time for each move, a slow bot takes all that it wants.
        span = wanted if millis(timing.move_limit) else min(wanted, millis(timing.time_bank))
        ranks, none = [1, 2] if first_wins else [2, 1], [0, 0]
        return entries.Ended(match.number, ranks, none, none, none, time=match.time + span)
