"""Commands and client calls on a small input and a large one: python -m benchmarks.sizes

It prints CPU time, the server's included, and time by the clock.
"""

import os
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Final, NamedTuple

from benchmarks.commands import CARDHALL
from benchmarks.server import HERE, cpu_with_workers
from cardhall import v1
from cardhall.client import Client, Player
from cardhall.match.log import log_lines
from tests.support.postgres import Postgres
from tests.support.servers import ServerProcess

_GAME: Final = "joker-poker"
_BOT: Final = "from cardhall.client import run_bot; run_bot(lambda turn: 0)"
_PLAYER: Final = Player(name="Player", player_id="player")
_PATIENCE: Final = 60  # Seconds.
_REPEATS: Final = 10
Job = Callable[[], object]


class Size(NamedTuple):
    ended: int  # Matches of a tournament.
    live: int  # Matches of one player.
    laps: int  # Of the match that is looked at, each of about 20 moves.
    entrants: int  # Of a ladder.


SIZES: Final = {"Small": Size(20, 2, 2, 2), "Large": Size(20_000, 2000, 500, 200)}


@dataclass
class Site:
    folder: Path
    server: ServerProcess
    key: str
    client: Client
    size: Size

    def command(self, line: str, typed: str = "") -> Job:
        settings = {"CARDHALL_SERVER": self.server.address, "CARDHALL_KEY": self.key}
        if line.startswith("verify"):  # Or it would ask the server too.
            settings.clear()
        return partial(_run, line, self.folder, typed, settings)

    def long_match(self, seats: list[Any]) -> v1.NewMatch:
        options, rules = {"max_laps": self.size.laps}, v1.TableRules(hints=True)
        create = partial(self.client.create_match, options=options, table_rules=rules, seed=1)
        return create("five-crowns-junior", seats)

    def ladder(self) -> tuple[str, str]:
        """Its owner's token and an entrant's, once its bots have played for a while."""
        call, service = self.client.call, self.client.tournaments
        settings = {"game_id": _GAME, "ladder": {"matches_per_minute": 6000}}
        owner = call(service.CreateTournament, v1.CreateTournamentRequest(settings=settings))
        bots = [{"name": f"bot {it}", "bot": "random"} for it in range(self.size.entrants)]
        request = v1.RegisterEntrantsRequest(entrants=[{"name": "outside"}, *bots])
        entrants = call(service.RegisterEntrants, request, owner.owner_token).entrants
        call(service.StartTournament, v1.StartTournamentRequest(), owner.owner_token)
        for shown in self.client.watch_tournament(owner.owner_token):
            if shown.ended_count >= 5 * self.size.entrants:
                break
        call(
            service.SetLadderRate, v1.SetLadderRateRequest(matches_per_minute=1), owner.owner_token
        )
        return owner.owner_token, entrants[0].token


def _run(line: str, folder: Path, typed: str = "", settings: dict[str, str] | None = None) -> str:
    command, env = [CARDHALL, *shlex.split(line)], os.environ | (settings or {})
    done = subprocess.run(
        command, cwd=folder, env=env, input=typed, text=True, capture_output=True, timeout=_PATIENCE
    )
    assert done.returncode == 0, f"{line}: {done.stderr}"
    return done.stdout


def call_jobs(site: Site, live: list[v1.NewMatch], long: v1.NewMatch) -> Iterator[tuple[str, Job]]:
    client, logs = site.client, site.client.logs
    last_move, (ladder, entrant) = client.get_match(long).move_number, site.ladder()
    tournament = next(it.tournament_id for it in client.list_matches() if it.game_id == _GAME)
    late = v1.ForkMatchRequest(match_id=long.match_id, move_number=last_move - 4)
    late.seating.extend([v1.Seating(player=Player())] * 2)
    late.table_rules.hints = True
    fork = client.call(logs.ForkMatch, late).match
    to_move = fork.seats[client.get_match(fork).seat_to_act]
    position = v1.GetPositionRequest(match_id=long.match_id, vantage={"move_number": last_move - 4})

    def rematch() -> None:
        match = client.create_match(_GAME, [Player(), Player()])
        client.resign(match.seats[0])
        client.rematch(match)

    for name, job in {
        "list_games": client.list_games,
        "create_match and join_match": lambda: client.join_match(client.create_match(_GAME, 2)),
        "quick_match and cancel": lambda: client.cancel_quick_match(client.quick_match(_GAME)),
        "create_match, resign and rematch": rematch,
        "get_match": partial(client.get_match, long),
        "get_seat_token": partial(client.get_seat_token, live[0], 0),
        "get_hint, greedy": partial(client.get_hint, to_move),
        "get_hint, search": partial(client.get_hint, to_move, "search"),
        "GetPosition": partial(client.call, logs.GetPosition, position),
        "get_tournament": partial(client.get_tournament, tournament),
        "get_tournament, ladder": partial(client.get_tournament, ladder),
        "rating_history": partial(client.rating_history, ladder),
    }.items():
        yield f"{name}, {_REPEATS} times", partial(_repeat, job)
    yield (
        "start_practice and play",
        lambda: client.play_many(_first, client.start_practice(entrant)),
    )
    yield "ForkMatch", partial(client.call, logs.ForkMatch, late)
    yield "get_log", partial(client.get_log, long)
    yield "watch", lambda: list(client.watch(long))
    yield "watch, each move", lambda: list(client.watch(long, each_move=True))
    yield "list_matches", lambda: list(client.list_matches())
    yield "read_feed", lambda: list(client.read_feed())
    yield "play_many", partial(client.play_many, _first, [it.seats[0] for it in live])
    yield "watch_many", lambda: list(client.watch_many(live))
    yield "join", site.command(f"join {to_move.token}", "resign\n")


