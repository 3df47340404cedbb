"""From a plan to its result, picking up wherever an earlier run of the same plan stopped."""

import sys
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, nullcontext, redirect_stdout
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from cardhall import v1
from cardhall.client import CardhallError, Client
from cardhall.engine.text import counted
from cardhall.match.printable import as_cell
from cardhall.processes import Endpoint, check_command
from cardhall.service.tournament_host import Limits, check_text
from cardhall.tournaments.errors import BadPlan, TournamentError
from cardhall.tournaments.files.plan import Contestant, Plan, read_plan, read_toml
from cardhall.tournaments.files.roster import read_roster
from cardhall.tournaments.files.text import write_whole
from cardhall.tournaments.imported_bots import is_import_path
from cardhall.tournaments.reports import wording
from cardhall.tournaments.reports.saving import save_reports
from cardhall.tournaments.runner import workers
from cardhall.tournaments.runner.actions import Actions
from cardhall.tournaments.runner.folder import Folder
from cardhall.tournaments.runner.following import Supervisor, follow
from cardhall.tournaments.runner.handle import TournamentHandle
from cardhall.tournaments.runner.host import EMBEDDED_LIMITS, Host
from cardhall.tournaments.runner.observer import Observer
from cardhall.tournaments.runner.submissions.supervisor import (
    SubmissionsSupervisor,
    built_submissions,
)
from cardhall.tournaments.runner.supervisor import BotCommand, BotSupervisor
from cardhall.tournaments.state.base import OVER
from cardhall.tournaments.state.settings import check_enough, check_size, resolve_settings
from cardhall.tournaments.workers.executors import WorkerSetup

_NO_LIMITS = Limits(**{field.name: 2**31 - 1 for field in fields(Limits)})


def run_plan(
    plan: Plan | Mapping[str, Any] | str | Path,
    host: Host | None = None,
    *,
    folder: str | Path = "tournaments",
    fresh: bool = False,
    observer: Observer | None = None,
) -> v1.Tournament:
    """Play a plan to its end, as `cardhall tournament` does, and return the standings.

        result = run_plan({"game": game_id, "bots": ["greedy", "random"], "deals": 50})
        print(result.standings[0].name)

    `plan` is the path of a TOML file, or its keys as a mapping. Matches are played in worker
    processes, so a script must call this under `if __name__ == "__main__":`. Raises BadPlan for
    a mistake in the plan, and TournamentError if it cannot be played. PlanRun.finish() says when
    a ladder returns.
    """
    observer = observer or Observer()
    if isinstance(plan, str | Path):
        plan = read_plan(read_toml(Path(plan), observer.say), Path(plan).parent)
    elif not isinstance(plan, Plan):
        plan = read_plan(plan, Path())
    with open_plan(plan, host or Host(), Path(folder), fresh, Actions(), observer) as run:
        tournament = run.finish()
        save_reports(tournament, run.folder.reports)
    return tournament


@dataclass(frozen=True)
class PlanRun:
    """A plan whose tournament exists, with its entrants registered."""

    handle: TournamentHandle
    folder: Folder
    supervisors: Sequence[Supervisor]
    ours: Set[int]  # The entrants that those play for.
    may_start: bool
    runs_unattended: bool  # A ladder on a server, with no command of the plan's to look after.
    worker_setup: WorkerSetup
    observer: Observer
    new_tokens: Mapping[str, str]  # By name, those that its actions made.

    def finish(self) -> v1.Tournament:
        """Run the plan's commands and follow the tournament until it is over.

        A ladder has no end, so this gives its standings at Ctrl-C, or at once if it needs nobody.
        """
        if self.runs_unattended:
            return self.handle.get()
        self.folder.reports[-1].unlink(missing_ok=True)
        # Ray announces a lost worker on standard output, which is for the results.
        with _if_alone(self.supervisors, self.folder) as supervisors, redirect_stdout(sys.stderr):
            check = self.worker_setup.check
            try:
                ours = self.ours if supervisors else set()
                return follow(self.handle, self.observer, supervisors, ours, self.may_start, check)
            except KeyboardInterrupt:
                if not (tournament := self.handle.get()).settings.HasField("ladder"):
                    raise
                return tournament


