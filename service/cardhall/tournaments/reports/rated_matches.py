"""All that standings need of an export: its logs, and its records of tournaments."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

from cardhall import v1
from cardhall.analysis.luck import luck_in
from cardhall.match.log import LogError, LoggedMatch
from cardhall.tournaments.errors import TournamentError
from cardhall.tournaments.scheduling.assignment import (
    ANCHOR_LABEL,
    NUMBER_LABEL,
    PRACTICE_LABEL,
    PROVISIONAL_LABEL,
    VERSION_LABEL,
)
from cardhall.tournaments.state.settings import table_size
from cardhall.tournaments.statistics.scoring import in_luck_units, points_of


class Side(NamedTuple):
    """A seat, or in a game of partnerships a team, and how it did in one match."""

    name: str
    rank: int
    forfeit: int  # A SeatForfeited.Reason, or 0.
    score: int | None = None  # None if the match has no result.
    luck: int = 0
    timeouts: int = 0
    version: str = ""


class RatedMatch(NamedTuple):
    match_id: str  # Made up for a walkover.
    game_id: str
    seat_count: int
    points: v1.TournamentSettings.Points | None
    sides: Sequence[Side]
    tournament_id: str
    deal: int  # Its number in that tournament.
    cards: bytes = b""  # The same for matches with the same cards. Empty for a walkover.
    chosen_seed: bool = False
    has_luck_by_round: bool = False
    anchor: str = ""  # That of its ladder, if it has one.
    number: int = 0  # Its place in that ladder's order of dealing.
    provisional_matches: int = 0


class Skipped(NamedTuple):
    match_id: str
    why: str  # Follows a count, as in "3 not finished".


def rated_match(match: LoggedMatch) -> RatedMatch | Skipped | LogError:
    """It can run in a worker."""
    header, notes = match.header, match.notes
    try:
        final = match.final()
    except LogError as error:
        return error
    if final.outcome is None or final.status != v1.MATCH_STATUS_FINISHED:
        return Skipped(header.match_id, "not finished")
    if header.origin.HasField("fork"):
        return Skipped(header.match_id, "forked from another match")
    if PRACTICE_LABEL in notes.labels:
        return Skipped(header.match_id, "played for practice")
    if notes.HasField("tournament") and not notes.tournament.counts:
        return Skipped(header.match_id, "voided by a tournament")
    game, sides = final.setup.game, list(_sides(match, final.outcome))
    if game.has_opponents(header.seat_count) and len({side.name for side in sides}) == 1:
        return Skipped(header.match_id, "with one name in every seat")
    return RatedMatch(
        header.match_id,
        header.game_id,
        header.seat_count,
        points_of(game, header.seat_count, final.setup.options),
        sides,
        notes.tournament.tournament_id,
        notes.tournament.deal,
        sha256(header.secret.seed.encode() + header.options.SerializeToString()).digest(),
        header.origin.chosen_seed,
        game.luck.rounds is not None,
        notes.labels.get(ANCHOR_LABEL, ""),
        _number(notes.labels.get(NUMBER_LABEL, "")),
        _number(notes.labels.get(PROVISIONAL_LABEL, "")),
    )


def _number(label: str) -> int:
    return int(label) if label.isdecimal() and len(label) <= 12 else 0


def _sides(match: LoggedMatch, outcome: v1.Outcome) -> Iterable[Side]:
    """Partners with different names are rated together, as "Ann & Bob", if they have opponents."""
    final = match.final()
    game, seats = final.setup.game, final.seats
    names = dict(enumerate(it.name or it.player_id for it in match.notes.occupants))
    luck = in_luck_units([seat.luck for seat in luck_in(match)]) or [0] * len(seats)
    entries = match.log().entries if any(seat.forfeited for seat in seats) else ()
    reasons = {it.forfeit.seat: it.forfeit.reason for it in entries if it.HasField("forfeit")}
    count = game.team_count if game.team_count > 1 else len(seats)
    for side in range(count):
        own = range(side, len(seats), count)
        yield Side(
            " & ".join(sorted({names.get(it) or seats[it].bot or "(no name)" for it in own})),
            outcome.ranks[side],
            max(reasons.get(it, 0) for it in own),
            outcome.result.scores[side] if outcome.HasField("result") else None,
            luck[side],
            sum(seats[it].timeouts for it in own),
            match.notes.labels.get(VERSION_LABEL.format(seat=side), ""),
        )


class Records:
    """The tournaments of some files. Of one that is given twice, the later state counts."""

    def __init__(self) -> None:
        self.tournaments: dict[str, v1.Tournament] = {}
        self._walkovers: dict[str, dict[str, RatedMatch | Skipped]] = {}

    def add(self, record: v1.TournamentRecord) -> None:
        """Raises TournamentError if it is not one that an export could hold."""
        key = record.tournament_id
        if record.HasField("tournament"):
            _check(record.tournament, key)
            self.tournaments[key], self._walkovers[key] = record.tournament, {}
        if key not in self.tournaments:
            raise TournamentError(f"walkovers of tournament {key[:80]!r} come before its entrants")
        for walkover in record.walkovers:
            made_up_id = f"{key} {len(self._walkovers[key])}"
            self._walkovers[key][made_up_id] = _rated(self.tournaments[key], walkover, made_up_id)

    def walkovers(self) -> Iterator[RatedMatch | Skipped]:
        return (match for each in self._walkovers.values() for match in each.values())


def _check(tournament: v1.Tournament, key: str) -> None:
    settings, names = tournament.settings, {it.name for it in tournament.standings}
    has_bounds = settings.points.least < settings.points.most or not settings.HasField("points")
    is_whole = tournament.tournament_id == key and len(names) == len(tournament.standings)
    if not (key and is_whole and has_bounds and table_size(settings)):
        raise TournamentError(f"the record of tournament {key[:80]!r} is damaged")


def _rated(
    tournament: v1.Tournament, walkover: v1.TournamentMatch, match_id: str
) -> RatedMatch | Skipped:
    if walkover.status != v1.MATCH_STATUS_FINISHED:
        return Skipped(match_id, "voided by a tournament")
    if walkover.sealed:
        return Skipped(match_id, "not finished")
    settings, places, entrants = tournament.settings, walkover.places, tournament.standings
    if len(places) != table_size(settings) or any(it.entrant >= len(entrants) for it in places):
        raise TournamentError(
            f"a walkover of tournament {tournament.tournament_id[:80]!r} is damaged"
        )
    return RatedMatch(
        match_id,
        settings.game_id,
        settings.seat_count,
        settings.points if settings.HasField("points") else None,
        [Side(entrants[it.entrant].name, it.rank, it.forfeit) for it in places],
        tournament.tournament_id,
        walkover.deal,
    )
