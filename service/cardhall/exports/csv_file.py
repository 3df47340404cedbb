"""Tables as CSV."""

import csv
import io
import json
from collections.abc import Callable, Iterable
from typing import IO, Any, Final

from cardhall.exports.tables import Kind, Row
from cardhall.match.printable import as_cell

_compact_json: Final = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_CELL_FOR: Final[dict[Kind, Callable[[Any], object]]] = {
    Kind.USER_TEXT: as_cell,
    Kind.FLAG: int,
    Kind.LABELS: json.dumps,
    Kind.TEXT_LIST: _compact_json,
    Kind.VIEW: lambda game_and_view: _compact_json(game_and_view[1]),
}


class CsvFile:
    """encode() can run in any process, and write() takes what it gives."""

    def __init__(self, columns: dict[str, Kind], file: IO[bytes]) -> None:
        self._file = file
        file.write(_as_lines([columns]))

    @staticmethod
    def encode(columns: dict[str, Kind], rows: Iterable[Row]) -> bytes:
        kinds = enumerate(columns.values())
        converters = [(at, _CELL_FOR[kind]) for at, kind in kinds if kind in _CELL_FOR]

        def as_cells(row: Row) -> list[object]:
            cells = list(row)
            for at, convert in converters:
                if cells[at] is not None:
                    cells[at] = convert(cells[at])
            return cells

        return _as_lines(map(as_cells, rows) if converters else rows)

    def write(self, encoded: bytes) -> None:
        self._file.write(encoded)

    def finish(self) -> None:
        pass


def _as_lines(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()
