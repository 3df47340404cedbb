"""Fetching logs and results from a server, and noting the matches that it finds damaged."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Final

from cardhall import v1
from cardhall.client import CardhallError, Client
from cardhall.engine import game_ids
from cardhall.engine.schema.descriptors import add_descriptor_set

_LARGEST_PAGE: Final = 500


class ServerMatches:
    def __init__(self, client: Client, token: str | None, player_ids: bool) -> None:
        self.damaged: dict[str, str] = {}  # By match id, what the server says of it.
        self.hidden: set[str] = set()  # The ids of those whose cards the caller may not see.
        self.tournament_ids: set[str] = set()  # Those of the matches so far.
        self._client = client
        self._token = token
        self._player_ids = player_ids

    def learn_missing_games(self) -> None:
        """Writing a plug-in game's log needs its schema, but not its rules."""
        client = self._client
        for game in client.call(client.games.ListGames, v1.ListGamesRequest()).games:
            if game.id not in game_ids():
                add_descriptor_set(game.schema)

    def logs(self, wanted: v1.MatchFilter, omit_events: bool) -> Iterator[v1.Log]:
        def note(response: v1.ExportLogsResponse) -> None:
            self.tournament_ids.add(response.log.notes.tournament.tournament_id)
            self._note(response.damaged)
            self.hidden.update(response.hidden_match_ids)

        with self._going_on_past_damage():
            yield from self._client.export_logs(
                wanted,
                player_ids=self._player_ids,
                token=self._token,
                omit_events=omit_events,
                on_response=note,
            )

    def logs_with_ids(self, ids_or_tokens: Iterable[str]) -> Iterator[v1.Log]:
        for match in ids_or_tokens:
            try:
                yield self._client.get_log(match, player_ids=self._player_ids, token=self._token)
            except CardhallError as error:
                if error.reason != "MATCH_DAMAGED":
                    raise
                self.damaged[error.parameters["match_id"]] = str(error)

    def results(self, wanted: v1.MatchFilter) -> Iterator[list[v1.MatchResult]]:
        client = self._client
        request = v1.ExportResultsRequest(filter=wanted, include_player_ids=self._player_ids)
        with self._going_on_past_damage():
            for response in client.stream(client.logs.ExportResults, request, self._token):
                self._note(response.damaged)
                request.resume_token, page = response.resume_token, list(response.results)
                self.tournament_ids.update(each.notes.tournament.tournament_id for each in page)
                yield page

    def tournament(self, tournament_id: str) -> v1.Tournament | None:
        """None for one that has been deleted, or that the caller may not see."""
        client = self._client
        request = v1.GetTournamentRequest(tournament_id=tournament_id, omit_results=True)
        try:
            return client.call(client.tournaments.GetTournament, request, self._token).tournament
        except CardhallError as error:
            if error.code.name not in ("NOT_FOUND", "PERMISSION_DENIED", "UNIMPLEMENTED"):
                raise
            return None

    def walkovers(self, tournament_id: str) -> Iterator[v1.TournamentMatch]:
        request = v1.ListTournamentMatchesRequest(
            tournament_id=tournament_id, faults_only=True, page_size=_LARGEST_PAGE
        )
        method = self._client.tournaments.ListTournamentMatches
        while True:
            page = self._client.call(method, request, self._token)
            yield from (match for match in page.matches if not match.match_id)
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def _note(self, damaged: Iterable[v1.DamagedMatch]) -> None:
        self.damaged.update((each.match_id, each.error.message) for each in damaged)

    @contextmanager
    def _going_on_past_damage(self) -> Iterator[None]:
        """An export that left something out ends with this error, after everything else."""
        try:
            yield
        except CardhallError as error:
            if error.reason != "MATCH_DAMAGED" or not self.damaged:
                raise
