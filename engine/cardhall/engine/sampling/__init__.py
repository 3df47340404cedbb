"""Dealing the cards that a seat has not seen."""

from cardhall.engine.errors import NoDealFound
from cardhall.engine.sampling.sampler import Sampler

__all__ = ["NoDealFound", "Sampler"]
