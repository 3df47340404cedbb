"""Dealing the cards that a seat has not seen."""

from cardhall.engine.sampling.sampler import Sampler

__all__ = ["Sampler"]
