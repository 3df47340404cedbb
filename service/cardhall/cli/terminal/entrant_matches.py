"""What an entrant is shown: its own matches, and what went wrong in them."""

from typing import Any

from cardhall.cli.failures import Failure
from cardhall.cli.terminal.output import note, print_json, print_table, writing
from cardhall.cli.terminal.tournament_results import Outputs
from cardhall.engine.text import counted
from cardhall.match.log import log_lines
from cardhall.match.printable import printable
from cardhall.tournaments.reports import wording
from cardhall.tournaments.reports.saving import save_reports
from cardhall.tournaments.runner.handle import TournamentHandle
from cardhall.tournaments.runner.own_matches import own_match


def show_own_matches(handle: TournamentHandle, outputs: Outputs) -> None:
    tournament, pages = handle.get(), list(handle.match_pages())
    names = {standing.entrant: standing.name for standing in tournament.standings}
    me, matches = pages[0].entrant, [match for page in pages for match in page.matches]
    rows = [own_match(handle.client, match, me, names) for match in matches]
    reported = [fault.reason for fault in pages[0].reported_faults]
    fetches = pages[0].token_fetches
    if fetches.count:
        when = f", last at {fetches.time.ToJsonString()}" if fetches.HasField("time") else ""
        note(f"The organiser has fetched your token again {counted(fetches.count, 'time')}{when}.")
    if (handovers := pages[0].handovers).count:
        note(
            f"Another program took over your running matches {counted(handovers.count, 'time')}, "
            f"last at {handovers.time.ToJsonString()}. Restarting your bot counts as one."
        )
    if outputs.json:
        faults = {"reported_faults": reported, "token_fetches": fetches.count}
        faults["handovers"] = handovers.count
        print_json({"name": names[me], "matches": rows} | faults)
    else:
        count = wording.matches(len(rows))
        print(printable(f"{names[me]} in {wording.title(tournament)}: {count}"))
        if rows:
            print_table(["MATCH", "STATUS", "SEAT", "RANK", "AGAINST", "FAULTS"], map(_cells, rows))
        for reason in reported:
            print(printable(f"{names[me]} {reason}."))
    save_reports(tournament, outputs.reports)
    if outputs.logs is not None:
        played = [it for it in matches if it.match_id and it.places[0].HasField("rank")]
        if played and handle.client.get_match(played[0].seat).hides_cards:
            raise Failure("this tournament's cards stay hidden, so only its organiser has the logs")
        with writing(outputs.logs) as file:
            for match in played:
                if not match.sealed:
                    file.writelines(log_lines(handle.client.get_log(match.seat)))
        if sealed := sum(match.sealed for match in played):
            note(f"Left out {wording.matches(sealed)} whose cards are still being played.")


def _cells(row: dict[str, Any]) -> list[object]:
    lists = ("; ".join(row["opponents"]), "; ".join(dict.fromkeys(row["faults"])))
    return [row["match_id"] or "(walkover)", row["status"], row["seat"], row["rank"] or "", *lists]
