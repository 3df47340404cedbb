"""A channel to each server, and one channel for the stubs that forwards to the server in use."""

from collections.abc import Callable, Sequence
from functools import partialmethod
from types import ModuleType
from typing import Any

from cardhall.client._connection import channel_options, tls_credentials
from cardhall.client._retry import Servers


class _FailoverChannel:
    """Sends each call to whichever server is in use when it is made."""

    def __init__(self, channels: Sequence[Any], servers: Servers) -> None:
        self._channels = channels
        self._servers = servers

    def _method(self, kind: str, *details: Any, **named: Any) -> Callable[..., Any]:
        methods = [getattr(channel, kind)(*details, **named) for channel in self._channels]
        servers = self._servers
        return lambda *arguments, **options: methods[servers.current](*arguments, **options)

    unary_unary = partialmethod(_method, "unary_unary")
    unary_stream = partialmethod(_method, "unary_stream")
    stream_stream = partialmethod(_method, "stream_stream")


def channels_to(servers: Servers, api: ModuleType, tls: bool | bytes, given: Any) -> list[Any]:
    """One for each address, unless one is given. `api` is grpc or grpc.aio."""

    def channel_to(address: str) -> Any:
        options = channel_options(servers, address)
        if tls:
            return api.secure_channel(address, tls_credentials(tls), options)
        return api.insecure_channel(address, options)

    return [given or channel_to(address) for address in servers.addresses]


def failover_channel(channels: Sequence[Any], servers: Servers) -> Any:
    return channels[0] if len(channels) == 1 else _FailoverChannel(channels, servers)
