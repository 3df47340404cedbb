"""Staying with a tournament until it is over."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Final, Protocol

from cardhall import v1
from cardhall.tournaments.runner.handle import TournamentHandle
from cardhall.tournaments.runner.observer import Observer
from cardhall.tournaments.state.base import OVER

_TICK_SECONDS: Final = 0.1
_EXIT_GRACE_SECONDS: Final = 3  # For bots to hear that it is over, and leave by themselves.


class Supervisor(Protocol):
    """Looks after a process that plays for some of the entrants."""

    def check(self, tournament: v1.Tournament) -> None: ...

    def ask_to_stop(self, grace_seconds: float) -> None: ...

    def stop(self) -> None: ...


def follow(
    handle: TournamentHandle,
    observer: Observer,
    supervisors: Sequence[Supervisor] = (),
    ours: Set[int] = frozenset(),
    may_start: bool = False,
    on_tick: Callable[[], None] = lambda: None,
) -> v1.Tournament:
    """With `may_start`, it starts the tournament once all but `ours` are connected."""
    tournament = handle.get()
    if tournament.status in OVER:
        return tournament
    remote = {it.entrant for it in tournament.standings if not it.bot} - ours
    exit_deadline = 0.0
    try:
        for tournament in _latest(handle):
            on_tick()
            observer.show(tournament, remote)
            for supervisor in supervisors:
                supervisor.check(tournament)
            all_here = all(it.connected for it in tournament.standings if it.entrant not in ours)
            if may_start and all_here:
                handle.call("StartTournament")
                may_start = False
        exit_deadline = time.monotonic() + _EXIT_GRACE_SECONDS
    finally:
        for supervisor in supervisors:
            supervisor.ask_to_stop(max(0, exit_deadline - time.monotonic()))
        for supervisor in supervisors:
            supervisor.stop()
    return handle.get() if supervisors else tournament  # They may have reported more.


def _latest(handle: TournamentHandle) -> Iterator[v1.Tournament]:
    """The tournament's latest state, at least once a tick, up to its last."""
    updates: SimpleQueue[v1.Tournament | Exception] = SimpleQueue()

    def listen() -> None:
        try:
            for tournament in handle.watch():
                updates.put(tournament)
        except Exception as error:
            updates.put(error)

    threading.Thread(target=listen, daemon=True).start()
    latest = updates.get()
    while not isinstance(latest, Exception):
        yield latest
        if latest.status in OVER:
            return
        with suppress(Empty):
            latest = updates.get(timeout=_TICK_SECONDS)
            while not updates.empty():
                latest = updates.get()
    raise latest
