"""The JSON objects in a file, however it was packed, encoded or laid out, in bounded memory."""

import codecs
import gzip
import json
import re
import zlib
from collections.abc import Iterator
from io import BufferedReader, RawIOBase
from typing import IO, Any, Final

from cardhall.match.log.errors import LogError, LogTooLarge

_CHUNK: Final = 2**16
_LONGEST_OBJECT: Final = 2**22
_GZIP: Final = b"\x1f\x8b"
# Joining files leaves byte-order marks between objects, and formatters may wrap them in a list.
_BETWEEN_OBJECTS: Final = re.compile(r"[\s\ufeff\x1a,\[\]]*")


def json_objects(chunks: Iterator[str], first_line: int) -> Iterator[tuple[int, Any]]:
    """Each top-level object, with the line on which it begins."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    text, at, line, more = "", 0, first_line, True
    while True:
        gap = _BETWEEN_OBJECTS.match(text, at)
        assert gap is not None
        line += text.count("\n", at, gap.end())
        at = gap.end()
        if at == len(text) and not more:
            return
        if at < len(text) and text[at] != "{":
            found = text[at : at + 30].splitlines()[0]
            raise LogError(f"line {line} is not a JSON object: it begins {found!r}")
        try:
            value, end = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            # An error on the last line read so far may only mean that the rest is still to come.
            on_last_line = not text[error.pos :].partition("\n")[2].strip()
            if on_last_line and more and len(text) - at < _LONGEST_OBJECT:
                chunk = next(chunks, None)
                text, at, more = text[at:] + (chunk or ""), 0, chunk is not None
                continue
            line += text.count("\n", at, error.pos)
            if not more and "\n" not in text[error.pos :]:
                raise LogError(f"line {line} is cut off or is not JSON: {error.msg}") from None
            raise LogError(f"line {line} is not JSON: {error.msg}") from None
        except (ValueError, RecursionError) as error:
            raise LogError(f"line {line} cannot be read: {error}") from None
        yield line, value
        line += text.count("\n", at, end)
        at = end


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        raise ValueError("an object has the same key twice")
    return value


def in_chunks(text: str) -> Iterator[str]:
    """Text that is in memory, given out as a file's is."""
    return (text[start : start + _CHUNK] for start in range(0, len(text), _CHUNK))


def text_chunks(file: IO[bytes], most_bytes: int | None) -> Iterator[str]:
    """The file's text, gunzipped and decoded."""
    head = file.read(2)
    source: Any = BufferedReader(_PeekedFile(head, file))
    if head == _GZIP:
        source = gzip.GzipFile(fileobj=source)
    decoder, encoding, total = None, "utf-8", 0
    try:
        while chunk := source.read(_CHUNK):
            total += len(chunk)
            if most_bytes is not None and total > most_bytes:
                raise LogTooLarge(f"the file unpacks to more than {most_bytes} bytes")
            if decoder is None:
                encoding = json.detect_encoding(chunk)
                decoder = codecs.getincrementaldecoder(encoding)()
            yield decoder.decode(chunk)
        if decoder is not None:
            yield decoder.decode(b"", final=True)
    except UnicodeError:
        raise LogError(f"the file is cut off or is not {encoding.upper()} text") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise LogError("the gzip data is cut off or damaged") from None


class _PeekedFile(RawIOBase):
    """A file with the bytes that were peeked at put back, since a pipe cannot seek."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head, self._rest = head, rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data, self._head = self._head or self._rest.read(len(buffer)), b""
        buffer[: len(data)] = data
        return len(data)
