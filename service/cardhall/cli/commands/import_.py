"""cardhall import"""

import gzip
from io import BytesIO

import grpc

from cardhall import v1
from cardhall.cli import flags
from cardhall.cli.failures import Failure
from cardhall.cli.local_admin import connect_as_admin
from cardhall.cli.log_files import Files, log_file
from cardhall.cli.terminal.output import print_json
from cardhall.client import CardhallError
from cardhall.engine.text import counted
from cardhall.match.log import log_lines, read_matches

_TIMEOUT_SECONDS = 900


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
    packed = BytesIO()
    with gzip.open(packed, "wt", compresslevel=6) as upload:
        for path in files:
            with log_file(path) as source:
                for match in read_matches(source):
                    match.final()  # The server verifies it too, but could not name the file.
                    upload.writelines(log_lines(match.log()))
    request = v1.ImportLogsRequest(file=packed.getvalue())
    with connect_as_admin(server, key, tls, tls_ca, db) as client:
        try:
            answer = client.call(client.logs.ImportLogs, request, timeout=_TIMEOUT_SECONDS)
        except CardhallError as error:
            if error.code is grpc.StatusCode.RESOURCE_EXHAUSTED:
                raise Failure(f"{error}; import fewer matches at a time") from None
            raise
    imported, present = list(answer.imported_match_ids), list(answer.present_match_ids)
    if json:
        codes = dict(answer.invitation_codes)
        print_json({"imported": imported, "present": present, "invitation_codes": codes})
        return
    print(f"Imported {counted(len(imported), 'log')}; the server already had {len(present)}.")
    for match_id, code in sorted(answer.invitation_codes.items()):
        print(f"{match_id} is private. Its invitation code is {code}")
