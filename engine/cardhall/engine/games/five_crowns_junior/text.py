"""The treasure-chip game in words."""

from cardhall.engine.events import Event
from cardhall.engine.games.five_crowns_junior import model
from cardhall.engine.style import Style, counted

RULES = """\
Win the most treasure chips in five rounds. Between equals, the fewest Robby chips wins.
The cards have five colours and the numbers 1 to 5, two of each. A card with a * is starred, and the
starred cards of the round's wild colour count as any colour and any number. You hold 5 cards. On
your turn, draw from the draw pile or take the top discard, and then discard one card. A match is 3
or more cards of one colour or of one number. If the five cards that you keep are a match, you may
go out in place of discarding, and every other seat then has one more turn.
At the end of a round, each seat with a match of 5 wins a treasure chip. Every other seat takes a
Robby chip for each card outside its largest match."""


def describe(event: Event, style: Style) -> str:
    if isinstance(event, model.WildTurned):
        return f"Starred {event.color.name.lower()} cards are wild."
    assert isinstance(event, model.RoundScored)
    chips = (f"takes {robby} Robby" if robby else "wins treasure" for robby in event.robby_chips)
    return f"Round {event.round} is scored: {style.by_seat(chips)}."


def table(view: model.View, style: Style) -> list[str]:
    pile = counted(view.draw_pile_size, "card")
    lines = [f"Round {view.round}, starred {view.wild.name.lower()} is wild, {pile} to draw"]
    for number, seat in enumerate(view.seats):
        notes = [f"{seat.treasure_chips} treasure", f"{seat.robby_chips} Robby"]
        if number == view.went_out:
            notes.append("went out")
        if seat.shown:
            notes.append(f"shows {style.cards(seat.shown)}")
        lines.append(f"{style.seat(number)}: {', '.join(notes)}")
    return [*lines, f"Discards, top last: {style.top_of(view.discard_pile, most=5)}"]


def ending(result: model.Result, style: Style) -> str:
    return f"All five rounds were played. Robby chips: {style.by_seat(result.robby_chips)}."
