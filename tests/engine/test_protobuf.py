from dataclasses import fields, is_dataclass
from enum import IntEnum
from itertools import islice
from typing import get_args, get_type_hints

import pytest

from cardhall import v1
from cardhall.engine import BadOption, Card, MalformedMove, get_game
from cardhall.engine.protobuf import WrongGame, codec_for
from tests.engine.setups import every_game, every_setup


def over_the_wire(message):
    return type(message).FromString(message.SerializeToString())


@pytest.mark.slow
@every_setup
def test_everything_round_trips(setup):
    codec, events = codec_for(setup.game), []
    assert codec.decode_options(over_the_wire(codec.encode_options(setup.options))) == setup.options
    for state, move in setup.positions(events):
        if move is None or (state.move_number < 400 and state.move_number % 13 == 0):
            for view in (state.view(state.turn), state.view(None), state.open_view()):
                assert codec.decode_view(over_the_wire(codec.encode_view(view))) == view
            for legal in state.legal_moves():
                assert codec.decode_move(over_the_wire(codec.encode_move(legal))) == legal
    for event in islice(events, 250):
        for seen in (event, event.seen_by(None)):
            assert codec.decode_event(over_the_wire(codec.encode_event(seen))) == seen
    assert codec.decode_result(over_the_wire(codec.encode_result(state.result))) == state.result


def mismatches(model, message, card_type, skip=()):
    """How a dataclass, and every type that it holds, differs from its message."""
    hints = get_type_hints(model)
    ours = {each.name for each in fields(model)} - set(skip)
    if ours != set(message.fields_by_name):
        yield f"{message.full_name} has other fields than {sorted(ours)}"
        return
    for field in message.fields:
        hint = (get_args(hints[field.name]) or [hints[field.name]])[0]
        if type(None) in get_args(hints[field.name]) and not field.has_presence:
            yield f"{field.full_name} cannot be unset"
        if hint is Card:
            yield from mismatches(card_type, field.message_type, card_type, ("code", "name", "ink"))
        elif is_dataclass(hint):
            yield from mismatches(hint, field.message_type, card_type)
        elif issubclass(hint, IntEnum):
            prefix = f"{field.enum_type.name.upper()}_"
            theirs = {value.name: value.number for value in field.enum_type.values if value.number}
            if theirs != {prefix + member.name: member.value for member in hint if member}:
                yield f"{field.enum_type.full_name} has other values than {hint.__name__}"


@every_game
def test_the_model_and_the_protos_have_the_same_fields_and_enum_names(game):
    def message_of(holder):
        return holder.DESCRIPTOR.fields_by_name[game.id.replace("-", "_")].message_type

    card_type = type(next(iter(game.notation.cards.values())))
    pairs = [
        (game.view_type, message_of(v1.GameView)),
        (game.options_type, message_of(v1.GameOptions)),
    ]
    for field in message_of(v1.GameEvent).fields:
        pairs.append((codec_for(game)._event_types[field.name], field.message_type))
    found = [each for pair in pairs for each in mismatches(*pair, card_type)]
    shared = ("scores", "ranks", "rounds", "team_won")
    found += mismatches(game.result_type, message_of(v1.GameResult), card_type, shared)
    assert found == []
    kinds = set(message_of(v1.GameMove).enum_types_by_name["Kind"].values_by_name)
    assert kinds == {f"KIND_{kind.upper()}" for kind in ["unspecified", *game.notation.kinds]}


@every_game
def test_unset_options_take_their_defaults(game):
    assert codec_for(game).decode_options(v1.GameOptions()) == game.resolve_options({})


def test_an_option_set_to_zero_is_not_unset():
    codec = codec_for(get_game("five-crowns-junior"))
    message = v1.GameOptions(five_crowns_junior={"stars_per_color": 0})
    assert codec.decode_options(message).stars_per_color == 0
    with pytest.raises(BadOption, match="max_laps must be a whole number from 1 to 1000, not 0"):
        codec.decode_options(v1.GameOptions(five_crowns_junior={"max_laps": 0}))


@pytest.mark.parametrize(
    ("parts", "error", "why"),
    [
        ({}, MalformedMove, "the move needs a kind"),
        ({"junipoak": {"kind": 99}}, MalformedMove, "the move needs a kind"),
        ({"junipoak": {"kind": "KIND_PLAY"}}, MalformedMove, "play takes one or more cards"),
        ({"junipoak": {"kind": "KIND_DRAW", "number": 2}}, MalformedMove, "draw takes no cards"),
        (
            {"junipoak": {"kind": "KIND_PLAY", "cards": [{"value": 11}]}},
            MalformedMove,
            "junipoak has no card with value 11",
        ),
        ({"joker_poker": {"kind": "KIND_DRAW"}}, WrongGame, "for joker-poker, but the game is"),
    ],
)
def test_bad_moves_are_refused(parts, error, why):
    with pytest.raises(error, match=why):
        codec_for(get_game("junipoak")).decode_move(v1.GameMove(**parts))
