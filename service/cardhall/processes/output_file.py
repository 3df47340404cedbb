"""The end of a file that holds what a bot printed."""

from pathlib import Path
from typing import Final

_LAST_LINES: Final = 8
_LAST_BYTES: Final = 4096
_MOST_BYTES: Final = 2**20


def trim(output: Path) -> None:
    """Keep only the end, so that a bot which prints without pause cannot fill the disk."""
    if output.stat().st_size > _MOST_BYTES:
        output.write_bytes(_end_of(output))


def last_lines(output: Path) -> list[str]:
    lines = _end_of(output).decode(errors="replace").splitlines()
    return [line for line in lines if line.strip()][-_LAST_LINES:]


def _end_of(output: Path) -> bytes:
    with output.open("rb") as file:
        file.seek(max(0, output.stat().st_size - _LAST_BYTES))
        return file.read(_LAST_BYTES)
