"""A stored match's log as the serialized v1.Log chunks that an export sends."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from hashlib import sha256
from itertools import islice
from typing import Final, NamedTuple

from google.protobuf.message import DecodeError

from cardhall import v1
from cardhall.match import wire
from cardhall.match.position import Position
from cardhall.match.refusals import Refusal
from cardhall.match.replay.loop import full_entry_bytes, replay
from cardhall.service.api.logs.reading import ENTRIES_IN_A_CHUNK
from cardhall.service.runtime.damage import blame_for, damage_shown_by


class LogDamage(NamedTuple):
    cause: str  # For the server's log only.


Chunks = list[bytes] | LogDamage | Refusal  # Or else why there are none.
Chunker = Callable[[bytes], Awaitable[Chunks]]  # It takes a match's journal.

_ENTRIES_IN_A_SLICE: Final = 50
_NO_END: Final = LogDamage("it has no end")


async def chunks_with_events(journal: bytes) -> Chunks:
    """Replays the match, in slices that do not hold up the event loop."""
    stored = v1.Log()
    try:
        stored.MergeFromString(journal)
        chunks = [bytearray(v1.Log(header=stored.header).SerializeToString())]
        position = Position.opening(stored.header)
        positions = replay(position, stored.entries)
        while some := list(islice(positions, _ENTRIES_IN_A_SLICE)):
            if position.number and position.number % ENTRIES_IN_A_CHUNK == 0:
                chunks.append(bytearray())
            chunks[-1] += b"".join(map(wire.log_of_entry, map(full_entry_bytes, some)))
            position = some[-1]
            await asyncio.sleep(0)
    except Exception as raised:
        error = blame_for(raised, stored)
        if cause := damage_shown_by(error):
            return LogDamage(cause)
        if not isinstance(error, Refusal):
            raise
        return Refusal(error.reason, f"match {stored.header.match_id}: {error.message}")
    # The end entry holds the digest, so a log that replays to its end is whole.
    return list(map(bytes, chunks)) if position.is_over else _NO_END


async def chunks_as_stored(journal: bytes) -> Chunks:
    """Without events. That needs no replay, since the digest alone shows any changed byte."""
    try:
        stored = v1.Log.FromString(journal)
    except DecodeError:
        return LogDamage("it cannot be parsed")
    if not (stored.entries and stored.entries[-1].HasField("end")):
        return _NO_END
    last = stored.entries.pop()
    digest = sha256(stored.header.SerializeToString(deterministic=True)).digest()
    chunks = [v1.Log(header=stored.header).SerializeToString()]
    for start in range(0, len(stored.entries), ENTRIES_IN_A_CHUNK):
        some = stored.entries[start : start + ENTRIES_IN_A_CHUNK]
        entries = [entry.SerializeToString() for entry in some]
        for entry in entries:
            digest = sha256(digest + entry).digest()
        chunks.append(b"".join(map(wire.log_of_entry, entries)))
        await asyncio.sleep(0)
    chunks.append(wire.log_of_entry(last.SerializeToString()))
    stated, last.end.digest = last.end.digest, ""
    if sha256(digest + last.SerializeToString(deterministic=True)).hexdigest() != stated:
        return LogDamage("its digest does not match")
    return [b"".join(chunks)] if len(stored.entries) < ENTRIES_IN_A_CHUNK else chunks


def chunks_of_each(chunks_of: Chunker, journals: Sequence[bytes]) -> list[Chunks]:
    """In a worker, where there is no other task to wait for."""

    async def each() -> list[Chunks]:
        return [await chunks_of(journal) for journal in journals]

    return asyncio.run(each())
