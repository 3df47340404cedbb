"""Handing an outside bot one position of a log again."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Final, NamedTuple

from cardhall import v1
from cardhall.client import CardhallError, Client
from cardhall.match.log import log_lines
from cardhall.processes import BotProcess, Endpoint
from cardhall.service.api.play.playing import is_error

_EXIT_GRACE_SECONDS: Final = 2
_TIME_TO_REACT_SECONDS: Final = 86_400  # The bot may be in a debugger.


class BotAnswer(NamedTuple):
    move: v1.MoveMade | None
    refusals: list[str]  # Why the server refused any moves before it.
    ending: str | None  # How the program ended.


def hand_to_bot(
    address: str, log: v1.Log, logged: v1.MoveMade, program: Sequence[str]
) -> BotAnswer:
    """Seats the program just before a logged move, in a fork on the server at this address."""
    with Client(address) as client:
        fork = _fork(client, log, logged.move_number)
        token = fork.seats[logged.seat].token
        with BotProcess(program, Endpoint(address), token, reads_terminal=True) as bot:
            made = _next_move(client, fork, logged, bot)
        incidents = client.call(client.logs.ListIncidents, v1.ListIncidentsRequest(), token)
    refusals = [it.refused_move.message for it in incidents.incidents if is_error(it)]
    return BotAnswer(made, refusals, bot.ending())


def _fork(client: Client, log: v1.Log, at: int) -> v1.NewMatch:
    """A match that stands where the logged one did, and in which nobody else will move."""
    upload = v1.OpenLogFileRequest(file="".join(log_lines(log)).encode())
    (opened,) = client.call(client.logs.OpenLogFile, upload).matches
    seating = [v1.Seating(player=v1.Player(name=each.name)) for each in log.notes.occupants]
    request = v1.ForkMatchRequest(log_id=opened.log_id, move_number=at, seating=seating)
    request.timing.reaction_limit.FromSeconds(_TIME_TO_REACT_SECONDS)
    request.table_rules.open_cards = True  # So that the bot's move can be read from its log.
    return client.call(client.logs.ForkMatch, request).match


def _next_move(
    client: Client, fork: v1.NewMatch, logged: v1.MoveMade, bot: BotProcess
) -> v1.MoveMade | None:
    """Waits for the bot to move or to exit, and then ends the match."""
    at, token = logged.move_number, fork.seats[logged.seat].token
    while not bot.ending(wait=0.05):
        now = client.call(client.logs.GetPosition, v1.GetPositionRequest(), token).update
        if now.move_number != at or now.HasField("answer"):
            break
    with suppress(CardhallError):  # The bot's move may have ended it.
        client.call(client.matches.AbortMatch, v1.AbortMatchRequest(), fork.owner_token)
    bot.ending(_EXIT_GRACE_SECONDS)
    moves = (it for entry in client.get_log(fork).entries for it in (entry.answer, entry.move))
    return next((it for it in moves if it.move_number == at and it.cause == it.CAUSE_PLAYER), None)
