"""Several servers' channels behind the face of one, for the generated stubs to use."""

from collections.abc import Callable, Sequence
from functools import partialmethod
from typing import Any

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


def as_one(channels: Sequence[Any], contact: Contact) -> Any:
    return channels[0] if len(channels) == 1 else _Switch(channels, contact)
