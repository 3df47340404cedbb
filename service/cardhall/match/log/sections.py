"""Cutting a file's text at the lines that begin with a header, without parsing it."""

from collections import deque
from collections.abc import Iterator
from itertools import chain
from typing import Final, NamedTuple

from cardhall.match.log.errors import LogError
from cardhall.match.log.json_values import in_chunks

_HEADER: Final = '{"header":'
_LONGEST_SECTION: Final = 2**24


class Section(NamedTuple):
    """In a file as it was exported, one match."""

    text: str
    first_line: int


class Splitter:
    """Gives sections for as long as the text allows, and can then give back the text not used."""

    def __init__(self, chunks: Iterator[str]) -> None:
        self._chunks = chunks
        self._unused: deque[Section] = deque()  # Given out, and not yet marked as used.
        self._text = ""  # Read, and not yet given out.
        self._line = 1
        self._error: LogError | None = None
        self._reached_end = False

    def __iter__(self) -> Iterator[Section]:
        searched = 0
        while len(self._text) <= _LONGEST_SECTION and _HEADER.startswith(
            self._text[: len(_HEADER)]
        ):
            if (end := self._text.find("\n" + _HEADER, searched)) >= 0:
                yield self._cut(end + 1)
                searched = 0
                continue
            searched = max(0, len(self._text) - len(_HEADER))
            try:
                chunk = next(self._chunks, None)
            except LogError as error:
                self._error = error  # It is raised when the parser gets this far.
                return
            if chunk is None:
                self._reached_end = bool(self._text)
                if self._text:
                    yield self._cut(len(self._text))
                return
            self._text += chunk

    def mark_used(self) -> None:
        """The oldest section given out need not be read again."""
        self._unused.popleft()

    @property
    def all_used(self) -> bool:
        return self._reached_end and not self._unused

    @property
    def first_unused_line(self) -> int:
        return self._unused[0].first_line if self._unused else self._line

    def unused_text(self) -> Iterator[str]:
        for text in chain((section.text for section in self._unused), [self._text]):
            yield from in_chunks(text)
        if self._error is not None:
            raise self._error
        yield from self._chunks

    def _cut(self, end: int) -> Section:
        section = Section(self._text[:end], self._line)
        self._text = self._text[end:]
        self._line += section.text.count("\n")
        self._unused.append(section)
        return section
