"""cardhall import"""

import gzip
from io import BytesIO
from pathlib import Path

import grpc

from cardhall import v1
from cardhall.cli import flags
from cardhall.cli.failures import Failure
from cardhall.cli.local_admin import connect_as_admin
from cardhall.cli.log_files import Files, log_file
from cardhall.cli.terminal.output import print_json
from cardhall.client import CardhallError
from cardhall.engine.text import counted
from cardhall.match.log import read_matches
from cardhall.match.log.json_values import text_chunks
from cardhall.match.log.reading import opened

_TIMEOUT_SECONDS = 900
_GZIP_LEVEL = 6


def command(
    files: Files,
    server: flags.Server = flags.DEFAULT_SERVER,
    key: flags.Key = None,
    db: flags.ServersDb = flags.DEFAULT_DB,
    tls: flags.Tls = False,
    tls_ca: flags.TlsCa = None,
    json: flags.Json = False,
) -> None:
    # One call for all the files, so that they are stored together or not at all.
    packed = [(path, _packed(path)) for path in files]
    request = v1.ImportLogsRequest(file=b"".join(file for _, file in packed))
    with connect_as_admin(server, key, tls, tls_ca, db) as client:
        try:
            answer = client.call(client.logs.ImportLogs, request, timeout=_TIMEOUT_SECONDS)
        except CardhallError as error:
            if error.code is grpc.StatusCode.RESOURCE_EXHAUSTED:
                raise Failure(f"{error}; import fewer matches at a time") from None
            if error.reason == "BAD_LOG":  # The server cannot say in which file.
                for path, file in packed:
                    with log_file(path):
                        for match in read_matches(BytesIO(file)):
                            match.final()
            raise
    imported, present = list(answer.imported_match_ids), list(answer.present_match_ids)
    if json:
        codes = dict(answer.invitation_codes)
        print_json({"imported": imported, "present": present, "invitation_codes": codes})
        return
    print(f"Imported {counted(len(imported), 'log')}; the server already had {len(present)}.")
    for match_id, code in sorted(answer.invitation_codes.items()):
        print(f"{match_id} is private. Its invitation code is {code}")


def _packed(path: Path) -> bytes:
    """Its text as gzipped UTF-8, to which another file's can be added."""
    packed = BytesIO()
    with log_file(path) as source, opened(source) as file:
        with gzip.open(packed, "wt", _GZIP_LEVEL, "utf-8", newline="") as upload:
            upload.writelines(text_chunks(file, None))
            upload.write("\n")
        # Or an empty file would go unnoticed, and a headless one continue the one before.
        next(read_matches(BytesIO(packed.getvalue())), None)
    return packed.getvalue()
