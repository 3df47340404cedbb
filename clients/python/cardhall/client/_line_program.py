"""A child process that answers each line that it is sent with one line."""

import shlex
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from queue import Empty, Queue, SimpleQueue
from typing import IO, Final, Self, cast

from cardhall.client._lines import HOW_TO_FLUSH, LONGEST_ANSWER, extra_line, text_of

_QUIET_SECONDS: Final = 0.1
_MOST_SKIPPED_LINES: Final = 1000
_EXIT_SECONDS: Final = 2


class ProgramFault(Exception):
    """What the program did wrong, as a sentence for its author."""


class LineProgram:
    """Threads do the reading and writing, so a program that does neither cannot block a caller."""

    def __init__(self, command: Sequence[str]) -> None:
        self.name = shlex.join(command)
        try:
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            raise ProgramFault(f"cannot run {command[0]}: {error.strerror}") from None
        self._input: SimpleQueue[bytes | None] = SimpleQueue()
        self._output: Queue[bytes] = Queue(maxsize=1)  # Lines, and then b"" at the end.
        for work in (self._write, self._read):
            threading.Thread(target=work, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._input.put(None)
        if self._exit_status() is None:
            self._process.kill()
            self._process.wait()

    def ask(self, line: bytes, patience: float) -> bytes:
        """Raises WrongAnswer if it spoke unasked, and ProgramFault if it is silent or gone."""
        if (unasked := self._next_line(0)) is not None:
            raise extra_line(unasked) if unasked else self._ended()
        self._input.put(line)
        answer = self._next_line(patience)
        if answer is None:
            raise self._silence(patience)
        if not answer:
            raise self._ended()
        return answer

    def skip_output(self) -> None:
        """The rest of a wrong answer, which must not be taken for the next."""
        for _ in range(_MOST_SKIPPED_LINES):
            if not (line := self._next_line(_QUIET_SECONDS)):
                if line is not None:
                    self._output.put(line)  # Its end, for the next turn to find.
                return

    def _next_line(self, wait: float) -> bytes | None:
        try:
            return self._output.get(timeout=wait)
        except Empty:
            return None

    def _silence(self, patience: float) -> ProgramFault:
        # At the end of its input a program exits, and that flushes what it has printed.
        self._input.put(None)
        late = self._next_line(_EXIT_SECONDS)
        if not late:
            return ProgramFault(
                f"{self.name} printed no answer in {patience:.3g} seconds. It must print one line "
                "for each line that it reads. If it needs longer to think, raise --patience."
            )
        if not late.endswith(b"\n"):
            return ProgramFault(
                f"{self.name} printed {text_of(late)!r:.80} with no newline after it."
            )
        return ProgramFault(
            f"{self.name} did not flush its output: its answer {text_of(late)!r:.80} came only "
            f"when its input was closed. {HOW_TO_FLUSH}"
        )

    def _ended(self) -> ProgramFault:
        status = self._exit_status()
        if status is None:
            ending = "closed its output"
        else:
            ending = (
                f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
            )
        return ProgramFault(
            f"{self.name} {ending} while it had turns to play. It must go on reading lines until "
            "its input ends."
        )

    def _exit_status(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS)
        return self._process.returncode

    def _write(self) -> None:
        # If the program has gone, the reader finds out.
        with suppress(OSError), cast(IO[bytes], self._process.stdin) as pipe:
            while (line := self._input.get()) is not None:
                pipe.write(line)
                pipe.flush()

    def _read(self) -> None:
        with cast(IO[bytes], self._process.stdout) as pipe:
            while line := pipe.readline(LONGEST_ANSWER):
                self._output.put(line)
        self._output.put(b"")
