"""An entrant's side of a tournament, with no I/O: its seats, and whether more will come."""

import inspect
import logging
from typing import Final, TypeAlias

from cardhall import v1
from cardhall.client._errors import CardhallError, Failure, ended_early
from cardhall.client._seats import News, Observer, Seats

_ASYNC_CAPACITY: Final = 8

# What either of an entrant's two streams can bring.
Received: TypeAlias = v1.EnterTournamentResponse | v1.PlayResponse | Failure

_BAD_MOVE_REASONS: Final = ("ILLEGAL_MOVE", "MALFORMED_MOVE", "WRONG_GAME")
_log = logging.getLogger("cardhall.client")


def is_async(bot: object) -> bool:
    return inspect.iscoroutinefunction(bot) or inspect.iscoroutinefunction(type(bot).__call__)


def default_capacity(bot: object) -> int:
    return _ASYNC_CAPACITY if is_async(bot) else 1


class Entrant:
    def __init__(self, on_update: Observer | None, capacity: int, described: bool) -> None:
        self._capacity = capacity
        self._may_warn_of_capacity = capacity > 1
        self.seats = Seats([], on_update, described)
        self._no_more_seats = False
        self._token_fetches = 0
        self._handovers = 0

    @property
    def is_done(self) -> bool:
        return self._no_more_seats and self.seats.all_over

    def receive(self, received: Received) -> tuple[list[v1.PlayCommand], list[v1.Update]]:
        """What to send, and the turns for the bot to answer. A failure is raised."""
        if isinstance(received, v1.EnterTournamentResponse):
            if received.disqualified:
                _log.warning("%r has been disqualified", received.name)
            if (fetches := received.token_fetches).count > self._token_fetches:
                self._token_fetches, when = fetches.count, fetches.time.ToJsonString()
                _log.warning("the organiser obtained the token of %r at %s", received.name, when)
            if received.handovers.count > self._handovers:
                self._handovers = received.handovers.count
                _log.warning(
                    "another program with this entrant's token was sent its running matches; "
                    "unless that was an earlier run of this bot, somebody has seen its cards"
                )
            self._no_more_seats = received.over
            return self.seats.add(received.seats), []
        if not isinstance(received, v1.PlayResponse):
            raise received
        news = News(received)
        if not news.refusals:
            return [], self._turns_in(news)
        self.seats.drop_lost_matches(news.refusals)
        # One bad move must not cost every match, so the bot is asked again. The server's budget
        # of errors sets the limit.
        errors = [(tag, it) for tag, it in news.refusals if it.reason in _BAD_MOVE_REASONS]
        news.refusals = [
            (tag, it) for tag, it in news.refusals if it.reason not in _BAD_MOVE_REASONS
        ]
        turns = self._turns_in(news)
        for tag, refusal in errors:
            if again := self.seats.refused_turn(tag):
                where = again.match_id, again.move_number
                _log.warning("match %s, move %d was refused: %s", *where, refusal.message)
                turns.append(again)
        return [], turns

    def _turns_in(self, news: News) -> list[v1.Update]:
        if self._may_warn_of_capacity and any(map(_shows_own_timeout, news.updates)):
            self._may_warn_of_capacity = False
            _log.warning(
                "the bot ran out of time with capacity=%d: the clocks of that many matches run "
                "while it thinks about one, so lower the capacity",
                self._capacity,
            )
        return self.seats.turns_in(news)


def _shows_own_timeout(update: v1.Update) -> bool:
    """A timeout changes its seat's count, so the update has the seats."""
    seats = update.seats
    return bool(seats and seats[update.seat].timeouts)


def failure_at_end(last: Received | None) -> CardhallError | None:
    """A stream may end only after saying that no more seats will come."""
    return None if isinstance(last, v1.EnterTournamentResponse) and last.over else ended_early()
