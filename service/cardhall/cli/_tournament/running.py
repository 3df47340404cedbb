"""From a plan to its result, picking up wherever an earlier run of the same plan stopped."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from cardhall import v1
from cardhall.arena import terms
from cardhall.arena.api import Arena
from cardhall.arena.files.plan import Contestant, Plan
from cardhall.arena.files.roster import Roster, read_roster
from cardhall.arena.ledger import OVER
from cardhall.arena.play.workforce import Contract
from cardhall.arena.reports import wording
from cardhall.cli import _flags
from cardhall.cli._failures import Failure, WrongUse
from cardhall.cli._output import note, writing
from cardhall.cli._outside_bot import Venue, check_command
from cardhall.cli._own_server import own_server
from cardhall.cli._tournament import workers
from cardhall.cli._tournament.actions import Actions
from cardhall.cli._tournament.desk import Desk
from cardhall.cli._tournament.folder import Folder
from cardhall.cli._tournament.following import follow
from cardhall.cli._tournament.handler import Orders
from cardhall.cli._tournament.results import Outputs, save_reports
from cardhall.client import CardhallError, Client
from cardhall.engine.text import counted
from cardhall.service.api.checks import check_text
from cardhall.service.limits import Limits
from cardhall.service.log.tables import printable
from cardhall.service.store import is_url, without_password

# On a server of one's own, only memory limits a tournament.
_OWN_LIMITS = Limits(
    creations_per_minute=2**31 - 1, tournament_matches=5_000_000, tournament_entrants=1000
)
_NO_LIMITS = Limits(**{field.name: 2**31 - 1 for field in fields(Limits)})


@dataclass(frozen=True)
class Host:
    """A server, or else the database for one that lasts as long as the command."""

    venue: Venue | None
    key: str | None
    db: str | None
    ray: str | None = None  # No part of its identity, since the matches come out the same.

    @property
    def identity(self) -> str:
        if self.venue or not self.db:
            return self.venue.address if self.venue else ""
        return without_password(self.db) if is_url(self.db) else str(Path(self.db).resolve())

    @contextmanager
    def connect(self, default_db: Path, contract: Contract) -> Iterator[tuple[Client, Venue]]:
        if venue := self.venue:
            with _flags.connect(venue.address, self.key, venue.tls, venue.tls_ca) as client:
                yield client, venue
        else:
            with (
                own_server(
                    self.db or default_db, _OWN_LIMITS, [partial(Arena, contract=contract)]
                ) as address,
                Client(address, api_key=self.key if self.db else None) as client,
            ):
                yield client, Venue(address)


def run(
    plan: Plan, host: Host, root: Path, fresh: bool, actions: Actions, outputs: Outputs
) -> None:
    roster = read_roster(plan.roster, plan.name_column, note) if plan.roster else None
    contestants = [*plan.contestants, *map(Contestant, roster.rows if roster else ())]
    _check(plan, contestants, host)
    folder = _folder(plan, host, root, fresh, actions)
    with workers.hired(host.ray) as contract:
        _run_in(folder, plan, roster, contestants, host, contract, actions, outputs)


def _run_in(
    folder: Folder,
    plan: Plan,
    roster: Roster | None,
    contestants: list[Contestant],
    host: Host,
    contract: Contract,
    actions: Actions,
    outputs: Outputs,
) -> None:
    folder.begin()
    try:
        with host.connect(folder.db, contract) as (client, venue):
            desk = _open(client, plan, folder, on_a_server=host.venue is not None)
            is_new = not desk.get().entrant_count
            desk.register(contestants)
            if not actions.need_a_tournament:
                _introduce(desk.get(), contestants, is_new)
            actions.carry_out(desk)
            entrants = dict(zip(contestants, desk.register(contestants), strict=True))
            _hand_out_tokens(desk, entrants, roster, folder, venue, quietly=actions.then_leave)
            if actions.then_leave:
                return
            folder.reports[-1].unlink(missing_ok=True)
            commands = [
                Orders(it.command, plan.folder, venue, access, plan.restarts, folder.log_of(access))
                for it, access in entrants.items()
                if it.command
            ]
            # Ray announces a lost worker on standard output, which is for the results.
            with _sole_right_to_start(commands, folder) as commands, redirect_stdout(sys.stderr):
                tournament = follow(desk, commands, not actions.cancel, contract.check)
            outputs.deliver(desk, tournament)
            save_reports(tournament, folder.reports)
            note(f"\nReport: {folder.reports[0]}")
    except KeyboardInterrupt:
        raise Failure(_parting_words(plan, host)) from None


def _parting_words(plan: Plan, host: Host) -> str:
    if not host.venue:
        return "stopped; the same command resumes the tournament"
    if any(contestant.command for contestant in plan.contestants):
        return "the tournament goes on without your bots; return with --replay-forfeits"
    return "the tournament goes on; the same command returns to it"


def _check(plan: Plan, contestants: list[Contestant], host: Host) -> None:
    """Whatever can be found wrong before anything is made. A server has its own limits to add."""
    limits, bots = _NO_LIMITS if host.venue else _OWN_LIMITS, [it.bot for it in contestants]
    settings = terms.resolve(plan.settings, limits)
    terms.check_size(settings, bots, limits)
    terms.check_enough(settings, bots)
    if host.ray is not None:
        workers.check_ray(host.ray, contestants)
    workers.import_bots(contestants, plan.folder, on_a_server=host.venue is not None)
    names = set()
    for contestant in contestants:
        if check_text(limits, "a bot's name", contestant.name) in names:
            raise WrongUse(f"{contestant.name!r} is both in the roster and among the bots")
        names.add(contestant.name)
        if contestant.command:
            check_command(contestant.command, plan.folder)
        elif not contestant.bot and not host.venue:
            raise WrongUse("entrants who connect by themselves need a server: give --server")


def _folder(plan: Plan, host: Host, root: Path, fresh: bool, actions: Actions) -> Folder:
    folder = Folder.latest(root, plan, host.identity)
    if actions.need_a_tournament:
        if not folder.is_begun:
            raise WrongUse(
                f"{root} holds no tournament with these settings; repeat the command that made "
                "it, or give its owner's token with --token"
            )
        return folder
    # Running it again after the end is how a changed bot gets tested. Elsewhere, a second
    # tournament could be mistaken for the first, so it has to be asked for.
    again = fresh or (folder.is_reported and not host.identity)
    return folder.following() if again and folder.is_begun else folder


def _open(client: Client, plan: Plan, folder: Folder, on_a_server: bool) -> Desk:
    """On a server the token is kept, since a request id stops working with a new API key."""
    if not on_a_server:
        return Desk.open(client, plan, folder.request_id())
    if not folder.owner_token.exists():
        token = Desk.open(client, plan, folder.request_id()).token
        with writing(folder.owner_token) as file:
            file.write(f"{token}\n")
    desk = Desk(client, token=folder.owner_token.read_text().strip())
    try:
        desk.get()
    except CardhallError as error:
        if error.reason in ("BAD_CREDENTIALS", "UNKNOWN_TOURNAMENT"):
            message = f"the server no longer has the tournament of {folder.path}; add --fresh"
            raise Failure(message) from None
        raise
    return desk


def _introduce(tournament: v1.Tournament, contestants: list[Contestant], is_new: bool) -> None:
    count = wording.matches(tournament.match_count)
    if tournament.status in OVER:
        note(f"Tournament {tournament.tournament_id} is over. For a new one, add --fresh.\n")
        return
    if is_new:
        most = "at most " if tournament.settings.HasField("sprt") else ""
        note(f"Tournament {tournament.tournament_id} will take {most}{count}.")
    else:
        done = f"{tournament.ended_count:,} of {count}"
        note(f"Resuming tournament {tournament.tournament_id} at {done}.")
    if tournament.chosen_seed:
        note("Warning: a chosen seed can be guessed, and a bot that guesses it knows every card.")
    if tournament.settings.duplicate and not all(it.bot for it in contestants):
        note("Warning: in duplicate play, an outside bot can remember cards from another seat.")
    listed = {contestant.name for contestant in contestants}
    for standing in tournament.standings:
        if standing.name not in listed:
            note(printable(f"{standing.name} has left the roster, but is still registered."))


def _hand_out_tokens(
    desk: Desk,
    entrants: dict[Contestant, v1.EntrantAccess],
    roster: Roster | None,
    folder: Folder,
    venue: Venue,
    quietly: bool,
) -> None:
    remote = [access for it, access in entrants.items() if not it.bot and not it.command]
    if remote:
        folder.write_tokens(remote, venue.address, roster)
    if remote and not quietly and desk.get().status == v1.TOURNAMENT_STATUS_REGISTERING:
        note(f"{counted(len(remote), 'token')} to hand out: {folder.tokens}")
        note(f"Each entrant runs its bot with CARDHALL_SERVER={venue.address} and CARDHALL_TOKEN.")
        note("Play begins when all are connected, or when you repeat this command with --start.")


@contextmanager
def _sole_right_to_start(commands: list[Orders], folder: Folder) -> Iterator[list[Orders]]:
    """Two copies of a bot would keep replacing each other, so a second terminal only watches."""
    lock = FileLock(folder.path / "bots.lock")
    try:
        if commands:
            lock.acquire(blocking=False)
    except Timeout:
        commands = []
    try:
        yield commands
    finally:
        lock.release()
