"""cardhall rate"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated

import typer

from cardhall import v1
from cardhall.cli import flags
from cardhall.cli.failures import Failure, WrongUse, complain, explain
from cardhall.cli.log_files import Files, JobCount, log_file
from cardhall.cli.terminal.output import note
from cardhall.cli.terminal.progress import with_progress
from cardhall.cli.terminal.tournament_results import Outputs
from cardhall.match.log import LogError
from cardhall.match.log.matches import map_file
from cardhall.match.printable import printable
from cardhall.tournaments.errors import TournamentError
from cardhall.tournaments.reports.from_logs import standings_of
from cardhall.tournaments.reports.rated_matches import RatedMatch, Records, Skipped, rated_match
from cardhall.workers.jobs import Jobs


def command(
    files: Files,
    game: flags.GameFilter = "",
    players: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only tables of this many seats.")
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
    records = Records()
    with Jobs(job_count) as jobs:
        for match in with_progress(_matches_in(files, records, jobs), "matches read"):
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
        _tell_what_is_missing(groups[key], records.tournaments)
        outputs.show(standings_of(groups[key], records.tournaments))
    if damaged:
        raise typer.Exit(1)


def _matches_in(
    paths: Sequence[Path], records: Records, jobs: Jobs
) -> Iterator[RatedMatch | Skipped | str]:
    """Walkovers come last. Text says what is wrong with a match, or with a file."""
    for path in paths:
        try:
            with log_file(path) as source:
                for found in map_file(rated_match, source, jobs):
                    if isinstance(found, v1.TournamentRecord):
                        records.add(found)
                    else:
                        yield f"{path}: {found}" if isinstance(found, LogError) else found
        except TournamentError as error:
            yield f"{path}: {error}"
        except (Failure, OSError) as error:
            yield str(explain(error))
    yield from records.walkovers()


def _tell_what_is_missing(
    matches: Sequence[RatedMatch], recorded: Mapping[str, v1.Tournament]
) -> None:
    for key, count in Counter(it.tournament_id for it in matches if it.tournament_id).items():
        name = f"tournament {printable(key[:80])}"
        if key not in recorded:
            note(f"The logs lack any walkovers and disqualifications of {name}: export it again.")
        elif count != recorded[key].ended_count:
            note(f"The logs hold {count:,} of the {recorded[key].ended_count:,} matches of {name}.")
