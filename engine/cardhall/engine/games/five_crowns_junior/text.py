"""The treasure-chip game in words."""

from cardhall.engine.events import Event
from cardhall.engine.games.five_crowns_junior import model
from cardhall.engine.text import Style, counted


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
