"""Finds the results of a tournament's matches that are played on a server."""

import asyncio
from concurrent.futures import BrokenExecutor
from itertools import islice
from typing import Final

from cardhall import v1
from cardhall.analysis.luck import luck_in_journal, luck_in_slices
from cardhall.engine import get_game
from cardhall.match.milliseconds import SECOND
from cardhall.match.replay.wrong_entries import WrongEntry
from cardhall.match.rules import rules_for
from cardhall.service.tournament_host import TournamentHost
from cardhall.tournaments.scheduling.assignment import measures_luck, result_of
from cardhall.tournaments.state.base import BaseState
from cardhall.tournaments.state.entries import Ended
from cardhall.tournaments.state.matches import DealtMatch

_POLL_INTERVAL: Final = 2 * SECOND
_MOST_AT_ONCE: Final = 32
_LONG_JOURNAL: Final = 50_000  # Bytes: about 1,000 moves.


class ResultCollector:
    """A match that ends on this server says so at once.

    The rest are polled a few at a time, for those that were deleted or whose server stopped.
    """

    def __init__(self, host: TournamentHost) -> None:
        self._host = host
        self._to_check: dict[str, None] = {}
        self._to_poll: list[str] = []
        self._next_poll = 0
        self._should_check_all = True

    @property
    def has_more(self) -> bool:
        return bool(self._to_check)

    def match_ended(self, match_id: str) -> None:
        self._to_check[match_id] = None

    def check_all_next_time(self) -> None:
        """For when results that were collected may not have been committed."""
        self._should_check_all = True

    async def collect(self, state: BaseState) -> list[Ended]:
        if self._should_check_all:
            self._should_check_all = False
            self._to_check |= dict.fromkeys(match.match_id for match in state.running.values())
        elif self._host.now() >= self._next_poll:
            self._next_poll = self._host.now() + _POLL_INTERVAL
            self._to_poll = self._to_poll or [match.match_id for match in state.running.values()]
            self._to_check |= dict.fromkeys(self._to_poll[-_MOST_AT_ONCE:])
            del self._to_poll[-_MOST_AT_ONCE:]
        matches = []
        for match_id in list(islice(self._to_check, _MOST_AT_ONCE)):
            del self._to_check[match_id]
            if (match := state.by_match_id.get(match_id)) and match.result is None:
                matches.append(match)
        results = await asyncio.gather(*(self._result(state, match) for match in matches))
        return [result for result in results if result is not None]

    async def _result(self, state: BaseState, match: DealtMatch) -> Ended | None:
        summary = await self._host.match_summary(match.match_id)
        if summary is None:
            return Ended(match.number)
        if not summary.HasField("outcome"):
            return None
        errors = await self._host.illegal_move_counts(match.match_id)
        has_forfeit = any(seat.forfeited for seat in summary.seats)
        has_luck = summary.status == v1.MATCH_STATUS_FINISHED and measures_luck(state)
        journal = await self._host.match_journal(match.match_id) if has_forfeit or has_luck else b""
        luck = await self._luck(state, match.match_id, journal) if has_luck and journal else []
        log = v1.Log.FromString(journal if has_forfeit else b"").entries
        return result_of(state, match.number, summary, errors, log, luck)

    async def _luck(self, state: BaseState, match_id: str, journal: bytes) -> list[float]:
        game = get_game(state.settings.game_id, state.created.rules_version)
        try:
            if rules_for(game).is_guarded or len(journal) > _LONG_JOURNAL:
                caller = state.created.creator
                return await self._host.in_worker(
                    luck_in_journal, journal, caller=caller, kind="luck"
                )
            return await self._host.in_slices(luck_in_slices(journal))
        except (BrokenExecutor, WrongEntry) as error:  # The result must count all the same.
            self._host.log.warning("luck was not measured", match_id=match_id, cause=str(error))
            return []
