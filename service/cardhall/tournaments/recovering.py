"""What `cardhall recover` needs to list a tournament whose own row is lost."""

from cardhall import v1
from cardhall.tournaments.reports.standings import summary_of
from cardhall.tournaments.state import entries
from cardhall.tournaments.state.formats import new_state
from cardhall.workers.slices import at_once


def read_tournament(tournament_id: str, commits: list[bytes]) -> tuple[v1.Tournament, str, str]:
    """Its summary, owner and creator."""
    created, *rest = (entry for commit in commits for entry in entries.decode(commit))
    assert isinstance(created, entries.Created)
    state = new_state(tournament_id, created)
    at_once(state.apply([created, *rest]))
    at_once(state.recount())
    return summary_of(state), created.owner, created.creator
