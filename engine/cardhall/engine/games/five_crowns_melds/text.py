"""The sets-and-runs game in words."""

from cardhall.engine.events import Event
from cardhall.engine.games.five_crowns_melds import model
from cardhall.engine.style import Style, counted

RULES = """\
Score the most points over all the rounds.
The cards have five suits and the ranks 3 to 10, one of each. On your turn you may draw one card and
lay any number of melds, in any order, and then you end the turn. While the draw pile has cards, you
must draw or meld first. A meld is a set of 3 to 5 cards of one rank, or a run of 3 or more
consecutive cards of one suit. It scores its cards at once: an ace 15, a king, queen or jack 10, and
any other its rank. Nobody discards, takes a laid card or adds to a laid meld.
A round ends when a hand is empty, or when every seat in a row has ended a turn without drawing or
melding. Cards left in a hand score nothing."""


def describe(event: Event, style: Style) -> str:
    if isinstance(event, model.MeldScored):
        return f"{style.seat(event.seat)} scores {event.points} for the {event.shape.name.lower()}."
    assert isinstance(event, model.RoundScored)
    why = "Nobody drew or melded"
    if event.went_out is not None:
        why = f"{style.seat(event.went_out)} went out"
    pairs = zip(event.scores, event.totals, strict=True)
    figures = (f"{score} (total {total})" for score, total in pairs)
    return f"{why}, so round {event.round} ends: {style.by_seat(figures)}."


def table(view: model.View, style: Style) -> list[str]:
    return [
        f"Round {view.round}, {counted(view.draw_pile_size, 'card')} to draw",
        *(
            f"{style.seat(number)}: hand {seat.hand_size}, total {seat.total}"
            for number, seat in enumerate(view.seats)
        ),
        f"Melded: {style.top_of(view.discard_pile)}",
    ]


def ending(result: model.Result, style: Style) -> str:
    return "The last round was played."
