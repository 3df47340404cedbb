"""Tables as Parquet. It needs the `parquet` extra."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import IO, Any, Final

import pyarrow as pa
import pyarrow.parquet as pq

from cardhall.engine import Game, all_games
from cardhall.exports.tables import Kind, Row
from cardhall.exports.views import shape_of

# A row group is held in memory until it is written.
_ROWS_IN_A_GROUP: Final = 65_536
_MOST_BATCHES_IN_A_GROUP: Final = 2048
_MILLISECOND_TEXT: Final = len("2027-01-15T08:00:00.123")

_SCALARS: Final = {int: pa.int64(), bool: pa.bool_(), float: pa.float64(), str: pa.string()}
_TYPE_OF: Final = {
    Kind.TEXT: pa.string(),
    Kind.USER_TEXT: pa.string(),
    Kind.NUMBER: pa.int64(),
    Kind.FRACTION: pa.float64(),
    Kind.FLAG: pa.bool_(),
    Kind.TIME: pa.timestamp("ms", "UTC"),
    Kind.JSON: pa.string(),  # Polars reads Parquet's own JSON type as bytes.
    Kind.LABELS: pa.map_(pa.string(), pa.string()),
    Kind.TEXT_LIST: pa.list_(pa.string()),
}


class ParquetFile:
    """encode() can run in any process, and write() takes what it gives."""

    def __init__(self, columns: dict[str, Kind], file: IO[bytes]) -> None:
        self._writer = pq.ParquetWriter(file, _schema(columns), compression="zstd")
        self._batches: list[Any] = []
        self._row_count = 0

    @staticmethod
    def encode(columns: dict[str, Kind], rows: Iterable[Row]) -> Any:
        by_column = list(zip(*rows, strict=True)) or [()] * len(columns)
        arrays = map(_array, columns.values(), by_column)
        return pa.RecordBatch.from_arrays(list(arrays), schema=_schema(columns))

    def write(self, encoded: Any) -> None:
        self._batches.append(encoded)
        self._row_count += encoded.num_rows
        if self._row_count >= _ROWS_IN_A_GROUP or len(self._batches) == _MOST_BATCHES_IN_A_GROUP:
            self._write_group()

    def finish(self) -> None:
        self._write_group()
        self._writer.close()

    def _write_group(self) -> None:
        if self._row_count:
            self._writer.write_table(pa.Table.from_batches(self._batches))
        self._batches, self._row_count = [], 0


def _schema(columns: dict[str, Kind]) -> Any:
    return pa.schema([(name, _type_of(kind)) for name, kind in columns.items()])


def _array(kind: Kind, values: Sequence[Any]) -> Any:
    if kind is Kind.TIME:
        times = [text and text.rstrip("Z")[:_MILLISECOND_TEXT] + "Z" for text in values]
        return pa.array(times, pa.string()).cast(_type_of(kind))
    if kind is Kind.VIEW:
        values = [{_field_for(game_id): view} for game_id, view in values]
    return pa.array(values, _type_of(kind))


def _type_of(kind: Kind) -> Any:
    return _view_type(tuple(all_games())) if kind is Kind.VIEW else _TYPE_OF[kind]


@cache
def _view_type(games: tuple[Game, ...]) -> Any:
    """One file can hold several games, so a view has a field for each, and all but one are null."""
    return _type_for_shape({_field_for(game.id): shape_of(game.view_type) for game in games})


def _type_for_shape(shape: Any) -> Any:
    if isinstance(shape, dict):
        return pa.struct([(name, _type_for_shape(inner)) for name, inner in shape.items()])
    return pa.list_(_type_for_shape(shape[0])) if isinstance(shape, list) else _SCALARS[shape]


def _field_for(game_id: str) -> str:
    return game_id.replace("-", "_")
