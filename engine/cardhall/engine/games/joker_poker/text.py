"""Joker Poker in words."""

from cardhall.engine.events import Event
from cardhall.engine.games.joker_poker import model
from cardhall.engine.style import Style, counted

RULES = """\
Be the first to empty your hand. The other seats rank by how few cards they have left.
Each round one seat rolls a die, and every seat makes one move, starting with the roller. The roll
says which cards may be played: 1 hearts, 2 diamonds, 3 clubs, 4 spades, 5 any red card and 6 any
black card. If you can, you must play one allowed card, or one run of allowed cards with consecutive
ranks. The ace is low. A joker is allowed only on the roll of its colour, 5 or 6, alone or as any
rank in a run. If you cannot play, you draw one card. Then the die passes to the left."""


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
