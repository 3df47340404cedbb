"""Text files, as editors and spreadsheets really save them."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from charset_normalizer import from_bytes

from cardhall.tournaments.errors import BadPlan

Warn = Callable[[str], object]

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_UTF_16_WITHOUT_MARK = ["utf_16_le", "utf_16_be"]
_PADDING = re.compile(r'(?<!\0)\0++(?=[\t,;|"\r\n]|\Z)')  # Of a fixed-width field.


def read_text(path: Path, warn: Warn) -> str:
    """With its byte order mark gone, and every line ending in a plain newline."""
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise BadPlan(f"{path} is a workbook or an archive; save it as plain text or CSV")
    encodings = _UTF_16_WITHOUT_MARK if b"\0" in data[:2] else _ENCODINGS
    # Short lists of names look like noise to the library, so it may rule nothing out for that.
    readings = from_bytes(data, cp_isolation=encodings, threshold=100)
    reading = min(readings, key=lambda it: it.encoding != "utf_8", default=None)
    if reading is None:
        raise BadPlan(f"{path} is in an unknown encoding; save it as UTF-8")
    if reading.encoding == "cp1252":
        warn(f"{path} is not UTF-8, so it was read as Windows-1252: check any accented names.")
    text = _PADDING.sub("", str(reading).rstrip("\x1a"))
    if "\0" in text:
        raise BadPlan(f"{path} is not a text file")
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return re.sub(r"(?m)^```\w*$", "", text)  # The fence of a block copied from a page or a chat.


def write_whole(path: Path, text: str) -> None:
    """Replaces an old file only once the new one is complete."""
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        partial.write_text(text, "utf-8", newline="")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
