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
from typing import IO, Final, Self

_REAPER: Final = Path(__file__).with_name("reaper.py")
_HAS_REAPER: Final = os.name == "posix"
_STANDARD_ERROR: Final = 2
_BRIDGE: Final = (sys.executable, "-P", "-m", "cardhall.client", "bridge", "--")


class CannotStart(Exception):
    """Why a command cannot be run, in one line."""


@dataclass(frozen=True)
class Endpoint:
    """How a bot reaches its server."""

    address: str
    tls: bool = False
    tls_ca: Path | None = None

    def environment(self, token: str) -> dict[str, str]:
        # Ours may hold an API key or the seed.
        inherited = {
            name: it for name, it in os.environ.items() if not name.startswith("CARDHALL_")
        }
        inherited |= {"CARDHALL_TLS": "1"} if self.tls else {}
        inherited |= {"CARDHALL_TLS_CA": str(self.tls_ca.absolute())} if self.tls_ca else {}
        return inherited | {"CARDHALL_SERVER": self.address, "CARDHALL_TOKEN": token}


def bridge_command(command: Sequence[str]) -> list[str]:
    """A command that runs a line-reading program as a bot, behind `cardhall bridge`."""
    return [*_BRIDGE, *command]


def check_command(command: Sequence[str], folder: Path = Path()) -> None:
    if not _HAS_REAPER:
        raise CannotStart("starting a bot needs Linux or macOS; start it yourself, with its token")
    program = command[len(_BRIDGE) if tuple(command[: len(_BRIDGE)]) == _BRIDGE else 0]
    if not shutil.which(str(folder.absolute() / program) if os.sep in program else program):
        if (folder / program).is_file():
            how = f"./{program}, if it is executable" if os.sep not in program else "chmod +x"
            raise CannotStart(f"cannot run {program}: put its interpreter first, or use {how}")
        raise CannotStart(f"cannot run {program}: there is no such program")


def describe_exit(code: int) -> str:
    with suppress(ValueError):
        if code > 128:  # The reaper and bubblewrap pass a signal on as a shell does.
            return f"was killed by signal {code - 128} ({signal.Signals(code - 128).name})"
    return f"exited with status {code}"


class BotProcess:
    """A running bot. `output` is a file, or subprocess.PIPE to read it from `self.output`.

    with BotProcess(["python", "bot.py"], Endpoint("127.0.0.1:50051"), token) as bot:
        print(bot.ending(wait=None))  # "exited with status 0"

    On Linux and macOS it runs under reaper.py, so it cannot outlive this process.
    """

    def __init__(
        self,
        command: Sequence[str],
        endpoint: Endpoint,
        token: str,
        folder: Path = Path(),
        *,
        output: IO[bytes] | int = _STANDARD_ERROR,
        reads_terminal: bool = False,
    ) -> None:
        theirs, ours = os.pipe()
        self._reaper_pipe = os.fdopen(ours, "wb")  # The reaper ends the bot when this closes.
        reaper = [sys.executable, "-I", "-S", str(_REAPER), str(theirs)] if _HAS_REAPER else []
        try:
            self._process = subprocess.Popen(
                [*reaper, *command],
                cwd=folder,
                env={"PYTHONUNBUFFERED": "1"} | endpoint.environment(token),
                stdin=None if reads_terminal else subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                bufsize=0,
                pass_fds=[theirs] if _HAS_REAPER else [],
                start_new_session=not reads_terminal,
            )
        except OSError as error:
            self._reaper_pipe.close()
            raise CannotStart(f"cannot run {command[0]}: {error.strerror}") from None
        finally:
            os.close(theirs)
        self.output = self._process.stdout

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    @property
    def status(self) -> int | None:
        """Its exit status, or None while it runs."""
        return self._process.poll()

    def ending(self, wait: float | None = 0) -> str | None:
        """How it ended, or None if it is still running after that many seconds."""
        try:
            return describe_exit(self._process.wait(wait))
        except subprocess.TimeoutExpired:
            return None

    def ask_to_stop(self) -> None:
        self._reaper_pipe.close()
        if not _HAS_REAPER:
            self._process.kill()

    def stop(self) -> None:
        self.ask_to_stop()
        self._process.wait()
