"""What both clients set up in the same way."""

from typing import Final

import grpc

from cardhall.client._errors import CardhallError

DEFAULT_ADDRESS: Final = "127.0.0.1:50051"

CHANNEL_OPTIONS: Final = [
    # gRPC would wait up to two minutes between tries to reconnect.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.use_local_subchannel_pool", 1),
    # A stream may rightly be silent for hours, so only pings can show that the server is gone.
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.keepalive_timeout_ms", 10_000),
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
