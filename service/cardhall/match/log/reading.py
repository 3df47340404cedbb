"""From a file to v1.Log messages, one match at a time."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from os import PathLike
from pathlib import Path
from typing import IO, Any, Final

from google.protobuf import json_format

from cardhall import v1
from cardhall.engine import EngineError, get_game
from cardhall.match.log.errors import LogError
from cardhall.match.log.json_values import json_objects, text_chunks
from cardhall.match.proto_json.type_checks import check_json_types
from cardhall.match.setup import FORMAT_VERSION

Source = str | PathLike[str] | IO[bytes]

_NO_PART_OF_THE_LAST_LOG: Final = frozenset(["header", "tournamentRecord", "tournament_record"])


def read_logs(source: Source, most_bytes: int | None = None) -> Iterator[v1.Log]:
    """Each match in an exported file, as written. It takes verify() to show that one is true."""
    with opened(source) as file:
        yield from (
            it for it in parse_file(text_chunks(file, most_bytes)) if isinstance(it, v1.Log)
        )


def opened(source: Source) -> AbstractContextManager[IO[bytes]]:
    """A file that is already open is left open."""
    return Path(source).open("rb") if isinstance(source, str | PathLike) else nullcontext(source)


def parse_file(
    chunks: Iterator[str], first_line: int = 1
) -> Iterator[v1.Log | v1.TournamentRecord]:
    log, has_record = None, False
    try:
        for number, value in json_objects(chunks, first_line):
            if log is not None and not _NO_PART_OF_THE_LAST_LOG.isdisjoint(value):
                yield log
                log = None
            line = _parse(number, value)
            if line.HasField("header"):
                log = v1.Log(header=line.header, notes=line.notes)
            elif line.HasField("tournament_record"):
                has_record = True
                yield line.tournament_record
            elif log is None:
                raise LogError(f"line {number} is an entry, but no header comes before it")
            else:
                log.entries.append(line.entry)
    except LogError as error:
        if log is None or (log.entries and log.entries[-1].HasField("end")):
            if log is not None:
                yield log  # It is whole, and the fault lies after it.
            raise
        match_id, entry = log.header.match_id[:80], len(log.entries) + 1
        raise type(error)(f"match {match_id}, entry {entry}: {error}", match_id, entry) from None
    if log is not None:
        yield log
    elif not has_record:
        raise LogError("the file holds no matches")


def _parse(number: int, value: dict[str, Any]) -> v1.LogLine:
    _check_version(number, value.get("header"))
    _load_plug_in_game(number, value.get("header"))
    try:
        check_json_types(v1.LogLine.DESCRIPTOR, value)
        line = json_format.ParseDict(value, v1.LogLine())
    except (json_format.ParseError, ValueError, TypeError, OverflowError, SystemError) as error:
        # The parser lets some bad values through as Python's own errors.
        reason = str(error).splitlines()[0][-300:]
        raise LogError(f"line {number} is not part of a Cardhall log: {reason}") from None
    kinds = [kind for kind in ("header", "entry", "tournament_record") if line.HasField(kind)]
    if len(kinds) != 1 or (line.HasField("notes") and kinds != ["header"]):
        raise LogError(f"line {number} must hold either a header or an entry, or a tournament")
    return line


def _load_plug_in_game(number: int, header: object) -> None:
    """Before parsing, which needs the game's schema."""
    options = header.get("options") if isinstance(header, dict) else None
    if (
        isinstance(header, dict)
        and isinstance(options, dict)
        and {"plugIn", "plug_in"} & {*options}
    ):
        try:
            get_game(str(header.get("gameId", header.get("game_id"))))
        except EngineError as error:
            raise LogError(f"line {number}: {error}") from None


def _check_version(number: int, header: object) -> None:
    """Before parsing, since a newer format would otherwise fail on some unknown field."""
    if isinstance(header, dict):
        version = header.get("formatVersion", header.get("format_version"))
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise LogError(
                f"line {number}: the log has format version {version}, and this Cardhall reads "
                f"up to {FORMAT_VERSION}; upgrade it"
            )
