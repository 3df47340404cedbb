"""What an organiser can do to a tournament under way."""

from dataclasses import dataclass

from cardhall.arena.reports.wording import matches
from cardhall.cli._output import note
from cardhall.cli._tournament.desk import Desk
from cardhall.service.log.tables import printable


@dataclass(frozen=True)
class Actions:
    start: bool = False
    pause: bool = False
    resume: bool = False
    cancel: bool = False
    replay_forfeits: bool = False
    disqualify: str | None = None
    reissue: str | None = None

    @property
    def need_a_tournament(self) -> bool:
        return self.pause or self.resume or self.cancel or self.replay_forfeits or self._personal

    @property
    def then_leave(self) -> bool:
        """Otherwise the command goes on to follow the tournament."""
        moves_on = self.start or self.resume or self.replay_forfeits
        return self.pause or (self._personal and not moves_on)

    @property
    def _personal(self) -> bool:
        return self.disqualify is not None or self.reissue is not None

    def carry_out(self, desk: Desk) -> None:
        if self.reissue is not None:
            made = desk.call("ReissueEntrantToken", entrant=desk.entrant_named(self.reissue))
            note(printable(f"The new token of {self.reissue}: {made.entrant.token}"))
        if self.replay_forfeits:
            note(f"{matches(desk.call('ReplayForfeits').match_count)} will be played again.")
        if self.disqualify is not None:
            entrant = desk.entrant_named(self.disqualify)
            reason = "ruled out by the organiser"
            desk.call("ReportFault", entrant=entrant, reason=reason, disqualify=True)
            note(printable(f"{self.disqualify} is disqualified."))
        if self.start:
            desk.call("StartTournament")
        if self.pause:  # After the others, so that a replay can wait for its entrants.
            desk.call("PauseTournament")
            note("Paused: matches under way are played out, and no more are dealt until --resume.")
        if self.resume:
            desk.call("ResumeTournament")
        if self.cancel:
            desk.call("CancelTournament")
