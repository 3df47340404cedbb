"""Deleting tournaments, and saying which matches the others still need."""

from collections.abc import Set
from contextlib import suppress

from cardhall import v1
from cardhall.match.milliseconds import millis
from cardhall.match.refusals import Reason, Refusal
from cardhall.service.tournament_host import TournamentHost
from cardhall.tournaments.runtime.registry import TournamentRegistry


class Keeper:
    def __init__(self, host: TournamentHost, registry: TournamentRegistry) -> None:
        self._host = host
        self._registry = registry

    async def needed_matches(self, tournament_id: str, match_ids: Set[str], at: int) -> Set[str]:
        try:
            state = (await self._registry.find(tournament_id)).tournament.state
        except Refusal as refusal:
            if refusal.reason is Reason.UNKNOWN_TOURNAMENT:
                return set()
            if refusal.reason is Reason.TOURNAMENT_DAMAGED:
                return match_ids
            raise
        if not state.is_planned or (state.is_over and state.status_time < at):
            # Its own log has the results, and so the ratings, of all the others.
            return match_ids & {match.match_id for match in state.running.values()}
        return match_ids

    async def delete_before(self, cutoff: int) -> None:
        """A ladder stays for its ratings, over or not."""
        host = self._host
        async for summary in host.tournaments_created_before(cutoff):
            if summary.settings.HasField("ladder"):
                await host.tournaments.forget_requests(summary.tournament_id, cutoff)
            elif _ended_before(summary, cutoff) and await self._is_idle(summary.tournament_id):
                await self.delete(summary.tournament_id)
                host.log.info("old tournament deleted", tournament_id=summary.tournament_id)

    async def _is_idle(self, tournament_id: str) -> bool:
        """A cancelled one still has matches to abort if their game is not installed."""
        with suppress(Refusal):  # A damaged one is left for an admin to look at.
            return not (await self._registry.find(tournament_id)).tournament.state.running
        return False

    async def delete(self, tournament_id: str) -> None:
        """With its matches."""
        try:
            tournament = (await self._registry.find(tournament_id)).tournament
            async with tournament.locked() as state:
                if not state.is_over:
                    message = "the tournament is not over; cancel it first"
                    raise Refusal(Reason.TOURNAMENT_NOT_OVER, message)
                await self._host.delete_tournament(tournament_id)
                tournament.forget()
        except Refusal as refusal:
            if refusal.reason is not Reason.TOURNAMENT_DAMAGED:
                raise
            await self._host.delete_tournament(tournament_id)


def _ended_before(summary: v1.Tournament, cutoff: int) -> bool:
    return summary.HasField("end_time") and millis(summary.end_time) < cutoff
