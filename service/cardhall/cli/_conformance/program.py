"""The bot, as a process. Unlike a tournament's, it may run where there is no keeper: Windows."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Final, Self

from cardhall.cli._failures import WrongUse
from cardhall.cli._outside_bot import Venue, check_command, kept

_HAS_KEEPER: Final = os.name == "posix"
_LAST_LINES: Final = 8
_LAST_BYTES: Final = 4096
_MOST_BYTES: Final = 2**20


class Program:
    def __init__(self, command: Sequence[str], server: str, token: str, output: Path) -> None:
        self._output = output
        if _HAS_KEEPER:
            check_command(command)
        theirs, self._lifeline = os.pipe()
        try:
            with output.open("ab") as file:
                self._process = subprocess.Popen(
                    kept(command, theirs) if _HAS_KEEPER else command,
                    env={"PYTHONUNBUFFERED": "1"} | Venue(server).environment(token),
                    stdin=subprocess.DEVNULL,
                    stdout=file,
                    stderr=file,
                    pass_fds=[theirs] if _HAS_KEEPER else [],
                    start_new_session=True,
                )
        except OSError as error:
            raise WrongUse(f"cannot run {command[0]}: {error.strerror}") from None
        finally:
            os.close(theirs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        os.close(self._lifeline)
        if not _HAS_KEEPER:
            self._process.kill()
        self._process.wait()

    @property
    def status(self) -> int | None:
        """None while it runs."""
        return self._process.poll()

    def trim_output(self) -> None:
        """Keep only the end, so that a bot which prints without pause cannot fill the disk."""
        if self._output.stat().st_size > _MOST_BYTES:
            self._output.write_bytes(_end_of(self._output))


def last_lines(output: Path) -> list[str]:
    lines = _end_of(output).decode(errors="replace").splitlines()
    return [line for line in lines if line.strip()][-_LAST_LINES:]


def ending(status: int) -> str:
    """The keeper passes a signal on as a shell does."""
    killed = 128 < status < 160
    return f"was killed by signal {status - 128}" if killed else f"exited with status {status}"


def _end_of(output: Path) -> bytes:
    with output.open("rb") as file:
        file.seek(max(0, output.stat().st_size - _LAST_BYTES))
        return file.read(_LAST_BYTES)
