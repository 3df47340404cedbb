"""Outside commands in the seats of one match."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from cardhall import v1
from cardhall.client import CardhallError, Client
from cardhall.processes.bot_process import BotProcess, Endpoint

_EXIT_GRACE_SECONDS = 2


@contextmanager
def seated_commands(
    client: Client, command: Sequence[str], endpoint: Endpoint, seats: Sequence[v1.SeatAccess]
) -> Iterator[list[str]]:
    """A process for each seat. One that exits early resigns, and is told of in the list."""
    failures: list[str] = []

    def resign_when_gone(bot: BotProcess, seat: v1.SeatAccess) -> None:
        ending = bot.ending(wait=None)
        with suppress(CardhallError):  # As when the match is over.
            client.call(client.matches.Resign, v1.ResignRequest(), seat.token)
            failures.append(f"the command in seat {seat.seat} {ending} before the match was over")

    with ExitStack() as running:
        bots = []
        for seat in seats:
            bots.append(BotProcess(command, endpoint, seat.token))
            watcher = threading.Thread(target=resign_when_gone, args=[bots[-1], seat], daemon=True)
            watcher.start()
            running.callback(watcher.join, _EXIT_GRACE_SECONDS)
            running.enter_context(bots[-1])
        yield failures
        for bot in bots:
            bot.ending(_EXIT_GRACE_SECONDS)
