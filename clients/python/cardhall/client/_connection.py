"""What both clients set up in the same way."""

import ipaddress
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Final, TypeAlias

import grpc

from cardhall.client._errors import CardhallError
from cardhall.client._retry import Servers

DEFAULT_ADDRESS: Final = "127.0.0.1:50051"

# One host and port, several with commas between them, or a list.
Addresses: TypeAlias = str | Sequence[str]
# A function is asked at each call, so its key can change.
ApiKey: TypeAlias = str | Callable[[], str] | None

_SHORTEST_PING_MS: Final = 1200  # A server drops a client that pings more than once a second.


def split_addresses(addresses: Addresses) -> list[str]:
    text = addresses if isinstance(addresses, str) else ",".join(addresses)
    if found := [address.strip() for address in text.split(",") if address.strip()]:
        return found
    message = f"no server's address was given; one looks like {DEFAULT_ADDRESS}"
    raise CardhallError(grpc.StatusCode.INVALID_ARGUMENT, "", message)


def is_loopback(address: str) -> bool:
    host = address.rpartition("/")[2]  # gRPC also takes "dns:///host:port".
    if host.startswith("["):
        host = host[1:].partition("]")[0]
    elif host.count(":") == 1:
        host = host.partition(":")[0]
    try:
        number = ipaddress.ip_address(host)
    except ValueError:
        return host.lower().rstrip(".").rpartition(".")[2] == "localhost"
    return number.is_loopback or number.is_unspecified


def channel_options(servers: Servers, address: str) -> list[tuple[str, int]]:
    # With nowhere else to go, nothing is gained by giving up on a connection early.
    several = len(servers.addresses) > 1
    wait_ms = max(_SHORTEST_PING_MS, int(servers.retry.silence * 500)) if several else 15_000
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
        ("grpc.enable_http_proxy", int(not is_loopback(address))),
    ]


def tls_credentials(tls: bool | bytes) -> grpc.ChannelCredentials:
    if isinstance(tls, bytes):
        return grpc.ssl_channel_credentials(tls)
    # gRPC reads only a variable of its own, which still comes first.
    path = os.environ.get("SSL_CERT_FILE")
    if not path or os.environ.get("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH"):
        return grpc.ssl_channel_credentials()
    return grpc.ssl_channel_credentials(read_authorities(path, "SSL_CERT_FILE"))


def read_authorities(path: str, variable: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        message = f"cannot read {path}, which {variable} names: {error.strerror}"
        raise CardhallError(grpc.StatusCode.INVALID_ARGUMENT, "", message) from None


def bearer(credential: ApiKey) -> tuple[tuple[str, str], ...]:
    if callable(credential):
        credential = credential()
    if not credential:
        return ()
    credential = credential.strip()
    if not (credential.isascii() and credential.isprintable()):
        message = "that is not a token or an API key: it has characters that none has"
        raise CardhallError(grpc.StatusCode.UNAUTHENTICATED, "BAD_CREDENTIALS", message)
    return (("authorization", f"Bearer {credential}"),)
