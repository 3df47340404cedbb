"""Play streams that a test drives one command at a time."""

from collections import defaultdict
from contextlib import asynccontextmanager

from google.protobuf import json_format
from websockets.asyncio.client import connect

from cardhall import v1


class PlayStream:
    def __init__(self):
        self._replies = []

    async def send(self, *commands):
        await self.write(v1.PlayRequest(commands=commands))

    async def next_reply(self):
        while not self._replies:
            self._replies += (await self.read()).replies
        return self._replies.pop(0)

    async def reply(self, kind):
        """The next of one kind. The others are kept."""
        while not (found := [reply for reply in self._replies if reply.HasField(kind)]):
            self._replies += (await self.read()).replies
        self._replies.remove(found[0])
        return found[0]

    async def updates_to_the_end(self, watches):
        """By tag."""
        updates = defaultdict(list)
        while watches:
            reply = await self.reply("update")
            updates[reply.tag].append(reply.update)
            watches -= reply.update.HasField("outcome")
        return updates


class GrpcStream(PlayStream):
    def __init__(self, client, credential=None):
        super().__init__()
        metadata = [("authorization", f"Bearer {credential}")] if credential else []
        self.call = client.matches.Play(metadata=metadata)
        self.read, self.write = self.call.read, self.call.write


def attach(seat, tag=0):
    return {"tag": tag, "attach": {"token": seat.token}}


def move(seat, number, index=0, tag=0):
    request = {"match_id": seat.match_id, "move_number": number, "index": index}
    return {"tag": tag, "move": {"seat": seat.seat, "request": request}}


def watch(tag, **fields):
    return {"tag": tag, "watch": fields}


class SocketStream(PlayStream):
    """Through the websockets package, which shares no code with the server."""

    def __init__(self, socket):
        super().__init__()
        self.socket = socket
        self._is_json = socket.subprotocol == "cardhall.v1.json"

    async def write(self, request):
        encode = json_format.MessageToJson if self._is_json else v1.PlayRequest.SerializeToString
        await self.socket.send(encode(request))

    async def read(self):
        message = await self.socket.recv()
        assert isinstance(message, str) == self._is_json
        if self._is_json:
            return json_format.Parse(message, v1.PlayResponse())
        return v1.PlayResponse.FromString(message)

    async def ending(self):
        """The error that the socket ends with."""
        while not (response := await self.read()).HasField("error"):
            pass
        await self.socket.wait_closed()
        is_bad_text = "is not UTF-8" in response.error.message  # RFC 6455 has a code for that.
        assert self.socket.close_code == (1007 if is_bad_text else 4000 + response.error.code)
        assert self.socket.close_reason.startswith(response.error.reason)
        return response.error


@asynccontextmanager
async def socket_stream(address, credential=None, json=False, **options):
    scheme = "wss" if "ssl" in options else "ws"
    async with connect(
        f"{scheme}://{address}/cardhall.v1.MatchService/Play",
        subprotocols=["cardhall.v1.json"] if json else None,
        additional_headers={"authorization": f"Bearer {credential}"} if credential else {},
        proxy=None,
        ping_interval=None,
        max_queue=None,
        **options,
    ) as socket:
        yield SocketStream(socket)


async def play_to_the_end(stream, seats):
    """Makes each seat's first legal move, and gives the outcome."""
    await stream.send(*map(attach, seats))
    while not (update := (await stream.reply("update")).update).HasField("outcome"):
        if update.legal_moves:
            await stream.send(move(update, update.move_number))
    return update.outcome
