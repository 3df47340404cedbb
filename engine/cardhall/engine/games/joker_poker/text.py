"""Joker Poker in words."""

from cardhall.engine.events import Event
from cardhall.engine.games.joker_poker import model
from cardhall.engine.text import Style, counted


def describe(event: Event, style: Style) -> str:
    assert isinstance(event, model.DieRolled)
    return f"{style.seat(event.roller)} rolls {event.roll}: {event.allowed.name.lower()}."


def table(view: model.View, style: Style) -> list[str]:
    pile = counted(view.draw_pile_size, "card")
    return [
        f"Round {view.round}, rolled {view.roll}: {view.allowed.name.lower()}, {pile} to draw",
        *(
            f"{style.seat(number)}: {counted(seat.hand_size, 'card')}"
            + (", has the die" if number == view.roller else "")
            for number, seat in enumerate(view.seats)
        ),
        f"Played: {style.top_of(view.played_pile)}",
    ]


def ending(result: model.Result, style: Style) -> str:
    if result.reason is model.EndReason.MAX_ROLLS:
        return "The last roll was played, and no hand is empty."
    return f"{style.seat(result.scores.index(0))} has no cards left."
