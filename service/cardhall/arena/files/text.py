"""Text files, as editors and spreadsheets really save them."""

import codecs
import re
from collections.abc import Callable
from pathlib import Path

Warn = Callable[[str], object]

_PADDING = re.compile(r'(?<!\0)\0++(?=[\t,;|"\r\n]|\Z)')  # Of a fixed-width field.


class BadFile(Exception):
    """A mistake in a plan or a roster, with its place and what was expected."""


def read_text(path: Path, warn: Warn) -> str:
    """With its byte order mark gone, and every line ending in a plain newline."""
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise BadFile(f"{path} is a workbook or an archive; save it as plain text or CSV")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    else:
        encoding = "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = _as_windows_text(path, data)
        warn(f"{path} is not UTF-8, so it was read as Windows-1252: check any accented names.")
    text = _PADDING.sub("", text.rstrip("\x1a"))
    if "\0" in text:
        raise BadFile(f"{path} is not a text file")
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return re.sub(r"(?m)^```\w*$", "", text)  # The fence of a block copied from a page or a chat.


def _as_windows_text(path: Path, data: bytes) -> str:
    try:
        return data.decode("cp1252")
    except UnicodeDecodeError:
        raise BadFile(f"{path} is in an unknown encoding; save it as UTF-8") from None
