"""What both clients set up in the same way."""

from collections.abc import Sequence
from typing import Final, TypeAlias

import grpc

from cardhall.client._errors import CardhallError
from cardhall.client._retry import Contact

DEFAULT_ADDRESS: Final = "127.0.0.1:50051"

# One host and port, several with commas between them, or a list.
Addresses: TypeAlias = str | Sequence[str]

_SHORTEST_PING_MS: Final = 1200  # A server drops a client that pings more than once a second.


def listed(addresses: Addresses) -> list[str]:
    text = addresses if isinstance(addresses, str) else ",".join(addresses)
    if found := [address.strip() for address in text.split(",") if address.strip()]:
        return found
    message = f"no server's address was given; one looks like {DEFAULT_ADDRESS}"
    raise CardhallError(grpc.StatusCode.INVALID_ARGUMENT, "", message)


def channel_options(contact: Contact) -> list[tuple[str, int]]:
    # With nowhere else to go, nothing is gained by giving up on a connection early.
    several = len(contact.addresses) > 1
    wait_ms = max(_SHORTEST_PING_MS, int(contact.retry.silence * 500)) if several else 15_000
    return [
        # gRPC would wait up to two minutes between tries to reconnect.
        ("grpc.initial_reconnect_backoff_ms", 100),
        ("grpc.max_reconnect_backoff_ms", 1000),
        ("grpc.min_reconnect_backoff_ms", wait_ms),  # Despite its name, the time for a handshake.
        ("grpc.use_local_subchannel_pool", 1),
        # A stream may rightly be silent for hours, so only pings can show that the server is gone.
        ("grpc.keepalive_time_ms", wait_ms),
        ("grpc.keepalive_timeout_ms", wait_ms),
        ("grpc.http2.ping_timeout_ms", wait_ms),
        ("grpc.http2.max_pings_without_data", 0),
        ("grpc.max_receive_message_length", 64 * 2**20),
    ]


def tls_credentials(tls: bool | bytes) -> grpc.ChannelCredentials:
    return grpc.ssl_channel_credentials(tls if isinstance(tls, bytes) else None)


def bearer(credential: str | None) -> tuple[tuple[str, str], ...]:
    if not credential:
        return ()
    credential = credential.strip()
    if not (credential.isascii() and credential.isprintable()):
        message = "that is not a token or an API key: it has characters that none has"
        raise CardhallError(grpc.StatusCode.UNAUTHENTICATED, "BAD_CREDENTIALS", message)
    return (("authorization", f"Bearer {credential}"),)
