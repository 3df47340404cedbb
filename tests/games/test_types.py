"""A game's odd dataclass is either supported or refused by name when the game loads."""

import io

import pyarrow.parquet
import pytest

from cardhall.engine import BadGame, register_game
from cardhall.exports import Exporter, Format
from tests.games.sources import AUCTION, game_from
from tests.games.test_analysis import played

VIEW, LAST_FIELD = "@dataclass\nclass AuctionView", "    card_for_sale: PlayingCard | None\n"


def with_field(definition, field):
    return game_from(
        AUCTION, VIEW, f"{definition}\n{VIEW}", LAST_FIELD, f"{LAST_FIELD}    {field}\n"
    )


@pytest.mark.parametrize(
    ("definition", "named"),
    [
        ("@dataclass\nclass Odd:\n    next: 'Odd | None'", "Odd holds itself, in Odd.next"),
        (
            "@dataclass\nclass Odd:\n    more: 'tuple[Two, ...]'\n"
            "@dataclass\nclass Two:\n    odd: Odd",
            "Odd holds itself, in Two.odd",
        ),
        (
            "Odd = __import__('enum').IntEnum('Odd', 'A_1 A1')",
            "protoc cannot tell A_1 from A1 in Odd",
        ),
    ],
)
def test_a_type_that_no_schema_can_hold_is_refused_by_name(definition, named):
    with pytest.raises(BadGame, match=named):
        register_game(with_field(definition, "odd: Odd | None = None"))


def test_an_empty_dataclass_in_a_view_is_exported_as_true(run, installed):
    game = with_field("@dataclass(frozen=True)\nclass Marker: pass", "marker: Marker = Marker()")
    path, file = played(run, installed(game).id, 2), io.BytesIO()
    with Exporter(file, Format.DECISIONS_PARQUET) as exporter:
        exporter.add_file(path)
    views = pyarrow.parquet.read_table(file)["view"].to_pylist()
    assert {view[game.id.replace("-", "_")]["marker"] for view in views} == {True}
