"""cardhall check"""

import asyncio
from dataclasses import asdict

from cardhall.cli import flags
from cardhall.cli.failures import Failure
from cardhall.cli.terminal.output import print_json, print_table
from cardhall.service.checking import check_database
from cardhall.service.store import without_password


def command(db: flags.Db = flags.DEFAULT_DB, json: flags.Json = False) -> None:
    report = asyncio.run(check_database(db))
    if json:
        print_json(asdict(report))
    elif report.is_sound:
        print(f"No damage. Matches: {report.matches:,}, tournaments: {report.tournaments:,}.")
    else:
        rows = [("match", *it) for it in report.damaged_matches.items()]
        rows += [("tournament", *it) for it in report.damaged_tournaments.items()]
        rows += [("API key", it, "it is lost, but has matches") for it in report.lost_keys]
        rows += [("page", "", problem) for problem in report.damaged_pages]
        print_table(("DAMAGED", "ID", "PROBLEM"), rows)
    if not report.is_sound:
        count = len(report.damaged_matches)
        where = f", in {count:,} of its {report.matches:,} matches" if count else ""
        raise Failure(
            f"{without_password(db)} is damaged{where}; "
            "restore a backup, or see docs/operations.md#damage"
        )
