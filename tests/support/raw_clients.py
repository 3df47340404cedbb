"""Clients that send what no library would: half a message, or nothing but control frames."""

import asyncio
import base64
import socket
import struct
from contextlib import asynccontextmanager
from functools import cache

import h2.connection
import h2.events
import hpack
from hyperframe import frame as http2
from websockets.frames import Close, Frame, Opcode
from websockets.streams import StreamReader

from cardhall import v1

PLAY = "/cardhall.v1.MatchService/Play"


@asynccontextmanager
async def link(address):
    reader, writer = await asyncio.open_connection(*address.split(":"))
    try:
        yield reader, writer
    finally:
        if not writer.is_closing():  # A reset, or the kernel would go on sending what it holds.
            linger = socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
            writer.get_extra_info("socket").setsockopt(*linger)
        writer.transport.abort()


def post_head(method, *headers, kind="json"):
    lines = [f"POST /cardhall.v1.{method} HTTP/1.1", "host: localhost"]
    return "\r\n".join([*lines, f"content-type: application/{kind}", *headers, "", ""]).encode()


async def http_response(reader):
    """Its status and its body."""
    head = await reader.readuntil(b"\r\n\r\n")
    if b"chunked" not in head:
        size = int(head.partition(b"content-length: ")[2].split()[0])
        return int(head.split()[1]), await reader.readexactly(size)
    body = b""
    while size := int(await reader.readline(), 16):
        body += (await reader.readexactly(size + 2))[:-2]
    await reader.readline()
    return int(head.split()[1]), body


# WebSockets


def frame(first_byte, payload=b"", size=None):
    """Its mask is zero. `size` is what its header claims."""
    size = len(payload) if size is None else size
    length = bytes([0x80 | size]) if size < 126 else struct.pack("!BQ", 0xFF, size)
    return bytes([first_byte]) + length + bytes(4) + payload


def request_frame(*commands):
    return frame(0x82, v1.PlayRequest(commands=commands).SerializeToString())


# By kind: what to send first, and what to repeat.
SOCKET_FLOODS = {
    "pings": (b"", frame(0x89)),
    "pongs": (b"", frame(0x8A)),
    "empty messages": (b"", frame(0x82)),
    "empty continuations": (frame(0x02), frame(0x00)),
}
CHUNK_FLOOD = post_head("GameService/ListGames", "transfer-encoding: chunked"), b"1\r\n \r\n"


def socket_opening(*headers):
    key = base64.b64encode(bytes(16)).decode()
    lines = [f"GET {PLAY} HTTP/1.1", "host: localhost", "connection: upgrade", "upgrade: websocket"]
    lines += [f"sec-websocket-key: {key}", "sec-websocket-version: 13", *headers, "", ""]
    return "\r\n".join(lines).encode()


@asynccontextmanager
async def raw_socket(address, *headers):
    async with link(address) as (reader, writer):
        writer.write(socket_opening(*headers))
        assert b" 101 " in await reader.readuntil(b"\r\n\r\n")
        yield reader, writer


async def socket_ending(reader):
    """The last error and the close code, from all that a binary socket is sent until it ends."""
    stream, error = StreamReader(), None
    stream.feed_data(await reader.read())
    stream.feed_eof()
    while True:
        try:
            next(Frame.parse(stream.read_exact, mask=False))
        except StopIteration as parsed:
            data, opcode = bytes(parsed.value.data), parsed.value.opcode
        if opcode is Opcode.CLOSE:
            return error, Close.parse(data).code
        if opcode is Opcode.BINARY and v1.PlayResponse.FromString(data).HasField("error"):
            error = v1.PlayResponse.FromString(data).error


# HTTP/2

# By kind: what to repeat once stream 1 is open.
HTTP2_FLOODS = {
    "pings": http2.PingFrame().serialize(),
    "settings": http2.SettingsFrame().serialize(),
    "window updates": http2.WindowUpdateFrame(0, window_increment=1).serialize(),
    "priorities": http2.PriorityFrame(1).serialize(),
    "empty data": http2.DataFrame(1).serialize(),
    "resets": http2.RstStreamFrame(1).serialize(),
}
EMPTY_MESSAGES = http2.DataFrame(1, bytes(5000)).serialize()  # A thousand of them.


def grpc_message(body, size=None, is_compressed=False):
    """`size` is what its prefix claims."""
    return struct.pack("!?I", is_compressed, len(body) if size is None else size) + body


def _call_headers(path, credential=None, changed=None):
    headers = {":method": "POST", ":scheme": "http", ":path": path, ":authority": "localhost"}
    headers |= {"content-type": "application/grpc", "te": "trailers"}
    headers |= {"authorization": f"Bearer {credential}"} if credential else {}
    return list((headers | (changed or {})).items())


@cache
def bare_calls(count, cancel, path="/cardhall.v1.GameService/ListGames", request=None):
    """The frames that start calls on a new connection."""
    encoder, frames = hpack.Encoder(), []
    for stream in range(1, 2 * count, 2):
        block = encoder.encode(_call_headers(path))
        frames.append(http2.HeadersFrame(stream, block, flags=["END_HEADERS"]))
        if request is not None:
            frames.append(http2.DataFrame(stream, grpc_message(request), flags=["END_STREAM"]))
        frames += [http2.RstStreamFrame(stream, error_code=8)] * cancel
    return b"".join(it.serialize() for it in frames)


class Http2:
    """Makes gRPC calls. Its methods raise ConnectionError once the server has closed it."""

    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer
        self.state = h2.connection.H2Connection()
        self.state.initiate_connection()
        self.events = []
        self._ended = set()

    def open(self, path, credential=None, headers=None):
        stream = self.state.get_next_available_stream_id()
        self.state.send_headers(stream, _call_headers(path, credential, headers))
        return stream

    async def ending(self, stream):
        """The response's headers and trailers."""
        while stream not in self._ended:
            await self._exchange()
        said = [it for it in self.events if getattr(it, "stream_id", 0) == stream]
        return {k.decode(): v.decode() for it in said for k, v in getattr(it, "headers", ())}

    async def send_all_but_a_byte(self, stream, size):
        """Of a message of this size, unless the server ends the call first."""
        left = memoryview(grpc_message(bytes(size - 1), size))
        while left and stream not in self._ended:
            window = self.state.local_flow_control_window(stream)
            if room := min(window, self.state.max_outbound_frame_size):
                self.state.send_data(stream, bytes(left[:room]))
                left = left[room:]
            else:
                await self._exchange()

    async def round_trip(self):
        """When it returns, the server has received all that was sent."""
        self.state.update_settings({})
        await self.acknowledgement()

    async def acknowledgement(self):
        while h2.events.SettingsAcknowledged not in map(type, await self._exchange()):
            pass

    async def flush(self):
        self.writer.write(self.state.data_to_send())
        await self.writer.drain()

    async def _exchange(self):
        await self.flush()
        if not (data := await self.reader.read(2**16)):
            raise ConnectionResetError
        events = self.state.receive_data(data)
        self.events += events
        for event in events:
            if isinstance(event, h2.events.ConnectionTerminated):
                raise ConnectionResetError
            if isinstance(event, h2.events.StreamReset | h2.events.StreamEnded):
                self._ended.add(event.stream_id)
        return events


@asynccontextmanager
async def http2_link(address):
    async with link(address) as ends:
        client = Http2(*ends)
        await client.acknowledgement()
        yield client
