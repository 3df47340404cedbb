"""Local keys, which make an admin of a command that can read the server's database.

One is signed with the database's signing key, so nothing has to be set up or stored. It names a
port and a moment, because a command may send it to the wrong program: one that listens on another
port, or on this one while the server is down.
"""

import hmac
import re
import time
from typing import Final

from cardhall.service.access.tokens import Tokens

LOCAL_KEY_PREFIX: Final = "local."

_LOCAL_KEY: Final = re.compile(r"local\.([0-9]{1,12})\.[0-9a-f]{64}")
_SECONDS_VALID: Final = 30


def local_key(tokens: Tokens, port: int) -> str:
    """Make one for each call. `port` is the server's for gRPC."""
    return _signed(tokens, port, int(time.time()))


def is_valid_local_key(tokens: Tokens, port: int, key: str) -> bool:
    if (parts := _LOCAL_KEY.fullmatch(key)) is None:
        return False
    made = int(parts[1])
    # The machine's clock, which the command shares, and not the server's own.
    is_fresh = abs(time.time() - made) <= _SECONDS_VALID
    return is_fresh and hmac.compare_digest(key, _signed(tokens, port, made))


def _signed(tokens: Tokens, port: int, made: int) -> str:
    signature = tokens.sign("local key", f"{port} {made}".encode())
    return f"{LOCAL_KEY_PREFIX}{made}.{signature.hex()}"
