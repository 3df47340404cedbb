"""How far a tournament has come: a bar on a terminal, and a line now and then anywhere else."""

import sys
import time
from collections.abc import Set
from typing import Final, Self

from rich import progress
from rich.console import Console
from rich.text import Text

from cardhall import v1
from cardhall.cli.terminal.output import note
from cardhall.match.printable import printable
from cardhall.tournaments.reports.wording import matches, status_of
from cardhall.tournaments.runner.observer import Observer

_SECONDS_BETWEEN_LINES: Final = 5
_SECONDS_BETWEEN_CONNECTION_LINES: Final = 2


class Progress(Observer):
    def __init__(self) -> None:
        self._bar = progress.Progress(
            progress.BarColumn(30),
            progress.TextColumn("{task.description}", markup=False),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            disable=not sys.stderr.isatty(),
            redirect_stdout=False,
            refresh_per_second=4,
        )
        self._task = self._bar.add_task("", total=None)
        self._told: dict[str, tuple[str, float]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def say(self, line: str) -> None:
        if self._bar.live.is_started:
            self._bar.console.print(Text(printable(line)), soft_wrap=True)
        else:
            note(printable(line))

    def show(self, tournament: v1.Tournament, remote_entrants: Set[int]) -> None:
        self._bar.start()
        if remote_entrants and not tournament.HasField("end_time"):
            connected = _who_is_connected(tournament, remote_entrants)
            self._tell("who", connected, _SECONDS_BETWEEN_CONNECTION_LINES)
        line, total = _line(tournament), tournament.match_count
        if self._bar.disable:
            if tournament.HasField("start_time"):
                self._tell("count", line, _SECONDS_BETWEEN_LINES)
        elif tournament.HasField("sprt") or tournament.settings.HasField("ladder"):
            self._bar.update(self._task, description=line)
        else:
            done = tournament.ended_count
            self._bar.update(self._task, description=line, completed=done, total=total)

    def _tell(self, subject: str, line: str, seconds: float) -> None:
        told, when = self._told.get(subject, ("", -seconds))
        if line != told and time.monotonic() - when >= seconds:
            self._told[subject] = line, time.monotonic()
            self.say(line)


def _who_is_connected(tournament: v1.Tournament, remote_entrants: Set[int]) -> str:
    expected = [it for it in tournament.standings if it.entrant in remote_entrants]
    missing = sorted(it.name for it in expected if not it.connected)
    here = sorted(it.name for it in expected if it.connected)
    count = f"Connected: {len(here)} of {len(expected)}"
    if not here or not missing:
        return f"{count}."
    if len(here) < len(missing):
        return f"{count}, namely {'; '.join(here)}."
    return f"{count}, all but {'; '.join(missing)}."


def _line(tournament: v1.Tournament) -> str:
    if tournament.status == v1.TOURNAMENT_STATUS_REGISTERING:
        return "Waiting to start"
    sprt, rounds = tournament.sprt, tournament.settings.swiss.rounds
    line = f"{tournament.ended_count:,} of {matches(tournament.match_count)}"
    if tournament.HasField("sprt"):
        bounds = f"{sprt.lower_bound:.2f}, {sprt.upper_bound:.2f}"
        line = f"{matches(tournament.ended_count)}, LLR {sprt.llr:.2f} ({bounds})"
    if tournament.settings.HasField("ladder"):
        line = f"{matches(tournament.ended_count)} (Ctrl-C shows the standings)"
    if rounds:
        line += f", round {tournament.round} of {rounds}"
    running = tournament.status == v1.TOURNAMENT_STATUS_RUNNING
    return line if running else f"{line}, {status_of(tournament)}"
