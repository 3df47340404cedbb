"""Prints a digest of seeded play in every set-up. CI compares the two builds' output."""

from hashlib import sha256
from itertools import islice

from cardhall.engine.protobuf import codec_for
from cardhall.engine.simulation import simulate
from cardhall.rl.spaces import spaces_for
from tests.engine.setups import SETUPS

LONGEST = 3000  # Moves. A few set-ups go on for much longer.


def digest_of(setup):
    digest, events, codec = sha256(), [], codec_for(setup.game)
    for state, move in islice(setup.positions(events), LONGEST):
        view = state.view(state.turn)
        digest.update(repr((state.legal_moves(), move, view, events)).encode())
        digest.update(b"".join([codec.table_bytes(view), *map(codec.event_bytes, events)]))
        digest.update(spaces_for(setup.game).observe(view, state.turn, ()).tobytes())
        events.clear()
    digest.update(repr((state.piles(), state.is_over and state.result)).encode())
    return digest.hexdigest()


if __name__ == "__main__":
    for setup in SETUPS:
        tally = simulate(setup.game, setup.seats, setup.options, b"both builds", range(3))
        print(setup, digest_of(setup), tally)
