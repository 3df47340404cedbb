"""The kinds of file that an export can write."""

from enum import StrEnum
from importlib import import_module
from typing import IO, Any

from cardhall.exports.csv_file import CsvFile
from cardhall.exports.tables import DECISIONS, LUCK, MATCHES, MOVES, Table
from cardhall.match.log import LogError, LoggedMatch, log_lines


class Format(StrEnum):
    """Logs as JSON Lines, or a table as CSV or Parquet.

    >>> Format("moves-parquet").is_parquet
    True
    """

    JSONL = "jsonl"
    MATCHES_CSV = "matches-csv"
    MOVES_CSV = "moves-csv"
    DECISIONS_CSV = "decisions-csv"
    LUCK_CSV = "luck-csv"
    MATCHES_PARQUET = "matches-parquet"
    MOVES_PARQUET = "moves-parquet"
    DECISIONS_PARQUET = "decisions-parquet"
    LUCK_PARQUET = "luck-parquet"

    @property
    def is_parquet(self) -> bool:
        return self.endswith("-parquet")


class _LogFile:
    def __init__(self, file: IO[bytes]) -> None:
        self.write = file.write

    def finish(self) -> None:
        pass


def table_of(format: Format) -> Table | None:
    tables = {"matches": MATCHES, "moves": MOVES, "decisions": DECISIONS, "luck": LUCK}
    return tables.get(format.split("-")[0])


def table_file_type(format: Format) -> Any:
    """For Parquet, raises ModuleNotFoundError if pyarrow is not installed."""
    if format.is_parquet:
        return import_module("cardhall.exports.parquet_file").ParquetFile
    return CsvFile


def open_writer(format: Format, file: IO[bytes]) -> Any:
    """Its write() takes what encode_match() gives, and its finish() must be called."""
    table = table_of(format)
    return _LogFile(file) if table is None else table_file_type(format)(table.columns, file)


def encode_match(format: Format, match: LoggedMatch) -> Any:
    """One match's part of a file, or the LogError that says why it has none."""
    table = table_of(format)
    try:
        if table is not None:
            return table_file_type(format).encode(table.columns, table.rows_of(match))
        match.final()
    except LogError as error:
        return error
    return encode_lines(match)


def encode_lines(match: LoggedMatch) -> bytes:
    """A log as it stands, verified or not."""
    return "".join(log_lines(match.log())).encode()
