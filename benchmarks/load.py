"""Clients that put a server under load and count their moves."""

import asyncio
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cardhall import v1
from cardhall.client import AsyncClient, Player

GAME = "five-crowns-junior"
EXAMPLE_GAMES = Path(__file__).parent.parent / "examples/games/example_games"

_FROM_NOW = v1.WatchOptions(from_now=True)


async def new_matches(
    client: AsyncClient, count: int, game: str = GAME, seats: int = 2, **settings: Any
) -> list[v1.NewMatch]:
    matches: list[v1.NewMatch] = []
    while len(matches) < count:
        batch = range(min(200, count - len(matches)))
        matches += await asyncio.gather(
            *(client.create_match(game, [Player()] * seats, **settings) for _ in batch)
        )
    return matches


@dataclass
class Load:
    """Seats that move at random until their match reaches `last_move`, and then stay attached.

    Nobody moves before `go` is set, so that attaching can be left out of a measurement.
    """

    client: AsyncClient
    last_move: int
    moves: int = 0
    go: asyncio.Event = field(default_factory=asyncio.Event)
    _unattached: int = 0
    _unfinished: int = 0
    _attached: asyncio.Event = field(default_factory=asyncio.Event)
    _finished: asyncio.Event = field(default_factory=asyncio.Event)
    _tasks: list[asyncio.Task[None]] = field(default_factory=list)
    _random: random.Random = field(default_factory=lambda: random.Random(1))

    async def attach(self, style: str, matches: Sequence[v1.NewMatch]) -> None:
        seats = [seat for match in matches for seat in match.seats]
        self._unattached = self._unfinished = len(seats)
        if style == "unary":
            work = [self._by_calls(seat) for seat in seats]
        else:
            groups = [seats[0::2], seats[1::2]] if style == "shared" else [[it] for it in seats]
            work = [self._on_stream(group) for group in groups]
        self._tasks = [asyncio.create_task(each) for each in work]
        await self._until(self._attached)

    async def play(self) -> None:
        self.go.set()
        await self._until(self._finished)

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _until(self, event: asyncio.Event) -> None:
        waiting = asyncio.create_task(event.wait())
        done, _ = await asyncio.wait([waiting, *self._tasks], return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            task.result()
        assert event.is_set(), "a stream ended early"

    def _answer(self, update: v1.Update) -> v1.SubmitMoveRequest | None:
        if not self.go.is_set():
            self._unattached -= 1
            if not self._unattached:
                self._attached.set()
        if update.move_number == self.last_move:
            self._unfinished -= 1
            if not self._unfinished:
                self._finished.set()
        elif count := len(update.legal_moves):
            self.moves += 1
            # One of the first few, since the last might go out and end the match early.
            index = self._random.randrange(min(count, 3))
            return v1.SubmitMoveRequest(
                match_id=update.match_id, move_number=update.move_number, index=index
            )
        return None

    async def _on_stream(self, seats: Sequence[v1.SeatAccess]) -> None:
        call = self.client.matches.Play()
        attach = [v1.PlayCommand.Attach(token=it.token, options=_FROM_NOW) for it in seats]
        await call.write(v1.PlayRequest(commands=[v1.PlayCommand(attach=it) for it in attach]))
        outbox: list[v1.PlayCommand] = []
        news = asyncio.Event()

        async def send() -> None:
            await self.go.wait()
            while await news.wait():
                news.clear()
                request = v1.PlayRequest(commands=outbox)
                outbox.clear()
                await call.write(request)

        self._tasks.append(asyncio.create_task(send()))
        async for response in call:
            for reply in response.replies:
                assert not reply.HasField("refusal"), reply.refusal
                if not reply.HasField("update"):
                    continue
                if request := self._answer(reply.update):
                    move = v1.PlayCommand.Move(seat=reply.update.seat, request=request)
                    outbox.append(v1.PlayCommand(move=move))
                    news.set()

    async def _by_calls(self, seat: v1.SeatAccess) -> None:
        stub, token = self.client.matches, [("authorization", f"Bearer {seat.token}")]
        watch = v1.WatchMatchRequest(options=_FROM_NOW)
        async for response in stub.WatchMatch(watch, metadata=token):
            if request := self._answer(response.update):
                await self.go.wait()
                await stub.SubmitMove(request, metadata=token)
