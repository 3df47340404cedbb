"""Which kind of state a tournament has."""

from typing import TypeAlias

from cardhall import v1
from cardhall.tournaments.state.entries import Created
from cardhall.tournaments.state.ladder import LadderState
from cardhall.tournaments.state.tournament import TournamentState

State: TypeAlias = TournamentState | LadderState


def new_state(tournament_id: str, created: Created) -> State:
    settings = v1.TournamentSettings.FromString(bytes.fromhex(created.settings))
    kind = LadderState if settings.HasField("ladder") else TournamentState
    return kind(tournament_id, created)
