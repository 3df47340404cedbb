"""Staying with a tournament until it is over."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Final

from cardhall import v1
from cardhall.arena.ledger import OVER
from cardhall.cli._tournament.desk import Desk
from cardhall.cli._tournament.handler import Handler, Orders
from cardhall.cli._tournament.progress import Progress

_TICK_SECONDS: Final = 0.1
_FAREWELL_SECONDS: Final = 3  # For bots to hear that it is over, and leave by themselves.


def follow(
    desk: Desk,
    commands: Sequence[Orders] = (),
    may_start: bool = False,
    on_tick: Callable[[], None] = lambda: None,
) -> v1.Tournament:
    """With `may_start`, it starts the tournament once the entrants are all connected."""
    tournament = desk.get()
    if tournament.status in OVER:
        return tournament
    ours = {orders.entrant.entrant for orders in commands}
    expected = {it.entrant for it in tournament.standings if not it.bot} - ours
    with Progress(expected) as progress:
        handlers = [Handler(orders, desk, progress.say) for orders in commands]
        farewell = 0.0
        try:
            for tournament in _latest(desk):
                on_tick()
                progress.show(tournament)
                for handler in handlers:
                    handler.attend(tournament)
                all_here = all(
                    it.connected for it in tournament.standings if it.entrant not in ours
                )
                if may_start and all_here:
                    desk.call("StartTournament")
                    may_start = False
            farewell = time.monotonic() + _FAREWELL_SECONDS
        finally:
            for handler in handlers:
                handler.ask_to_stop(max(0, farewell - time.monotonic()))
            for handler in handlers:
                handler.stop()
    return tournament


def _latest(desk: Desk) -> Iterator[v1.Tournament]:
    """The newest word of the tournament, at least once a tick, up to its last."""
    news: SimpleQueue[v1.Tournament | Exception] = SimpleQueue()

    def listen() -> None:
        try:
            for tournament in desk.watch():
                news.put(tournament)
        except Exception as error:
            news.put(error)

    threading.Thread(target=listen, daemon=True).start()
    latest = news.get()
    while not isinstance(latest, Exception):
        yield latest
        if latest.status in OVER:
            return
        with suppress(Empty):
            latest = news.get(timeout=_TICK_SECONDS)
            while not news.empty():
                latest = news.get()
    raise latest
