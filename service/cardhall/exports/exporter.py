"""Writing many matches to one file, going on past those that are damaged."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import IO, Any, Final, NamedTuple, Self

from cardhall import v1
from cardhall.client import Client
from cardhall.exports import formats
from cardhall.exports.formats import Format
from cardhall.exports.records import records_of
from cardhall.exports.server import ServerMatches
from cardhall.exports.tables import MATCHES, Row, result_rows, walkover_rows
from cardhall.match.log import LogError, LoggedMatch
from cardhall.match.log.matches import StoredMatch, map_file
from cardhall.match.log.reading import Source
from cardhall.match.log.writing import record_line
from cardhall.workers.jobs import Jobs

_SECONDS_TO_WRITE_AN_ENTRY: Final = 4e-6
_SECONDS_TO_REPLAY_AN_ENTRY: Final = 20e-6


class LeftOut(NamedTuple):
    """A match that is not in an export, and why. An unreadable line may lie in no match."""

    match_id: str
    reason: str


class Exporter:
    """Writes matches to a binary file, in constant memory.

    >>> import io
    >>> file = io.BytesIO()
    >>> with Exporter(file, Format.MOVES_CSV) as exporter:
    ...     exporter.add_file("tests/golden/logs/joker-poker.rules-1.format-1.jsonl")
    >>> exporter.match_count, exporter.left_out, file.getvalue()[:28]
    (1, [], b'match_id,game_id,move_number')

    With more than one job, a script needs `if __name__ == "__main__":`, as for any process pool.
    None means a job for each core. `on_progress` is given the count of matches so far.
    """

    def __init__(
        self,
        file: IO[bytes],
        format: Format = Format.JSONL,
        *,
        jobs: int | None = 1,
        on_progress: Callable[[int], object] | None = None,
    ) -> None:
        self.match_count = 0
        self.left_out: list[LeftOut] = []
        # Matches that passed a filter but are left out, since their cards stay hidden.
        self.hidden_count = 0
        # By tournament, how many walkovers it had that are not in the file. They have no logs.
        self.missing_walkovers: dict[str, int] = {}
        self._format = Format(format)
        self._table = formats.table_of(self._format)
        self._writer = formats.open_writer(self._format, file)
        self._jobs = Jobs(jobs)
        self._on_progress = on_progress
        self._tournament = v1.Tournament()  # That of the latest record.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._jobs:
            self._writer.finish()

    def add_file(self, source: Source, name: str = "") -> None:
        """Verifies each match."""
        encode = partial(formats.encode_match, self._format)
        self._write_all(map_file(encode, source, self._jobs), f"{name}: " if name else "")

    def add_from_server(
        self,
        client: Client,
        wanted: v1.MatchFilter | Iterable[str] | None = None,
        *,
        player_ids: bool = False,
        token: str | None = None,
    ) -> None:
        """The matches that are over and pass a filter, or those with some ids or tokens."""
        wanted = v1.MatchFilter() if wanted is None else wanted
        server = ServerMatches(client, token, player_ids)
        server.learn_missing_games()
        if not isinstance(wanted, v1.MatchFilter):
            self._add_logs(server.logs_with_ids(wanted))
        else:
            if self._table is MATCHES:
                self._add_results(server.results(wanted))
            else:
                # A table replays each match here, so the server need not do it too.
                self._add_logs(server.logs(wanted, omit_events=self._table is not None))
            self._add_tournaments(server, wanted)
        self.left_out += [LeftOut(*each) for each in server.damaged.items()]
        self.hidden_count += len(server.hidden)

    def _add_logs(self, logs: Iterable[v1.Log]) -> None:
        # The server has just replayed them, so a log that is only copied is not verified again.
        copied = self._table is None
        cost = _SECONDS_TO_WRITE_AN_ENTRY if copied else _SECONDS_TO_REPLAY_AN_ENTRY
        encode = partial(_encode_log, self._format)
        self._write_all(self._jobs.map(encode, logs, lambda log: len(log.entries) * cost))

    def _add_results(self, pages: Iterable[list[v1.MatchResult]]) -> None:
        for page in pages:
            self._write_rows(row for it in page for row in result_rows(it.match, it.notes))
            self._count(len(page))

    def _add_tournaments(self, server: ServerMatches, wanted: v1.MatchFilter) -> None:
        """Walkovers go only with all of their tournament's matches."""
        is_whole = {field.name for field, _ in wanted.ListFields()} <= {"tournament_id", "game_id"}
        for tournament_id in sorted((server.tournament_ids | {wanted.tournament_id}) - {""}):
            tournament = server.tournament(tournament_id)
            if tournament is None or wanted.game_id not in ("", tournament.settings.game_id):
                continue
            walkovers = list(server.walkovers(tournament_id))
            if walkovers and not (is_whole and self._table in (None, MATCHES)):
                self.missing_walkovers[tournament_id] = len(walkovers)
                walkovers = []
            for record in records_of(tournament, walkovers):
                self._add_record(record)

    def _add_record(self, record: v1.TournamentRecord) -> None:
        if record.HasField("tournament"):
            self._tournament = record.tournament
        if self._table is None:
            self._writer.write(record_line(record).encode())
        elif self._table is MATCHES and self._tournament.tournament_id == record.tournament_id:
            for walkover in record.walkovers:
                self._write_rows(walkover_rows(self._tournament, walkover))

    def _write_rows(self, rows: Iterator[Row]) -> None:
        self._writer.write(self._writer.encode(MATCHES.columns, rows))

    def _write_all(self, encoded_matches: Iterable[Any], where: str = "") -> None:
        for encoded in encoded_matches:
            if isinstance(encoded, LogError):
                self.left_out.append(LeftOut(encoded.match_id, f"{where}{encoded}"))
            elif isinstance(encoded, v1.TournamentRecord):
                self._add_record(encoded)
            else:
                self._writer.write(encoded)
                self._count(1)

    def _count(self, matches: int) -> None:
        self.match_count += matches
        if self._on_progress is not None:
            self._on_progress(self.match_count)


def _encode_log(format: Format, log: v1.Log) -> Any:
    if format is Format.JSONL:
        return formats.encode_lines(LoggedMatch(log))
    has_events = any(entry.events for entry in log.entries)
    return formats.encode_match(format, LoggedMatch(log) if has_events else StoredMatch(log))
