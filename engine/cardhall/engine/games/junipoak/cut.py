"""The cut that opens a game of Junipoak."""

from collections.abc import Callable

from cardhall.engine.chance.secret import Chance
from cardhall.engine.events import Event
from cardhall.engine.games.junipoak.cards import NOTATION, NUMBER_CARDS
from cardhall.engine.games.junipoak.model import CardCut, CutDecided


def cut_for_titles(seat_count: int, chance: Chance, events: list[Event] | None) -> CutDecided:
    """The lowest card deals and the highest of the others keeps score. Tied seats cut again."""
    cuts_made = 0

    def cut(seats: list[int]) -> dict[int, int]:
        nonlocal cuts_made
        cuts_made += 1
        deck = chance.shuffled(NUMBER_CARDS, f"cut {cuts_made}")
        cards = {seat: deck.pop() for seat in seats}
        if events is not None:
            events.extend([CardCut(seat, NOTATION.cards[code]) for seat, code in cards.items()])
        return cards

    def winner(cards: dict[int, int], best_of: Callable[[list[int]], int]) -> int:
        best = best_of(list(cards.values()))
        tied = [seat for seat, code in cards.items() if code == best]
        return tied[0] if len(tied) == 1 else winner(cut(tied), best_of)

    first_cut = cut(list(range(seat_count)))
    dealer = winner(first_cut, min)
    del first_cut[dealer]
    decided = CutDecided(dealer, scorekeeper=winner(first_cut, max))
    if events is not None:
        events.append(decided)
    return decided
