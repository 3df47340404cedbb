"""Saving a report in the form that its file's name asks for."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Final

from cardhall import v1
from cardhall.tournaments.files.text import write_whole
from cardhall.tournaments.reports import data, page

WRITERS: Final[dict[str, Callable[[v1.Tournament], str]]] = {
    ".html": page.as_html,
    ".csv": data.as_csv,
    ".json": data.as_json,
}


def save_reports(tournament: v1.Tournament, paths: Iterable[Path]) -> None:
    for path in paths:
        write_whole(path.resolve(), WRITERS[path.suffix.lower()](tournament))
