"""Seeded fuzzing of every RPC and of the log reader."""

import asyncio
import gzip
import io
import json
import random
from collections import Counter

import grpc
from google.protobuf import message_factory
from google.protobuf.descriptor import FieldDescriptor

from cardhall.cli.extensions import EXTENSIONS
from cardhall.client import Player
from cardhall.engine import GAME_IDS
from cardhall.match.log import LogError, log_lines, read_logs, verify
from cardhall.service.api.routes import routes
from tests.support.play import finished_match, new_match
from tests.support.servers import running_site

ODD_TEXT = [
    "",
    " ",
    "\0",
    "\x1b[2J",
    "'; --",
    "%s{}",
    "♥" * 150,
    "x" * 20_000,
    "-1",
    "0_0",
    "\u202e",
]
ODD_NUMBERS = [-1, 17, 100, 255, 10**4, 2**31 - 1, -(2**31), 2**32 - 1, 2**63 - 1, -(2**63)]
ODD_JSON = [None, True, 1.5, 1e400, "", "x", "\ud800", [], [[]], [None], {}, {"x": 1}, *ODD_NUMBERS]
USUALLY_SET = ("match_id", "game_id", "move_number", "index", "token", "commands", "file")


class RpcFuzzer:
    """Builds requests field by field, from values that often get past the first checks."""

    def __init__(self, seed):
        self.rng, self.tally = random.Random(seed), Counter()

    async def run(self, folder, rounds):
        # Long matches between bots are within the rules, and would only make the run slow.
        settings = {"open_to_all": True, "limits": {"live_matches": 60}}
        async with running_site(folder / "fuzz.db", EXTENSIONS, **settings) as site:
            context = site.server.context
            methods = [
                route.method for route in routes(context, [make(context) for make in EXTENSIONS])
            ]
            self.admin_key = await site.key("admin")
            async with grpc.aio.insecure_channel(site.address) as channel:
                for _ in range(rounds):
                    await self.lay_tables(site.connect(api_key=await site.key("create", "read")))
                    for method in self.rng.sample(methods * 10, 10 * len(methods)):
                        await self.call(channel, method)
                    site.clock.jump(1)
        return self.tally

    async def lay_tables(self, client):
        over = await finished_match(client, options={"max_rolls": 2})
        self.file = "".join(log_lines(await client.get_log(over))).encode()
        live = await new_match(client, self.rng.choice(GAME_IDS))
        self.matches = [over, live, await client.create_match("junipoak", [Player(), None, None])]

    async def call(self, channel, method):
        rng = self.rng
        self.match = match = rng.choice(self.matches)
        self.tokens = [
            match.owner_token,
            match.invitation_code,
            *(it.token for it in [*match.seats] * 2),
        ]
        credential = rng.choice([*self.tokens, self.admin_key, None, None, "key.x", "seat.x"])
        body = self.message(method.input_type, 0).SerializeToString()
        if rng.random() < 0.1:
            body = mutated(rng, body)
        path = f"/{method.containing_service.full_name}/{method.name}"
        metadata = [("authorization", f"Bearer {credential}")] if credential else []
        call = channel.unary_stream(path)(body, metadata=metadata)
        try:
            async with asyncio.timeout(60):
                await call.read()
            code = grpc.StatusCode.OK
        except grpc.aio.AioRpcError as error:
            code = error.code()
        finally:
            call.cancel()
        assert code.name not in ("INTERNAL", "UNKNOWN", "UNAVAILABLE"), (path, body[:2000])
        self.tally[method.name, code.name] += 1

    def message(self, descriptor, depth):
        message = message_factory.GetMessageClass(descriptor)()
        for field in descriptor.fields:
            usual = field.name in USUALLY_SET
            if self.rng.random() > (0.9 if usual else 0.35) or depth > 5:
                continue
            for _ in range(self.rng.randrange(1, 4) if field.is_repeated else 1):
                try:
                    self.put(message, field, depth)
                except (ValueError, TypeError):
                    continue  # The number does not fit this field.
        return message

    def put(self, message, field, depth):
        current = getattr(message, field.name)
        if field.message_type and field.message_type.GetOptions().map_entry:
            entry = self.message(field.message_type, depth + 1)
            current[entry.key] = entry.value
        elif field.message_type:
            (current.append if field.is_repeated else current.CopyFrom)(
                self.message(field.message_type, depth + 1)
            )
        elif field.is_repeated:
            current.append(self.value(field))
        else:
            setattr(message, field.name, self.value(field))

    def value(self, field):
        rng = self.rng
        sensible = rng.random() < 0.85
        if field.type == FieldDescriptor.TYPE_BOOL:
            return sensible
        if field.type == FieldDescriptor.TYPE_BYTES:
            return self.file if rng.random() < 0.5 else mutated_log(rng, self.file)
        if field.type in (FieldDescriptor.TYPE_DOUBLE, FieldDescriptor.TYPE_FLOAT):
            return rng.choice([0.05, 5] if sensible else [-1, 1e30, float("inf"), float("nan")])
        if field.type != FieldDescriptor.TYPE_STRING:
            return rng.randrange(4) if sensible else rng.choice(ODD_NUMBERS)
        likely = {
            "match_id": [self.match.match_id],
            "match_ids": [match.match_id for match in self.matches],
            "game_id": GAME_IDS,
            "token": self.tokens,
            "bot": ["random", "greedy", "search:1", "search:-1"],
            "request_id": [f"{rng.randrange(200):016}"],
        }
        return rng.choice(likely.get(field.name, ["a", "b"]) if sensible else ODD_TEXT)


def mutated(rng, data):
    at = rng.randrange(len(data) + 1)
    return rng.choice(
        [
            data[:at],
            data[:at] + rng.randbytes(rng.randrange(1, 4)) + data[at + 1 :],
            data[:at] + data[at + rng.randrange(1, 50) :],
            data[:at] + data[max(0, at - 200) :],
            data[:at] + b'{"a":[' * 2000,
        ]
    )


def mutated_log(rng, file):
    """Damaged as bytes, plain or packed, or with one JSON value swapped for an odd one."""
    how = rng.randrange(6)
    if how < 3:
        return mutated(
            rng, [file, gzip.compress(file, 1, mtime=0), file.decode().encode("utf-16")][how]
        )
    lines = file.splitlines()
    number = rng.choice([0, len(lines) - 1, rng.randrange(len(lines))])
    holder = value = json.loads(lines[number])
    key = rng.choice(list(holder))
    while isinstance(holder[key], dict | list) and holder[key] and rng.random() < 0.8:
        holder = holder[key]
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
    holder[key] = rng.choice(ODD_JSON)
    lines[number] = json.dumps(value).encode()
    return b"\n".join(lines)


def fuzz_reader(files, seed, cases):
    """Each damaged file must be refused with a LogError, or else verify as the very same match."""
    rng, tally = random.Random(seed), Counter()
    digests = {file: verify(next(read_logs(io.BytesIO(file)))).digest for file in files}
    for case in range(cases):
        file = rng.choice(files)
        try:
            found = [verify(log).digest for log in read_logs(io.BytesIO(mutated_log(rng, file)))]
        except LogError:
            tally["refused"] += 1
        except Exception as error:
            raise AssertionError(f"reader seed {seed}, case {case}: {error!r}") from error
        else:
            assert found == [digests[file]], f"reader seed {seed}, case {case} was misread"
            tally["harmless"] += 1
    return tally
