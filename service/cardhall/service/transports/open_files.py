"""Sharing the process's open files between the ports, so that neither can use them all up."""

import sys
from contextlib import suppress
from typing import Final

_MOST_FILES: Final = 2**20
_RESERVED_FILES: Final = 256  # For the database, worker processes and pages being sent.

if sys.platform == "win32":

    def raise_open_file_limit() -> None:
        """Windows has no such limit on sockets."""

    def _open_file_limit() -> int:
        return _MOST_FILES

else:
    import resource

    def raise_open_file_limit() -> None:
        """The usual soft limit of 1,024 is only there for programs that use select()."""
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        for wanted in (min(_finite(hard), _MOST_FILES), 10_240):  # macOS may refuse the first.
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
                return

    def _open_file_limit() -> int:
        return _finite(resource.getrlimit(resource.RLIMIT_NOFILE)[0])

    def _finite(limit: int) -> int:
        return _MOST_FILES if limit == resource.RLIM_INFINITY else limit


def most_connections(serves_http: bool) -> tuple[int, int]:
    """For gRPC and for HTTP, which gets more since its callers seldom share a connection."""
    limit = min(_open_file_limit(), _MOST_FILES)
    room = limit - min(_RESERVED_FILES, limit // 2)
    for_http = room * 2 // 3 if serves_http else 0
    return room - for_http, for_http
