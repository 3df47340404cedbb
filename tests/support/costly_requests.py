"""For every RPC, the largest requests that the limits allow, and those just past the limits.

They are built from the descriptors, so a new RPC or field joins by itself. One that needs a value
to succeed at all may need a line in `Subjects`.
"""

from contextlib import suppress
from dataclasses import dataclass, field

import grpc
from google.protobuf import message_factory
from google.protobuf.descriptor import FileDescriptor, MethodDescriptor
from google.protobuf.message import Message
from google.rpc import error_details_pb2, status_pb2

from cardhall import v1
from cardhall.client import CardhallError, Player
from cardhall.match.log import log_lines
from cardhall.service.transports.http.heartbeats import HEARTBEATS
from cardhall.service.transports.parsing import most_binary_elements

GAME = "joker-poker"
OPTIONS = {"max_rolls": 2}
_SPARE = 200  # Bytes and elements left for the rest of a request.
_DEEPEST = 3


def every_method():
    files = {kind.DESCRIPTOR.file for kind in vars(v1).values() if hasattr(kind, "FromString")}
    services = [it for file in sorted(files, key=_name) for it in file.services_by_name.values()]
    return [method for service in services for method in service.methods]


def _name(file: FileDescriptor):
    return file.name


@dataclass
class Case:
    method: MethodDescriptor
    name: str
    request: Message
    credential: str
    past_limit: str = ""  # "message_bytes" or "message_elements", which padding() then exceeds.

    @property
    def path(self):
        return f"/{self.method.containing_service.full_name}/{self.method.name}"

    @property
    def never_ends(self):
        return self.method.name in HEARTBEATS or self.method.client_streaming

    def body(self, limits):
        """Padded with unknown fields, if it is to be past a limit."""
        elements = most_binary_elements(self.method.input_type, limits)
        count = {"message_bytes": limits.message_bytes, "message_elements": elements}
        padding = b"\xf8\x7f\x00" * (count[self.past_limit] + 1) if self.past_limit else b""
        return self.request.SerializeToString() + padding[: limits.message_bytes + 3]


@dataclass
class Subject:
    """Something to make calls about: plausible values by field name, and the credentials to try."""

    values: dict
    credentials: list = field(default_factory=list)


class Subjects:
    """Each maker gives a new one, since a call may end or delete it."""

    def __init__(self, client, admin_key):
        self.client, self.key = client, admin_key
        self.makers = [self.long_match, self.running_match, self.waiting_match, self.quick_match]
        self.makers += [self.new_tournament, self.running_tournament, self.finished_tournament]
        self.makers += [self.ladder]

    async def prepare(self, rounds):
        """The long match has about 80 moves a round."""
        options = {"rounds": rounds, "full_deck": True}
        self.long = await self.client.create_match(
            "five-crowns-melds", ["random"] * 6, options=options, seed="a"
        )
        short = await self.client.create_match(GAME, ["random"] * 2, options=OPTIONS, seed="a")
        files = []
        for match in (short, self.long):
            async for update in self.client.watch(match, after=None):
                self.last_move = update.move_number
            files.append("".join(log_lines(await self.client.get_log(match))).encode())
        self.short_file, self.long_file = files

    def _subject(self, *tokens, **values):
        usual = {"game_id": GAME, "file": self.short_file, "seat": 0, "entrant": 0, "index": 0}
        usual |= {"settings": {"game_id": GAME}, "entrants": [{"name": "late"}]}
        usual |= {"player_id": "somebody", "reason": "a reason", "matches_per_minute": 1}
        usual |= {"match_ids": [values.get("match_id", "")]}
        return Subject(usual | values, [self.key, *tokens])

    async def long_match(self):
        match = self.long
        late = self.last_move - 1
        return self._subject(match.owner_token, match_id=match.match_id, move_number=late)

    async def running_match(self):
        request = v1.CreateMatchRequest(game_id=GAME, seating=[{"player": {}}] * 2, seed="a")
        request.table_rules.hints = True
        match = (await self.client.call(self.client.matches.CreateMatch, request)).match
        tokens = [match.owner_token, *(seat.token for seat in match.seats)]
        watch = {"tag": 1, "watch": {"token": match.owner_token}}
        return self._subject(*tokens, match_id=match.match_id, move_number=0, commands=[watch])

    async def waiting_match(self):
        match = await self.client.create_match(GAME, [Player(), None, None])
        return self._subject(match.seats[0].token, match_id=match.match_id, seat=1)

    async def quick_match(self):
        request = v1.QuickMatchRequest(game_id=GAME, seat_count=9, no_bots=True)
        seat = (await self.client.call(self.client.matches.QuickMatch, request)).seat
        return self._subject(seat.token, match_id=seat.match_id)

    async def new_tournament(self, *steps, settings=None):
        call, service = self.client.call, self.client.tournaments
        request = v1.CreateTournamentRequest(
            settings={"game_id": GAME, **(settings or {"deals": 1})}
        )
        made = await call(service.CreateTournament, request)
        request = v1.RegisterEntrantsRequest(entrants=[{"name": "a"}, {"name": "b"}])
        entrant = (await call(service.RegisterEntrants, request, made.owner_token)).entrants[0]
        for step in steps:
            request = getattr(v1, f"{step}Request")()
            await call(getattr(service, step), request, made.owner_token)
        return self._subject(made.owner_token, entrant.token, tournament_id=made.tournament_id)

    async def running_tournament(self):
        return await self.new_tournament("StartTournament")

    async def finished_tournament(self):
        return await self.new_tournament("StartTournament", "CancelTournament")

    async def ladder(self):
        return await self.new_tournament("StartTournament", settings={"ladder": {}})

    async def tidy(self, subject):
        """Or the caller would run out of tournaments."""
        if "tournament_id" in subject.values:
            with suppress(CardhallError):
                request, token = v1.CancelTournamentRequest(), subject.credentials[1]
                await self.client.call(self.client.tournaments.CancelTournament, request, token)


