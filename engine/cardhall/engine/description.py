"""A game's views, moves, events and result in terms that a client can show for any game."""

from collections.abc import Iterable

from cardhall import v1
from cardhall.engine.cards import Card, Pile, Place, Zone
from cardhall.engine.events import CardsMoved, Event, RoundScored, RoundStarted
from cardhall.engine.facts import seat_facts, table_facts, title_of
from cardhall.engine.game import Game
from cardhall.engine.model import View
from cardhall.engine.moves import Move
from cardhall.engine.state import State
from cardhall.engine.style import Style
from cardhall.engine.table_state import scores_so_far
from cardhall.engine.text import Narrator

_Table = v1.ViewDescription


def faces_of(cards: Iterable[Card]) -> list[v1.CardFace]:
    return [v1.CardFace(name=card.name, ink=card.ink) for card in cards]


def describe_view(game: Game, state: State, view: View, viewer: int | None) -> v1.ViewDescription:
    """`view` is the viewer's, or the state's open view. Every pile's size is public."""
    style, piles, is_open = Style(), state.piles(), bool(view.hidden)
    rounds, totals = state.score_sheet, scores_so_far(state)
    seats = [
        _Table.Seat(
            hand_size=len(hand),
            score=totals[seat],
            round_scores=[scores[seat] for scores in rounds],
            team=game.team_of(seat) if game.team_count else None,
            facts=_facts(seat_facts(view, seat, style)),
        )
        for seat, hand in enumerate(state.hands)
    ]
    return _Table(
        hand=faces_of(view.hand),
        seats=seats,
        piles=[
            _pile(pile, is_seen=is_open or pile.place.is_seen_by(viewer))
            for pile in piles
            if pile.cards and pile.place.zone is not Zone.HAND
        ],
        hidden=[_pile(it, is_seen=True) for it in view.hidden if it.place.zone is Zone.HAND],
        facts=_facts(table_facts(view, style)),
        round=state.round,
    )


def describe_move(move: Move) -> v1.MoveDescription:
    return v1.MoveDescription(label=str(move), cards=faces_of(move.cards))


def describe_event(game: Game, seen: Event) -> v1.EventDescription:
    described = v1.EventDescription(text=Narrator(game).event(seen) or "")
    if isinstance(seen, CardsMoved):
        moved = described.cards_moved
        moved.source.CopyFrom(_place(seen.source))
        moved.target.CopyFrom(_place(seen.target))
        moved.count = seen.count
        moved.cards.extend(faces_of(seen.cards))
    elif isinstance(seen, RoundStarted):
        described.round_started.round, described.round_started.dealer = seen.round, seen.dealer
    elif isinstance(seen, RoundScored):
        described.round_scored.round = seen.round
        described.round_scored.scores.extend(seen.scores)
    return described


def _pile(pile: Pile, is_seen: bool) -> v1.ViewDescription.Pile:
    place, cards = pile.place, faces_of(pile.cards if is_seen else ())
    return _Table.Pile(
        place=_place(place), title=title_of(place), size=len(pile.cards), cards=cards
    )


def _place(place: Place) -> v1.Place:
    return v1.Place(zone=v1.Zone.ValueType(place.zone), seat=place.seat, name=place.name)


def _facts(facts: list[tuple[str, str]]) -> list[v1.ViewDescription.Fact]:
    return [_Table.Fact(name=name, value=value) for name, value in facts]
