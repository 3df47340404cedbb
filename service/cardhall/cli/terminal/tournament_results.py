"""Printing and saving a tournament's result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from cardhall import v1
from cardhall.cli.failures import Failure, WrongUse
from cardhall.cli.terminal.output import check_writable, print_json, print_table, writing_bytes
from cardhall.exports import Exporter
from cardhall.match.printable import printable
from cardhall.tournaments.reports import data, wording
from cardhall.tournaments.reports.legibility import with_distinct_names
from cardhall.tournaments.reports.saving import WRITERS, save_reports
from cardhall.tournaments.reports.scale import Scale
from cardhall.tournaments.runner.handle import TournamentHandle

_WIDEST_CROSS_TABLE: Final = 16


@dataclass(frozen=True)
class Outputs:
    """What was asked for on the command line."""

    json: bool
    reports: Sequence[Path]
    logs: Path | None

    def check(self) -> None:
        """Before the tournament, not after it."""
        for path in self.reports:
            if path.suffix.lower() not in WRITERS:
                raise WrongUse(f"--report takes a file ending in {', '.join(WRITERS)}, not {path}")
        for path in [*self.reports, *filter(None, [self.logs])]:
            check_writable(path)

    def show(self, tournament: v1.Tournament) -> None:
        if self.json:
            print_json(data.as_dict(tournament))
        else:
            _print(with_distinct_names(tournament))
        save_reports(tournament, self.reports)

    def confirm(self, handle: TournamentHandle, new_tokens: Mapping[str, str]) -> None:
        """After an action that shows no standings, and has said in words what it did."""
        if self.json:
            print_json(data.as_dict(handle.get()) | {"tokens": dict(new_tokens)})

    def deliver(self, handle: TournamentHandle, tournament: v1.Tournament) -> None:
        self.show(tournament)
        if self.logs is not None:
            wanted = v1.MatchFilter(tournament_id=tournament.tournament_id)
            with writing_bytes(self.logs) as file, Exporter(file) as exporter:
                exporter.add_from_server(handle.client, wanted, token=handle.token)
            if exporter.left_out:
                raise Failure(f"{self.logs} lacks a match: {exporter.left_out[0].reason}")


def _print(tournament: v1.Tournament) -> None:
    standings, name = tournament.standings, tournament.settings.name
    heading = f"{wording.description(tournament)}: {wording.matches(tournament.ended_count)}."
    print(printable(f"{name}. {heading}" if name else heading), end="\n\n")
    head = [column.upper() for column in wording.columns(tournament)]
    _print_aligned(head, list(wording.rows(tournament)), text={1, len(head) - 1})
    if explanations := wording.explanations(tournament):
        print("", *map(printable, explanations), sep="\n")
    scale = Scale(tournament.settings)
    if 1 < len(standings) <= _WIDEST_CROSS_TABLE and tournament.settings.seat_count != 1:
        print(f"\n{scale.cross_table}:")
        places = [str(place) for place in range(1, len(standings) + 1)]
        cross = []
        for place, standing in zip(places, standings, strict=True):
            shares = {it.opponent: scale.meeting(it) for it in standing.meetings}
            cross.append([place, standing.name, *(shares.get(it.entrant, "-") for it in standings)])
        _print_aligned(["#", "BOT", *places], cross, text={1})
    print("", *map(printable, wording.findings(tournament)), sep="\n", flush=True)


def _print_aligned(head: Sequence[str], rows: Sequence[Sequence[str]], text: set[int]) -> None:
    """Every column but those of text is set to the right."""
    widths = [max(map(len, column)) for column in zip(head, *rows, strict=True)]
    lines = [
        [cell if column in text else cell.rjust(widths[column]) for column, cell in enumerate(row)]
        for row in (head, *rows)
    ]
    print_table(lines[0], lines[1:])
