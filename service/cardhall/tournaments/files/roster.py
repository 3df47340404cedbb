"""A class list: one entrant a row, under a header that says which column has the names."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from cardhall.tournaments.errors import BadPlan
from cardhall.tournaments.files.text import Warn, read_text

# Each is the headings whose cells make up a name. The first that a header has is used.
_NAME_COLUMNS: Final = [
    *[[word] for word in ("name", "entrant", "team name", "team", "bot name", "bot", "full name")],
    *[[word] for word in ("student name", "student")],
    *[[f"{first} name", last] for first in ("first", "given") for last in ("last name", "surname")],
    ["given name", "family name"],
]
_SEPARATORS: Final = "\t,;|"  # A tab is first, so that a lone column's commas stay in its names.
_SUMMARIES: Final = ("total", "totals", "grandtotal", "count", "average", "pointspossible")

Row = tuple[int, list[str]]  # With the line that it begins on.


@dataclass(frozen=True)
class Roster:
    columns: list[str]
    rows: dict[str, list[str]]  # By name. The other columns are kept, to mail each its token.


def read_roster(path: Path, name_column: str | None, warn: Warn) -> Roster:
    text = read_text(path, warn)
    choices = [[name_column]] if name_column else _NAME_COLUMNS
    header, named, rows = _find_header(path, text, choices)
    roster, lines = Roster(header, {}), dict[str, int]()
    for line, cells in rows:
        where = f"{path}, line {line}"
        if any(cells[len(header) :]):
            raise BadPlan(f"{where} has more cells than the header; put quotes around a comma")
        cells = (cells + [""] * len(header))[: len(header)]
        if cells == header:
            continue  # Two lists, pasted one under the other.
        name = " ".join(cells[column] for column in named).strip()
        if not name:
            heading = header[named[0]]
            raise BadPlan(f"{where} has nothing under {heading!r}; give it a name, or delete it")
        if _key(name) in _SUMMARIES:
            warn(f"{where} ({name!r}) looks like a summary and not an entrant, so it is left out.")
            continue
        if (first := lines.setdefault(name.casefold(), line)) != line:
            raise BadPlan(f"{where} repeats {name!r} from line {first}; make the two differ")
        roster.rows[name] = cells
    if not roster.rows:
        raise BadPlan(f"{path} has no names under its header")
    return roster


def _find_header(
    path: Path, text: str, choices: list[list[str]]
) -> tuple[list[str], list[int], Iterator[Row]]:
    """The header, the columns of the name, and the rows below. Titles may come above it."""
    found = []
    for separator in _SEPARATORS:
        rows = _rows(path, text, separator)
        try:
            for _, cells in rows:
                keys = list(map(_key, cells))
                if wanted := next((it for it in choices if set(map(_key, it)) <= set(keys)), None):
                    found.append((cells, [keys.index(_key(it)) for it in wanted], rows))
                    break
        except BadPlan:
            continue  # Quotes need make sense only with the right separator.
    if not found:
        heading = choices[0][0]
        raise BadPlan(
            f"{path} has no column headed {heading!r}; add a first row that says so, "
            "or name the column with name_column or --name-column"
        )
    header, named, rows = max(found, key=lambda it: len(it[0]))
    while not header[-1]:
        header.pop()
    return header, named, rows


def _rows(path: Path, text: str, separator: str) -> Iterator[Row]:
    reader, line = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), 1
    try:
        for cells in reader:
            if any("\n" in cell for cell in cells) and text.count('"') % 2:
                raise BadPlan(f"{path}, line {line} opens a quote that it does not close")
            if any(cells := [_tidy(cell) for cell in cells]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise BadPlan(f"{path}, line {line}: {error}") from None


def _tidy(cell: str) -> str:
    """Without the invisible differences that would make one name into two."""
    visible = cell.replace("\ufeff", "").replace("\u200b", "")
    return " ".join(unicodedata.normalize("NFC", visible).split())


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())
