"""The tables' columns, and their rows as plain values. A missing value is None."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict
from enum import Enum, auto
from functools import lru_cache
from hashlib import sha256
from typing import Any, Final, NamedTuple

from google.protobuf.json_format import MessageToDict

from cardhall import v1
from cardhall.analysis.luck import luck_in
from cardhall.engine import UnknownGame, get_game
from cardhall.engine.protobuf import codec_for
from cardhall.exports.views import view_as_dict
from cardhall.match.log import LoggedMatch
from cardhall.match.log.decisions import CAUSE_NAMES, decisions_of
from cardhall.match.milliseconds import timestamp
from cardhall.match.printable import status_name
from cardhall.match.updates.encoding import summary_of

Row = tuple[Any, ...]


class Kind(Enum):
    """What a column holds. Each file format has its own way to write each."""

    TEXT = auto()
    USER_TEXT = auto()  # Which a spreadsheet must not take for a formula.
    NUMBER = auto()
    FRACTION = auto()
    FLAG = auto()
    TIME = auto()  # As RFC 3339 text.
    JSON = auto()  # As text.
    LABELS = auto()  # A dict.
    TEXT_LIST = auto()
    VIEW = auto()  # A game's id, and the view as a dict.


class Table(NamedTuple):
    columns: dict[str, Kind]
    rows_of: Callable[[LoggedMatch], Iterator[Row]]  # Raises LogError.


def result_rows(match: v1.Match, notes: v1.LogNotes, deal: int | None = None) -> Iterator[Row]:
    """The matches table's rows, one for each seat. `deal` is for notes that give none."""
    outcome, occupants = match.outcome, notes.occupants
    scores, ranks = outcome.result.scores, outcome.ranks
    shared = (
        match.match_id,
        match.game_id,
        _options_json(match.game_id, match.rules_version, match.options.SerializeToString()),
        status_name(outcome.status),
        match.create_time.ToJsonString(),
        match.end_time.ToJsonString(),
        match.move_number,
        dict(sorted(notes.labels.items())),
    )
    keys: Row = (None, deal, None)
    if notes.HasField("tournament"):
        keys = (notes.tournament.tournament_id, notes.tournament.deal, notes.tournament.counts)
    for number, seat in enumerate(match.seats):
        occupant = occupants[number] if number < len(occupants) else v1.LogNotes.Occupant()
        yield (
            *shared,
            number,
            occupant.name,
            occupant.player_id,
            seat.bot,
            scores[number] if scores else None,
            ranks[number] if ranks else None,
            seat.timeouts,
            seat.forfeited,
            *keys,
        )


def walkover_rows(tournament: v1.Tournament, walkover: v1.TournamentMatch) -> Iterator[Row]:
    """The matches table's rows for a match that was decided without being played."""
    entrants = {standing.entrant: standing for standing in tournament.standings}
    for seat, place in enumerate(walkover.places):
        known = {
            "game_id": tournament.settings.game_id,
            "status": "walkover",
            "moves": 0,
            "labels": {},
            "seat": seat,
            "name": entrants[place.entrant].name,
            "player_id": "",
            "bot": entrants[place.entrant].bot,
            "rank": place.rank,
            "timeouts": 0,
            "forfeited": bool(place.forfeit),
            "tournament_id": tournament.tournament_id,
            "deal": walkover.deal or None,
            "counts": walkover.status == v1.MATCH_STATUS_FINISHED,
        }
        yield tuple(map(known.get, MATCHES.columns))


def _match_rows(match: LoggedMatch) -> Iterator[Row]:
    # Matches with one seed have the same cards, so a file without a tournament's keys still pairs.
    deal = int.from_bytes(sha256(match.header.secret.seed.encode()).digest()[:6])
    return result_rows(summary_of(match.final()), match.notes, deal)


def _move_rows(match: LoggedMatch) -> Iterator[Row]:
    match_id, game_id = match.header.match_id, match.header.game_id
    time, time_text = None, ""
    for move in match.moves():
        state, legal_moves = move.state, move.state.legal_moves()
        if move.time != time:
            time, time_text = move.time, timestamp(move.time).ToJsonString()
        yield (
            match_id,
            game_id,
            state.move_number,
            time_text,
            state.round,
            state.turn,
            CAUSE_NAMES[move.cause],
            str(move.made),
            len(legal_moves),
        )


def _decision_rows(match: LoggedMatch) -> Iterator[Row]:
    for decision in decisions_of(match):
        yield (
            decision.match_id,
            decision.game_id,
            decision.move_number,
            decision.seat,
            decision.player,
            decision.cause,
            (decision.game_id, view_as_dict(decision.view)),
            [str(move) for move in decision.legal_moves],
            str(decision.choice),
            decision.legal_moves.index(decision.choice),
            decision.rank,
        )


def _luck_rows(match: LoggedMatch) -> Iterator[Row]:
    return ((*seat, seat.adjusted) for seat in luck_in(match))


@lru_cache(256)
def _options_json(game_id: str, rules_version: int, options: bytes) -> str:
    message = v1.GameOptions.FromString(options)
    try:
        codec = codec_for(get_game(game_id, rules_version))
    except UnknownGame:  # Only the server has its rules.
        (values,) = MessageToDict(message, preserving_proto_field_name=True).values()
        return json.dumps({name: value for name, value in values.items() if name != "@type"})
    return json.dumps(asdict(codec.decode_options(message)))


MATCHES: Final = Table(
    {
        "match_id": Kind.TEXT,
        "game_id": Kind.TEXT,
        "options": Kind.JSON,
        "status": Kind.TEXT,
        "create_time": Kind.TIME,
        "end_time": Kind.TIME,
        "moves": Kind.NUMBER,
        "labels": Kind.LABELS,
        "seat": Kind.NUMBER,
        "name": Kind.USER_TEXT,
        "player_id": Kind.USER_TEXT,
        "bot": Kind.USER_TEXT,
        "score": Kind.NUMBER,
        "rank": Kind.NUMBER,
        "timeouts": Kind.NUMBER,
        "forfeited": Kind.FLAG,
        "tournament_id": Kind.USER_TEXT,  # A file's notes can hold anything.
        "deal": Kind.NUMBER,
        "counts": Kind.FLAG,
    },
    _match_rows,
)
MOVES: Final = Table(
    {
        "match_id": Kind.TEXT,
        "game_id": Kind.TEXT,
        "move_number": Kind.NUMBER,
        "time": Kind.TIME,
        "round": Kind.NUMBER,
        "seat": Kind.NUMBER,
        "cause": Kind.TEXT,
        "move": Kind.TEXT,
        "legal_moves": Kind.NUMBER,
    },
    _move_rows,
)
DECISIONS: Final = Table(
    {
        "match_id": Kind.TEXT,
        "game_id": Kind.TEXT,
        "move_number": Kind.NUMBER,
        "seat": Kind.NUMBER,
        "player": Kind.USER_TEXT,
        "cause": Kind.TEXT,
        "view": Kind.VIEW,
        "legal_moves": Kind.TEXT_LIST,
        "choice": Kind.TEXT,
        "choice_index": Kind.NUMBER,
        "rank": Kind.NUMBER,
    },
    _decision_rows,
)
LUCK: Final = Table(
    {
        "match_id": Kind.TEXT,
        "seat": Kind.NUMBER,
        "player": Kind.USER_TEXT,
        "result": Kind.FRACTION,
        "luck": Kind.FRACTION,
        "adjusted": Kind.FRACTION,
    },
    _luck_rows,
)
