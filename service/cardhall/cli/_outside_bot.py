"""A bot that is a command, started with a server's address and a token in its environment."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from cardhall.cli._failures import WrongUse

_KEEPER = Path(__file__).with_name("_keeper.py")
_STANDARD_ERROR = 2


@dataclass(frozen=True)
class Venue:
    """How a bot reaches its server."""

    address: str
    tls: bool = False
    tls_ca: Path | None = None

    def environment(self, token: str) -> dict[str, str]:
        # Ours may hold an API key or the seed.
        kept = {name: it for name, it in os.environ.items() if not name.startswith("CARDHALL_")}
        kept |= {"CARDHALL_TLS": "1"} if self.tls else {}
        kept |= {"CARDHALL_TLS_CA": str(self.tls_ca.absolute())} if self.tls_ca else {}
        return kept | {"CARDHALL_SERVER": self.address, "CARDHALL_TOKEN": token}


def check_command(command: Sequence[str], folder: Path = Path()) -> None:
    if os.name != "posix":
        raise WrongUse("starting a bot needs Linux or macOS; start it yourself, with its token")
    program = command[0]
    if not shutil.which(str(folder.absolute() / program) if os.sep in program else program):
        if (folder / program).is_file():
            how = f"./{program}, if it is executable" if os.sep not in program else "chmod +x"
            raise WrongUse(f"cannot run {program}: put its interpreter first, or use {how}")
        raise WrongUse(f"cannot run {program}: there is no such program")


def kept(command: Sequence[str], lifeline: int) -> list[str]:
    """The command, under a keeper that ends it when the other end of this pipe closes."""
    return [sys.executable, "-I", "-S", str(_KEEPER), str(lifeline), *command]


class OutsideBot:
    """With `captured`, what it prints can be read from `output`. Otherwise it has the terminal."""

    def __init__(
        self,
        command: Sequence[str],
        venue: Venue,
        token: str,
        folder: Path = Path(),
        *,
        captured: bool = False,
        reads_terminal: bool = False,
    ) -> None:
        theirs, ours = os.pipe()
        self._lifeline = os.fdopen(ours, "wb")
        try:
            self._process = subprocess.Popen(
                kept(command, theirs),
                cwd=folder,
                env={"PYTHONUNBUFFERED": "1"} | venue.environment(token),
                stdin=None if reads_terminal else subprocess.DEVNULL,
                stdout=subprocess.PIPE if captured else _STANDARD_ERROR,
                stderr=subprocess.STDOUT,
                bufsize=0,
                pass_fds=[theirs],
                start_new_session=not reads_terminal,
            )
        finally:
            os.close(theirs)
        self.output = self._process.stdout

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def ending(self, wait: float | None = 0) -> str | None:
        """How it ended, or None if it is still running after that many seconds."""
        try:
            code = self._process.wait(wait)
        except subprocess.TimeoutExpired:
            return None
        with suppress(ValueError):
            if code > 128:
                return f"was killed by {signal.Signals(code - 128).name}"
        return f"exited with status {code}"

    def ask_to_stop(self) -> None:
        self._lifeline.close()

    def stop(self) -> None:
        self.ask_to_stop()
        self._process.wait()