@contextmanager
def open_plan(
    plan: Plan, host: Host, root: Path, fresh: bool, actions: Actions, observer: Observer
) -> Iterator[PlanRun]:
    """Creates the plan's tournament or finds it again, and carries out the actions."""
    say = observer.say
    roster = read_roster(plan.roster, plan.name_column, say) if plan.roster else None
    contestants = [*plan.contestants, *map(Contestant, roster.rows if roster else ())]
    submitted = list(map(Contestant, plan.submissions.by_name() if plan.submissions else ()))
    private = [root, plan.folder, *([Path(host.db).parent] if host.db else [])]
    _check(plan, contestants, submitted, host, root)
    folder = _folder(plan, host, root, fresh, actions)
    plays_submissions = plan.submissions and not actions.then_leave
    with (
        workers.worker_setup(host.ray, say) as worker_setup,
        built_submissions(plan, folder.path, private, say)
        if plays_submissions
        else nullcontext() as job,
    ):
        folder.begin()
        with host.connect(folder.db, worker_setup) as (client, endpoint):
            handle = _open(client, plan, folder, on_a_server=host.endpoint is not None)
            registered = {standing.name for standing in handle.get().standings}
            if new := [it for it in submitted if it.name not in registered]:
                handle.register(new)  # First, so that they challenge in a gauntlet or an SPRT.
            tokens = _register(handle, contestants, registered, folder.saved_tokens())
            if plan.is_ladder and not actions.need_a_tournament:
                _keep_ladder_running(handle, plan)
            if not actions.need_a_tournament:
                for line in _introduction(
                    handle.get(), contestants, submitted, is_new=not registered
                ):
                    say(line)
            new_tokens = actions.carry_out(handle, say)
            tokens |= new_tokens
            tournament = handle.get()
            entrants = {
                standing.name: v1.EntrantAccess(
                    entrant=standing.entrant,
                    name=standing.name,
                    token=tokens.get(standing.name, ""),
                )
                for standing in tournament.standings
            }
            if remote := [entrants[it.name] for it in contestants if not (it.bot or it.command)]:
                folder.write_tokens(remote, endpoint.address, roster)
                is_waiting = tournament.status == v1.TOURNAMENT_STATUS_REGISTERING
                has_new = any(it.name not in registered for it in remote)
                if (is_waiting or has_new) and not actions.then_leave:
                    for line in _token_instructions(len(remote), folder, endpoint, is_waiting):
                        say(line)
            started = [(it.command, entrants[it.name]) for it in contestants if it.command]
            commands = [
                BotCommand(words, plan.folder, endpoint, it, plan.restarts, folder.log_of(it))
                for words, it in started
            ]
            supervisors: list[Supervisor] = [BotSupervisor(it, handle, say) for it in commands]
            if job is not None:
                supervisors.append(SubmissionsSupervisor(job, endpoint, handle.token or "", say))
            ours = {it.entrant.entrant for it in commands}
            ours |= {entrants[it.name].entrant for it in submitted}
            unattended = plan.is_ladder and host.endpoint is not None and not supervisors
            yield PlanRun(
                handle,
                folder,
                supervisors,
                ours,
                not actions.cancel,
                unattended and not tournament.closing,
                worker_setup,
                observer,
                new_tokens,
            )


def _keep_ladder_running(handle: TournamentHandle, plan: Plan) -> None:
    """A ladder waits for nobody, and takes its rate from the plan each time."""
    if not ((tournament := handle.get()).status in OVER or tournament.closing):
        if plan.settings.ladder.HasField("matches_per_minute"):
            rate = plan.settings.ladder.matches_per_minute
            handle.call("SetLadderRate", matches_per_minute=rate)
        handle.call("StartTournament")


def _register(
    handle: TournamentHandle,
    contestants: list[Contestant],
    registered: Set[str],
    saved_tokens: Mapping[str, str],
) -> dict[str, str]:
    """The tokens by name. Saved ones are not fetched again, since each entrant would be told."""
    tokens = {it.name: saved_tokens.get(as_cell(it.name), "") for it in contestants}
    wanted = [it for it in contestants if it.name not in registered or not tokens[it.name]]
    return tokens | {access.name: access.token for access in handle.register(wanted)}


def _check(
    plan: Plan, contestants: list[Contestant], submitted: list[Contestant], host: Host, root: Path
) -> None:
    """Whatever can be found wrong before anything is made. A server has its own limits to add."""
    limits = _NO_LIMITS if host.endpoint else EMBEDDED_LIMITS
    bots = [it.bot for it in (*submitted, *contestants)]
    settings = resolve_settings(plan.settings, limits)
    check_size(settings, bots, limits)
    check_enough(settings, bots)
    if plan.is_ladder and (host.ray or any(map(is_import_path, bots))):
        raise BadPlan("a ladder takes no imported bots and no --ray; make the bot a --command")
    if host.ray is not None:
        workers.check_ray(host.ray, [*submitted, *contestants])
    for own in filter(None, [root, host.db]):
        if plan.submissions and Path(own).resolve().is_relative_to(plan.submissions.path):
            raise BadPlan(f"{own} would lie among the submissions; run this from outside them")
    workers.import_bots(contestants, plan.folder, on_a_server=host.endpoint is not None)
    names = set()
    for contestant in contestants:
        if check_text(limits, "a bot's name", contestant.name) in names:
            raise BadPlan(f"{contestant.name!r} is both in the roster and among the bots")
        names.add(contestant.name)
        if contestant.command:
            check_command(contestant.command, plan.folder)
        elif not contestant.bot and not host.endpoint:
            raise BadPlan("entrants who connect by themselves need a server: give --server")


