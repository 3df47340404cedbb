"""What an export says of a tournament besides its matches' logs."""

from collections.abc import Iterator, Sequence
from typing import Final

from cardhall import v1

_WALKOVERS_IN_A_RECORD: Final = 500  # So that no line is too long to read.
_KEPT_OF_A_STANDING: Final = (
    "entrant",
    "name",
    "bot",
    "disqualified",
    "byes",
    "faults",
    "version",
    "thinking",
)


def records_of(
    tournament: v1.Tournament, walkovers: Sequence[v1.TournamentMatch]
) -> Iterator[v1.TournamentRecord]:
    """Ratings are left out, since they are worked out again from the logs."""
    record = v1.TournamentRecord(tournament_id=tournament.tournament_id, tournament=tournament)
    record.tournament.settings.ClearField("options")  # Reading them could take a game's schema.
    record.tournament.ClearField("sprt")
    record.tournament.standings.sort(key=lambda it: it.entrant)
    for standing in record.tournament.standings:
        for field, _ in standing.ListFields():
            if field.name not in _KEPT_OF_A_STANDING:
                standing.ClearField(field.name)  # type: ignore[arg-type]
    yield record
    for first in range(0, len(walkovers), _WALKOVERS_IN_A_RECORD):
        some = walkovers[first : first + _WALKOVERS_IN_A_RECORD]
        yield v1.TournamentRecord(tournament_id=tournament.tournament_id, walkovers=some)
