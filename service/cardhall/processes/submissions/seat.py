"""One seat of one match, played by a fresh process on a clock of CPU time."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from cardhall import v1
from cardhall.client._lines import (
    HOW_TO_FLUSH,
    LONGEST_ANSWER,
    TurnWriter,
    WrongAnswer,
    choice_in,
    extra_line,
    text_of,
)
from cardhall.processes.sandbox import Confined, OutOfTime, Sandbox, Stopped
from cardhall.processes.sandbox.confined import Idle


@dataclass(frozen=True)
class CpuClock:
    move_seconds: float
    bank_seconds: float  # Beyond that, over a whole match.


class SandboxedSeat:
    def __init__(self, sandbox: Sandbox, build: Path, clock: CpuClock, writer: TurnWriter) -> None:
        self.program = Confined(sandbox, build, ["./run"])
        self.moves = 0
        self._move_seconds, self._bank = clock.move_seconds, clock.bank_seconds
        self._writer = writer
        self._one_turn = asyncio.Lock()
        self._move_number, self._error = -1, ""
        self._used_before = 0.0  # When the present move began. Asking again adds no time.

    async def choose(self, turn: v1.Update) -> int | tuple[int, int]:
        """Raises WrongAnswer, after which it can be asked again, or Stopped."""
        async with self._one_turn:
            if turn.move_number != self._move_number:
                spent = self.program.cpu_seconds - self._used_before
                self._bank -= max(0, spent - self._move_seconds)
                self._used_before += spent
                self._move_number, self._error = turn.move_number, ""
                self.moves += 1
            try:
                return choice_in(await self._ask(turn), turn.legal_moves)
            except WrongAnswer as wrong:
                self._error = str(wrong)
                raise

    async def _ask(self, turn: v1.Update) -> bytes:
        program, output = self.program, self.program.output
        left = self._move_seconds + self._bank - (program.cpu_seconds - self._used_before)
        output.clear()  # Nothing that it printed before it was sent this turn can answer it.
        try:
            await program.run(self._writer.line(turn, left, self._error), self._has_answered, left)
        except Idle as idle:
            if output:
                raise OutOfTime(f"printed {text_of(output)!r:.40} with no newline") from None
            raise OutOfTime(f"{idle}, with no answer. {HOW_TO_FLUSH}") from None
        except Stopped as stopped:
            raise type(stopped)(f"{stopped} at move {turn.move_number}") from None
        answer, _, rest = bytes(output).partition(b"\n")
        if rest.strip():
            raise extra_line(rest.strip().partition(b"\n")[0])
        return answer

    def _has_answered(self) -> bool:
        return b"\n" in self.program.output or len(self.program.output) >= LONGEST_ANSWER
