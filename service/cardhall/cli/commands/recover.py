"""cardhall recover"""

import asyncio
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Final

import typer

from cardhall.cli import flags
from cardhall.cli.failures import WrongUse
from cardhall.cli.terminal.output import note, print_json, print_table
from cardhall.service.checking import CheckReport, check_database
from cardhall.service.store import is_url
from cardhall.service.store.sqlite.recovery import Recovery, recover
from cardhall.tournaments.recovering import read_tournament

_WITHOUT_NOTES: Final = "its log is whole; names, player ids, labels and some tokens are lost"
_UNCOUNTED: Final = {
    "matches": "some may be missing, since the list of their ids is damaged too",
    "tournaments": "some may be missing, since the list of their ids is damaged too",
    "receipts": "a retry of an earlier request may be carried out again",
    "incidents": "some refused moves and disconnections may be forgotten",
    "feed_items": "each feed tells of a set-back, and starts again",
    "schema": "every page was searched, but what other damaged pages held cannot be named",
    "feed_gaps": "a feed may not tell of an earlier restore",
    "outages": "earlier downtime may not be given back to clocks",
    "deleted_matches": "a damaged match that was deleted may be back",
}


def command(
    copy: Annotated[Path, typer.Argument(metavar="FILE", help="The new file to write.")],
    db: flags.Db = flags.DEFAULT_DB,
    json: flags.Json = False,
) -> None:
    if is_url(db):
        raise WrongUse("this recovers a SQLite file; restore PostgreSQL from a backup")
    recovery = recover(Path(db), copy, read_tournament)
    report = asyncio.run(check_database(str(copy)))
    losses, rebuilt = list(_losses(recovery, report)), recovery.rebuilt
    if json:
        lost = [dict(zip(("kind", "id", "problem"), it, strict=True)) for it in losses]
        print_json({"lost": lost, "rebuilt": rebuilt.whole + rebuilt.tournaments})
        return
    note(f"Wrote {copy}. Matches: {report.matches:,}, tournaments: {report.tournaments:,}.")
    if count := len(rebuilt.whole + rebuilt.without_notes + rebuilt.tournaments):
        note(f"Rebuilt from their logs: {count:,}.")
    if losses:
        print_table(("LOST", "ID", "PROBLEM"), losses)
    else:
        note("Nothing was lost.")
    if not report.is_sound:
        note("Serve the new file, and then delete what is marked damaged.")


def _losses(recovery: Recovery, report: CheckReport) -> Iterator[tuple[str, str, str]]:
    rebuilt = recovery.rebuilt
    if recovery.lost_signing_key:
        yield "signing key", "", "every token, invitation, feed cursor and request id is void"
    for key_id in recovery.lost_keys:
        yield "API key", key_id, "now revoked; `cardhall keys rotate` gives it a successor"
    for match_id, why in rebuilt.gone.items():
        yield "match", match_id, why
    for match_id, why in report.damaged_matches.items():
        yield "match", match_id, f"damaged: {rebuilt.damaged.get(match_id, why)}"
    for match_id in rebuilt.without_notes:
        yield "notes", match_id, _WITHOUT_NOTES
    for tournament_id, why in report.damaged_tournaments.items():
        yield "tournament", tournament_id, f"damaged: {why}"
    if count := recovery.lost_answers:
        yield "answers", "", f"a retry of {count:,} requests that were done will be refused"
    if count := recovery.lost_incidents:
        yield "incidents", "", f"{count:,} refused moves and disconnections are forgotten"
    for table in recovery.lost_rows_of:
        yield table, "", _UNCOUNTED[table]
