"""The inner loop of sampling: from a dealer's cards to a whole state."""

from random import Random
from typing import Final

from mypy_extensions import mypyc_attr

from cardhall.engine.chance import SEED_BYTES, Chance
from cardhall.engine.state import State
from cardhall.engine.tracking import Dealer

_SEED_BITS: Final = 8 * SEED_BYTES


class Deal:
    """All that is random about a sampled state, which is cheaper to keep than the state."""

    def __init__(self, codes: list[int], seed: int) -> None:
        self.codes = codes
        self._seed = seed

    @property
    def seed(self) -> bytes:
        return self._seed.to_bytes(SEED_BYTES, "little")


@mypyc_attr(serializable=True)
class Deals:
    """Draws deals that agree with what a seat has seen, and makes states of them."""

    def __init__(self, table: State, dealer: Dealer) -> None:
        self._table = table
        self._dealer = dealer
        self._preview = table.clone()

    def draw(self, random: Random) -> Deal:
        return Deal(self._dealer.deal(random), random.getrandbits(_SEED_BITS))

    def state_of(self, deal: Deal, chance: Chance) -> State:
        state = self._table.clone()
        state.lay_out(self._dealer.by_place(deal.codes))
        state.reseed(chance)
        return state

    def preview(self, deal: Deal) -> State:
        """The deal's cards with no chance to come, to be read before the next call."""
        self._preview.lay_out(self._dealer.by_place(deal.codes))
        return self._preview
