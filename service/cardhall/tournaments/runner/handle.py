"""One tournament on one server, as its organiser calls on it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from cardhall import v1
from cardhall.client import Client
from cardhall.tournaments.errors import BadPlan
from cardhall.tournaments.files.plan import Contestant, Plan


@dataclass(frozen=True)
class TournamentHandle:
    client: Client
    tournament_id: str = ""
    token: str | None = None

    @classmethod
    def open(cls, client: Client, plan: Plan, request_id: str) -> "TournamentHandle":
        """Creates the tournament, or finds the one that this request id has created."""
        request = v1.CreateTournamentRequest(
            request_id=request_id, settings=plan.settings, seed=plan.seed
        )
        if plan.is_ladder:  # It is set afterwards, so that the request is the same at any rate.
            request.settings.ladder.ClearField("matches_per_minute")
        made = client.call(client.tournaments.CreateTournament, request)
        return cls(client, made.tournament_id, made.owner_token)

    def call(self, method: str, **fields: object) -> Any:
        request = getattr(v1, f"{method}Request")(tournament_id=self.tournament_id, **fields)
        return self.client.call(getattr(self.client.tournaments, method), request, self.token)

    def get(self) -> v1.Tournament:
        return self.client.get_tournament(self.token or self.tournament_id)

    def watch(self) -> Iterator[v1.Tournament]:
        return self.client.watch_tournament(self.token or self.tournament_id)

    def register(self, contestants: Sequence[Contestant]) -> list[v1.EntrantAccess]:
        entrants = [{"name": each.name, "bot": each.bot} for each in contestants]
        return list(self.call("RegisterEntrants", entrants=entrants).entrants)

    def match_pages(self) -> Iterator[v1.ListTournamentMatchesResponse]:
        page = self.call("ListTournamentMatches", page_size=500)
        yield page
        while token := page.next_page_token:
            yield (page := self.call("ListTournamentMatches", page_size=500, page_token=token))

    def entrant_named(self, name: str) -> int:
        for standing in self.get().standings:
            if standing.name == name:
                return standing.entrant
        raise BadPlan(f"the tournament has no entrant named {name!r}")
