"""The bot, as a process."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final, Self

from cardhall.cli._failures import WrongUse

_LAST_LINES: Final = 8
# They would send the bot to the private server with another server's settings.
_NOT_INHERITED: Final = ("CARDHALL_KEY", "CARDHALL_TLS", "CARDHALL_TLS_CA")


class Program:
    def __init__(self, command: Sequence[str], server: str, token: str, output: Path) -> None:
        environment = {
            name: value for name, value in os.environ.items() if name not in _NOT_INHERITED
        }
        with output.open("wb") as file:
            try:
                self._process = subprocess.Popen(
                    command,
                    env={**environment, "CARDHALL_SERVER": server, "CARDHALL_TOKEN": token},
                    stdin=subprocess.DEVNULL,
                    stdout=file,
                    stderr=file,
                    start_new_session=True,  # So that `go run` and its like end with their child.
                )
            except OSError as error:
                raise WrongUse(f"cannot run {command[0]}: {error.strerror}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if sys.platform == "win32":
            self._process.kill()
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    @property
    def status(self) -> int | None:
        """None while it runs."""
        return self._process.poll()


def last_lines(output: Path) -> list[str]:
    with output.open("rb") as file:
        file.seek(max(0, output.stat().st_size - 4096))
        lines = file.read().decode(errors="replace").splitlines()
    return [line for line in lines if line.strip()][-_LAST_LINES:]


def ending(status: int) -> str:
    return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
