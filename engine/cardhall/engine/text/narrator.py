"""Games in words: the game's own `Text` where it has any, and otherwise its fields spelled out."""

from collections.abc import Sequence

from cardhall.engine.cards import Place, Zone
from cardhall.engine.events import CardsMoved, Event, RoundScored, RoundStarted, Withheld
from cardhall.engine.game import Game
from cardhall.engine.model import EndReason, Result, SeatView, TableView, View
from cardhall.engine.moves.notation import Move, Takes
from cardhall.engine.options import Options
from cardhall.engine.schema.attributes import words_of
from cardhall.engine.style import Style, counted
from cardhall.engine.text.fields import facts_of, seat_facts, table_facts, title_of


class Narrator:
    """Puts a game's moves, events, views and result into English.

    >>> from cardhall.engine import get_game
    >>> Narrator(get_game("junipoak")).event(RoundStarted(round=2, dealer=1))
    'Round 2. Seat 1 deals.'
    """

    def __init__(self, game: Game, style: Style | None = None) -> None:
        self._game, self._text = game, game.text
        self.style = style or Style()

    def move(self, move: Move) -> str:
        if self._text.move and (words := self._text.move(move, self.style)):
            return words
        cards = self.style.cards(move.cards) if move.cards else ""
        if not move.concealed:
            return move.label(cards)
        form = self._game.notation.forms[move.kind]
        seen = Move(move.kind, (), move.number if move.has_number else None, move.choice)
        if "cards" not in form.hides:
            return f"{seen.label(cards)} in secret"
        return seen.label("a card face down" if form.takes is Takes.CARD else "cards face down")

    def goal(self, options: Options) -> str:
        return (self._text.goal and self._text.goal(options)) or self._game.summary

    def notes(self, view: View, place: Place) -> Sequence[str]:
        """What is written under each card of a pile, if anything."""
        return (self._text.notes and self._text.notes(view, place)) or ()

    def team(self, seat: int) -> str:
        """The name of the seat's partnership, if the game has given it one."""
        return self._text.teams[self._game.team_of(seat)] if self._text.teams else ""

    def event(self, event: Event) -> str | None:
        """A sentence, or None for an event that its move has already told."""
        style = self.style
        if isinstance(event, CardsMoved):
            return self._cards_moved(event)
        if isinstance(event, RoundStarted):
            return f"Round {event.round}. {style.seat(event.dealer)} deals."
        if isinstance(event, RoundScored):
            scores = f"Round {event.round} scores: {style.by_seat(event.scores)}."
            return f"{event.summary} {scores}".lstrip()
        if isinstance(event, Withheld):
            return f"Something is shown only to {' and '.join(map(style.seat, event.seats))}."
        if self._text.describe and (sentence := self._text.describe(event, style)):
            return sentence
        title = words_of(type(event).__name__).capitalize()
        details = _listed([fact for fact in facts_of(event, style) if fact[0] != "seats"])
        return f"{title}: {details}." if details else f"{title}."

    def table(self, view: View) -> list[str]:
        lines = (self._text.table and self._text.table(view, self.style)) or self._table(view)
        for pile in view.hidden:
            lines.append(f"In {self._place(pile.place)}: {self.style.cards(pile.cards)}")
        if view.hand:
            lines.append(f"Hand: {self.style.cards(view.hand)}")
        return lines

    def ending(self, result: Result) -> str:
        if self._text.ending and (sentence := self._text.ending(result, self.style)):
            return sentence
        if result.reason is EndReason.PLAYED_OUT:
            return "The game was played to its end."
        return f"The game is over: {words_of(result.reason.name)}."

    def _table(self, view: View) -> list[str]:
        style = self.style
        lines = [f"{name.capitalize()}: {value}" for name, value in table_facts(view, style)]
        piles = view.piles if isinstance(view, TableView) else ()
        has_hands = all(pile.place.zone is not Zone.FACING_OUT for pile in piles)
        for number, seat in enumerate(view.seats):
            facts = seat_facts(view, number, style)
            if isinstance(seat, SeatView):
                holds = (
                    [("holds", counted(seat.hand_size, "card"))]
                    if has_hands or seat.hand_size
                    else []
                )
                facts[:0] = [("score", str(seat.score)), *holds]
            lines.append(f"{style.seat(number)}: {_listed(facts)}")
        for pile in piles:
            cards = style.top_of(pile.cards) if pile.cards else counted(pile.size, "card")
            lines.append(f"In {self._place(pile.place)}: {cards}")
        return lines

    def _cards_moved(self, event: CardsMoved) -> str | None:
        source, target, seat = event.source, event.target, self.style.seat
        many = counted(event.count, "card")
        cards = self.style.cards(event.cards) if event.cards else many
        if target.zone in (Zone.HAND, Zone.FACING_OUT) and target.seat is not None:
            if source.private and source.seat is not None and source.seat != target.seat:
                return f"{seat(source.seat)} gives {seat(target.seat)} {cards}."
            verb = {Zone.DECK: "is dealt", Zone.DRAW_PILE: "draws"}.get(source.zone, "takes")
            return f"{seat(target.seat)} {verb} {cards}."
        if target.zone is Zone.SHOWN and target.seat is not None:
            return f"{seat(target.seat)} shows {cards}."
        if target.face_up and source.zone is Zone.FACING_OUT:
            verb = "goes" if event.count == 1 else "go"
            return f"{cards} {verb} to {self._place(target)}."
        if target.face_up:
            verb = "is" if event.count == 1 else "are"
            return None if source.private or source.face_up else f"{cards} {verb} turned up."
        if source.face_up and target.zone is Zone.DRAW_PILE:
            return f"{many} from the table make a new draw pile."
        return None

    def _place(self, place: Place) -> str:
        if place.seat is None:
            return f"the {title_of(place)}"
        title = "pile" if place.zone is Zone.DRAW_PILE else title_of(place)
        return f"{self.style.seat(place.seat)}'s {title}"


def _listed(facts: list[tuple[str, str]]) -> str:
    """A seat needs no name before it, and a flag that is set needs no value after it."""
    return ", ".join(
        value if name == "seat" else name if value == "yes" else f"{name} {value}"
        for name, value in facts
    )
