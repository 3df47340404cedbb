"""Whole matches among Python bots, played away from the server to leave ordinary logs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from time import monotonic

from cardhall import v1
from cardhall.analysis.luck import luck_from
from cardhall.bots import BOTS, get_bot
from cardhall.bots.names import stand_in_for
from cardhall.bots.policies import direct_form
from cardhall.engine.history import Transcript
from cardhall.match import referee
from cardhall.match.bot_moves import play_direct
from cardhall.match.game_faults import GAME_ERRORS
from cardhall.match.position import Position
from cardhall.match.replay.journal import encode
from cardhall.match.replay.loop import positions_in_journal
from cardhall.match.rules import catching_faults
from cardhall.service.tournament_host import Append, append_for, listing_of, turn_of
from cardhall.tournaments import imported_bots
from cardhall.tournaments.scheduling.assignment import Assignment


@dataclass(frozen=True)  # With slots, it would pickle far more slowly.
class Job:
    assignment: Assignment
    journal: bytes = b""  # How far it has been played.
    finished: Append | None = None
    bot_errors: Mapping[int, str] = field(default_factory=dict)  # Each imported entrant's first.
    luck: Sequence[float] = ()  # By seat, once it is finished.


def play_for(seconds: float, jobs: Sequence[Job], sources: imported_bots.Sources) -> list[Job]:
    """The jobs as they stand after about that long, which bounds how long others wait to run."""
    for name, folder in sources.items():
        imported_bots.load(name, folder)
    deadline, after = monotonic() + seconds, list[Job]()
    for job in jobs:
        after.append(job if after and monotonic() >= deadline else _play(job, deadline))
    return after


def _play(job: Job, deadline: float) -> Job:
    assignment, positions = job.assignment, _positions_so_far(job)
    position, bot_errors = positions[-1], dict(job.bot_errors)
    setup = position.setup
    journal, transcript = encode(positions), Transcript(setup.game)
    for each in positions:
        each.add_to(transcript)
    direct = [direct_form(BOTS.get(name), setup.game, setup.options) for name in assignment.bots]
    while (seat := position.seat_to_act) is not None:
        after = play_direct(position, direct, journal, transcript)
        if after is position:
            try:
                choice = _choice_or_stand_in(assignment, position, transcript, bot_errors)
            except GAME_ERRORS as error:
                after = referee.fail(position, position.time, setup.rules.fault(error))
            else:
                after = referee.move(position, position.time, seat, choice, v1.MoveMade.CAUSE_BOT)
            journal += encode([after])
            after.add_to(transcript)
        position = after
        if assignment.measures_luck:
            positions.append(position)
        if monotonic() >= deadline and position.seat_to_act is not None:
            return Job(assignment, b"".join(journal), None, bot_errors)
    if not position.is_over:  # It is already, if its game has failed.
        position = referee.end(position, position.time, v1.MATCH_STATUS_FINISHED)
        journal += encode([position])
    body, listed = b"".join(journal), listing_of(position, assignment.record)
    states = (each.state for each in positions if each.state is not None)
    has_luck = assignment.measures_luck and position.status == v1.MATCH_STATUS_FINISHED
    luck = luck_from(position.setup, states) if has_luck else []
    return Job(assignment, b"", append_for(position, None, body, None, listed), bot_errors, luck)


def _choice_or_stand_in(
    assignment: Assignment, position: Position, transcript: Transcript, errors: dict[int, str]
) -> referee.Choice:
    seat = position.seat_to_act
    assert seat is not None
    assert position.state is not None
    if len(position.state.legal_moves()) == 1:
        return 0
    try:
        return _choice(assignment.bots[seat], position, transcript)
    except imported_bots.BotError as error:
        errors.setdefault(assignment.entrant_at(seat), str(error))
        return _choice(stand_in_for(position.setup.game), position, None)


def _choice(name: str, position: Position, transcript: Transcript | None) -> referee.Choice:
    with catching_faults(position.setup.game):
        turn = turn_of(position, transcript)
        if not imported_bots.is_loaded(name):
            return get_bot(name)(turn)
    return imported_bots.choose(name, turn)  # It may think for as long as it likes.


def _positions_so_far(job: Job) -> list[Position]:
    if not job.journal:
        draft = job.assignment.started({}, set())
        return [draft.start, *draft.positions]
    return list(positions_in_journal(job.journal))
