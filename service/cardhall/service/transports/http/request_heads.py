"""As much of an HTTP request's head as says where the request ends, and what it upgrades to."""

import re
from typing import Final, NamedTuple

MOST_HEAD_BYTES: Final = 2**16
_MOST_HEADERS: Final = 256

# A fragment has no place in a target, and proxies differ on whether it belongs to the path.
_REQUEST_LINE: Final = re.compile(rb"(?!CONNECT )[A-Z-]+ [^\s#]+ HTTP/1\.[01]\r\n")
_FRAMING: Final = re.compile(rb"\r\n(content-length|transfer-encoding|upgrade):([^\r]*)")
_UPGRADE: Final = re.compile(rb"\r\nupgrade:[^\r\n]*", re.IGNORECASE)
_CHUNK_SIZE: Final = re.compile(rb"([0-9a-fA-F]{1,16})(?:;[^\r\n]*)?\r\n")


class BadHttp(Exception):
    """Its text is for the client."""


class Head(NamedTuple):
    text: bytes
    body_bytes: int = 0
    is_chunked: bool = False
    upgrade: bytes | None = None

    def without_upgrade(self) -> bytes:
        """uvicorn drops the body of a request that offers an upgrade, even if it declines."""
        return self.text if self.upgrade is None else _UPGRADE.sub(b"", self.text)

    def request_line(self) -> list[bytes]:
        return self.text.partition(b"\r\n")[0].split(b" ")

    def headers(self) -> list[tuple[bytes, bytes]]:
        fields = (line.partition(b":") for line in self.text.split(b"\r\n")[1:-2])
        return [(name.lower(), value.strip()) for name, _, value in fields]


def take_head(unread: bytearray) -> Head | None:
    """None until all of it has come. uvicorn's parser judges whatever this does not."""
    if not unread[:1].isupper():
        raise BadHttp("this is not an HTTP request")
    end = unread.find(b"\r\n\r\n", 0, MOST_HEAD_BYTES)
    if end < 0:
        if len(unread) >= MOST_HEAD_BYTES:
            raise BadHttp(f"the request's headers may take {MOST_HEAD_BYTES} bytes")
        if b"\n\n" in unread:
            raise BadHttp("the request's lines must end with CR LF")
        return None
    text = bytes(unread[: end + 4])
    del unread[: end + 4]
    if not _REQUEST_LINE.match(text):
        raise BadHttp("the request line is not one of HTTP/1.1")
    if text.count(b"\n") > _MOST_HEADERS + 2:
        raise BadHttp(f"the request may have {_MOST_HEADERS} headers")
    body_bytes, is_chunked, upgrade = 0, False, None
    for name, value in _FRAMING.findall(text.lower()):
        value = value.strip()
        if name == b"upgrade":
            upgrade = value
        elif body_bytes or is_chunked:
            raise BadHttp("the request gives its body's length twice")
        elif name == b"content-length" and value.isdigit() and len(value) < 20:
            body_bytes = int(value)
        elif name == b"transfer-encoding" and value == b"chunked":
            is_chunked = True
        else:
            raise BadHttp(f"the request's {name.decode()} is not one that this server reads")
    return Head(text, body_bytes, is_chunked, upgrade)


def take_chunk_size(unread: bytearray) -> int | None:
    """None until its line has come, or for the last chunk its trailers too, which are dropped."""
    if line := _CHUNK_SIZE.match(unread, 0, MOST_HEAD_BYTES):
        size, end = int(line[1], 16), line.end()
        if size:
            del unread[:end]
            return size
        if (end := unread.find(b"\r\n\r\n", end - 2, MOST_HEAD_BYTES)) >= 0:
            del unread[: end + 4]
            return 0
    if len(unread) >= MOST_HEAD_BYTES or (not line and b"\n" in unread):
        raise BadHttp("the body is not in chunks")
    return None
