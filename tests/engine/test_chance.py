from collections import Counter
from hashlib import shake_256
from itertools import permutations

import pytest
from scipy.stats import chisquare

from cardhall.engine import CardsMoved, Chance
from cardhall.engine.chance.quick import PlayoutChance, QuickChance
from cardhall.engine.chance.secret import Stream, seed_from_text
from cardhall.engine.places import DECK
from tests.engine.setups import Setup, every_game

SEED = bytes(range(32))


def reading(data):
    stream = Stream(b"", 1)
    stream._bytes = data
    return stream


def test_pinned_vectors():
    """Every stored log depends on these."""
    chance = Chance(SEED)
    assert chance.shuffled(list(range(10)), "deal") == [0, 1, 2, 8, 4, 6, 7, 3, 9, 5]
    assert [chance.roll(6, f"roll {number}") for number in range(1, 9)] == [6, 4, 1, 6, 3, 1, 3, 3]
    stream = chance.stream("wide")
    assert [stream.below(bound) for bound in (256, 257, 100_000)] == [8, 173, 55228]
    assert seed_from_text("abc").hex().startswith("ba7816bf8f01cfea")  # SHA-256's own vector.


def test_a_stream_is_shake_256_of_the_seed_and_label_however_far_it_is_read():
    stream = Chance(SEED).stream("label", expected_draws=0)
    assert bytes(stream.below(256) for _ in range(500)) == shake_256(SEED + b"label").digest(500)


def test_no_bound_up_to_a_byte_has_modulo_bias():
    for bound in range(1, 257):
        # The bytes that must be skipped come first.
        stream = reading(bytes(reversed(range(256))))
        counts = Counter(stream.below(bound) for _ in range(256 // bound * bound))
        assert counts == dict.fromkeys(range(bound), 256 // bound)


def test_a_two_byte_bound_has_no_modulo_bias():
    stream = reading(b"".join(number.to_bytes(2) for number in reversed(range(65536))))
    assert Counter(stream.below(1000) for _ in range(65000)) == dict.fromkeys(range(1000), 65)


@pytest.mark.parametrize("kind", [Chance, QuickChance])
def test_every_order_is_as_likely(kind):
    chance = kind(SEED)
    counts = Counter(tuple(chance.shuffled([0, 1, 2, 3], str(label))) for label in range(12_000))
    chi_squared = sum((counts[order] - 500) ** 2 / 500 for order in permutations(range(4)))
    assert chi_squared < 49.7  # The 99.9th percentile, with 23 degrees of freedom.


def test_a_seed_is_32_bytes():
    with pytest.raises(ValueError, match="a seed is 32 bytes, not 5"):
        Chance(b"short")


@every_game
def test_deals_and_rolls_do_not_depend_on_the_play(game):
    def chance_events(choice):
        events, moves = [], []
        state = Setup(game, 3).start(events)
        while legal := state.legal_moves():
            moves.append(legal[choice])
            state.apply(legal[choice], events)
        return moves, [
            event
            for event in events
            if hasattr(event, "roll") or (isinstance(event, CardsMoved) and event.source == DECK)
        ]

    (moves, dealt), (other_moves, other_dealt) = chance_events(0), chance_events(-1)
    shared = min(len(dealt), len(other_dealt))
    assert moves != other_moves
    assert shared > 6  # More than the first deal.
    assert dealt[:shared] == other_dealt[:shared]


def test_a_playouts_chance_repeats_by_label_and_is_fair_across_labels_and_seeds():
    def draws(seed):
        chance = PlayoutChance(seed)
        rolls = chance.roll(6, "roll 1"), chance.roll(6, "roll 2")
        return *rolls, *chance.shuffled([0, 1, 2], "deal")

    assert draws(5) == draws(5)
    counts = Counter(map(draws, range(5000)))
    assert len(counts) == 6 * 6 * 6
    assert chisquare(list(counts.values())).pvalue > 0.01
