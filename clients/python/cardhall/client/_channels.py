"""Several servers' channels behind the face of one, for the generated stubs to use."""

from collections.abc import Callable, Sequence
from functools import partialmethod
from types import ModuleType
from typing import Any

from cardhall.client._connection import channel_options, tls_credentials
from cardhall.client._retry import Contact


class _Switch:
    """Sends each call to whichever server is in use when it is made."""

    def __init__(self, channels: Sequence[Any], contact: Contact) -> None:
        self._channels = channels
        self._contact = contact

    def _method(self, kind: str, *details: Any, **named: Any) -> Callable[..., Any]:
        methods = [getattr(channel, kind)(*details, **named) for channel in self._channels]
        contact = self._contact
        return lambda *arguments, **options: methods[contact.current](*arguments, **options)

    unary_unary = partialmethod(_method, "unary_unary")
    unary_stream = partialmethod(_method, "unary_stream")
    stream_stream = partialmethod(_method, "stream_stream")


def channels_to(contact: Contact, api: ModuleType, tls: bool | bytes, given: Any) -> list[Any]:
    """One for each address, unless one is given. `api` is grpc or grpc.aio."""
    options = channel_options(contact)

    def channel_to(address: str) -> Any:
        if tls:
            return api.secure_channel(address, tls_credentials(tls), options)
        return api.insecure_channel(address, options)

    return [given or channel_to(address) for address in contact.addresses]


def as_one(channels: Sequence[Any], contact: Contact) -> Any:
    return channels[0] if len(channels) == 1 else _Switch(channels, contact)
