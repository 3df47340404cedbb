"""The byte writer against protobuf's own output, for messages that are built field by field."""

from dataclasses import is_dataclass
from itertools import islice

import pytest
from google.protobuf.wrappers_pb2 import Int32Value, UInt64Value

from cardhall import v1
from cardhall.engine import GAME_IDS, all_games
from cardhall.engine.protobuf import codec_for
from cardhall.engine.schema.wire import field_of
from cardhall.match import wire
from cardhall.match.milliseconds import duration, timestamp
from example_games import euchre, hearts, kuhn_poker
from tests.engine.setups import Setup

# On both sides of each length of a varint.
EDGES = [0, 1, 127, 128, 16_383, 16_384, 2**21 - 1, 2**21, 2**28, 2**31 - 1]
TIMES = [0, 1, 999, 1000, 1_800_000_000_000, 1_800_000_000_123]
GAMES = [*all_games(), kuhn_poker.GAME, hearts.GAME, euchre.GAME]


def serialized(message):
    return message.SerializeToString(deterministic=True)


@pytest.mark.parametrize("number", EDGES)
def test_numbers_and_lengths(number):
    assert field_of(UInt64Value, "value").number(number) == serialized(UInt64Value(value=number))
    assert field_of(Int32Value, "value").number(-number) == serialized(Int32Value(value=-number))
    assert field_of(v1.Update, "seat").number(number) == serialized(v1.Update(seat=number))
    scores = number, -number, -number - 1
    assert field_of(v1.GameResult, "scores").numbers(scores) == serialized(
        v1.GameResult(scores=scores)
    )
    text = "x" * min(number + 1, 2**21)
    label = field_of(v1.LegalMove, "label")
    assert label.wrap(text.encode()) == serialized(v1.LegalMove(label=text))
    assert label.head(len(text)) + text.encode() == label.wrap(text.encode())


def built(message, value):
    """The message with the fields of this dataclass, set through protobuf's own API."""
    message.SetInParent()
    for field in message.DESCRIPTOR.fields:
        held = getattr(value, field.name)
        if field.is_repeated and field.message_type:
            for item in held:
                built(getattr(message, field.name).add(), item)
        elif field.is_repeated:
            getattr(message, field.name).extend(held)
        elif is_dataclass(held):
            built(getattr(message, field.name), held)
        elif held is not None:
            setattr(message, field.name, held)
    return message


def held_in(holder, game, message):
    if game.id not in GAME_IDS:
        holder.plug_in.Pack(message, deterministic=True)
    else:
        getattr(holder, game.id.replace("-", "_")).CopyFrom(message)
    return serialized(holder)


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.id)
def test_views_and_events(game):
    codec, events = codec_for(game), []
    for state, _ in islice(Setup(game, game.max_seats).positions(events), 0, 300, 7):
        for view in (state.view(state.turn), state.view(None), state.open_view()):
            expected = held_in(v1.GameView(), game, built(codec._view.message_type(), view))
            assert codec.view_bytes(view.hand, codec.table_bytes(view)) == expected
    for event in [*events, *(it.seen_by(None) for it in events)]:
        message = codec._event.message_type()
        (arm,) = [
            it for it in message.DESCRIPTOR.fields if it.message_type.name == type(event).__name__
        ]
        built(getattr(message, arm.name), event)
        assert codec.event_bytes(event) == held_in(v1.GameEvent(), game, message)


@pytest.mark.parametrize("time", TIMES)
@pytest.mark.parametrize("number", EDGES[::3])
def test_entries_and_events(time, number):
    move = v1.GameMove(junipoak={"kind": "KIND_PLAY", "cards": [{"value": 3}] * (number % 50)})
    bank = time if number else None
    made = v1.MoveMade(seat=number % 2, move_number=number, move=move, cause="CAUSE_BOT")
    if bank is not None:
        made.bank_left.CopyFrom(duration(bank))
    written = wire.move_made(made.seat, number, serialized(move), made.cause, bank)
    assert written == serialized(made)

    at, span = timestamp(time), wire.span(time)
    entry = v1.LogEntry(number=number, time=at, sequence=number, move=made)
    assert wire.move_entry(number, number, span, written) == serialized(entry)
    assert wire.log_of_entry(serialized(entry)) == serialized(v1.Log(entries=[entry]))
    event = v1.Event(sequence=number, time=at, move_made=made)
    assert wire.move_event(number, span, written) == serialized(event)


@pytest.mark.parametrize("number", EDGES)
def test_the_parts_of_an_update_and_replies(number):
    running = v1.MATCH_STATUS_RUNNING
    progress = v1.Update(
        match_id="a" * 16, sequence=number, move_number=number, status=running, seat_to_act=0
    )
    assert wire.update_progress("a" * 16, number, number, running, 0) == serialized(progress)

    times = {name: timestamp(number) for name in ("turn_start_time", "deadline", "server_time")}
    clock = v1.Update(clock=v1.Clock(banks=[duration(0), duration(number)], **times))
    assert wire.update_clock(number, number, [0, number], number) == serialized(clock)

    parts, labels = [], ["draw"] * (number % 200)
    wire.add_moves([serialized(v1.LegalMove(label=it)) for it in labels], parts)
    legal = [v1.LegalMove(index=index, label=it) for index, it in enumerate(labels)]
    assert b"".join(parts) == serialized(v1.Update(legal_moves=legal))

    reply = v1.PlayResponse(replies=[{"tag": number, "update": progress}])
    assert wire.update_reply(serialized(progress), number) == serialized(reply)
    accepted = {"tag": number, "move_accepted": {"move_number": number, "sequence": number}}
    assert wire.accepted_reply(number, number, number) == serialized(
        v1.PlayResponse(replies=[accepted])
    )
