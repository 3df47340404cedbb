"""Seeds as callers give them."""

from secrets import token_bytes
from typing import SupportsIndex, TypeAlias

from cardhall.engine.chance.secret import SEED_BYTES, bytes_of_seed

Seed: TypeAlias = str | bytes | SupportsIndex


def seed_bytes(seed: Seed | None) -> bytes:
    """None gives a random seed."""
    return token_bytes(SEED_BYTES) if seed is None else bytes_of_seed(seed)
