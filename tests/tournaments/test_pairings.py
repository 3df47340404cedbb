import random
from collections import Counter
from itertools import chain, combinations, pairwise

import pytest

from cardhall import v1
from cardhall.tournaments.scheduling import pairings
from cardhall.tournaments.state.schedule import Schedule
from cardhall.tournaments.state.settings import match_count
from cardhall.tournaments.state.tables import gauntlet, round_robin

SCHEDULE = Schedule(bytes(32))


def swiss_round(ranking, seats, earlier):
    return pairings.swiss_round(ranking, seats, list(chain.from_iterable(earlier)))


@pytest.mark.parametrize(("entrants", "seats"), [(2, 2), (7, 2), (6, 3), (6, 5)])
def test_a_round_robin_has_every_pair_meet_equally_and_is_counted_ahead(entrants, seats):
    tables = list(round_robin(entrants, seats))
    met = Counter(pair for table in tables for pair in combinations(table, 2))
    assert len(met) == entrants * (entrants - 1) // 2
    assert len(set(met.values())) == 1
    settings = v1.TournamentSettings(seat_count=seats, deals=3)
    assert match_count(settings, [""] * entrants) == 3 * len(tables)
    assert match_count(settings, ["random"] * entrants) == 3 * seats * len(tables)


def test_a_gauntlet_has_one_challenger_at_each_table():
    tables = list(gauntlet(5, 3, challengers=2))
    assert tables == [(0, 2, 3), (0, 2, 4), (0, 3, 4), (1, 2, 3), (1, 2, 4), (1, 3, 4)]
    settings = v1.TournamentSettings(seat_count=3, deals=1, gauntlet={"challengers": 2})
    assert match_count(settings, [""] * 5) == 6


def test_a_swiss_seats_neighbours_together_unless_they_have_met():
    assert swiss_round([3, 1, 0, 2, 4], 2, []) == [(1, 3), (0, 2)]
    assert swiss_round([0, 1, 2, 3], 2, [(0, 1), (2, 3)]) == [(0, 2), (1, 3)]
    # From the top, 0 and 2 would leave 1 and 3 to meet again.
    earlier = [(0, 1), (2, 3), (1, 3), (0, 4), (2, 5), (4, 5)]
    assert not set(swiss_round(range(6), 2, earlier)) & set(earlier)


@pytest.mark.parametrize(("entrants", "seats", "rounds"), [(61, 2, 9), (9, 2, 4), (31, 4, 3)])
def test_a_swiss_repeats_no_meeting_and_spreads_its_byes(entrants, seats, rounds):
    rng, earlier = random.Random(1), []
    for _ in range(rounds):
        ranking = sorted(range(entrants), key=lambda it: it + 3 * rng.random())
        tables = swiss_round(ranking, seats, earlier)
        assert len({it for table in tables for it in table}) == entrants - entrants % seats
        earlier += tables
    assert max(Counter(p for table in earlier for p in combinations(table, 2)).values()) == 1
    played = Counter(entrant for table in earlier for entrant in table)
    assert {rounds - played[entrant] for entrant in range(entrants)} == {0, 1}


@pytest.mark.parametrize("seats", [2, 3, 5])
def test_everybody_has_each_seat_and_follows_each_other_as_often_as_it_leads(seats):
    table = tuple(range(10, 10 + seats))
    seatings = [SCHEDULE.seating(0, table, slot) for slot in range(2 * seats)]
    for lap in (seatings[:seats], seatings[seats:]):
        assert all(sorted(seat) == list(table) for seat in zip(*lap, strict=True))
    follows = Counter(pair for it in seatings for pair in pairwise((*it, it[0])))
    assert all(follows[one, other] == follows[other, one] for one, other in follows)


def test_matches_of_one_deal_are_seldom_dealt_one_after_the_other():
    order = list(chain.from_iterable(SCHEDULE.playing_order(0, 500, 2)))
    assert sorted(order) == list(range(1000))
    assert sum(one // 2 == other // 2 for one, other in pairwise(order)) < 50


def test_every_deal_and_attempt_has_its_own_seed():
    seeds = {SCHEDULE.deal_seed(a, b, c) for a in range(12) for b in range(12) for c in range(2)}
    assert len(seeds | {SCHEDULE.seed, Schedule(b"x" * 32).deal_seed(0, 0, 0)}) == 290