async def send(channel, case, body, timeout=None):
    """The status, and the limit that a refusal names. An endless stream's first message is read."""
    metadata = [("authorization", f"Bearer {case.credential}")] if case.credential else []
    call = channel.unary_stream(case.path)(body, metadata=metadata, timeout=timeout)
    try:
        while await call.read() is not grpc.aio.EOF and not case.never_ends:
            pass
    except grpc.aio.AioRpcError as error:
        details = dict(list(error.trailing_metadata())).get("grpc-status-details-bin", b"")
        packed = b"".join(it.value for it in status_pb2.Status.FromString(details).details)
        return error.code().name, error_details_pb2.ErrorInfo.FromString(packed).metadata["limit"]
    finally:
        call.cancel()
    return "OK", ""


async def cases_of(method, subjects, channel, limits, elements=None):
    """The plain case comes first. Each has a new subject, so send it before taking the next."""
    elements = elements or most_binary_elements(method.input_type, limits)
    make, credential = await _what_succeeds(method, subjects, channel, limits)

    async def case(name, past_limit=""):
        subject = await make()
        made.append(subject)
        request = _plausible(method.input_type, subject.values)
        return Case(method, name, request, subject.credentials[credential], past_limit)

    made = []
    yield await case("plain")
    for path in _paths(method.input_type):
        filled = await case(".".join(it.name for it in path))
        _fill(filled.request, path, limits, elements)
        yield filled
        await subjects.tidy(made.pop())
    for limit in ("message_bytes", "message_elements"):
        yield await case(f"past {limit}", limit)
    for subject in made:
        await subjects.tidy(subject)


async def _what_succeeds(method, subjects, channel, limits):
    """A subject's maker, and the index of one of its credentials."""
    removes = method.containing_service.name == "AdminService"
    for make in subjects.makers[removes:]:  # The long match has to last.
        subject = await make()
        request = _plausible(method.input_type, subject.values)
        try:
            for index, credential in enumerate(subject.credentials):
                case = Case(method, "", request, credential)
                if (await send(channel, case, case.body(limits)))[0] == "OK":
                    return make, index
        finally:
            await subjects.tidy(subject)
    raise AssertionError(f"{method.name} never succeeds: give Subjects what it needs")


def _plausible(descriptor, values):
    message = message_factory.GetMessageClass(descriptor)()
    for each in descriptor.fields:
        # With a file, a match's id would have to be one of the file's.
        in_file = each.name == "match_id" and "file" in descriptor.fields_by_name
        if each.name in values and not in_file:
            with suppress(TypeError, ValueError):  # Here the name is of a field of another type.
                message.MergeFrom(type(message)(**{each.name: values[each.name]}))
    return message


def _paths(descriptor, above=()):
    """To every text, number, list and map, except within moves and other games' options."""
    for each in descriptor.fields:
        path = *above, each
        if descriptor.name == "GameOptions" and each.name != GAME.replace("-", "_"):
            continue
        if each.is_repeated or not (each.message_type or each.enum_type or _is_flag(each)):
            yield path
        inner = each.message_type
        if inner and len(path) < _DEEPEST and not _is_map(each) and inner.name != "GameMove":
            yield from _paths(inner, path)


def _is_flag(each):
    return each.type == each.TYPE_BOOL


def _is_map(each):
    return each.message_type is not None and each.message_type.GetOptions().map_entry


def _fill(request, path, limits, elements):
    """Make the field at the end of the path as large as the limits on any request allow."""
    message, (*above, last) = request, path
    for each in above:
        message = getattr(message, each.name)
        if each.is_repeated:
            message = message[0] if message else message.add()
    value, room = getattr(message, last.name), elements - _SPARE
    if _is_map(last) and last.message_type.fields_by_name["value"].message_type:
        for number in range(room // 3):
            value.get_or_create(number)
    elif _is_map(last):
        value.update({str(number): "x" for number in range(room // 3)})
    elif last.is_repeated:
        value.extend(_items(last, value, room))
    elif isinstance(value, str | bytes):
        size = limits.message_bytes - request.ByteSize() - _SPARE
        setattr(message, last.name, ("x" if isinstance(value, str) else b"\n") * size)
    else:
        setattr(message, last.name, 2**31 - 1)


def _items(each, present, room):
    if not each.message_type:
        return ["x" if each.type == each.TYPE_STRING else 1] * room
    item = present[0] if present else message_factory.GetMessageClass(each.message_type)()
    return [item] * (room // _elements(item))


def _elements(message):
    inner = [value for each, value in message.ListFields() if isinstance(value, Message)]
    return 1 + len(message.ListFields()) - len(inner) + sum(map(_elements, inner))
