"""A person at the terminal, in one seat or several."""

import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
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
        left, asked = None, time.monotonic()
        if update.clock.HasField("deadline"):
            left = update.clock.deadline.ToSeconds() - update.clock.server_time.ToSeconds()
            self._say([f"You have {left} s."])
        while (choice := self._understand(update, self._ask(update))) is None:
            pass
        if left is not None and time.monotonic() - asked > left + 1:
            self._say(["Too late: the time had run out."])
        return choice

    def _ask(self, update: v1.Update) -> str:
        count = len(update.legal_moves)
        hint = "Enter" if count == 1 else f"1-{count}"
        who = self._commentary.style.seat(update.seat)
        if update.reaction:
            return self._read(f"{who}, react? [1-{count}, Enter lets it pass, q to leave]: ")
        return self._read(f"{who}, your move [{hint}, resign, q to leave]: ")

    def _ask_for_number(self, move: v1.LegalMove) -> str:
        return self._read(f"A number [{move.range.lowest} to {move.range.highest}]: ")

    def _read(self, prompt: str) -> str:
        print(prompt, end="", file=self._output, flush=True)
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
        first, *rest = answer.split() or ["1" if count == 1 or update.reaction else ""]
        if first in [str(number) for number in range(1, count + 1)]:
            listed = update.legal_moves[int(first) - 1]
            if listed.HasField("range"):
                return self._in_range(listed, " ".join(rest) or self._ask_for_number(listed))
            if not rest:
                return listed.index
        for listed in update.legal_moves:
            if rest and listed.range.name.lower().split() == [first, *rest[:-1]]:
                return self._in_range(listed, rest[-1])
        if not answer or first.isdigit():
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

    def _in_range(self, move: v1.LegalMove, text: str) -> Choice | None:
        lowest, highest = move.range.lowest, move.range.highest
        with suppress(ValueError):
            if lowest <= int(text) <= highest:
                return move, int(text)
        self._say([f"No: the number must be from {lowest} to {highest}."])
        return None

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
