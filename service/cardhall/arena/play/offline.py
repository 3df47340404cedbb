"""Whole matches among Python bots, played away from the server to leave ordinary logs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from time import monotonic

from cardhall import v1
from cardhall.arena.play import imported
from cardhall.arena.play.assignment import Assignment
from cardhall.bots import get_bot, thinks
from cardhall.engine.events import Event, RoundStarted
from cardhall.service.hall.autoplay import HOUSE_BOT, turn_of
from cardhall.service.hall.draft import append_for, listing_of
from cardhall.service.match import referee
from cardhall.service.match.journal import encode
from cardhall.service.match.position import Position
from cardhall.service.match.replay import redo
from cardhall.service.store import Append


@dataclass(frozen=True, slots=True)
class Job:
    assignment: Assignment
    journal: bytes = b""  # How far it has been played.
    finished: Append | None = None
    blunders: Mapping[int, str] = field(default_factory=dict)  # Each imported entrant's first.


def play_for(seconds: float, jobs: Sequence[Job], sources: imported.Sources) -> list[Job]:
    """The jobs as they stand after about that long, which bounds how long others wait to run."""
    for name, folder in sources.items():
        imported.load(name, folder)
    deadline, after = monotonic() + seconds, list[Job]()
    for job in jobs:
        after.append(job if after and monotonic() >= deadline else _play(job, deadline))
    return after


def _play(job: Job, deadline: float) -> Job:
    assignment, positions = job.assignment, _positions_so_far(job)
    position, history, blunders = positions[-1], list[Event](), dict(job.blunders)
    for each in positions:
        _remember(history, each)
    while position.state is not None and (seat := position.seat_to_act) is not None:
        index = 0
        if len(position.state.legal_moves()) > 1:
            try:
                index = _choice(assignment.bots[seat], position, history)
            except imported.Blunder as blunder:
                blunders.setdefault(assignment.entrants[seat], str(blunder))
                index = _choice(HOUSE_BOT, position, history)
        position = referee.move(position, position.time, seat, index, v1.MoveMade.CAUSE_BOT)
        positions.append(position)
        _remember(history, position)
        if monotonic() >= deadline:
            return Job(assignment, b"".join(encode(positions)), None, blunders)
    end = referee.end(position, position.time, v1.MATCH_STATUS_FINISHED)
    journal = b"".join(encode([*positions, end]))
    listed = listing_of(end, assignment.record)
    return Job(assignment, b"", append_for(end, None, journal, None, listed), blunders)


def _choice(name: str, position: Position, history: Sequence[Event]) -> int:
    if imported.is_loaded(name):
        return imported.choose(name, turn_of(position, history))
    return get_bot(name)(turn_of(position, history if thinks(name) else ()))


def _positions_so_far(job: Job) -> list[Position]:
    if not job.journal:
        draft = job.assignment.started({}, set())
        return [draft.start, *draft.positions]
    positions = [Position.opening(job.assignment.header)]
    for entry in v1.Log.FromString(job.journal).entries:
        positions.append(redo(positions[-1], entry))
    return positions


def _remember(history: list[Event], position: Position) -> None:
    """This round's events, just as a live match keeps them, so a bot plays alike in both."""
    for event in position.events:
        if isinstance(event, RoundStarted):
            history.clear()
        history.append(event)
