"""Junipoak in words."""

from cardhall.engine.events import Event
from cardhall.engine.games.junipoak import model
from cardhall.engine.style import Style

RULES = """\
Keep your total low: the game ends when a total reaches the losing score, and the lowest total wins.
Each seat has its own face-down pile and a hand of 4. The cards are numbered 1 to 10, and there
are many 10s. The target is the count plus one. On your turn, if any of your cards add up to the
target, you must play such a set. The count then rises by one, you refill your hand to 4 from your
pile, and you move again. If you cannot play, you draw one card, or pass if you may not draw, and
your turn ends.
The first seat whose pile runs out is the holder, and should call at once. If it does not, the next
seats may bust it, which gives the holder +5 and the buster -5. Once the holder has fewer than 4
cards, nobody draws or refills. The round ends when the holder's turn comes and it cannot play.
The holder then scores the sum of its hand, and every other seat scores the sum of its own hand
less the holder's. In the Shamrock variation, the card S is any number from 1 to 10 in a play and
10 in a hand, and a dealer who turns it up gets -10 and chooses the count."""

_POINTS_FOR = {
    model.PointsReason.BUSTED: "for failing to call",
    model.PointsReason.BUSTER: "for the bust",
    model.PointsReason.SHAMROCK: "for turning up the Shamrock",
}
_MARKERS = {model.Marker.DRAW: "Draw", model.Marker.NO_DRAW: "No-Draw"}


def describe(event: Event, style: Style) -> str:
    match event:
        case model.CardCut(seat, card):
            return f"{style.seat(seat)} cuts {style.card(card)}."
        case model.CutDecided(dealer, scorekeeper):
            return f"{style.seat(dealer)} deals first and {style.seat(scorekeeper)} keeps score."
        case model.CountChanged(count):
            return f"The count is {count}."
        case model.HolderFound(seat):
            return f"{style.seat(seat)} has run out of pile and takes the marker."
        case model.MarkerTurned(marker):
            return f"The marker turns to {_MARKERS[marker]}."
        case model.Called(seat):
            return f'{style.seat(seat)} calls "Junipoak!"'
        case model.PointsGiven(seat, points, reason):
            return f"{style.seat(seat)} gets {points:+} {_POINTS_FOR[reason]}."
    assert isinstance(event, model.RoundScored)
    pairs = zip(event.scores, event.totals, strict=True)
    figures = (f"{score:+} (total {total})" for score, total in pairs)
    return f"Round {event.round} is scored: {style.by_seat(figures)}."


def table(view: model.View, style: Style) -> list[str]:
    target = "the dealer chooses the count" if view.target is None else f"target {view.target}"
    lines = [f"Round {view.round}, {target}, marker on {_MARKERS[view.marker]}"]
    for number, seat in enumerate(view.seats):
        notes = [f"hand {seat.hand_size}", f"pile {seat.pile_size}", f"total {seat.total}"]
        if number == view.holder:
            notes.append("holder, did not call" if view.bustable else "holder")
        if seat.shown:
            notes.append(f"shows {style.cards(seat.shown)}")
        lines.append(f"{style.seat(number)}: {', '.join(notes)}")
    return [*lines, f"Centre: {style.top_of(view.centre)}"]


def ending(result: model.Result, style: Style) -> str:
    if not result.losers:
        return "The last round was played, and nobody reached the losing score."
    return f"{' and '.join(map(style.seat, result.losers))} reached the losing score."
