"""Every place that a card can be. They are compiled, so that rules reach them with no look-up."""

from typing import Final

from cardhall.engine.cards import Place, Zone

MOST_SEATS: Final = 16

DECK: Final = Place(Zone.DECK)
DRAW_PILE: Final = Place(Zone.DRAW_PILE)
DISCARD_PILE: Final = Place(Zone.DISCARD_PILE)
HAND_OF: Final = [Place(Zone.HAND, seat) for seat in range(MOST_SEATS)]
PILE_OF: Final = [Place(Zone.DRAW_PILE, seat) for seat in range(MOST_SEATS)]
SHOWN_BY: Final = [Place(Zone.SHOWN, seat) for seat in range(MOST_SEATS)]
