"""The sets-and-runs game in words."""

from cardhall.engine.events import Event
from cardhall.engine.games.five_crowns_melds import model
from cardhall.engine.text import Style, counted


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
