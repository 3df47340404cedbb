"""Responses as JSON, and gzip. What many watchers are sent alike is encoded once."""

import asyncio
import gzip
from functools import lru_cache
from typing import Final

from connectrpc.code import Code
from connectrpc.compression.gzip import GzipCompression
from connectrpc.errors import ConnectError
from google.protobuf.message import Message

from cardhall.match.proto_json.messages import to_json
from cardhall.service.transports.parsing import decompressed

_SLOW_BYTES: Final = 2**12  # At worst about 5 ms of work, where the writer needs json_format.
_REMEMBERED: Final = 32


class JsonEncoder:
    """For the responses of one method."""

    def __init__(self, message_type: type[Message]) -> None:
        self._type = message_type
        self.encode_now = lru_cache(_REMEMBERED)(self._to_json)
        self._under_way: dict[bytes, asyncio.Future[bytes]] = {}
        self._latest = b"", b"{}"

    async def encode(self, serialized: bytes) -> bytes:
        """A large response is encoded in a thread, so that other callers go on being served."""
        if len(serialized) < _SLOW_BYTES:
            return self.encode_now(serialized)
        if serialized == self._latest[0]:
            return self._latest[1]
        if (work := self._under_way.get(serialized)) is None:
            work = asyncio.ensure_future(asyncio.to_thread(self._to_json, serialized))
            work.add_done_callback(lambda _: self._under_way.pop(serialized))
            self._under_way[serialized] = work
        encoded = await asyncio.shield(work)
        self._latest = serialized, encoded
        return encoded

    def _to_json(self, serialized: bytes) -> bytes:
        return to_json(self._type, serialized)


class Gzip(GzipCompression):
    def __init__(self) -> None:
        super().__init__()
        self._latest = b"", gzip.compress(b"")

    def compress(self, data: bytes | bytearray | memoryview) -> bytes:
        if data != self._latest[0]:
            self._latest = bytes(data), gzip.compress(data, compresslevel=1)
        return self._latest[1]

    def decompress(
        self, data: bytes | bytearray | memoryview, read_max_bytes: int | None = None
    ) -> bytes:
        """connectrpc's own takes quadratic time over a great many gzip members."""
        assert read_max_bytes is not None
        plain = decompressed(data, read_max_bytes, "gzip")
        if len(plain) > read_max_bytes:
            message = f"message is larger than configured max {read_max_bytes}"
            raise ConnectError(Code.RESOURCE_EXHAUSTED, message)
        return plain
