"""How far a tournament has come: a bar on a terminal, and a line now and then anywhere else."""

import sys
import time
from typing import Final, Self

from rich import progress
from rich.console import Console
from rich.text import Text

from cardhall import v1
from cardhall.arena.reports.wording import matches, status_of
from cardhall.cli._output import note
from cardhall.service.log.tables import printable

_SECONDS_BETWEEN_LINES: Final = 5
_SECONDS_BETWEEN_ROLL_CALLS: Final = 2


class Progress:
    """`expected` are the entrants that connect by themselves, whose coming and going is told."""

    def __init__(self, expected: set[int]) -> None:
        self._expected = expected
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
        self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def say(self, line: str) -> None:
        if self._bar.disable:
            note(printable(line))
        else:
            self._bar.console.print(Text(printable(line)), soft_wrap=True)

    def show(self, tournament: v1.Tournament) -> None:
        if self._expected and not tournament.HasField("end_time"):
            self._tell("who", self._roll_call(tournament), _SECONDS_BETWEEN_ROLL_CALLS)
        line, total = _line(tournament), tournament.match_count
        if self._bar.disable:
            if tournament.HasField("start_time"):
                self._tell("count", line, _SECONDS_BETWEEN_LINES)
        elif tournament.HasField("sprt"):
            self._bar.update(self._task, description=line)
        else:
            done = tournament.ended_count
            self._bar.update(self._task, description=line, completed=done, total=total)

    def _tell(self, subject: str, line: str, seconds: float) -> None:
        told, when = self._told.get(subject, ("", -seconds))
        if line != told and time.monotonic() - when >= seconds:
            self._told[subject] = line, time.monotonic()
            self.say(line)

    def _roll_call(self, tournament: v1.Tournament) -> str:
        expected = [it for it in tournament.standings if it.entrant in self._expected]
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
    if rounds:
        line += f", round {tournament.round} of {rounds}"
    running = tournament.status == v1.TOURNAMENT_STATUS_RUNNING
    return line if running else f"{line}, {status_of(tournament)}"
