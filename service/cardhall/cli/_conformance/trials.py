"""Having a bot play a match or a tournament, and judging how it went."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby
from pathlib import Path
from typing import Final

from cardhall import v1
from cardhall.cli._conformance.program import Program, ending
from cardhall.cli._conformance.stage import Stage

_OPPONENT: Final = "random"
_DEALS: Final = 6
_POLL_SECONDS: Final = 0.05
# Refusals that a sound bot can get.
_BAD_LUCK: Final = ("STALE_MOVE", "TIMED_OUT", "MATCH_OVER")


class Failed(Exception):
    """What the bot did wrong, as the rest of a sentence about it."""


@dataclass(frozen=True)
class Terms:
    command: Sequence[str]
    patience: float  # Seconds that the bot may take to start, to move, to recover and to exit.
    move_limit: float  # Seconds on the clock in the one match that has to run out of them.


@dataclass(frozen=True)
class Trial:
    stage: Stage
    terms: Terms
    game: v1.Game
    seed: str
    output: Path

    async def match(self, timing: v1.Timing | None = None) -> str:
        """What the bot achieved. Raises Failed."""
        client, opponents = self.stage.client, [_OPPONENT] * (self.game.min_seats - 1)
        created = await client.create_match(
            self.game.id, [v1.Player(), *opponents], timing=timing, seed=self.seed
        )
        seat = created.seats[0]

        async def progress() -> int | None:
            match = await client.get_match(seat)
            await self._check_refusals(seat)
            if match.seats[0].forfeited:
                raise Failed(f"forfeited, with {match.seats[0].timeouts} timeouts")
            return None if match.HasField("outcome") else match.move_number

        await self._run(seat.token, progress, "match")
        return f"played a match of {(await client.get_match(seat)).move_number} moves"

    async def timed_match(self) -> str:
        most_timeouts = max(2, math.ceil(self.terms.patience / self.terms.move_limit))
        timing = v1.Timing(max_timeouts=most_timeouts)
        timing.move_limit.FromTimedelta(timedelta(seconds=self.terms.move_limit))
        return await self.match(timing)

    async def tournament(self) -> str:
        client = self.stage.client
        owner_token, entrant_token = await self._start_tournament()

        async def progress() -> int | None:
            request = v1.GetTournamentRequest()
            now = (
                await client.call(client.tournaments.GetTournament, request, owner_token)
            ).tournament
            _check_faults(next(each.faults for each in now.standings if not each.bot))
            return None if now.HasField("end_time") else len(self.stage.moves)

        await self._run(entrant_token, progress, "tournament")
        stretches = [match_id for match_id, _ in groupby(m.match_id for m in self.stage.moves)]
        matches, capacity = len(set(stretches)), self.stage.capacity
        if capacity == 1:
            return f"played {matches} matches, and asked for only one at a time"
        if len(stretches) == matches:
            raise Failed(f"asked for {capacity} matches at once, but played one after another")
        return f"played {matches} matches, {min(capacity, matches)} at once"

    async def _start_tournament(self) -> tuple[str, str]:
        """The owner's token and the bot's."""
        call, service = self.stage.client.call, self.stage.client.tournaments
        settings = v1.TournamentSettings(game_id=self.game.id, deals=_DEALS, duplicate=False)
        settings.timing.move_limit.FromTimedelta(timedelta(seconds=self.terms.patience))
        created = await call(
            service.CreateTournament, v1.CreateTournamentRequest(settings=settings, seed=self.seed)
        )
        register = v1.RegisterEntrantsRequest()
        register.entrants.add(name="the bot")
        for number in range(1, self.game.min_seats):
            register.entrants.add(name=f"opponent {number}", bot=_OPPONENT)
        registered = await call(service.RegisterEntrants, register, created.owner_token)
        await call(service.StartTournament, v1.StartTournamentRequest(), created.owner_token)
        return created.owner_token, registered.entrants[0].token

    async def _run(
        self, token: str, progress: Callable[[], Awaitable[int | None]], what: str
    ) -> None:
        """Run the bot until it exits. `progress` grows with play, and is None once that is over."""
        patience = self.terms.patience
        with Program(self.terms.command, self.stage.relay.address, token, self.output) as bot:
            reached: int | None = -1
            since = time.monotonic()
            while True:
                status, now = bot.status, await progress()  # In this order, or the two could race.
                if status is not None and now is not None:
                    raise Failed(f"{ending(status)} before its {what} was over")
                if status:
                    raise Failed(f"{ending(status)} when its {what} was over")
                if status == 0:
                    return
                if now != reached:
                    reached, since = now, time.monotonic()
                elif time.monotonic() - since > patience:
                    idle = (
                        f"did not exit once its {what} was over" if now is None else "made no move"
                    )
                    raise Failed(f"{idle}, in {patience:g} seconds")
                bot.trim_output()
                await asyncio.sleep(_POLL_SECONDS)

    async def _check_refusals(self, seat: v1.SeatAccess) -> None:
        client, request = self.stage.client, v1.ListIncidentsRequest()
        for incident in (
            await client.call(client.logs.ListIncidents, request, seat.token)
        ).incidents:
            refusal = incident.refused_move
            if refusal.reason and refusal.reason not in _BAD_LUCK:
                raise Failed(f"had a move refused as {refusal.reason} ({refusal.message})")


def _check_faults(faults: v1.Standing.Faults) -> None:
    if counts := [f"{field.name}: {count}" for field, count in faults.ListFields() if count]:
        raise Failed(f"had faults in its tournament ({', '.join(counts)})")
