"""A child process that answers each line that it is sent with one line."""

import shlex
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from queue import Empty, Queue, SimpleQueue
from typing import IO, Final, Self, cast

_LONGEST_ANSWER: Final = 4096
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

    def ask(self, line: str, patience: float) -> str:
        """The answer, stripped. Raises ProgramFault if none comes within `patience` seconds."""
        if (unasked := self._next_line(0)) is not None:
            raise self._extra_line(unasked) if unasked else self._ended()
        self._input.put(line.encode() + b"\n")
        answer = self._next_line(patience)
        if answer is None:
            raise self._silence(patience)
        if not answer:
            raise self._ended()
        return _text(answer)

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
                f"{self.name} printed {_text(late)!r:.80} with no newline after it."
            )
        return ProgramFault(
            f"{self.name} did not flush its output: its answer {_text(late)!r:.80} came only when "
            "its input was closed. Flush after each answer, as with std::endl, fflush(stdout) or "
            "print(..., flush=True)."
        )

    def _extra_line(self, line: bytes) -> ProgramFault:
        return ProgramFault(
            f"{self.name} printed an extra line, {_text(line)!r:.80}. It must print exactly one "
            "line for each turn. Print anything else to standard error."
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
            while line := pipe.readline(_LONGEST_ANSWER):
                self._output.put(line)
        self._output.put(b"")


def _text(line: bytes) -> str:
    return line.decode("utf-8-sig", "replace").strip()
