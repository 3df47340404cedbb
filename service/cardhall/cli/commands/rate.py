"""cardhall rate"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from cardhall.cli import flags
from cardhall.cli.failures import Failure, WrongUse, complain, explain
from cardhall.cli.log_files import Files, JobCount, log_file
from cardhall.cli.terminal.output import note
from cardhall.cli.terminal.progress import with_progress
from cardhall.cli.terminal.tournament_results import Outputs
from cardhall.match.log import LogError
from cardhall.match.log.matches import map_matches
from cardhall.tournaments.reports.from_logs import RatedMatch, Skipped, rated_match, standings_of
from cardhall.workers.jobs import Jobs


def command(
    files: Files,
    game: flags.GameFilter = "",
    players: Annotated[
        int | None, typer.Option(min=2, metavar="N", help="Only tables of this many seats.")
    ] = None,
    report: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Save as .html, .csv or .json.")
    ] = None,
    job_count: JobCount = None,
    json: flags.Json = False,
) -> None:
    """Rate the players of some logs, by name, as a tournament would.

    Each game and size of table has standings of its own.
    """
    outputs = Outputs(json, report or [], None)
    outputs.check()
    groups: dict[tuple[str, int], list[RatedMatch]] = defaultdict(list)
    seen, skipped, damaged = set[str](), Counter[str](), False
    with Jobs(job_count) as jobs:
        found = (match for path in files for match in _matches_in(path, jobs))
        for match in with_progress(found, "matches read"):
            if isinstance(match, str):
                complain(match)
                damaged = True
            elif match.match_id in seen:
                skipped["given twice"] += 1
            else:
                seen.add(match.match_id)
                if isinstance(match, Skipped):
                    skipped[match.why] += 1
                elif game in ("", match.game_id) and players in (None, match.seat_count):
                    groups[match.game_id, match.seat_count].append(match)
    if skipped:
        note(f"Left out: {', '.join(f'{count:,} {why}' for why, count in skipped.items())}.")
    if not groups and not damaged:
        raise Failure(f"those logs hold no {'such ' * bool(game or players)}match to rate")
    if len(groups) > 1 and (json or report):
        held = ", ".join(f"{game_id} for {seats}" for game_id, seats in sorted(groups))
        raise WrongUse(f"the logs hold {held}; choose one with --game and --players")
    for number, key in enumerate(sorted(groups)):
        print(end="\n\n" * bool(number))
        outputs.show(standings_of(groups[key]))
    if damaged:
        raise typer.Exit(1)


def _matches_in(path: Path, jobs: Jobs) -> Iterator[RatedMatch | Skipped | str]:
    """Text says what is wrong with a match, or with the file."""
    try:
        with log_file(path) as source:
            for match in map_matches(rated_match, source, jobs):
                yield f"{path}: {match}" if isinstance(match, LogError) else match
    except (Failure, OSError) as error:
        yield str(explain(error))
