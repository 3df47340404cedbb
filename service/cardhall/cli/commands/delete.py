"""cardhall delete"""

import sys
from collections.abc import Iterator, Sequence
from typing import Annotated, Final

import typer

from cardhall import v1
from cardhall.cli import flags
from cardhall.cli.failures import Failure, WrongUse
from cardhall.cli.local_admin import connect_as_admin
from cardhall.cli.terminal.output import note, print_json
from cardhall.cli.terminal.progress import progress, with_progress
from cardhall.client import Client

_AT_ONCE: Final = 500
_TIMEOUT_SECONDS: Final = 900
_FILTERS: Final = (
    *("game", "status", "since", "until", "label", "player", "tournament"),
    *("waiting_for", "ended_since", "ended_before"),
)
_STILL_ON_DISK: Final = (
    "The bytes stay on disk until another program has finished reading the file."
)


def command(
    context: typer.Context,
    match_ids: Annotated[list[str] | None, typer.Argument(metavar="[MATCH_ID]...")] = None,
    server: flags.Server = flags.DEFAULT_SERVER,
    game: flags.GameFilter = "",
    status: flags.Statuses = None,
    since: flags.Since = None,
    until: flags.Until = None,
    label: flags.Labels = None,
    player: flags.PlayerId = "",
    tournament: flags.Tournament = "",
    waiting_for: flags.WaitingFor = "",
    ended_since: flags.EndedSince = None,
    ended_before: flags.EndedBefore = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count them.")] = False,
    key: flags.Key = None,
    db: flags.ServersDb = flags.DEFAULT_DB,
    tls: flags.Tls = False,
    tls_ca: flags.TlsCa = None,
    json: flags.Json = False,
) -> None:
    """Delete matches from a server for good.

    Those that you name go at once, over or not. With the filters of `cardhall matches`, it counts
    them and asks first, and keeps any that is unfinished or that an unfinished tournament needs.
    """
    _check_filters(context, has_ids=bool(match_ids))
    wanted = flags.match_filter(
        *(game, status, since, until, label, player, tournament),
        *(waiting_for, ended_since, ended_before),
    )
    with connect_as_admin(server, key, tls, tls_ca, db) as client:
        if match_ids:
            counts = _delete_named(client, match_ids)
        else:
            counts = _delete_found(client, wanted, yes, dry_run)
    if json:
        print_json(counts)


def _check_filters(context: typer.Context, has_ids: bool) -> None:
    """Only what was typed counts, so that a stray variable never chooses what to delete."""

    def is_typed(name: str) -> bool:
        source = context.get_parameter_source(name)
        return source is not None and source.name == "COMMANDLINE"

    typed = list(filter(is_typed, _FILTERS))
    if bool(typed) == has_ids:
        raise WrongUse("give either match ids or filters, such as --ended-before 2026-12-25")
    if has_ids and context.params["dry_run"]:
        raise WrongUse("--dry-run goes with filters, not with match ids")
    for name in typed:
        if not context.params[name]:  # Or a script's unset variable would choose everything.
            raise WrongUse(f"--{name.replace('_', '-')} is empty")


def _delete_named(client: Client, match_ids: Sequence[str]) -> dict[str, int]:
    for match_id in match_ids:
        done = client.call(client.admin.DeleteMatch, v1.DeleteMatchRequest(match_id=match_id))
        note(f"Deleted {match_id}.")
        if done.still_on_disk:
            note(_STILL_ON_DISK)
    return {"chosen": len(match_ids), "deleted": len(match_ids), "kept": 0}


def _delete_found(
    client: Client, wanted: v1.MatchFilter, yes: bool, dry_run: bool
) -> dict[str, int]:
    """It deletes the very matches that it counted, whatever ends meanwhile."""
    client.call(client.admin.DeleteMatches, v1.DeleteMatchesRequest())  # Only an admin goes on.
    found = [match.match_id for match in with_progress(client.list_matches(wanted), "found")]
    chosen = [it for answer in _answers(client, found, dry_run=True) for it in answer.match_ids]
    counts = {"chosen": len(chosen), "deleted": 0, "kept": len(found) - len(chosen)}
    if counts["kept"]:
        note(f"Keeping {_matches(counts['kept'])}: unfinished, damaged or needed by a tournament.")
    if dry_run or not chosen:
        note(f"{'Would delete' if chosen else 'Found'} {_matches(len(chosen))}.")
        return counts
    if not (yes or _agrees(f"Delete {_matches(len(chosen))} for good?")):
        raise Failure("nothing was deleted; --yes deletes without asking")
    for answer in _answers(client, chosen, dry_run=False):
        counts["deleted"] += len(answer.match_ids)
    note(f"Deleted {_matches(counts['deleted'])}.")
    if answer.still_on_disk:
        note(_STILL_ON_DISK)
    return counts


def _answers(
    client: Client, match_ids: Sequence[str], dry_run: bool
) -> Iterator[v1.DeleteMatchesResponse]:
    with progress("checked" if dry_run else "deleted") as show:
        for start in range(0, len(match_ids), _AT_ONCE):
            some = match_ids[start : start + _AT_ONCE]
            request = v1.DeleteMatchesRequest(match_ids=some, dry_run=dry_run)
            yield client.call(client.admin.DeleteMatches, request, timeout=_TIMEOUT_SECONDS)
            show(start + len(some))


def _agrees(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _matches(count: int) -> str:
    return f"{count:,} {'match' if count == 1 else 'matches'}"
