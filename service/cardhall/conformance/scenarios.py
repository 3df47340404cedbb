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
from cardhall.conformance import drill
from cardhall.conformance.check_server import CheckServer
from cardhall.engine.registry import SOURCES_VARIABLE
from cardhall.processes import BotProcess, Endpoint
from cardhall.processes.output_file import trim

_OPPONENT: Final = "random"
_DEALS: Final = 6
_POLL_SECONDS: Final = 0.05
# Refusals that a sound bot can get.
_BLAMELESS_REFUSALS: Final = ("STALE_MOVE", "TIMED_OUT", "MATCH_OVER")


class Failed(Exception):
    """What the bot did wrong, as the rest of a sentence about it."""


@dataclass(frozen=True)
class CheckSettings:
    command: Sequence[str]
    patience: float  # Seconds that the bot may take to start, to move, to recover and to exit.
    move_limit: float  # Seconds on the clock in the one match that has to run out of them.


class _EndpointWithDrill(Endpoint):
    """A bot that is built on Cardhall's engine needs the rules of what it plays."""

    def environment(self, token: str) -> dict[str, str]:
        return super().environment(token) | {SOURCES_VARIABLE: drill.__name__}


@dataclass(frozen=True)
class Scenario:
    server: CheckServer
    settings: CheckSettings
    game: v1.Game
    seed: str
    output: Path

    async def match(self, timing: v1.Timing | None = None) -> str:
        """What the bot achieved. Raises Failed."""
        client, seat = self.server.client, await self._create_match(timing)

        async def progress() -> int | None:
            match = await client.get_match(seat)
            await self._check_refusals(seat)
            if match.seats[0].forfeited:
                raise Failed(f"forfeited, with {match.seats[0].timeouts} timeouts")
            return None if match.HasField("outcome") else match.move_number

        await self._run(seat.token, progress, "its match was over")
        return f"played a match of {(await client.get_match(seat)).move_number} moves"

    async def match_until_refused(self) -> str:
        seat = await self._create_match(None)

        async def progress() -> int | None:
            match = await self.server.client.get_match(seat.match_id)
            is_over = match.HasField("outcome") or self.server.last_fault is not None
            return None if is_over else match.move_number

        await self._run(seat.token, progress, "it had a final error", may_fail=True)
        return "stopped"

    async def timed_match(self) -> str:
        most_timeouts = max(2, math.ceil(self.settings.patience / self.settings.move_limit))
        timing = v1.Timing(max_timeouts=most_timeouts)
        timing.move_limit.FromTimedelta(timedelta(seconds=self.settings.move_limit))
        return await self.match(timing)

    async def tournament(self) -> str:
        client = self.server.client
        owner_token, entrant_token = await self._start_tournament()

        async def progress() -> int | None:
            request = v1.GetTournamentRequest()
            now = (
                await client.call(client.tournaments.GetTournament, request, owner_token)
            ).tournament
            _check_faults(next(each.faults for each in now.standings if not each.bot))
            return None if now.HasField("end_time") else len(self.server.moves)

        await self._run(entrant_token, progress, "its tournament was over")
        return f"played {len({move.match_id for move in self.server.moves})} matches"

    async def concurrent_tournament(self) -> str:
        """Not for use with faults, after which a sound bot's matches may resume one by one."""
        self.server.overlap_seconds = self.settings.patience / 10
        await self.tournament()
        stretches = [match_id for match_id, _ in groupby(m.match_id for m in self.server.moves)]
        matches, capacity = len(set(stretches)), self.server.capacity
        if capacity == 1:
            return f"played {matches} matches, and asked for only one at a time"
        if len(stretches) == matches:
            raise Failed(f"asked for {capacity} matches at once, but played one after another")
        return f"played {matches} matches, {min(capacity, matches)} at once"

    async def _create_match(self, timing: v1.Timing | None) -> v1.SeatAccess:
        opponents = [_OPPONENT] * (self.game.min_seats - 1)
        self.server.match = await self.server.client.create_match(
            self.game.id, [v1.Player(), *opponents], timing=timing, seed=self.seed
        )
        return self.server.match.seats[0]

    async def _start_tournament(self) -> tuple[str, str]:
        """The owner's token and the bot's."""
        call, service = self.server.client.call, self.server.client.tournaments
        settings = v1.TournamentSettings(game_id=self.game.id, deals=_DEALS, duplicate=False)
        settings.timing.move_limit.FromTimedelta(timedelta(seconds=self.settings.patience))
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
        self,
        token: str,
        progress: Callable[[], Awaitable[int | None]],
        end: str,
        may_fail: bool = False,
    ) -> None:
        """Run the bot until it exits. `progress` grows with play, and is None at the `end`."""
        patience = self.settings.patience
        endpoint = _EndpointWithDrill(self.server.proxy.address)
        with (
            self.output.open("ab") as output,
            BotProcess(self.settings.command, endpoint, token, output=output) as bot,
        ):
            reached: int | None = -1
            since = time.monotonic()
            while True:
                status, now = bot.status, await progress()  # In this order, or the two could race.
                if status is not None and now is not None:
                    raise Failed(f"{bot.ending()} before {end}")
                if status and not may_fail:
                    raise Failed(f"{bot.ending()} when {end}")
                if status is not None:
                    return
                if now != reached:
                    reached, since = now, time.monotonic()
                elif time.monotonic() - since > patience:
                    idle = f"did not exit once {end}" if now is None else "made no move"
                    raise Failed(f"{idle}, in {patience:g} seconds")
                trim(self.output)
                await asyncio.sleep(_POLL_SECONDS)

    async def _check_refusals(self, seat: v1.SeatAccess) -> None:
        client, request = self.server.client, v1.ListIncidentsRequest()
        for incident in (
            await client.call(client.logs.ListIncidents, request, seat.token)
        ).incidents:
            refusal = incident.refused_move
            if refusal.reason and refusal.reason not in _BLAMELESS_REFUSALS:
                raise Failed(f"had a move refused as {refusal.reason} ({refusal.message})")


def _check_faults(faults: v1.Standing.Faults) -> None:
    if counts := [f"{field.name}: {count}" for field, count in faults.ListFields() if count]:
        raise Failed(f"had faults in its tournament ({', '.join(counts)})")
