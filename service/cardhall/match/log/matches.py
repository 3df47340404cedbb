"""Reading a file's matches and verifying them in one pass, on several cores if there are some."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from typing import TypeAlias, TypeVar, cast

from cardhall import v1
from cardhall.match.log.errors import LogError, LogTooLarge
from cardhall.match.log.json_values import in_chunks, text_chunks
from cardhall.match.log.reading import Source, opened, parse_file
from cardhall.match.log.sections import Section, Splitter
from cardhall.match.log.steps import MoveCursor, Step, positions_in
from cardhall.match.log.text_replay import replay_lines
from cardhall.match.log.verifying import positions_of, verify
from cardhall.match.position import Position
from cardhall.match.replay.loop import full_entry
from cardhall.workers.jobs import Jobs

T = TypeVar("T")
_Read: TypeAlias = T | LogError | v1.TournamentRecord


class LoggedMatch:
    """One match of a file. Its positions are verified before they are given out.

    >>> (match,) = read_matches("tests/golden/logs/joker-poker.rules-1.format-1.jsonl")
    >>> match.header.game_id, match.final().is_over
    ('joker-poker', True)
    """

    def __init__(self, log: v1.Log, verified: list[Step] | None = None) -> None:
        """With its verified steps, the log needs only its header and notes."""
        self.header = log.header
        self.notes = log.notes
        self._log = log
        self._verified = verified

    def positions(self) -> Iterator[Position]:
        """The opening position, and the one after each entry. Raises LogError at a wrong entry."""
        return positions_of(self._log) if self._verified is None else positions_in(self._verified)

    def moves(self) -> Iterator[MoveCursor]:
        """One cursor, which stands before each move in turn. Raises LogError at a wrong entry."""
        steps = self.positions() if self._verified is None else iter(self._verified)
        return MoveCursor().walk(steps)

    def final(self) -> Position:
        """The last position. Raises LogError, naming the first entry that is wrong."""
        return verify(self._log) if self._verified is None else cast(Position, self._verified[-1])

    def stated_outcome(self) -> v1.Outcome:
        """As the last entry gives it, whether or not the log verifies."""
        entries = self._log.entries if self._verified is None else [self.final().entry]
        return entries[-1].end.outcome if entries else v1.Outcome()

    def log(self) -> v1.Log:
        """As it stands in the file."""
        if self._verified is None:
            return self._log
        entries = map(full_entry, islice(self.positions(), 1, None))
        return v1.Log(header=self.header, notes=self.notes, entries=entries)


class StoredMatch(LoggedMatch):
    """A match as a server stores it, without its events."""

    def positions(self) -> Iterator[Position]:
        return positions_of(self._log, has_events=False)

    def final(self) -> Position:
        return deque(self.positions(), maxlen=1)[0]


def read_matches(source: Source, most_bytes: int | None = None) -> Iterator[LoggedMatch]:
    """The matches that read_logs() finds. Verifying them this way is many times quicker."""
    for match in matches_and_errors(source, most_bytes):
        if isinstance(match, LogError):
            raise match
        yield match


def matches_and_errors(
    source: Source, most_bytes: int | None = None
) -> Iterator[LoggedMatch | LogError]:
    """With an error in place of each match that cannot be read."""
    return map_matches(lambda match: match, source, Jobs(1), most_bytes)


def find_match(matches: Iterator[LoggedMatch | LogError], match_id: str) -> LoggedMatch | None:
    """The one with this id, or without one the first. Raises an error that may have hidden it."""
    nameless = None
    for match in matches:
        if isinstance(match, LoggedMatch):
            if match_id in ("", match.header.match_id):
                return match
        elif match_id in ("", match.match_id):
            raise match
        elif not match.match_id:
            nameless = nameless or match
    if nameless:
        raise nameless
    return None


def map_matches(
    function: Callable[[LoggedMatch], T], source: Source, jobs: Jobs, most_bytes: int | None = None
) -> Iterator[T | LogError]:
    """The function's result for each match, in order. Several jobs must be able to pickle both.

    A match that cannot be read gives its error, and reading goes on from the next header.
    """
    read = map_file(function, source, jobs, most_bytes)
    return (it for it in read if not isinstance(it, v1.TournamentRecord))


def map_file(
    function: Callable[[LoggedMatch], T], source: Source, jobs: Jobs, most_bytes: int | None = None
) -> Iterator[_Read[T]]:
    """As map_matches(), with the file's records of tournaments."""
    with opened(source) as file:
        splitter = Splitter(text_chunks(file, most_bytes))
        work = partial(_map_section, function)
        with closing(jobs.map(work, splitter, _seconds_for)) as results_by_section:
            for results in results_by_section:
                yield from results
        if splitter.has_rest:
            yield from _map_parsed(function, splitter.rest(), splitter.line)


def _seconds_for(section: Section) -> float:
    return len(section.text) / 25e6


def _map_section(function: Callable[[LoggedMatch], T], section: Section) -> list[_Read[T]]:
    if match := _as_exported(section.text):
        return [function(match)]
    return list(_map_parsed(function, in_chunks(section.text), section.first_line))


def _map_parsed(
    function: Callable[[LoggedMatch], T], chunks: Iterator[str], first_line: int
) -> Iterator[_Read[T]]:
    try:
        for it in parse_file(chunks, first_line):
            yield function(LoggedMatch(it)) if isinstance(it, v1.Log) else it
    except LogTooLarge:
        raise
    except LogError as error:
        yield error


def _as_exported(text: str) -> LoggedMatch | None:
    """The match, if it is sound and its entries are written exactly as an export writes them."""
    header_line, *lines = text.rstrip("\r\n").split("\r\n" if text.endswith("\r\n") else "\n")
    try:
        log, *others = parse_file(in_chunks(header_line))
        if not isinstance(log, v1.Log):
            return None
        opening = next(positions_of(log))
    except LogError:
        return None
    steps = None if others or log.entries else replay_lines(opening, lines)
    return None if steps is None else LoggedMatch(log, steps)
