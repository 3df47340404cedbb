"""cardhall review"""

import shlex
from collections import defaultdict
from dataclasses import asdict
from functools import partial
from statistics import fmean
from typing import Annotated

import typer

from cardhall.analysis import review
from cardhall.analysis.luck import SeatLuck
from cardhall.analysis.review import ReviewedMove
from cardhall.analysis.review_files import Selection
from cardhall.cli import flags
from cardhall.cli.failures import Failure, WrongUse, complain
from cardhall.cli.log_files import Files, JobCount, source_of
from cardhall.cli.terminal.output import note, print_json, print_table
from cardhall.cli.terminal.progress import with_progress
from cardhall.engine.text import counted
from cardhall.match.printable import printable
from cardhall.workers.jobs import Jobs

_MISTAKES_LISTED = 10
_UNITS = "A cost is the lead that a move gave up by the end of its round, ± its standard error."
_LUCK = "A win is 100%. Luck is what the cards added, and is rough until there are many matches."


def command(
    files: Files,
    seat: Annotated[int | None, typer.Option(min=0, max=99, help="Only this seat's moves.")] = None,
    player: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only the moves of this player or bot.")
    ] = None,
    match_id: Annotated[
        str | None, typer.Option("--match", metavar="ID", help="Only this match.")
    ] = None,
    most: Annotated[
        int, typer.Option(min=1, help="How many of the costliest mistakes to list.")
    ] = _MISTAKES_LISTED,
    samples: Annotated[
        int, typer.Option(min=30, max=100_000, help="Deals in which to measure each cost.")
    ] = review.DEFAULT_SAMPLES,
    job_count: JobCount = None,
    json: flags.Json = False,
) -> None:
    """Compare each choice in some logs with what search would have played.

    Search sees only what the seat saw. For one match, every choice is shown. For several, each
    player's totals are. The costliest mistakes follow, with the commands that open them.
    """
    chosen = Selection(seat, player, match_id, complain)
    with Jobs(job_count) as jobs:
        matches = (it for path in files for it in chosen.matches_in(source_of(path), str(path)))
        decisions = (decision for match in matches for decision in chosen.choices_in(match))
        work = partial(review.review_decision, samples=samples)
        reviews = jobs.map(work, decisions, lambda _: review.SECONDS_FOR_A_CHOICE)
        reviewed = list(with_progress(reviews, "choices reviewed"))
    moves = [move for move in reviewed if move is not None]
    if left_out := len(reviewed) - len(moves):
        note(f"Left out {counted(left_out, 'choice')}, for which no agreeing deal was found.")
    if chosen.file_of or not chosen.faults:
        _check_found(chosen)
        if json:
            _print_as_json(moves, most, chosen.file_of, chosen.luck)
        else:
            _print(moves, most, chosen.file_of, chosen.luck)
    if chosen.faults:
        raise typer.Exit(1)


def _check_found(chosen: Selection) -> None:
    if not chosen.file_of:
        raise Failure(f"there is no match {chosen.match_id} in those logs")
    if chosen.seat is not None and chosen.seat >= chosen.most_seats:
        raise WrongUse(f"--seat must be from 0 to {chosen.most_seats - 1}, not {chosen.seat}")
    if chosen.player is not None and chosen.player not in chosen.players:
        names = ", ".join(sorted(chosen.players - {""})[:20]) or "nobody with a name"
        raise WrongUse(f"{chosen.player!r} made no choice in those logs; there is {names}")


def _print(
    moves: list[ReviewedMove], most: int, file_of: dict[str, str], luck: list[SeatLuck]
) -> None:
    if not moves:
        print("Nobody had a choice of moves.")
        _print_luck(luck, by_seat=len(file_of) == 1)
        return
    if len(file_of) == 1:
        head = ["AT", "SEAT", "PLAYER", "PLAYED", "SEARCH", "COST", ""]
        print_table(head, map(_row, moves))
        print()
    summaries = review.summaries_by_player(moves).items()
    print_table(
        ["PLAYER", "CHOICES", "MISTAKES", "MEAN COST"],
        [(name, it.choices, it.mistakes, f"{it.mean_cost:.2f}") for name, it in summaries],
    )
    _print_luck(luck, by_seat=len(file_of) == 1)
    print(f"\n{_UNITS}")
    mistakes = review.costliest_mistakes(moves, most)
    total = sum(move.is_mistake for move in moves)
    if len(mistakes) < total:
        print(f"The {len(mistakes)} costliest of {total:,} clear mistakes:")
    else:
        print(f"{counted(total, 'clear mistake')}:" if total else "No move was clearly a mistake.")
    for move in mistakes:
        who = move.player or f"seat {move.seat}"
        told = f"{_cost(move)}  {who}: {move.choice}; search: {move.suggestion}"
        print("", printable(told), sep="\n")
        for line in _commands(move, file_of).values():
            print(printable(f"    {line}"))


def _print_luck(luck: list[SeatLuck], by_seat: bool) -> None:
    groups: dict[str, list[SeatLuck]] = defaultdict(list)
    for it in luck:
        seat = f"seat {it.seat}"
        groups[f"{it.player} ({seat})" if by_seat and it.player else it.player or seat].append(it)
    rows = []
    for name, seats in groups.items():
        result, lucky = fmean(it.result for it in seats), fmean(it.luck for it in seats)
        rows.append((name, len(seats), f"{result:.0%}", f"{lucky:+.0%}", f"{result - lucky:.0%}"))
    if rows:
        print()
        print_table(["PLAYER", "MATCHES", "RESULT", "LUCK", "WITHOUT LUCK"], rows)
        print(f"\n{_LUCK}")


def _print_as_json(
    moves: list[ReviewedMove], most: int, file_of: dict[str, str], luck: list[SeatLuck]
) -> None:
    def as_dict(move: ReviewedMove) -> dict[str, object]:
        return {"file": file_of[move.match_id], **asdict(move)}

    summaries = review.summaries_by_player(moves).items()
    mistakes = review.costliest_mistakes(moves, most)
    print_json(
        {
            "moves": [as_dict(move) for move in moves],
            "players": [{"player": name, **asdict(summary)} for name, summary in summaries],
            "costliest": [as_dict(move) | _commands(move, file_of) for move in mistakes],
            "luck": [it._asdict() | {"adjusted": it.adjusted} for it in luck],
        }
    )


def _row(move: ReviewedMove) -> list[object]:
    row: list[object] = [move.move_number, move.seat, move.player, move.choice]
    if move.suggestion == move.choice:
        return [*row, "the same", "", ""]
    return [*row, move.suggestion, _cost(move), "mistake" if move.is_mistake else ""]


def _cost(move: ReviewedMove) -> str:
    return f"{move.cost:.2f} ± {move.standard_error:.2f}"


def _commands(move: ReviewedMove, file_of: dict[str, str]) -> dict[str, str]:
    file = shlex.quote(file_of[move.match_id])
    position = f"{file} --match {move.match_id} --seat {move.seat} --at {move.move_number}"
    return {
        "replay": f"cardhall replay {position}",
        "debug": f"cardhall debug {position} -- BOT_COMMAND",
    }
