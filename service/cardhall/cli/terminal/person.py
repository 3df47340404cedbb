"""A person at the terminal, in one seat or several."""

import sys
from collections.abc import Iterable, Sequence
from typing import IO

from cardhall import v1
from cardhall.cli.terminal.commentary import Commentary
from cardhall.cli.terminal.narration import DescribedNarration
from cardhall.client import CardhallError, Choice, Client
from cardhall.engine import MalformedMove


class Left(Exception):
    """The person got up before the end."""


class Person:
    def __init__(self, client: Client, seats: Sequence[v1.SeatAccess], output: IO[str]) -> None:
        match = client.get_match(seats[0])
        self._client = client
        self._seats = {seat.seat: seat for seat in seats}
        self._output = output
        self._commentary = Commentary(match.game_id, match.rules_version, output)

    def play(self) -> None:
        """To the end of the match. Raises Left on q, Ctrl-C or the end of the input."""
        alone = len(self._seats) == 1
        try:
            self._client.play_many(
                self._choose,
                self._seats.values(),
                self._tell if alone else None,
                include_descriptions=isinstance(self._commentary.narration, DescribedNarration),
            )
        except (KeyboardInterrupt, EOFError):
            self._say([""])
            raise Left from None
        self._say([""])

    def _tell(self, update: v1.Update) -> None:
        self._commentary.style.learn_names(update.seats, own=self._seats)
        self._say(self._commentary.events(update.events))

    def _choose(self, update: v1.Update) -> Choice:
        commentary = self._commentary
        if len(self._seats) > 1:
            self._tell(update)  # Seats that share a screen each get their own news, in turn.
        self._say(["", *commentary.table(update.view), ""])
        self._say(commentary.legal_moves(update))
        if update.clock.HasField("deadline"):
            left = update.clock.deadline.ToSeconds() - update.clock.server_time.ToSeconds()
            self._say([f"You have {left} s."])
        while (choice := self._understand(update, self._ask(update))) is None:
            pass
        return choice

    def _ask(self, update: v1.Update) -> str:
        count = len(update.legal_moves)
        hint = "Enter" if count == 1 else f"1-{count}"
        who = self._commentary.style.seat(update.seat)
        print(
            f"{who}, your move [{hint}, resign, q to leave]: ",
            end="",
            file=self._output,
            flush=True,
        )
        if not (line := sys.stdin.readline()):
            raise EOFError
        return line.strip().lower()

    def _understand(self, update: v1.Update, answer: str) -> Choice | None:
        """None, after saying why, if the answer is not a legal move."""
        count = len(update.legal_moves)
        if answer in ("q", "quit"):
            raise Left
        if answer == "resign" and all(it.label != answer for it in update.legal_moves):
            return self._resign(update)
        if not answer and count == 1:
            return 0
        if answer in [str(number) for number in range(1, count + 1)]:
            return int(answer) - 1
        if not answer or answer.isdigit():
            self._say([f"Choose from 1 to {count}, or type a move as it is listed."])
            return None
        try:
            move = self._commentary.narration.parse(answer, update)
            # The server says why a move is illegal. A legal one is harmless when sent again.
            self._client.submit(self._seats[update.seat], update, move)
        except MalformedMove as error:
            self._say([f"No: {error}."])
            return None
        except CardhallError as error:
            self._say([f"No: {error}."])
            return None if error.reason == "ILLEGAL_MOVE" else 0
        return move

    def _resign(self, update: v1.Update) -> Choice | None:
        try:
            self._client.resign(self._seats[update.seat])
        except CardhallError as error:
            if error.reason != "MATCH_OVER":
                self._say([f"No: {error}."])
                return None
        return 0  # It is refused as too late, and an update says how the match goes on.

    def _say(self, lines: Iterable[str]) -> None:
        for line in lines:
            print(line, file=self._output, flush=True)
