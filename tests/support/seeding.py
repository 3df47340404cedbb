"""Makes the deals of a test that names no seed the same in every run."""

import random
import secrets

from cardhall.engine.chance.secret import SEED_BYTES

_stream = random.Random()
_system_bytes = secrets.token_bytes


def seed_secrets(seed):
    """Ids are shorter than seeds and stay random, so that drawing one shifts no deal."""
    _stream.seed(seed)
    secrets.token_bytes = _token_bytes


def seeded_program():
    """Python's arguments for a `cardhall` that is seeded too, differently at each start."""
    seeding = f"runpy.run_path({__file__!r})['seed_secrets']({_stream.getrandbits(64)})"
    return "-c", f"import runpy, sys; from cardhall.cli import main; {seeding}; sys.exit(main())"


def _token_bytes(count=None):
    return _stream.randbytes(count) if count == SEED_BYTES else _system_bytes(count)
