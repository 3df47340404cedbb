"""What an organiser can do to a tournament under way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from google.protobuf.timestamp_pb2 import Timestamp

from cardhall.tournaments.files.plan import Contestant
from cardhall.tournaments.reports.wording import matches
from cardhall.tournaments.runner.handle import TournamentHandle


@dataclass(frozen=True)
class Actions:
    start: bool = False
    pause: bool = False
    resume: bool = False
    cancel: bool = False
    replay_forfeits: bool = False
    disqualify: str | None = None
    reissue: str | None = None
    forgiven: Sequence[str] = ()  # Whose matches to replay. Empty means everybody's.
    add: Sequence[str] = ()
    matches_per_minute: int | None = None
    outage: Sequence[Timestamp] = ()  # To replay: its start, and perhaps its end.

    @property
    def need_a_tournament(self) -> bool:
        return (
            self.pause
            or self.resume
            or self.cancel
            or self.replay_forfeits
            or self._names_an_entrant
        )

    @property
    def then_leave(self) -> bool:
        """Otherwise the command goes on to follow the tournament."""
        moves_on = self.start or self.resume or self.replay_forfeits
        return self.pause or (self._names_an_entrant and not moves_on)

    @property
    def _names_an_entrant(self) -> bool:
        return self.disqualify is not None or self.reissue is not None or bool(self.add)

    def carry_out(self, handle: TournamentHandle, say: Callable[[str], None]) -> dict[str, str]:
        """Gives any new token, by its entrant's name."""
        new_tokens = {}
        for access in handle.register(list(map(Contestant, self.add))) if self.add else ():
            new_tokens[access.name] = access.token
            say(f"The token of {access.name}: {access.token}")
        if self.matches_per_minute is not None:
            handle.call("SetLadderRate", matches_per_minute=self.matches_per_minute)
        if self.reissue is not None:
            made = handle.call("ReissueEntrantToken", entrant=handle.entrant_named(self.reissue))
            new_tokens[self.reissue] = made.entrant.token
            say(f"The new token of {self.reissue}: {made.entrant.token}")
        if self.replay_forfeits:
            entrants = list(map(handle.entrant_named, self.forgiven))
            times = dict(zip(("outage_start_time", "outage_end_time"), self.outage, strict=False))
            count = handle.call("ReplayForfeits", entrants=entrants, **times).match_count
            say(f"{matches(count)} will be played again.")
        if self.disqualify is not None:
            entrant = handle.entrant_named(self.disqualify)
            reason = "ruled out by the organiser"
            handle.call("ReportFault", entrant=entrant, reason=reason, disqualify=True)
            say(f"{self.disqualify} is disqualified.")
        if self.start:
            handle.call("StartTournament")
        if self.pause:  # After the others, so that a replay can wait for its entrants.
            handle.call("PauseTournament")
            say("Paused: matches under way are played out, and no more are dealt until --resume.")
        if self.resume:
            handle.call("ResumeTournament")
        if self.cancel:
            handle.call("CancelTournament")
            if (tournament := handle.get()).closing:
                say(f"Closing: waiting for the {matches(tournament.running_count)} under way.")
        return new_tokens
