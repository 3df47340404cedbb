"""An entrant's side of a tournament, with no I/O: its seats, and whether more will come."""

import logging
from typing import Final, TypeAlias

from cardhall import v1
from cardhall.client._errors import CardhallError, Failure, ended_early
from cardhall.client._seats import Observer, Seats

DEFAULT_CAPACITY: Final = 8

# What either of an entrant's two streams can bring.
News: TypeAlias = v1.EnterTournamentResponse | v1.PlayResponse | Failure

_ERRORS: Final = ("ILLEGAL_MOVE", "MALFORMED_MOVE", "WRONG_GAME")
_log = logging.getLogger("cardhall.client")


class Entrant:
    def __init__(self, on_update: Observer | None) -> None:
        self.seats = Seats([], on_update)
        self._dismissed = False

    @property
    def is_done(self) -> bool:
        return self._dismissed and self.seats.all_over

    def hear(self, news: News) -> tuple[list[v1.PlayCommand], list[v1.Update]]:
        """What to send, and the turns for the bot to answer. Raises the news if it is a failure."""
        if isinstance(news, v1.EnterTournamentResponse):
            if news.disqualified:
                _log.warning("%r has been disqualified", news.name)
            self._dismissed = news.over
            return self.seats.add(news.seats), []
        if not isinstance(news, v1.PlayResponse):
            raise news
        # One bad move must not cost every match, so the bot is asked again. The server's budget
        # of errors sets the limit.
        errors = [reply for reply in news.replies if reply.refusal.reason in _ERRORS]
        if not errors:
            return [], self.seats.turns_in(news)
        others = [reply for reply in news.replies if reply.refusal.reason not in _ERRORS]
        turns = self.seats.turns_in(v1.PlayResponse(replies=others))
        for reply in errors:
            if again := self.seats.take_back(reply.tag):
                where = again.match_id, again.move_number
                _log.warning("match %s, move %d was refused: %s", *where, reply.refusal.message)
                turns.append(again)
        return [], turns


def failure_at_end(last: News | None) -> CardhallError | None:
    """A stream may end only after saying that no more seats will come."""
    return None if isinstance(last, v1.EnterTournamentResponse) and last.over else ended_early()
