"""An update as plain text that stands by itself, such as a language model needs."""

from collections.abc import Iterator

from cardhall import v1
from cardhall.engine import Game, View
from cardhall.engine.model import TableView
from cardhall.engine.options import Options
from cardhall.engine.protobuf import codec_for
from cardhall.engine.style import Style, counted
from cardhall.engine.text import Narrator
from cardhall.engine.text.fields import seat_facts, table_facts, title_of


class _ForViewer(Style):
    def __init__(self, viewer: int | None) -> None:
        self._viewer = viewer

    def seat(self, seat: int) -> str:
        return f"Seat {seat} (you)" if seat == self._viewer else f"Seat {seat}"


def update_text(update: v1.Update, game: Game, options: Options) -> str:
    """The rules, the viewer's seat, the update's events, all that it can see, and numbered moves.

    The players' names are left out, so that nobody can put words of their own into the text.
    """
    viewer = update.seat if update.HasField("seat") else None
    narrator = Narrator(game, _ForViewer(viewer))
    view = codec_for(game).decode_view(update.view) if update.HasField("view") else None
    role = "You are a spectator" if viewer is None else f"You are Seat {viewer}"
    sections = {
        f"The game is {game.title}. {role}.": list(_seating(game, view)),
        "Rules:": [game.rules or game.summary],
        "Options, which override the rules above:": list(_chosen(options)),
        "What just happened:": list(_happenings(update, game, narrator)),
        "The table now, with each pile's top card last:": list(_table(view, narrator.style)),
    }
    if view is not None and viewer is not None:
        sections["Your hand:"] = [narrator.style.cards(view.hand)]
    heading, lines = _what_next(update, narrator.style)
    parts = ["\n".join([title, *body]) for title, body in sections.items() if body]
    return "\n\n".join([*parts, "\n".join([heading, *lines])]) + "\n"


def _seating(game: Game, view: View | None) -> Iterator[str]:
    if view is None:
        yield "The cards have not been dealt."
        return
    seats = range(len(view.seats))
    yield f"There are {len(seats)} seats, numbered from 0. The next higher seat is on your left."
    for team in range(game.team_count):
        partners = [str(seat) for seat in seats if game.team_of(seat) == team]
        if len(partners) > 1:
            yield f"Seats {' and '.join(partners)} are partners."


def _chosen(options: Options) -> Iterator[str]:
    """A flag that is off, and off by default, says nothing."""
    for option in options.describe():
        value = getattr(options, option.name)
        if value is not False or option.default is not False:
            shown = ("on" if value else "off") if isinstance(value, bool) else repr(value)
            yield f"{option.name} is {shown}: {option.description}"


def _happenings(update: v1.Update, game: Game, narrator: Narrator) -> Iterator[str]:
    codec, seat = codec_for(game), narrator.style.seat
    for event in update.events:
        if event.HasField("move_made") and event.move_made.cause != v1.MoveMade.CAUSE_NO_REACTION:
            move = codec.decode_move(event.move_made.move)
            yield f"{seat(event.move_made.seat)} moves: {narrator.move(move)}."
        elif event.HasField("seat_forfeited"):
            yield f"{seat(event.seat_forfeited.seat)} has forfeited."
        elif event.HasField("game_event"):
            yield from filter(None, [narrator.event(codec.decode_event(event.game_event))])


def _table(view: View | None, style: Style) -> Iterator[str]:
    """Every field of the view, since a game's own table text leaves some out to fit a screen."""
    if view is None:
        return
    for name, value in table_facts(view, style):
        yield f"{name.capitalize()}: {value}"
    for pile in view.piles if isinstance(view, TableView) else ():
        owner = "" if pile.place.seat is None else f" of {style.seat(pile.place.seat)}"
        cards = style.cards(pile.cards) if pile.cards else f"{counted(pile.size, 'card')}, unseen"
        yield f"{title_of(pile.place).capitalize()}{owner}: {cards}"
    for number, seat in enumerate(view.seats):
        common = [(name, getattr(seat, name, None)) for name in ("hand_size", "score")]
        facts = [(name.replace("_", " "), it) for name, it in common if it is not None]
        listed = [f"{name} {value}" for name, value in [*facts, *seat_facts(view, number, style)]]
        yield f"{style.seat(number)}: {'; '.join(listed)}"


def team_verdict(outcome: v1.Outcome) -> str:
    """How a match with one team or one seat ended."""
    if outcome.by_forfeit or outcome.result.team_won != outcome.team_won:
        return "The game is lost by forfeit."
    verdict = "won" if outcome.team_won else "lost"
    return f"The game is {verdict}, with a score of {outcome.result.scores[0]}."


def _what_next(update: v1.Update, style: Style) -> tuple[str, list[str]]:
    if update.legal_moves:
        numbered = [f"{index}. {move.label}" for index, move in enumerate(update.legal_moves)]
        for move in update.legal_moves:
            if move.HasField("range"):
                example = f'"{move.index} {move.range.lowest}"'
                numbered.append(f"For move {move.index}, add an amount after it, as in {example}.")
        if update.reaction:
            return "You may react. Answer with the number of a move; 0 lets it pass:", numbered
        return "It is your turn. Answer with the number of one of these moves:", numbered
    if update.outcome.HasField("team_won"):
        return "The match is over.", [team_verdict(update.outcome)]
    if update.HasField("outcome"):
        ranks, scores = update.outcome.ranks, update.outcome.result.scores
        points = dict(enumerate(f", score {score}" for score in scores))
        lines = [
            f"{style.seat(it)}: rank {ranks[it]}{points.get(it, '')}" for it in range(len(ranks))
        ]
        return "The match is over.", lines
    if update.seats_to_act:
        return f"Waiting for {', '.join(map(style.seat, update.seats_to_act))}.", []
    if update.HasField("seat_to_act"):
        return f"It is the turn of {style.seat(update.seat_to_act)}.", []
    return "Nobody is to move yet.", []
