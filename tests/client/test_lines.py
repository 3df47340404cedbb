"""The line protocol that the bridge and the sandbox share."""

import json

import pytest
from google.protobuf.json_format import MessageToDict

from cardhall import v1
from cardhall.client import Player
from cardhall.client._lines import TurnWriter, WrongAnswer, choice_in
from cardhall.engine import game_ids, get_game
from tests.support.play import new_match, timing

LABELS = ["end turn", "play 8♣", "play 2♥ 10★", "bid 1 2", "bid 2 1"]
MOVES = [v1.LegalMove(index=index, label=label) for index, label in enumerate(LABELS)]


@pytest.mark.parametrize(
    ("answer", "index"),
    [
        ("1", 1),
        ("play 8c", 1),
        (" PLAY  8♣\r\n", 1),
        ("play 10* 2h", 2),
        ("end_turn", 0),
        ("bid 2 1", 4),
    ],
)
def test_a_label_may_be_typed_as_in_the_terminal(answer, index):
    assert choice_in(answer.encode(), MOVES) == index


@pytest.mark.parametrize(
    "answer",
    ["I choose 0.", "0.", "0 or 1", "play 8c please", "8c", "", "5", "-1", "²", "9" * 9999],
)
def test_no_move_is_guessed(answer):
    with pytest.raises(WrongAnswer, match="neither an index from 0 to 4"):
        choice_in(answer.encode(), MOVES)


@pytest.mark.parametrize("game_id", game_ids())
async def test_a_line_is_what_json_format_would_write(site, game_id):
    seats = [Player(), *["random"] * (get_game(game_id).min_seats - 1)]
    match = await new_match(site.client, game_id, seats, timing=timing(move_limit=1000))
    writer, turns = TurnWriter(), []
    writer.learn(next(it.schema for it in await site.client.list_games() if it.id == game_id))

    def bot(turn):
        turns.append(turn)
        return len(turn.legal_moves) - 1

    await site.client.play(bot, match.seats[0], include_descriptions=True)
    assert turns
    for turn in turns[:30]:
        line = json.loads(writer.line(turn, None))
        expected = MessageToDict(
            turn, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
        )
        assert line.pop("seconds_left") is None
        assert line == {key: expected[key] for key in line}