def _repeat(job: Job) -> None:
    for _ in range(_REPEATS):
        job()


def _first(turn: v1.Update) -> int:
    return 0


def command_jobs(site: Site, long: v1.NewMatch) -> Iterator[tuple[str, Job]]:
    (site.folder / "long.jsonl").write_text("".join(log_lines(site.client.get_log(long))))
    bot, late = (
        shlex.join([sys.executable, "-c", _BOT]),
        site.client.get_match(long).move_number - 4,
    )
    for line in [
        "games",
        "matches",
        "matches --json",
        "feed",
        "export --format matches-csv -o matches.csv",
        "export --player player --player-ids -o played.jsonl",
        "verify played.jsonl",
        "rate played.jsonl",
        "verify long.jsonl",
        "replay long.jsonl",
        f"replay long.jsonl --at {late}",
        f"debug long.jsonl --at {late} -- {bot}",
        "keys list",
        "backup copy.db",
        "check",
        "delete --player player --yes",
        "import played.jsonl",
        "erase player",
    ]:
        yield line.partition(" -- ")[0].replace(str(late), "N"), site.command(line)


@contextmanager
def prepared(size: Size) -> Iterator[Site]:
    with tempfile.TemporaryDirectory(dir=HERE) as name:
        folder = Path(name)
        bots = f"--game {_GAME} --bots greedy,random --players 2 --seed 1"
        _run(f"tournament {bots} --deals {size.ended // 2} --db cardhall.db", folder)
        key = _run("keys create bench --scope admin", folder).strip()
        with ServerProcess(folder / "cardhall.db") as server, server.connect(api_key=key) as client:
            yield Site(folder, server, key, client, size)


def jobs(site: Site, postgres: Postgres) -> Iterator[tuple[str, Job]]:
    """Each leaves what the next ones need."""
    client = site.client
    create = partial(
        client.create_match, "junipoak", [_PLAYER, "greedy"], options={"max_rounds": 2}
    )
    live = [create() for _ in range(site.size.live)]
    long = site.long_match(["random", "random"])
    list(client.watch(long, after=None))
    print(f"The long match has {client.get_match(long).move_number} moves.")
    yield from call_jobs(site, live, long)
    yield from command_jobs(site, long)
    site.server.stop()
    yield "recover", partial(_run, "recover recovered.db", site.folder)
    yield "migrate", partial(_run, f"migrate cardhall.db {postgres.new_database()}", site.folder)
    yield "serve, until it listens", site.server.start


def timed(site: Site, job: Job) -> tuple[float, float]:
    def cpu() -> float:
        used = [resource.getrusage(it) for it in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
        is_serving = site.server.process.poll() is None
        serving = cpu_with_workers(site.server.process.pid) if is_serving else 0
        return serving + sum(it.ru_utime + it.ru_stime for it in used)

    before, began = cpu(), time.perf_counter()
    job()
    return cpu() - before, time.perf_counter() - began


def main() -> None:
    rows: dict[str, list[str]] = {}
    with Postgres() as postgres:
        for size in SIZES.values():
            with prepared(size) as site:
                for name, job in jobs(site, postgres):
                    cpu, clock = timed(site, job)
                    print(name, f"{cpu:.3f} {clock:.3f}", file=sys.stderr)
                    rows.setdefault(name, []).append(f"{cpu:.2g} s | {clock:.2g} s")
    print("| Job |", " | ".join(f"{name}: CPU | Clock" for name in SIZES), "|")
    print("|---" * (1 + 2 * len(SIZES)) + "|")
    for name, cells in rows.items():
        print(f"| `{name}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