def _folder(plan: Plan, host: Host, root: Path, fresh: bool, actions: Actions) -> Folder:
    folder = Folder.latest(root, plan, host.identity)
    if actions.need_a_tournament:
        if not folder.is_begun:
            raise BadPlan(
                f"{root} holds no tournament with these settings; repeat the command that made "
                "it, or give its owner's token with --token"
            )
        return folder
    # Running it again after the end is how a changed bot gets tested. Elsewhere, a second
    # tournament could be mistaken for the first, so it has to be asked for.
    again = fresh or (folder.is_reported and not host.identity and not plan.is_ladder)
    return folder.following() if again and folder.is_begun else folder


def _open(client: Client, plan: Plan, folder: Folder, on_a_server: bool) -> TournamentHandle:
    """The token is kept wherever the request id may stop working: on a server, with a new API
    key, and with submissions, whose settings follow this machine's cores.
    """
    if not (on_a_server or plan.submissions):
        return TournamentHandle.open(client, plan, folder.request_id())
    if not folder.owner_token.exists():
        token = TournamentHandle.open(client, plan, folder.request_id()).token
        write_whole(folder.owner_token, f"{token}\n")
    handle = TournamentHandle(client, token=folder.owner_token.read_text().strip())
    try:
        handle.get()
    except CardhallError as error:
        if error.reason in ("BAD_CREDENTIALS", "UNKNOWN_TOURNAMENT"):
            message = f"the server no longer has the tournament of {folder.path}; add --fresh"
            raise TournamentError(message) from None
        raise
    return handle


def _introduction(
    tournament: v1.Tournament,
    contestants: list[Contestant],
    submitted: list[Contestant],
    is_new: bool,
) -> Iterator[str]:
    count = wording.matches(tournament.match_count)
    if tournament.status in OVER:
        yield f"Tournament {tournament.tournament_id} is over. For a new one, add --fresh."
        return
    ladder = tournament.settings.ladder
    if tournament.settings.HasField("ladder"):
        rate = wording.matches(ladder.matches_per_minute)
        yield f"Ladder {tournament.tournament_id} deals up to {rate} a minute, until --cancel."
    elif is_new:
        most = "at most " if tournament.settings.HasField("sprt") else ""
        yield f"Tournament {tournament.tournament_id} will take {most}{count}."
    else:
        done = f"{tournament.ended_count:,} of {count}"
        yield f"Resuming tournament {tournament.tournament_id} at {done}."
    if tournament.chosen_seed:
        yield "Warning: a chosen seed can be guessed, and a bot that guesses it knows every card."
    if tournament.settings.duplicate and not all(it.bot for it in contestants):
        yield "Warning: in duplicate play, an outside bot can remember cards from another seat."
    listed = {ladder.anchor, *(contestant.name for contestant in (*contestants, *submitted))}
    for standing in tournament.standings:
        if standing.name not in listed:
            where = "is not in the plan" if ladder.anchor else "has left the roster"
            yield f"{standing.name} {where}, but is still registered."


def _token_instructions(
    count: int, folder: Folder, endpoint: Endpoint, is_waiting: bool
) -> Iterator[str]:
    yield f"{counted(count, 'token')} to hand out: {folder.tokens}"
    yield f"Each entrant runs its bot with CARDHALL_SERVER={endpoint.address} and CARDHALL_TOKEN."
    if is_waiting:
        yield "Play begins when all are connected, or when you repeat this command with --start."


@contextmanager
def _if_alone(supervisors: Sequence[Supervisor], folder: Folder) -> Iterator[Sequence[Supervisor]]:
    """Two copies of a bot would keep replacing each other, so a second terminal only watches."""
    lock = FileLock(folder.path / "bots.lock")
    try:
        if supervisors:
            lock.acquire(blocking=False)
    except Timeout:
        supervisors = []
    try:
        yield supervisors
    finally:
        lock.release()
