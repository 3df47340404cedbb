"""Keeps what a bot prints, however much that is."""

import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Final

_FILE_BYTES: Final = 4 * 2**20
_BYTES_A_SECOND: Final = 2**20  # Once a file's worth has come faster than this.


class OutputLog:
    """When the file is full it becomes NAME.old, so the latest output is always there."""

    def __init__(self, source: IO[bytes], path: Path) -> None:
        self.flooded = False
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._copy, args=[source, path], daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Once the bot has ended."""
        self._closing.set()
        self._thread.join(5)

    def _copy(self, source: IO[bytes], path: Path) -> None:
        allowance, then = float(_FILE_BYTES), time.monotonic()
        with source:
            while chunk := source.read(2**16):
                append_to_log(path, chunk)
                now = time.monotonic()
                allowance = min(_FILE_BYTES, allowance + (now - then) * _BYTES_A_SECOND)
                allowance, then = allowance - len(chunk), now
                if allowance < 0:
                    # Its pipe fills and its own clock runs, while the others lose no processor.
                    self.flooded = True
                    self._closing.wait(-allowance / _BYTES_A_SECOND)


def append_to_log(path: Path, chunk: bytes) -> None:
    with suppress(OSError):  # A full disk must not make the bot lose on time.
        if path.exists() and path.stat().st_size >= _FILE_BYTES:
            path.replace(path.with_name(f"{path.name}.old"))
        with path.open("ab") as file:
            file.write(chunk)
