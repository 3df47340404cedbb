"""Cutting a file's text before each header and each tournament's record, without parsing it."""

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

from cardhall.match.log.errors import LogError
from cardhall.match.log.json_values import in_chunks

_BEFORE_A_HEADER: Final = re.compile(
    r'\n(?=[ \t\ufeff]{0,16}\{\s{0,32}"(header|tournamentRecord)" ?:)'
)
_LONGEST_SIGN: Final = 80  # Of a header, which may straddle two chunks.
_LONGEST_SECTION: Final = 2**24


class Section(NamedTuple):
    """Usually one match. A fault in one section spoils no other."""

    text: str
    first_line: int


class Splitter:
    """Gives sections until one is too long or cannot be decoded, and then the rest as a stream."""

    def __init__(self, chunks: Iterator[str]) -> None:
        self._chunks = chunks
        self._text = ""  # Read, and not yet given out.
        self._error: LogError | None = None
        self.has_rest = True
        self.line = 1  # Where the rest begins.

    def __iter__(self) -> Iterator[Section]:
        searched = 0
        while len(self._text) <= _LONGEST_SECTION:
            first_object = self._text.find("{")
            if first_object >= 0 and (
                found := _BEFORE_A_HEADER.search(self._text, max(searched, first_object))
            ):
                yield self._cut(found.end())
                searched = 0
                continue
            searched = len(self._text) - _LONGEST_SIGN
            try:
                self._text += next(self._chunks)
            except LogError as error:
                self._error = error  # It is raised when the parser gets this far.
                return
            except StopIteration:
                self.has_rest = False
                yield self._cut(len(self._text))
                return

    def rest(self) -> Iterator[str]:
        yield from in_chunks(self._text)
        if self._error is not None:
            raise self._error
        yield from self._chunks

    def _cut(self, end: int) -> Section:
        section = Section(self._text[:end], self.line)
        self._text = self._text[end:]
        self.line += section.text.count("\n")
        return section
