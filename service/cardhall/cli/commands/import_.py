"""cardhall import"""

import gzip
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import accumulate, chain, groupby
from math import inf
from pathlib import Path
from typing import Final, NamedTuple

import grpc

from cardhall import v1
from cardhall.cli import flags
from cardhall.cli.failures import Failure
from cardhall.cli.local_admin import connect_as_admin
from cardhall.cli.log_files import Files, log_file
from cardhall.cli.terminal.output import note, print_json
from cardhall.client import CardhallError, Client
from cardhall.engine.text import counted
from cardhall.match.log import read_matches
from cardhall.match.log.json_values import text_chunks
from cardhall.match.log.reading import opened
from cardhall.match.log.sections import Splitter

_TIMEOUT_SECONDS: Final = 900
_GZIP_LEVEL: Final = 6
_FRAMING_BYTES: Final = 100  # Of a request, besides its file.


class _Part(NamedTuple):
    """A match of a file, as gzipped UTF-8 to which another part can be added."""

    path: Path
    packed: bytes
    size: int  # Unpacked.


def command(
    files: Files,
    server: flags.Server = flags.DEFAULT_SERVER,
    key: flags.Key = None,
    db: flags.ServersDb = flags.DEFAULT_DB,
    tls: flags.Tls = False,
    tls_ca: flags.TlsCa = None,
    json: flags.Json = False,
) -> None:
    parts, answer = [part for path in files for part in _parts_of(path)], v1.ImportLogsResponse()
    with connect_as_admin(server, key, tls, tls_ca, db) as client:
        try:
            for each in _uploads(client, parts):
                answer.MergeFrom(each)
        except CardhallError as error:
            if count := len(answer.imported_match_ids):
                note(f"Imported {counted(count, 'log')} first. Another try will pass over those.")
            if error.code is grpc.StatusCode.RESOURCE_EXHAUSTED and not error.reason:  # A proxy's.
                raise Failure(f"{error}; import fewer matches at a time") from None
            if error.reason == "BAD_LOG":
                _find_bad_log(parts)
            raise
    imported, present = list(answer.imported_match_ids), list(answer.present_match_ids)
    if json:
        codes = dict(answer.invitation_codes)
        print_json({"imported": imported, "present": present, "invitation_codes": codes})
        return
    print(f"Imported {counted(len(imported), 'log')}; the server already had {len(present)}.")
    for match_id, code in sorted(answer.invitation_codes.items()):
        print(f"{match_id} is private. Its invitation code is {code}")


def _uploads(client: Client, parts: list[_Part]) -> Iterator[v1.ImportLogsResponse]:
    """As few as the server's limits allow, since each is stored whole or not at all."""
    most = {"message_bytes": inf, "import_bytes": inf}  # A refusal tells each.
    while parts:
        packed = accumulate((len(it.packed) for it in parts), initial=_FRAMING_BYTES)
        sizes = zip(packed, accumulate((it.size for it in parts), initial=0), strict=True)
        fit = sum(a <= most["message_bytes"] and b <= most["import_bytes"] for a, b in sizes) - 1
        sent = parts[: max(1, fit)]
        request = v1.ImportLogsRequest(file=_joined(sent))
        try:
            yield client.call(client.logs.ImportLogs, request, timeout=_TIMEOUT_SECONDS)
        except CardhallError as error:
            if most.get(limit := error.parameters.get("limit", "")) != inf:
                raise
            most[limit] = int(error.parameters["max"])
        else:
            parts = parts[len(sent) :]


def _parts_of(path: Path) -> list[_Part]:
    with log_file(path) as source, opened(source) as file:
        splitter = Splitter(chain(text_chunks(file, None), "\n"))
        parts = [_part(path, section.text) for section in splitter]
        if splitter.has_rest:
            parts.append(_part(path, "".join(splitter.rest())))
        # Or an empty file would go unnoticed, and a headless one continue the one before.
        next(read_matches(BytesIO(_joined(parts))), None)
    return parts


def _part(path: Path, text: str) -> _Part:
    data = text.encode()
    return _Part(path, gzip.compress(data, _GZIP_LEVEL), len(data))


def _joined(parts: Iterable[_Part]) -> bytes:
    return b"".join(part.packed for part in parts)


def _find_bad_log(parts: list[_Part]) -> None:
    """Fail with its file and line, which the server cannot tell."""
    for path, of_file in groupby(parts, lambda part: part.path):
        with log_file(path):
            for match in read_matches(BytesIO(_joined(of_file))):
                match.final()
