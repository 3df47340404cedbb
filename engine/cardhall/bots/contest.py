"""Greedy's choice against a few rival moves, deal by deal, until the rivals have dropped out."""

from math import inf, sqrt
from typing import Any, Final

from cardhall.bots.playouts import RunningMean

_FEWEST_DEALS: Final = 6
_PLAYOUTS_FOR_EACH_FIRST_DEAL: Final = 40


class Rival:
    def __init__(self, index: int, looks_worse: bool) -> None:
        self.index = index
        self.looks_worse = looks_worse  # To greedy, than its own choice.
        self.gain = RunningMean()  # Over greedy's choice, in each deal.


class Contest:
    """The larger its budget of playouts, the more evidence it wants before it drops a rival."""

    def __init__(self, favourite: int, rivals: list[Rival], budget: float) -> None:
        self._favourite = favourite
        self._rivals = rivals
        self._left = budget
        self._deals = 0
        share = 0 if budget == inf else int(budget / _PLAYOUTS_FOR_EACH_FIRST_DEAL)
        self._first_deals = max(_FEWEST_DEALS, share)
        self._errors = sqrt(self._first_deals / _FEWEST_DEALS)  # Behind, for a rival to drop out.

    def is_open(self) -> bool:
        return 0 < len(self._rivals) < self._left

    def play_deal(self, playouts: Any) -> None:
        """Every move meets the same cards and rolls, so most of the luck cancels."""
        deal = playouts.deal()
        par: float = playouts.lead_after(deal, self._favourite)
        for rival in self._rivals:
            lead: float = playouts.lead_after(deal, rival.index)
            rival.gain.add(lead - par)
        self._deals += 1
        self._left -= 1 + len(self._rivals)
        if self._deals >= self._first_deals:
            self._rivals = [it for it in self._rivals if it.gain.bound(self._errors) > 0]

    def winner(self) -> int:
        """A rival that looks worse needs a margin, which shrinks as the budget grows."""
        best, widest = self._favourite, 0.0
        for rival in self._rivals if self._deals >= _FEWEST_DEALS else []:
            margin = rival.gain.bound(-1 / self._errors if rival.looks_worse else 0.0)
            if margin > widest:
                best, widest = rival.index, margin
        return best
