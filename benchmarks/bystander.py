"""Another caller, who plays in a process of its own and times each move."""

import multiprocessing
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Final

from benchmarks.load import GAME
from cardhall import v1
from cardhall.client import Client, Player, Retry

_THINKING_SECONDS: Final = 0.01
_PAUSE: Final = "pause"


class Bystander:
    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe

    def waits(self) -> list[float]:
        """Milliseconds for each call since this was last asked, the one under way included."""
        self._pipe.send(None)
        waits: list[float] = self._pipe.recv()
        return waits

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Between two calls, so that the server's CPU time in the block is the other caller's."""
        self._pipe.send(_PAUSE)
        self._pipe.recv()
        yield
        self._pipe.send(None)


@contextmanager
def bystander(address: str, key: str) -> Iterator[Bystander]:
    ours, theirs = multiprocessing.Pipe()
    spawn = multiprocessing.get_context("spawn")
    process = spawn.Process(target=_play, args=(address, key, theirs), daemon=True)
    process.start()
    theirs.close()
    try:
        yield Bystander(ours)
    finally:
        process.kill()


def _play(address: str, key: str, pipe: Connection) -> None:
    waits: list[float] = []
    with Client(address, api_key=key, retry=Retry(patience=5)) as client:
        while True:
            match = client.create_match(GAME, [Player(), Player()], options={"max_laps": 501})
            update = v1.Update()
            while not update.HasField("outcome"):
                if update.HasField("seat_to_act"):
                    began = time.perf_counter()
                    client.submit(match.seats[update.seat_to_act], update, 0)
                    waits.append(1000 * (time.perf_counter() - began))
                if pipe.poll(_THINKING_SECONDS):
                    order = pipe.recv()
                    pipe.send(waits)
                    waits.clear()
                    if order == _PAUSE:
                        pipe.recv()
                began = time.perf_counter()
                request = v1.GetPositionRequest()
                update = client.call(client.logs.GetPosition, request, match.owner_token).update
                waits.append(1000 * (time.perf_counter() - began))
