"""A whole bot around a program that reads a line of JSON for each turn and prints its move."""

import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Final

from cardhall import v1
from cardhall.client._blocking import Client
from cardhall.client._errors import CardhallError
from cardhall.client._line_program import LineProgram, ProgramFault
from cardhall.client._lines import NO_MOVE, TurnWriter, WrongAnswer, choice_in
from cardhall.client._requests import Choice
from cardhall.client._run import address_in_environment, run_bot, tls_in_environment
from cardhall.client._seats import TurnObserver

DEFAULT_PATIENCE: Final = 15.0
_MOST_DESCRIBED_EVENTS: Final = 200  # More could pass the size that DescribeUpdate takes.
_MOST_TRIES: Final = 3  # At one turn of a match that has no limit of its own on illegal moves.


def run_bridge(
    command: Sequence[str],
    *,
    text: bool,
    patience: float,
    forced_moves: bool | None = None,
    **settings: Any,
) -> None:
    """As run_bot(), whose `settings` it takes. A failure exits with one line."""
    forced_moves = text if forced_moves is None else forced_moves
    try:
        with LineProgram(command) as program:
            bot = _Bridge(program, patience, text)
            if forced_moves:
                bot.skip_forced_moves()
            run_bot(
                bot, on_update=TurnObserver(bot.note_arrival), forced_moves=forced_moves, **settings
            )
    except ProgramFault as fault:
        raise SystemExit(f"cardhall: {fault}") from None


@dataclass
class _Question:
    seat: int
    move_number: int
    text: str | None
    error: str = ""


class _Bridge:
    def __init__(self, program: LineProgram, patience: float, text: bool) -> None:
        self._program = program
        self._patience = patience
        self._text = text
        self._token = os.environ.get("CARDHALL_TOKEN", "").strip()
        self._has_one_seat = self._token.startswith("seat.")
        self._writer = TurnWriter()
        self._known_games: set[str] = set()
        self._arrival_times: dict[str, float] = {}  # Of each match's latest update.
        self._questions: dict[str, _Question] = {}  # Each match's latest.

    def skip_forced_moves(self) -> None:
        """An entrant asks for that as it enters. Any failure here is met again by run_bot()."""
        if self._has_one_seat:
            request = v1.SetForcedMovesRequest(enabled=True)
            with suppress(CardhallError):
                self._client.call(self._client.matches.SetForcedMoves, request, self._token)

    def note_arrival(self, update: v1.Update) -> None:
        self._arrival_times[update.match_id] = time.monotonic()
        if update.HasField("outcome"):
            del self._arrival_times[update.match_id]
            self._questions.pop(update.match_id, None)

    def __call__(self, turn: v1.Update) -> Choice:
        question, asked = self._questions.get(turn.match_id), (turn.seat, turn.move_number)
        if question is None or (question.seat, question.move_number) != asked:
            text = self._describe(turn) if self._text else None
            question = self._questions[turn.match_id] = _Question(*asked, text)
        for _ in range(_MOST_TRIES):
            try:
                return self._ask(turn, question)
            except WrongAnswer as wrong:
                question.error = str(wrong)
                complaint = f"{self._program.name} {wrong}"
            print(f"cardhall: {complaint}", file=sys.stderr)
            self._program.skip_output()
            if not self._has_one_seat:
                return NO_MOVE  # Once the tournament has refused it, we are given the turn again.
            with suppress(CardhallError):
                self._client.submit(self._token, turn, NO_MOVE)
            del turn.events[:]
        raise ProgramFault(f"after {_MOST_TRIES} tries at one turn, {complaint}")

    def _ask(self, turn: v1.Update, question: _Question) -> Choice:
        if turn.view.HasField("plug_in") and turn.game_id not in self._known_games:
            (game,) = (each for each in self._client.list_games() if each.id == turn.game_id)
            self._writer.learn(game.schema)
            self._known_games.add(game.id)
        left = self._seconds_left(turn)
        line = self._writer.line(turn, left, question.error, question.text)
        return choice_in(self._program.ask(line, max(self._patience, left or 0)), turn.legal_moves)

    @cached_property
    def _client(self) -> Client:
        return Client(address_in_environment(), tls=tls_in_environment())

    def _seconds_left(self, turn: v1.Update) -> float | None:
        if not turn.clock.HasField("deadline"):
            return None
        at_sending = turn.clock.deadline.ToMilliseconds() - turn.clock.server_time.ToMilliseconds()
        since = time.monotonic() - self._arrival_times[turn.match_id]
        return max(0, at_sending / 1000 - since)

    def _describe(self, turn: v1.Update) -> str:
        request = v1.DescribeUpdateRequest(
            game_id=turn.game_id,
            rules_version=turn.rules_version,
            options=turn.options,
            update=turn,
        )
        del request.update.events[:-_MOST_DESCRIBED_EVENTS]
        return self._client.call(self._client.games.DescribeUpdate, request, self._token).text
