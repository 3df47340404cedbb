"""A game's views, moves, events and result in terms that a client can show for any game."""

from collections.abc import Iterable
from functools import cache
from typing import Final

from cardhall import v1
from cardhall.engine.cards import Card, Pile, Place, Zone
from cardhall.engine.events import CardsMoved, Event, RoundScored, RoundStarted
from cardhall.engine.game import Game
from cardhall.engine.model import Result, View
from cardhall.engine.moves.notation import Move
from cardhall.engine.options import Options
from cardhall.engine.schema.wire import Field, field_of, fields_of
from cardhall.engine.states.state import State
from cardhall.engine.states.table_state import TableState, scores_so_far
from cardhall.engine.text import Narrator
from cardhall.engine.text.fields import seat_facts, table_facts, title_of

_IN_VIEW: Final = field_of(v1.GameView, "description")
_IN_MOVE: Final = field_of(v1.GameMove, "description")
_IN_EVENT: Final = field_of(v1.GameEvent, "description")
_VIEW: Final = fields_of(v1.ViewDescription)
_SEAT: Final = fields_of(v1.ViewDescription.Seat)
_PILE: Final = fields_of(v1.ViewDescription.Pile)
_FACT: Final = fields_of(v1.ViewDescription.Fact)
_PLACE: Final = fields_of(v1.Place)
_MOVE: Final = fields_of(v1.MoveDescription)
_EVENT: Final = fields_of(v1.EventDescription)
_MOVED: Final = fields_of(v1.EventDescription.CardsMoved)
_STARTED: Final = fields_of(v1.EventDescription.RoundStarted)
_SCORED: Final = fields_of(v1.EventDescription.RoundScored)


def faces_of(cards: Iterable[Card]) -> list[v1.CardFace]:
    return [v1.CardFace(name=card.name, ink=card.ink) for card in cards]


class Describer:
    """Its bytes are a GameView, GameMove or GameEvent that has only a `description`."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._narrator = Narrator(game)
        cards = game.notation.cards
        self._faces: dict[int, bytes] = {
            code: face.SerializeToString()
            for code, face in zip(cards, faces_of(cards.values()), strict=True)
        }

    def view(self, state: State, view: View, viewer: int | None, options: Options) -> bytes:
        """`view` is the viewer's, or the state's open view. Every pile's size is public."""
        parts, totals = [self._cards(_VIEW["hand"], view.hand)], _totals(state)
        for seat in range(state.seat_count):
            parts.append(_VIEW["seats"].wrap(self._seat(state, view, seat, totals[seat])))
        for pile in state.piles():
            if pile.cards and pile.place.zone is not Zone.HAND:
                is_seen = bool(view.hidden) or pile.place.is_seen_by(viewer)
                notes = _texts(_PILE["notes"], self._narrator.notes(view, pile.place))
                parts.append(_VIEW["piles"].wrap(self._pile(pile, is_seen) + notes))
        for pile in view.hidden:
            if pile.place.zone is Zone.HAND:
                parts.append(_VIEW["hidden"].wrap(self._pile(pile, is_seen=True)))
        parts.append(_facts(_VIEW["facts"], table_facts(view, self._narrator.style, implied=False)))
        parts.append(_VIEW["goal"].text(self._narrator.goal(options)))
        parts.append(_VIEW["round"].number(state.round))
        return _IN_VIEW.wrap(b"".join(parts))

    def label(self, seen: Move) -> str:
        return self._narrator.move(seen)

    def sentence(self, seen: Event) -> str:
        return self._narrator.event(seen) or ""

    def move(self, seen: Move, label: str) -> bytes:
        return _IN_MOVE.wrap(_MOVE["label"].text(label) + self._cards(_MOVE["cards"], seen.cards))

    def event(self, seen: Event) -> bytes:
        described = _EVENT["text"].text(self.sentence(seen))
        if isinstance(seen, CardsMoved):
            described += _EVENT["cards_moved"].wrap(
                _MOVED["source"].wrap(_place(seen.source))
                + _MOVED["target"].wrap(_place(seen.target))
                + _MOVED["count"].number(seen.count)
                + self._cards(_MOVED["cards"], seen.cards)
            )
        elif isinstance(seen, RoundStarted):
            started = _STARTED["round"].number(seen.round) + _STARTED["dealer"].number(seen.dealer)
            described += _EVENT["round_started"].wrap(started)
        elif isinstance(seen, RoundScored):
            scored = _SCORED["round"].number(seen.round) + _SCORED["scores"].numbers(seen.scores)
            scored += _SCORED["summary"].text(seen.summary)
            scored += _texts(_SCORED["details"], seen.details)
            described += _EVENT["round_scored"].wrap(scored)
        return _IN_EVENT.wrap(described)

    def ending(self, result: Result) -> str:
        return self._narrator.ending(result)

    def _seat(self, state: State, view: View, seat: int, total: int) -> bytes:
        game = self._game
        return (
            _SEAT["hand_size"].number(len(state.hands[seat]))
            + _SEAT["score"].number(total)
            + _SEAT["round_scores"].numbers(tuple([row[seat] for row in state.score_sheet]))
            + _SEAT["team"].number(game.team_of(seat) if game.team_count > 1 else None)
            + _facts(_SEAT["facts"], seat_facts(view, seat, self._narrator.style, implied=False))
            + _SEAT["team_name"].text(self._narrator.team(seat))
        )

    def _pile(self, pile: Pile, is_seen: bool) -> bytes:
        return (
            _PILE["place"].wrap(_place(pile.place))
            + _PILE["title"].text(title_of(pile.place))
            + _PILE["size"].number(len(pile.cards))
            + self._cards(_PILE["cards"], pile.cards if is_seen else ())
        )

    def _cards(self, field: Field, cards: tuple[Card, ...]) -> bytes:
        return b"".join([field.wrap(self._faces[card.code]) for card in cards])


@cache
def describer_for(game: Game) -> Describer:
    return Describer(game)


def _totals(state: State) -> tuple[int, ...]:
    """A game that is not scored by rounds may keep a running score of its own."""
    return state.scores if isinstance(state, TableState) else scores_so_far(state)


def _place(place: Place) -> bytes:
    zone, seat = _PLACE["zone"].number(place.zone), _PLACE["seat"].number(place.seat)
    return zone + seat + _PLACE["name"].text(place.name) + _PLACE["seen_by"].numbers(place.seen_by)


def _texts(field: Field, texts: Iterable[str]) -> bytes:
    return b"".join([field.wrap(text.encode()) for text in texts])


def _facts(field: Field, facts: list[tuple[str, str]]) -> bytes:
    return b"".join(
        [field.wrap(_FACT["name"].text(name) + _FACT["value"].text(value)) for name, value in facts]
    )
